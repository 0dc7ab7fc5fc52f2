//! An undirected graph, stored for clique search.
//!
//! Nodes are renumbered by ascending degree, and an edge is kept once, at its lower end. No node
//! then has more than sqrt(2m) later neighbours, however large the hubs are. The rest of the core
//! works in these numbers, called ranks; the caller's numbers are called ids.

mod common;
mod dense;

use std::ops::Range;

pub use common::{Block, neighbor_blocks, triangles_by_edge, triangles_by_edge_and_label};
use dense::DenseRows;
pub use dense::{DenseRow, edge_at};

use crate::error::Result;
use crate::job::Job;
use crate::lists::{Lists, PREFETCHED, sort_short};
use crate::{NONE, ensure};

#[derive(Debug)]
pub struct Graph {
    ids: Vec<u32>,
    ranks: Vec<u32>,
    degrees: Vec<u32>,
    /// Ascending; an edge's index is its position among the items.
    later: Lists<u32>,
    dense: DenseRows,
}

impl Graph {
    /// Takes each id's neighbours, in any order. Every edge must be listed at both ends.
    ///
    /// ```
    /// use triadic::{data::graph::Graph, job::Job};
    /// let path = [vec![1], vec![0, 2], vec![1]].into_iter().collect();
    /// let graph = Graph::new(&path, &Job::new(1)).unwrap();
    /// assert_eq!((graph.n_edges(), graph.id(2)), (2, 1));
    /// ```
    pub fn new(neighbors: &Lists<u32>, job: &Job) -> Result<Self> {
        let n = neighbors.len();
        ensure!(n.max(neighbors.items().len()) < NONE as usize, "at most 2^31 edges are supported");
        let largest = neighbors.items().iter().fold(0, |largest, &v| largest.max(v as usize + 1));
        ensure!(largest <= n, "a neighbour is not one of the nodes");

        let max_degree = neighbors.iter().map(<[u32]>::len).max().unwrap_or(0);
        let by_degree = Lists::grouped(max_degree + 1, neighbors.iter().map(<[u32]>::len).zip(0..));
        let ids: Vec<u32> = by_degree.items().to_vec();
        let mut ranks = vec![0; n];
        for (rank, &id) in (0..).zip(&ids) {
            ranks[id as usize] = rank;
        }
        let degrees = ids.iter().map(|&id| neighbors[id as usize].len() as u32).collect();

        let later = job.map_blocks(n, n.div_ceil(256).clamp(64, 4096), Vec::new, |ranked, block| {
            // Looking up all of a block's ranks first lets their cache misses overlap.
            let (offsets, mut later) = (neighbors.offsets(), Lists::default());
            let (start, end) = (offsets[block.start], offsets[block.end]);
            ranked.clear();
            ranked.extend(neighbors.items()[start..end].iter().map(|&id| ranks[id as usize]));
            for id in block {
                let list = &mut ranked[offsets[id] - start..offsets[id + 1] - start];
                // Branch-free, since half of the neighbours are dropped at random.
                let mut count = 0;
                for next in 0..list.len() {
                    let v = list[next];
                    list[count] = v;
                    count += usize::from(v > ranks[id]);
                }
                sort_short(&mut list[..count]);
                ensure!(list[..count].is_sorted_by(|a, b| a < b), "a neighbour is listed twice");
                later.push(list[..count].iter().copied());
            }
            Ok(later)
        })?;
        let later = Lists::concat(later).gathered(&ids, job)?;
        Ok(Self { ids, ranks, degrees, dense: DenseRows::new(&later), later })
    }

    pub fn n_nodes(&self) -> usize {
        self.ids.len()
    }

    pub fn n_edges(&self) -> usize {
        self.later.items().len()
    }

    #[inline]
    pub fn id(&self, rank: u32) -> u32 {
        self.ids[rank as usize]
    }

    #[inline]
    pub fn rank(&self, id: u32) -> u32 {
        self.ranks[id as usize]
    }

    /// Each rank's id.
    pub fn ids(&self) -> &[u32] {
        &self.ids
    }

    /// Puts one value for each id into the order of the ranks.
    pub fn by_rank<T: Copy>(&self, values: &[T]) -> impl Iterator<Item = T> {
        self.ids.iter().map(|&id| values[id as usize])
    }

    pub fn degrees(&self) -> &[u32] {
        &self.degrees
    }

    /// The neighbours of higher rank.
    #[inline]
    pub fn later(&self, u: u32) -> &[u32] {
        &self.later[u as usize]
    }

    /// Brings into cache what a search will probe from `u` and the next pivots, every so often.
    #[inline]
    pub fn prefetch(&self, u: u32) {
        let edges = self.later.range(u as usize);
        if edges.start / PREFETCHED != edges.end / PREFETCHED {
            self.later.prefetch(&self.later.items()[edges.start..]);
        }
    }

    /// The edges to [`Self::later`], in the same order.
    #[inline]
    pub fn later_edges(&self, u: u32) -> Range<u32> {
        let edges = self.later.range(u as usize);
        edges.start as u32..edges.end as u32
    }

    /// [`Self::later`] as bits, if the node is in the dense core.
    #[inline(always)]
    pub fn dense_row(&self, u: u32) -> Option<DenseRow<'_>> {
        self.dense.row(u)
    }

    /// The index of a pair that is no edge. Arrays over edges have one more entry, for this.
    #[inline]
    pub fn no_edge(&self) -> u32 {
        self.n_edges() as u32
    }

    /// The edge between two ranks, or [`Self::no_edge`].
    #[inline(always)]
    pub fn edge(&self, u: u32, v: u32) -> u32 {
        let (u, v) = (u.min(v), u.max(v));
        if let Some(row) = self.dense_row(u) {
            let index = (v / 64 - u / 64) as usize;
            let (word, bit) = (row.words[index], v % 64);
            return if word >> bit & 1 == 1 {
                edge_at(word, row.first_edges[index], bit)
            } else {
                self.no_edge()
            };
        }
        self.later(u).binary_search(&v).map_or(self.no_edge(), |at| self.later_edges(u).start + at as u32)
    }

    /// Each edge's ends, the lower rank first, in the order of the edges' indices.
    pub fn ends(&self) -> impl Iterator<Item = (u32, u32)> + Clone {
        (0..).zip(self.later.iter()).flat_map(|(u, later)| later.iter().map(move |&v| (u, v)))
    }

    /// Each rank's `(neighbour, edge)` pairs, ascending.
    pub fn incident(&self) -> Lists<(u32, u32)> {
        let both_ways = self
            .ends()
            .zip(0..)
            .flat_map(|((u, v), edge)| [(u as usize, (v, edge)), (v as usize, (u, edge))]);
        Lists::grouped(self.n_nodes(), both_ways)
    }
}
