//! Queries with known answers: events after a cut, each with one member hidden.

use std::ops::Range;

use super::tuning::MAX_ROUNDS;
use crate::data::events::Events;
use crate::data::fingerprint;
use crate::ensure;
use crate::error::Result;
use crate::hash::mix;
use crate::lists::Lists;

#[derive(Debug, Default)]
pub struct Questions {
    pub queries: Lists<u32>,
    pub hidden: Vec<u32>,
    /// The events that were asked about.
    pub n_events: usize,
}

impl Questions {
    /// Draws up to `limit` events of the range. Only nodes of earlier events count, and an event needs
    /// two of them. With `repeat`, further members are hidden if the events are too few.
    ///
    /// The draw follows from what the nodes did, so that renaming them does not change it.
    pub fn draw(events: &Events, range: Range<usize>, limit: usize, repeat: bool, seed: u64) -> Result<Self> {
        let all = events.groups();
        ensure!(range.start <= range.end && range.end <= all.len(), "the range lies outside the events");
        let mut known = vec![false; events.n_nodes()];
        all.items()[..all.offsets()[range.start]].iter().for_each(|&u| known[u as usize] = true);
        let later = range.map(|event| all[event].iter().copied().filter(|&u| known[u as usize]));
        let later: Lists<u32> = later.filter(|members| members.clone().nth(1).is_some()).collect();

        let keys: Vec<u64> = (0..later.len() as u64).map(|event| mix(event ^ mix(seed + 1))).collect();
        let mut drawn: Vec<usize> = (0..later.len()).collect();
        drawn.sort_unstable_by_key(|&event| keys[event]);
        drawn.truncate(limit);
        let node_keys = fingerprint::of_nodes(events.n_nodes(), &later, &keys);
        let rounds = if repeat { (limit / drawn.len().max(1)).min(MAX_ROUNDS) } else { 1 };

        let mut questions = Self { n_events: drawn.len(), ..Self::default() };
        for event in drawn {
            let mut order = later[event].to_vec();
            order.sort_by_key(|&u| mix(node_keys[u as usize] ^ keys[event]));
            // A small event repeats a member, so that every event has the same number of questions.
            for &hidden in order.iter().cycle().take(rounds) {
                questions.queries.push(later[event].iter().copied().filter(|&u| u != hidden));
                questions.hidden.push(hidden);
            }
        }
        Ok(questions)
    }
}
