//! Intersects a marked set of nodes with another node's later neighbours: 64 at a time in the
//! graph's dense core, and by a branch-free scan elsewhere.

use multiversion::multiversion;

use crate::data::graph::{Graph, edge_at};
use crate::data::large_groups::Row;

/// A marked node that is also a later neighbour of the probed one.
#[derive(Clone, Copy, Debug, Default)]
pub struct Hit {
    pub node: u32,
    /// The edge from the probed node.
    pub edge: u32,
}

#[derive(Debug)]
pub struct Probe<'a> {
    graph: &'a Graph,
    marks: Vec<u64>,
    marked: Vec<u32>,
    /// The words of `marks` from this one on, as they were before anything was hidden.
    saved: (usize, Vec<u64>),
}

impl<'a> Probe<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        Self {
            graph,
            marks: vec![0; graph.n_nodes().div_ceil(64)],
            marked: Vec::new(),
            saved: (0, Vec::new()),
        }
    }

    /// Replaces the marked set.
    #[inline]
    pub fn mark(&mut self, nodes: impl Iterator<Item = u32>) {
        for v in self.marked.drain(..) {
            self.marks[v as usize / 64] = 0;
        }
        self.marked.extend(nodes);
        for &v in &self.marked {
            self.marks[v as usize / 64] |= 1 << (v % 64);
        }
    }

    #[inline(always)]
    pub fn is_marked(&self, v: u32) -> bool {
        self.marks[v as usize / 64] >> (v % 64) & 1 == 1
    }

    /// Unmarks a row's nodes above `v` until [`Self::restore`], and returns how many were marked.
    #[inline]
    pub fn hide(&mut self, row: Row, v: u32) -> u64 {
        let (first, saved) = &mut self.saved;
        *first = v as usize / 64;
        let end = (row.first_word + row.words.len()).max(*first + saved.len());
        saved.extend_from_slice(&self.marks[*first + saved.len()..end]);
        let above = if row.first_word == *first { !1 << (v % 64) } else { u64::MAX };
        unmark(&mut self.marks[row.first_word..], row.words, above)
    }

    /// Returns whether anything had been hidden.
    #[inline]
    pub fn restore(&mut self) -> bool {
        let (first, saved) = &mut self.saved;
        if saved.is_empty() {
            return false;
        }
        self.marks[*first..][..saved.len()].copy_from_slice(saved);
        saved.clear();
        true
    }

    /// The number of edges among the marked nodes.
    pub fn count_edges(&self) -> u64 {
        count_edges(self)
    }

    /// The marked later neighbours of `v`, ascending, written to the start of `buffer`.
    #[inline]
    pub fn hits<'b>(&self, v: u32, buffer: &'b mut Vec<Hit>) -> &'b [Hit] {
        if buffer.len() <= self.marked.len() {
            buffer.resize(self.marked.len() + 1, Hit::default());
        }
        let count = find_hits(self, v, buffer);
        &buffer[..count]
    }
}

/// `first_bits` masks the first word.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt"))]
fn unmark(marks: &mut [u64], words: &[u64], first_bits: u64) -> u64 {
    let unmark =
        |mark: &mut u64, word: u64| u64::from((std::mem::replace(mark, *mark & !word) & word).count_ones());
    unmark(&mut marks[0], words[0] & first_bits)
        + marks[1..].iter_mut().zip(&words[1..]).map(|(mark, &word)| unmark(mark, word)).sum::<u64>()
}

#[multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt"))]
fn count_edges(probe: &Probe<'_>) -> u64 {
    let mut count = 0;
    for &v in probe.marked.split_last().map_or(&[][..], |split| split.1) {
        count += if let Some(row) = probe.graph.dense_row(v) {
            row.words
                .iter()
                .zip(&probe.marks[v as usize / 64..])
                .map(|(a, b)| u64::from((a & b).count_ones()))
                .sum::<u64>()
        } else {
            probe.graph.later(v).iter().map(|&w| u64::from(probe.is_marked(w))).sum()
        };
    }
    count
}

#[multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt"))]
fn find_hits(probe: &Probe<'_>, v: u32, hits: &mut [Hit]) -> usize {
    let mut count = 0;
    if let Some(row) = probe.graph.dense_row(v) {
        let words = row.words.iter().zip(row.first_edges);
        for (((&word, &first_edge), marks), index) in words.zip(&probe.marks[v as usize / 64..]).zip(v / 64..)
        {
            let mut common = word & marks;
            while common != 0 {
                let bit = common.trailing_zeros();
                hits[count] = Hit { node: index * 64 + bit, edge: edge_at(word, first_edge, bit) };
                count += 1;
                common &= common - 1;
            }
        }
    } else {
        for (&node, edge) in probe.graph.later(v).iter().zip(probe.graph.later_edges(v)) {
            hits[count] = Hit { node, edge };
            count += usize::from(probe.is_marked(node));
        }
    }
    count
}
