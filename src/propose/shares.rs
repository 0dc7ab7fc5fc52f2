//! Rough rates of meeting, which guide the search and need no training.

use super::tuning::{STRONGEST, TO_ANYONE};
use super::{Beam, Restriction};
use crate::error::Result;
use crate::history::{History, LANES, Lanes, Nodes, Sums};
use crate::job::Job;
use crate::lists::Lists;

/// How active the nodes are.
#[derive(Debug)]
pub struct Rates {
    total: Lanes,
    /// Each node's recent strength, and its share in any other.
    pub(super) nodes: Vec<f32>,
    pub(super) base_shares: Vec<f32>,
    pub(super) by_activity: Vec<u32>,
}

/// Each half-life counts alike.
fn rate(sums: &Sums, total: Lanes) -> f32 {
    (0..LANES).map(|lane| sums.strength[lane] / (total[lane] + 1e-9)).sum()
}

impl Rates {
    pub fn new(nodes: &Nodes) -> Self {
        let total = nodes.totals.strength.map(|total| total as f32);
        let rates: Vec<f32> = nodes.each.iter().map(|node| rate(&node.sums, total) + 1e-12).collect();
        let all: f64 = rates.iter().copied().map(f64::from).sum();
        let mut by_activity: Vec<u32> = (0..rates.len() as u32).collect();
        by_activity.sort_by(|&u, &v| rates[v as usize].total_cmp(&rates[u as usize]));
        let base_shares = rates.iter().map(|rate| TO_ANYONE * rate / all as f32).collect();
        Self { total, nodes: rates, base_shares, by_activity }
    }

    /// The part of the strength of `u` that goes to one of its pairs.
    #[inline]
    pub fn share(&self, u: u32, pair: &Sums) -> f32 {
        rate(pair, self.total) / self.nodes[u as usize]
    }

    /// The most active nodes that are allowed, as sets of one.
    pub(super) fn most_active(&self, restriction: &Restriction, limit: usize) -> Beam {
        let nodes = self.by_activity.iter().copied().filter(|&u| restriction.allows(u)).take(limit);
        let promises = nodes.clone().map(|u| f64::from(self.nodes[u as usize])).collect();
        Beam { sets: nodes.map(|u| [u]).collect(), promises }
    }
}

#[derive(Debug)]
pub struct Shares {
    pub(super) rates: Rates,
    /// Each group's recent strength.
    pub(super) groups: Vec<f32>,
    /// For each node, its partners' shares in it; and the largest of those.
    pub(super) partners: Lists<(u32, f32)>,
    pub(super) strongest: Lists<(u32, f32)>,
}

impl Shares {
    pub fn of_history(history: &History, job: &Job) -> Result<Self> {
        let rates = Rates::new(&history.nodes);
        let pairs = history.projection.graph.ends().zip(&history.edges);
        let both_ways = pairs.flat_map(|((u, v), sums)| {
            [(u, v), (v, u)].map(|(u, v)| (u as usize, (v, rates.share(u, sums))))
        });
        let mut partners = Lists::grouped(rates.nodes.len(), both_ways);
        partners.update(job, |_, shares| _ = strongest(shares))?;
        let largest = partners.iter().map(|shares| shares.iter().take(STRONGEST).copied()).collect();
        Ok(Self::new(rates, &history.groups, partners, largest))
    }

    /// In a shard, `partners` lists only its own nodes, but `strongest` is of all.
    pub fn new(
        rates: Rates,
        groups: &[Sums],
        partners: Lists<(u32, f32)>,
        strongest: Lists<(u32, f32)>,
    ) -> Self {
        Self {
            groups: groups.iter().map(|sums| rate(sums, rates.total)).collect(),
            rates,
            partners,
            strongest,
        }
    }
}

/// Moves a node's largest shares to the front, in order, and returns them. Ties go to the better connected.
pub fn strongest(shares: &mut [(u32, f32)]) -> &[(u32, f32)] {
    let compare = |a: &(u32, f32), b: &(u32, f32)| b.1.total_cmp(&a.1).then(b.0.cmp(&a.0));
    let largest =
        if shares.len() > STRONGEST { shares.select_nth_unstable_by(STRONGEST, compare).0 } else { shares };
    largest.sort_unstable_by(compare);
    largest
}
