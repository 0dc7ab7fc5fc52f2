//! A batch of node sets of one size: what the enumeration yields and every scorer takes.

use multiversion::multiversion;

use super::graph::Graph;
use crate::error::Result;
use crate::lists::sort_short;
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

#[inline(always)]
fn sorted([a, b, c]: [u32; 3]) -> [u32; 3] {
    let (low, high) = (a.min(b), a.max(b));
    [low.min(c), low.max(high.min(c)), high.max(c)]
}

#[multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt"))]
fn look_up_triples(graph: &Graph, rows: &[[u32; 3]], sets: &mut Sets) {
    sets.extend_triangles(
        rows,
        #[inline(always)]
        |&[a, b, c]| {
            let [u, v, w] = sorted([graph.rank(a), graph.rank(b), graph.rank(c)]);
            ([u, v, w], [graph.edge(u, v), graph.edge(u, w), graph.edge(v, w)], NONE, true)
        },
    );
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
    pub(crate) fn new(size: usize) -> Self {
        Self { size, nodes: Vec::new(), edges: Vec::new(), first_groups: Vec::new() }
    }

    /// Looks up rows of `size` ids, each in any order.
    pub fn from_ids(graph: &Graph, ids: &[u32], size: usize) -> Result<Self> {
        ensure!((3..=MAX_SIZE).contains(&size), "a set must have 3 to {MAX_SIZE} nodes, not {size}");
        ensure!(ids.iter().all(|&id| (id as usize) < graph.n_nodes()), "a set holds an unknown node");
        let mut sets = Self::new(size);
        if size == 3 {
            look_up_triples(graph, ids.as_chunks().0, &mut sets);
            let distinct = sets.triangles().all(|(&[u, v, w], _)| u != v && v != w);
            ensure!(distinct, "a set holds the same node twice");
            return Ok(sets);
        }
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
    pub(crate) fn push(&mut self, nodes: &[u32], edges: &[u32], first_group: u32) {
        debug_assert!(nodes.is_sorted());
        self.nodes.extend_from_slice(nodes);
        self.edges.extend_from_slice(edges);
        self.first_groups.push(first_group);
    }

    /// Appends the triangles that `make` flags, without a branch for each.
    #[inline(always)]
    pub(crate) fn extend_triangles<T>(
        &mut self,
        items: &[T],
        mut make: impl FnMut(&T) -> ([u32; 3], [u32; 3], u32, bool),
    ) {
        let (mut count, most) = (self.len(), self.len() + items.len());
        self.resize(most);
        let (nodes, edges) = (self.nodes.as_chunks_mut().0, self.edges.as_chunks_mut().0);
        let (nodes, edges, first_groups) =
            (&mut nodes[..most], &mut edges[..most], &mut self.first_groups[..most]);
        for item in items {
            let keep;
            (nodes[count], edges[count], first_groups[count], keep) = make(item);
            count += usize::from(keep);
        }
        self.resize(count);
    }

    #[inline(always)]
    fn resize(&mut self, len: usize) {
        self.nodes.resize(len * self.size, 0);
        self.edges.resize(len * n_pairs(self.size), 0);
        self.first_groups.resize(len, 0);
    }

    pub(crate) fn clear(&mut self) {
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

    /// Writes a value for each set. Triangles get a copy of the loop in which the size is a constant.
    #[inline(always)]
    pub fn fill<T>(&self, values: &mut [T], mut value: impl FnMut(&[u32], &[u32]) -> T) {
        if self.size == 3 {
            for (slot, (nodes, edges)) in values.iter_mut().zip(self.triangles()) {
                *slot = value(nodes, edges);
            }
        } else {
            for (slot, (nodes, edges)) in values.iter_mut().zip(self.iter()) {
                *slot = value(nodes, edges);
            }
        }
    }

    /// For enumerated sets, the earliest group that holds each, or [`NONE`] if it is open.
    pub fn first_groups(&self) -> &[u32] {
        &self.first_groups
    }

    /// Writes each set as a row of ascending ids.
    pub(crate) fn write_ids(&self, graph: &Graph, ids: &mut [u32]) {
        assert_eq!(ids.len(), self.nodes.len());
        if self.size == 3 {
            for (row, (&[u, v, w], _)) in ids.as_chunks_mut().0.iter_mut().zip(self.triangles()) {
                *row = sorted([graph.id(u), graph.id(v), graph.id(w)]);
            }
        } else {
            ids.iter_mut().zip(&self.nodes).for_each(|(id, &u)| *id = graph.id(u));
            ids.chunks_exact_mut(self.size).for_each(sort_short);
        }
    }
}
