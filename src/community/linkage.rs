//! Average linkage on a graph: merge the two groups with the most weight between them for what
//! chance would give, again and again.
//!
//! This is the order in which modularity merges groups as its resolution falls. See Bonald,
//! Charpentier, Galland and Hollocou (2018), "Hierarchical graph clustering using node pair sampling".
//!
//! A merged group is never closer to a third than both of its parts were. So the closeness that the
//! heap holds for a group stays an upper bound, and needs checking only when it reaches the top.

use std::collections::{BTreeMap, BinaryHeap};

use super::Weighted;
use crate::error::Result;
use crate::job::Job;

/// How much sooner small groups merge. The default is plain average linkage.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Balance {
    /// Whether closeness is multiplied by the root of 1 / size + 1 / other size, as in Ward's method.
    pub ward: bool,
    /// Groups with fewer nodes merge before all others.
    pub min_size: f64,
}

impl Balance {
    /// It never rises with the sizes, which keeps the heap's bounds true.
    pub fn factor(self, size: f64, other: f64) -> f64 {
        (if self.ward { (size.recip() + other.recip()).sqrt() } else { 1.0 })
            * if size.min(other) < self.min_size { 1e30 } else { 1.0 }
    }
}

/// The graph of the groups. A group that was merged away has no links.
struct Groups {
    links: Vec<BTreeMap<u32, f64>>,
    volumes: Vec<f64>,
    n_periods: usize,
    sizes: Vec<f64>,
    balance: Balance,
}

impl Groups {
    fn new(graph: &Weighted, sizes: &[f64], balance: Balance) -> Self {
        let n = graph.edges.len();
        let links =
            |edges: &[(u32, f32)]| edges.iter().map(|&(other, weight)| (other, weight.into())).collect();
        let links = graph.edges.iter().map(links).collect();
        Self {
            links,
            volumes: graph.volumes(0..n as u32, n),
            n_periods: graph.n_periods,
            sizes: sizes.to_vec(),
            balance,
        }
    }

    fn volume(&self, group: u32) -> &[f64] {
        &self.volumes[group as usize * self.n_periods..][..self.n_periods]
    }

    /// The closeness of a group's nearest neighbour, the group, and that neighbour. The closeness is
    /// given as its bits, which sort as positive numbers do.
    fn nearest(&self, group: u32) -> Option<(u64, u32, u32)> {
        let own = self.volume(group);
        let expected = |other: u32| own.iter().zip(self.volume(other)).map(|(a, b)| a * b).sum::<f64>();
        let bonus = |other: u32| self.balance.factor(self.sizes[group as usize], self.sizes[other as usize]);
        let links = self.links[group as usize].iter();
        links
            .map(|(&other, &weight)| ((weight / expected(other) * bonus(other)).to_bits(), group, other))
            .max()
    }

    /// Returns the group that goes, and the one that remains. That has more links, so that few have to move.
    fn merge(&mut self, mut pair: [u32; 2]) -> [u32; 2] {
        pair.sort_by_key(|&group| self.links[group as usize].len());
        let [gone, kept] = pair;
        self.sizes[kept as usize] += self.sizes[gone as usize];
        for period in 0..self.n_periods {
            self.volumes[kept as usize * self.n_periods + period] += self.volume(gone)[period];
        }
        for (other, weight) in std::mem::take(&mut self.links[gone as usize]) {
            self.links[other as usize].remove(&gone);
            if other != kept {
                *self.links[other as usize].entry(kept).or_default() += weight;
                *self.links[kept as usize].entry(other).or_default() += weight;
            }
        }
        pair
    }
}

/// Returns the pairs of nodes to merge until one is left, closest first. The second of a pair then
/// stands for both. Components are joined last, the least active first.
///
/// The graph must list each neighbour once.
pub fn average_linkage(
    graph: &Weighted,
    sizes: &[f64],
    balance: Balance,
    job: &Job,
) -> Result<Vec<[u32; 2]>> {
    let (n, mut groups) = (graph.edges.len(), Groups::new(graph, sizes, balance));
    let mut heap: BinaryHeap<_> = (0..n as u32).filter_map(|group| groups.nearest(group)).collect();
    let (mut merges, mut is_left) = (Vec::new(), vec![true; n]);
    while let Some((bound, group, _)) = heap.pop() {
        job.check()?;
        match groups.nearest(group) {
            Some((closeness, _, other)) if closeness >= bound => {
                let [gone, kept] = groups.merge([group, other]);
                merges.push([gone, kept]);
                is_left[gone as usize] = false;
                heap.extend(groups.nearest(kept));
            }
            outdated => heap.extend(outdated),
        }
    }
    let mut left: Vec<u32> = (0..n as u32).filter(|&group| is_left[group as usize]).collect();
    left.sort_by_cached_key(|&group| groups.volume(group).iter().sum::<f64>().to_bits());
    merges.extend(left.windows(2).map(|pair| [pair[0], pair[1]]));
    Ok(merges)
}
