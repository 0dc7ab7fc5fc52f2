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

        let mut keyed: Vec<(i64, u32)> = times.iter().copied().zip(0..).collect();
        job.sort(&mut keyed);
        let (times, mut order): (Vec<i64>, Vec<u32>) = keyed.into_iter().unzip();
        let mut groups = groups.gathered(&order, job)?;
        groups.update(job, |_, members| sort_short(members))?;
        groups.dedup();

        // Events of one time are near each other now, which makes them quick to compare.
        let mut places: Vec<u32> = (0..n_events as u32).collect();
        let mut rest = places.as_mut_slice();
        for tied in times.chunk_by(|a, b| a == b) {
            job.check()?;
            let places = rest.split_off_mut(..tied.len()).unwrap_or_default();
            places.sort_unstable_by_key(|&place| (&groups[place as usize], place));
        }
        if !places.is_sorted() {
            groups = groups.gathered(&places, job)?;
            order = places.iter().map(|&place| order[place as usize]).collect();
        }
        Ok((Self { n_nodes, groups, times }, order))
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
