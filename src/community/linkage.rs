//! Average linkage on a graph: merge the two groups with the most weight between them for the
//! product of their degrees, again and again.
//!
//! This is the order in which modularity merges groups as its resolution falls. See Bonald,
//! Charpentier, Galland and Hollocou (2018), "Hierarchical graph clustering using node pair sampling".
//!
//! A merged group is never closer to a third than both of its parts were. So the closeness that the
//! heap holds for a group stays an upper bound, and needs checking only when it reaches the top.

use std::collections::{BTreeMap, BinaryHeap};

use super::check_labels;
use crate::error::Result;
use crate::job::Job;
use crate::lists::Lists;

/// The graph of the groups. A group that was merged away has no links.
struct Groups {
    links: Vec<BTreeMap<u32, f64>>,
    degrees: Vec<f64>,
}

impl Groups {
    fn new(edges: &Lists<(u32, f32)>, labels: &[u32], n_groups: usize, job: &Job) -> Result<Self> {
        let mut groups = Self { links: vec![BTreeMap::new(); n_groups], degrees: vec![0.0; n_groups] };
        for (edges, &own) in edges.iter().zip(labels) {
            job.check()?;
            for &(node, weight) in edges {
                groups.degrees[own as usize] += f64::from(weight);
                if labels[node as usize] != own {
                    *groups.links[own as usize].entry(labels[node as usize]).or_default() +=
                        f64::from(weight);
                }
            }
        }
        Ok(groups)
    }

    /// The closeness of a group's nearest neighbour, the group, and that neighbour. The closeness is
    /// given as its bits, which sort as positive numbers do.
    fn nearest(&self, group: u32) -> Option<(u64, u32, u32)> {
        let closeness =
            |other: u32, weight: f64| weight / (self.degrees[group as usize] * self.degrees[other as usize]);
        let links = self.links[group as usize].iter();
        links.map(|(&other, &weight)| (closeness(other, weight).to_bits(), group, other)).max()
    }

    /// Returns the group that remains: the one with more links, so that few have to move.
    fn merge(&mut self, mut pair: [u32; 2]) -> u32 {
        pair.sort_by_key(|&group| self.links[group as usize].len());
        let [gone, kept] = pair;
        self.degrees[kept as usize] += self.degrees[gone as usize];
        for (other, weight) in std::mem::take(&mut self.links[gone as usize]) {
            self.links[other as usize].remove(&gone);
            if other != kept {
                *self.links[other as usize].entry(kept).or_default() += weight;
                *self.links[kept as usize].entry(other).or_default() += weight;
            }
        }
        kept
    }
}

/// Returns the pairs of groups to merge, closest first, until each component is one group.
///
/// A merged group goes by the label of one of its parts. Weights must be positive.
pub fn average_linkage(
    edges: &Lists<(u32, f32)>,
    labels: &[u32],
    n_groups: usize,
    job: &Job,
) -> Result<Vec<[u32; 2]>> {
    check_labels(labels, edges.len(), n_groups)?;
    let mut groups = Groups::new(edges, labels, n_groups, job)?;
    let mut heap: BinaryHeap<_> = (0..n_groups as u32).filter_map(|group| groups.nearest(group)).collect();
    let mut merges = Vec::new();
    while let Some((bound, group, _)) = heap.pop() {
        job.check()?;
        match groups.nearest(group) {
            Some((closeness, _, other)) if closeness >= bound => {
                merges.push([group, other]);
                let kept = groups.merge([group, other]);
                heap.extend(groups.nearest(kept));
            }
            outdated => heap.extend(outdated),
        }
    }
    Ok(merges)
}
