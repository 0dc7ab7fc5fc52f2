//! Later neighbours as bits, for the graph's dense core.
//!
//! The later neighbours of a high rank lie in the few words of a bitset that are left above it. A
//! node gets such a row where it is no longer than its list, so memory stays linear in the edges.

use crate::lists::Lists;

#[derive(Debug)]
pub struct DenseRows {
    first: usize,
    words: Lists<u64>,
    first_edges: Vec<u32>,
}

/// A node's later neighbours, from the word that holds the node itself.
#[derive(Clone, Copy, Debug)]
pub struct DenseRow<'a> {
    pub words: &'a [u64],
    /// For each word, the edge of its lowest bit.
    pub first_edges: &'a [u32],
}

/// The edge of one bit of a word.
#[inline(always)]
pub fn edge_at(word: u64, first_edge: u32, bit: u32) -> u32 {
    first_edge + (word & ((1 << bit) - 1)).count_ones()
}

impl DenseRows {
    pub fn new(later: &Lists<u32>) -> Self {
        let n = later.len();
        let n_words = |v: usize| Some(n.div_ceil(64) - v / 64).filter(|&words| words <= later[v].len());
        let first = (0..n).find(|&v| n_words(v).is_some()).unwrap_or(n);
        let mut words = Lists::default();
        let mut first_edges = Vec::new();
        for v in first..n {
            let row = words.push(std::iter::repeat_n(0_u64, n_words(v).unwrap_or(0)));
            if row.is_empty() {
                continue;
            }
            for &w in &later[v] {
                row[w as usize / 64 - v / 64] |= 1 << (w % 64);
            }
            let mut edge = later.range(v).start as u32;
            for word in row {
                first_edges.push(edge);
                edge += word.count_ones();
            }
        }
        Self { first, words, first_edges }
    }

    #[inline(always)]
    pub fn row(&self, v: u32) -> Option<DenseRow<'_>> {
        let row = self.words.range((v as usize).checked_sub(self.first)?);
        (!row.is_empty()).then(|| DenseRow {
            words: &self.words.items()[row.clone()],
            first_edges: &self.first_edges[row],
        })
    }
}
