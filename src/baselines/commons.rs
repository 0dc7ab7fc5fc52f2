//! The neighbours that all members of a set share.
//!
//! They all neighbour its first member, the pivot, which has the fewest. So the other members'
//! neighbours are kept as bits over the pivot's alone: full words, however large the graph is. An
//! enumeration yields a pivot's sets together, and they share these rows.

use multiversion::multiversion;

use super::neighborhoods::Neighborhoods;
use crate::NONE;
use crate::data::graph::{Block, edge_at};
use crate::data::sets::{MAX_SIZE, Sets};

/// Rows are dropped past this many words, which only sets that are no cliques can reach.
const MAX_WORDS: usize = 1 << 24;
/// Filling a word's table takes about as long as adding this many weights one by one.
const TABLE_COST: u64 = 256;

#[derive(Clone, Copy, Debug, Default)]
pub struct Common {
    pub count: u32,
    pub weight: u64,
}

/// One worker's view from its latest pivot.
#[derive(Debug, Default)]
pub struct Commons {
    pivot: u32,
    /// The pivot's neighbours as a bitset, each word with the number of neighbours before it.
    words: Vec<(u64, u32)>,
    shared: Vec<Block>,
    /// Words in a row.
    width: usize,
    /// Where each node's row starts, or [`NONE`].
    starts: Vec<u32>,
    held: Vec<u32>,
    rows: Vec<u64>,
    weights: Weights,
}

impl Commons {
    pub fn new(n_nodes: usize) -> Self {
        let n_words = n_nodes.div_ceil(64);
        let (words, shared) = (vec![(0, 0); n_words], vec![(0, 0); n_words + 1]);
        Self { pivot: NONE, words, shared, starts: vec![NONE; n_nodes], ..Self::default() }
    }

    /// `weights` holds each rank's, below 2^26, or none. It must be the same in every call.
    pub fn measure(&mut self, neighborhoods: &Neighborhoods, weights: &[u32], sets: &Sets) -> Vec<Common> {
        measure(self, neighborhoods, weights, sets)
    }

    fn turn_to(&mut self, pivot: u32, neighborhoods: &Neighborhoods, weights: &[u32]) {
        for v in self.held.drain(..) {
            self.starts[v as usize] = NONE;
        }
        self.rows.clear();
        if self.pivot != NONE {
            neighborhoods.blocks(self.pivot).iter().for_each(|block| self.words[block.0 as usize].0 = 0);
        }
        let mut degree = 0;
        for &(index, bits) in neighborhoods.blocks(pivot) {
            self.words[index as usize] = (bits, degree);
            degree += bits.count_ones();
        }
        (self.pivot, self.width) = (pivot, degree.div_ceil(64) as usize);
        if !weights.is_empty() {
            self.weights.reset(neighborhoods.neighbors(pivot).map(|v| weights[v as usize]));
        }
    }

    #[inline(always)]
    fn row(&mut self, v: u32, neighborhoods: &Neighborhoods) -> usize {
        if self.starts[v as usize] == NONE {
            self.starts[v as usize] = self.rows.len() as u32;
            self.held.push(v);
            push_row(self, neighborhoods, v);
        }
        self.starts[v as usize] as usize
    }
}

/// Appends the row of `v`.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt"))]
fn push_row(view: &mut Commons, neighborhoods: &Neighborhoods, v: u32) {
    // Empty words are dropped first and without a branch, since they come at random.
    let (mut count, shared, words) = (0, &mut view.shared[..], &view.words[..]);
    let mut keep = |index: u32, bits: u64| {
        shared[count] = (index, bits);
        count += usize::from(bits != 0);
    };
    if neighborhoods.is_faster_to_scan(v, view.pivot) {
        for &(index, bits) in neighborhoods.blocks(v) {
            keep(index, bits & words[index as usize].0);
        }
    } else {
        neighborhoods.intersect(view.pivot, v, keep);
    }
    let start = view.rows.len();
    view.rows.resize(start + view.width, 0);
    let row = &mut view.rows[start..];
    for &(index, mut bits) in &shared[..count] {
        let (own, first) = words[index as usize];
        let mut packed = 0_u64;
        while bits != 0 {
            packed |= 1 << edge_at(own, 0, bits.trailing_zeros());
            bits &= bits - 1;
        }
        let (at, placed) = (first as usize / 64, u128::from(packed) << (first % 64));
        row[at] |= placed as u64;
        row[(at + 1).min(view.width - 1)] |= (placed >> 64) as u64;
    }
}

#[multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt"))]
fn measure(view: &mut Commons, neighborhoods: &Neighborhoods, weights: &[u32], sets: &Sets) -> Vec<Common> {
    let (mut commons, mut starts, mut narrowed) = (Vec::with_capacity(sets.len()), [0; MAX_SIZE], Vec::new());
    for (nodes, _) in sets.iter() {
        if nodes[0] != view.pivot || view.rows.len() > MAX_WORDS {
            view.turn_to(nodes[0], neighborhoods, weights);
        }
        for (start, &v) in starts.iter_mut().zip(&nodes[1..]) {
            *start = view.row(v, neighborhoods);
        }
        let row = |member: usize| &view.rows[starts[member]..][..view.width];
        let mut second = row(1);
        if nodes.len() > 3 {
            second.clone_into(&mut narrowed);
            for member in 2..nodes.len() - 1 {
                narrowed.iter_mut().zip(row(member)).for_each(|(word, other)| *word &= other);
            }
            second = &narrowed;
        }
        let words = row(0).iter().zip(second).map(|(a, b)| a & b);
        let count = words.clone().map(u64::count_ones).sum();
        let weight = if weights.is_empty() { 0 } else { view.weights.sum(words, count) };
        commons.push(Common { count, weight });
    }
    commons
}

/// The weights of a pivot's neighbours. They are whole numbers, so that equal sets tie.
#[derive(Debug, Default)]
struct Weights {
    values: Vec<u32>,
    /// For each byte of each word, the sum for each of its values; made once that has paid off.
    tables: Vec<[[u32; 256]; 8]>,
    n_added: u64,
}

impl Weights {
    fn reset(&mut self, values: impl Iterator<Item = u32>) {
        self.values.clear();
        self.values.extend(values);
        self.tables.clear();
        self.n_added = 0;
    }

    fn tabulate(&mut self) {
        self.tables.resize(self.values.len().div_ceil(64), [[0; 256]; 8]);
        for (sums, values) in self.tables.as_flattened_mut().iter_mut().zip(self.values.chunks(8)) {
            for (bit, value) in values.iter().enumerate() {
                let (without, with) = sums.split_at_mut(1 << bit);
                with.iter_mut().zip(without).for_each(|(with, without)| *with = *without + value);
            }
        }
    }

    /// The sum over the `count` bits of `words`.
    #[inline(always)]
    fn sum(&mut self, words: impl ExactSizeIterator<Item = u64>, count: u32) -> u64 {
        let mut sum = 0;
        if count as usize > words.len() / 2 {
            self.n_added += u64::from(count);
            if self.tables.is_empty() && self.n_added > TABLE_COST * words.len() as u64 {
                self.tabulate();
            }
            if !self.tables.is_empty() {
                for (table, word) in self.tables.iter().zip(words) {
                    let bytes = table.iter().zip(word.to_le_bytes());
                    sum += u64::from(bytes.map(|(sums, byte)| sums[byte as usize]).sum::<u32>());
                }
                return sum;
            }
        }
        for (values, mut word) in self.values.chunks(64).zip(words) {
            while word != 0 {
                sum += u64::from(values[word.trailing_zeros() as usize]);
                word &= word - 1;
            }
        }
        sum
    }
}
