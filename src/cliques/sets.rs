//! A batch of node sets of one size: what the enumeration yields and every scorer takes.

use crate::error::Result;
use crate::graph::Graph;
use crate::{NONE, ensure};

/// The largest set that can be scored.
pub const MAX_SIZE: usize = 6;

pub const fn n_pairs(size: usize) -> usize {
    size * (size - 1) / 2
}

/// The positions of a set's pairs, in the order of its edges: (0,1), (0,2), (1,2), (0,3), ...
#[inline]
pub fn pairs(size: usize) -> impl Iterator<Item = (usize, usize)> + Clone {
    (1..size).flat_map(|b| (0..b).map(move |a| (a, b)))
}

/// Invariant: a set's ranks ascend, however it was made. One set thus has one spelling, and gets
/// the same score, bit for bit, whether it was enumerated or looked up.
#[derive(Clone, Debug)]
pub struct Sets {
    size: usize,
    nodes: Vec<u32>,
    edges: Vec<u32>,
    first_groups: Vec<u32>,
}

impl Sets {
    pub(super) fn new(size: usize) -> Self {
        Self { size, nodes: Vec::new(), edges: Vec::new(), first_groups: Vec::new() }
    }

    /// Looks up rows of `size` ids, each in any order.
    pub fn from_ids(graph: &Graph, ids: &[u32], size: usize) -> Result<Self> {
        ensure!((3..=MAX_SIZE).contains(&size), "a set must have 3 to {MAX_SIZE} nodes, not {size}");
        ensure!(ids.iter().all(|&id| (id as usize) < graph.n_nodes()), "a set holds an unknown node");
        let mut sets = Self::new(size);
        let mut ranks = [0; MAX_SIZE];
        let ranks = &mut ranks[..size];
        for row in ids.chunks_exact(size) {
            for (rank, &id) in ranks.iter_mut().zip(row) {
                *rank = graph.rank(id);
            }
            ranks.sort_unstable();
            ensure!(ranks.is_sorted_by(|a, b| a < b), "a set holds the same node twice");
            sets.nodes.extend_from_slice(ranks);
            sets.edges.extend(pairs(size).map(|(a, b)| graph.edge(ranks[a], ranks[b])));
            sets.first_groups.push(NONE);
        }
        Ok(sets)
    }

    #[inline(always)]
    pub(super) fn push(&mut self, nodes: &[u32], edges: &[u32], first_group: u32) {
        debug_assert!(nodes.is_sorted());
        self.nodes.extend_from_slice(nodes);
        self.edges.extend_from_slice(edges);
        self.first_groups.push(first_group);
    }

    pub(super) fn clear(&mut self) {
        self.nodes.clear();
        self.edges.clear();
        self.first_groups.clear();
    }

    /// The sets whose ranks and edges pass `keep`.
    #[must_use]
    pub fn filtered(&self, keep: impl Fn(&[u32], &[u32]) -> bool) -> Self {
        let mut kept = Self::new(self.size);
        for ((nodes, edges), &first_group) in self.iter().zip(&self.first_groups) {
            if keep(nodes, edges) {
                kept.push(nodes, edges, first_group);
            }
        }
        kept
    }

    pub fn size(&self) -> usize {
        self.size
    }

    pub fn len(&self) -> usize {
        self.first_groups.len()
    }

    pub fn is_empty(&self) -> bool {
        self.first_groups.is_empty()
    }

    /// Each set's ranks, and its edges in the order of [`pairs`].
    #[inline]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&[u32], &[u32])> {
        self.nodes.chunks_exact(self.size).zip(self.edges.chunks_exact(n_pairs(self.size)))
    }

    /// As [`Self::iter`], with the lengths known to the compiler. The size must be 3.
    #[inline]
    pub fn triangles(&self) -> impl ExactSizeIterator<Item = (&[u32; 3], &[u32; 3])> {
        debug_assert_eq!(self.size, 3);
        self.nodes.as_chunks().0.iter().zip(self.edges.as_chunks().0)
    }

    /// For enumerated sets, the earliest group that holds each, or [`NONE`] if it is open.
    pub fn first_groups(&self) -> &[u32] {
        &self.first_groups
    }

    /// Appends each set as ascending ids.
    pub fn write_ids(&self, graph: &Graph, ids: &mut Vec<u32>) {
        let start = ids.len();
        ids.extend(self.nodes.iter().map(|&u| graph.id(u)));
        if self.size == 3 {
            for row in ids[start..].as_chunks_mut().0 {
                let [a, b, c] = *row;
                *row = [a.min(b).min(c), a.min(b).max(a.max(b).min(c)), a.max(b).max(c)];
            }
        } else {
            ids[start..].chunks_exact_mut(self.size).for_each(<[u32]>::sort_unstable);
        }
    }
}
