//! Groups of nodes in time, in one canonical order.

use crate::error::Result;
use crate::job::Job;
use crate::lists::{Lists, sort_short};
use crate::{NONE, ensure};

/// Invariants: members are distinct, ascending and below `n_nodes`; events are sorted by time,
/// then by members, so that the order of the input rows cannot reach any result.
#[derive(Clone, Debug)]
pub struct Events {
    n_nodes: usize,
    groups: Lists<u32>,
    times: Vec<i64>,
}

impl Events {
    /// Also returns, for each event, its position in the input. Only the order of `times` matters.
    pub fn new(n_nodes: usize, groups: &Lists<u32>, times: &[i64], job: &Job) -> Result<(Self, Vec<u32>)> {
        let n_events = groups.len();
        ensure!(times.len() == n_events, "there are {n_events} events but {} times", times.len());
        ensure!(n_nodes.max(n_events) < NONE as usize / 2, "at most 2^31 nodes and events are supported");
        ensure!(groups.items().iter().all(|&v| (v as usize) < n_nodes), "a member is not one of the nodes");

        let tidy = job.map_blocks(n_events, 1 << 14, Vec::new, |members, block| {
            let mut tidy = Lists::default();
            for event in block {
                groups[event].clone_into(members);
                sort_short(members);
                members.dedup();
                tidy.push(members.iter().copied());
            }
            Ok(tidy)
        })?;
        let tidy = Lists::concat(tidy);

        let mut keyed: Vec<(i64, u32)> = times.iter().copied().zip(0..).collect();
        job.sort(&mut keyed);
        for tied in keyed.chunk_by_mut(|a, b| a.0 == b.0) {
            job.check()?;
            tied.sort_unstable_by_key(|&(_, event)| (&tidy[event as usize], event));
        }
        let (times, order): (Vec<i64>, Vec<u32>) = keyed.into_iter().unzip();
        Ok((Self { n_nodes, groups: tidy.gathered(&order, job)?, times }, order))
    }

    pub fn n_nodes(&self) -> usize {
        self.n_nodes
    }

    pub fn groups(&self) -> &Lists<u32> {
        &self.groups
    }

    /// For each of the first `n_events`, the share of them that came strictly later.
    pub fn ages(&self, n_events: usize) -> Vec<f64> {
        let mut ages = Vec::with_capacity(n_events);
        for tied in self.times[..n_events].chunk_by(|a, b| a == b) {
            let end = ages.len() + tied.len();
            ages.resize(end, (n_events - end) as f64 / n_events as f64);
        }
        ages
    }
}
