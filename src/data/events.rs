//! Groups of nodes in time, in one canonical order.

use super::fingerprint;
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

    /// The same events, those of one time in an order that looks random but follows from their content.
    ///
    /// Events of one time are exchangeable, so any first part of this order is a fair past.
    pub fn shuffled(&self, job: &Job) -> Result<Self> {
        let keys = fingerprint::of_events(&self.ages(self.times.len()));
        let node_keys = fingerprint::of_nodes(self.n_nodes, &self.groups, &keys);
        let (order, _) = self.shuffled_order(keys, &node_keys, job)?;
        Ok(Self {
            n_nodes: self.n_nodes,
            groups: self.groups.gathered(&order, job)?,
            times: self.times.clone(),
        })
    }

    /// That order, from the keys of events and nodes, and the key by which each event was placed.
    pub fn shuffled_order(
        &self,
        mut keys: Vec<u64>,
        node_keys: &[u64],
        job: &Job,
    ) -> Result<(Vec<u32>, Vec<u64>)> {
        let (mut order, mut start): (Vec<u32>, _) = ((0..keys.len() as u32).collect(), 0);
        for (key, members) in keys.iter_mut().zip(self.groups.iter()) {
            *key ^= fingerprint::of_set(node_keys, members);
        }
        for tied in self.times.chunk_by(|a, b| a == b).map(<[i64]>::len) {
            if tied > 1 {
                job.check()?;
                fingerprint::make_distinct(&mut keys[start..][..tied]);
                order[start..][..tied].sort_unstable_by_key(|&event| keys[event as usize]);
            }
            start += tied;
        }
        Ok((order, keys))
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
