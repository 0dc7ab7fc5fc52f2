//! A shard's events up to a cut.

use super::{Ranked, ShardHistory};
use crate::NONE;
use crate::data::projection::check_subsets;
use crate::error::Result;
use crate::history::Timeline;
use crate::job::{Job, Shard};
use crate::lists::{Lists, sort_short};

#[derive(Debug)]
pub struct ShardEvents {
    pub n_nodes: usize,
    pub shard: Shard,
    /// Distinct groups of ascending ids, in the order in which they first met.
    pub groups: Lists<u32>,
    pub of_event: Vec<u32>,
    pub timeline: Timeline,
}

impl ShardEvents {
    /// The history in ids.
    pub fn history(&self, job: &Job) -> Result<ShardHistory> {
        check_subsets(&self.groups, 3)?;
        let own = (0..self.n_nodes).map(|id| self.shard.contains(id)).collect();
        ShardHistory::new(self.groups.clone(), &self.of_event, &self.timeline, own, job)
    }

    /// The history in ranks. If a question is `about` some of them, only their groups are summed.
    pub fn ranked_history(&self, ranked: &Ranked, about: Option<&[u32]>, job: &Job) -> Result<ShardHistory> {
        let mut matters = vec![about.is_none(); self.n_nodes];
        for &u in about.unwrap_or_default() {
            matters[ranked.ids[u as usize] as usize] = true;
        }
        let (mut groups, mut numbers) = (Lists::default(), vec![NONE; self.groups.len()]);
        for (members, number) in self.groups.iter().zip(&mut numbers) {
            if members.iter().any(|&id| matters[id as usize]) {
                *number = groups.len() as u32;
                sort_short(groups.push(members.iter().map(|&id| ranked.ranks[id as usize])));
            }
        }
        let events = self
            .of_event
            .iter()
            .map(|&group| numbers[group as usize])
            .zip(self.timeline.ages.iter().copied());
        let (of_event, ages): (Vec<u32>, _) = events.filter(|event| event.0 != NONE).unzip();
        let own = ranked.ids.iter().map(|&id| self.shard.contains(id as usize)).collect();
        ShardHistory::new(groups, &of_event, &Timeline { ages, ..self.timeline }, own, job)
    }

    /// The groups whose first member is an own node, with their numbers. Each is in just one shard.
    pub fn at_home(&self) -> impl Iterator<Item = (u32, &[u32])> {
        let is_own = |members: &[u32]| members.first().is_some_and(|&id| self.shard.contains(id as usize));
        (0..).zip(self.groups.iter()).filter(move |group| is_own(group.1))
    }
}
