//! Every node's neighbours as the non-zero words of a bitset, for fast intersections.
//!
//! Ranks put the hubs, which most neighbourhoods share, into a few words. Nodes of high degree
//! also keep all their words, for lookup without a search.

use multiversion::multiversion;

use crate::error::Result;
use crate::graph::Graph;
use crate::job::Job;
use crate::lists::Lists;

/// A word's index and its bits.
pub type Block = (u32, u64);

#[derive(Debug)]
pub struct Neighborhoods {
    blocks: Lists<Block>,
    n_words: usize,
    first_hub: usize,
    hub_words: Vec<u64>,
}

impl Neighborhoods {
    pub fn new(graph: &Graph) -> Self {
        let blocks: Lists<Block> = graph
            .incident()
            .iter()
            .map(|edges| {
                let words = edges.chunk_by(|a, b| a.0 / 64 == b.0 / 64);
                words.map(|word| (word[0].0 / 64, word.iter().map(|edge| 1_u64 << (edge.0 % 64)).sum()))
            })
            .collect();
        let n_words = graph.n_nodes().div_ceil(64);
        // At most 32 bytes for each end of an edge.
        let first_hub = graph.degrees().partition_point(|&degree| 4 * (degree as usize) < n_words);
        let mut hub_words = vec![0; (graph.n_nodes() - first_hub) * n_words];
        for (words, blocks) in hub_words.chunks_exact_mut(n_words.max(1)).zip(blocks.iter().skip(first_hub)) {
            for &(index, bits) in blocks {
                words[index as usize] = bits;
            }
        }
        Self { blocks, n_words, first_hub, hub_words }
    }

    /// Calls `visit` with each block, cut down to the neighbours of `v`.
    #[inline(always)]
    pub fn intersect(&self, blocks: &[Block], v: u32, mut visit: impl FnMut(u32, u64)) {
        if let Some(hub) = (v as usize).checked_sub(self.first_hub) {
            let words = &self.hub_words[hub * self.n_words..][..self.n_words];
            for &(index, bits) in blocks {
                visit(index, bits & words[index as usize]);
            }
        } else {
            let own = &self.blocks[v as usize];
            for &(index, bits) in blocks {
                visit(
                    index,
                    own.binary_search_by_key(&index, |block| block.0).map_or(0, |at| bits & own[at].1),
                );
            }
        }
    }

    /// The neighbours that all of `nodes` share.
    pub fn common(&self, nodes: &[u32]) -> Vec<Block> {
        let mut common = self.blocks[nodes[0] as usize].to_vec();
        for &v in &nodes[1..] {
            let (mut kept, mut count) = (vec![(0, 0); common.len()], 0);
            self.intersect(&common, v, |index, bits| {
                kept[count] = (index, bits);
                count += usize::from(bits != 0);
            });
            kept.truncate(count);
            common = kept;
        }
        common
    }

    /// The number of neighbours that two nodes share; fastest with the lower rank first.
    pub fn count_common(&self, u: u32, v: u32) -> u32 {
        count(self, &self.blocks[u as usize], v)
    }

    /// [`Self::count_common`] for each edge, then 0 for "no edge".
    pub fn edge_triangles(&self, graph: &Graph, job: &Job) -> Result<Vec<u32>> {
        let of_node = |u: u32| graph.later(u).iter().map(move |&v| self.count_common(u, v));
        let blocks = job.map_blocks(
            graph.n_nodes(),
            16,
            || (),
            |(), block| Ok(block.flat_map(|u| of_node(u as u32)).collect::<Vec<_>>()),
        )?;
        Ok(blocks.into_iter().flatten().chain([0]).collect())
    }

    /// The number of nodes that neighbour any of `nodes`.
    pub fn count_union(&self, nodes: &[u32]) -> u32 {
        let mut blocks: Vec<Block> = nodes.iter().flat_map(|&v| &self.blocks[v as usize]).copied().collect();
        blocks.sort_by_key(|block| block.0);
        blocks
            .chunk_by(|a, b| a.0 == b.0)
            .map(|same| same.iter().fold(0, |bits, block| bits | block.1).count_ones())
            .sum()
    }
}

/// How many nodes of `blocks` neighbour `v`.
#[multiversion(targets("x86_64+bmi1+popcnt"))]
pub fn count(neighborhoods: &Neighborhoods, blocks: &[Block], v: u32) -> u32 {
    let mut count = 0;
    neighborhoods.intersect(blocks, v, |_, bits| count += bits.count_ones());
    count
}

/// The sum of `weights` over the nodes of `blocks` that neighbour `v`.
#[multiversion(targets("x86_64+bmi1+popcnt"))]
pub fn weigh(neighborhoods: &Neighborhoods, blocks: &[Block], v: u32, weights: &WordWeights) -> u64 {
    // Empty words are dropped first and without a branch, since they come at random.
    let mut sum = 0;
    for blocks in blocks.chunks(64) {
        let (mut indices, mut words, mut count) = ([0; 64], [0; 64], 0);
        neighborhoods.intersect(
            blocks,
            v,
            #[inline(always)]
            |index, bits| {
                (indices[count % 64], words[count % 64]) = (index, bits);
                count += usize::from(bits != 0);
            },
        );
        for (&index, &bits) in indices.iter().zip(&words).take(count) {
            sum += u64::from(weights.sum(index, bits));
        }
    }
    sum
}

/// Whole-number weights of nodes, so that sums are exact and equal sets tie. Each is below 2^26.
#[derive(Debug)]
pub struct WordWeights {
    nodes: Vec<[u32; 64]>,
    first_tabled: usize,
    /// For each byte of the highest words, which are the fullest, the sum for each of its values.
    tables: Vec<[[u32; 256]; 8]>,
}

impl WordWeights {
    pub fn new(weights: &[u32]) -> Self {
        // 64 tables fill a second-level cache of 512 kB.
        const TABLED_WORDS: usize = 64;
        let pad = |word: &[u32]| std::array::from_fn(|bit| word.get(bit).copied().unwrap_or(0));
        let nodes: Vec<[u32; 64]> = weights.chunks(64).map(pad).collect();
        let first_tabled = nodes.len().saturating_sub(TABLED_WORDS);
        let table = |word: &[u32; 64]| {
            let mut table = [[0; 256]; 8];
            for (byte, sums) in table.iter_mut().enumerate() {
                for value in 1..256_usize {
                    sums[value] =
                        sums[value & (value - 1)] + word[8 * byte + value.trailing_zeros() as usize];
                }
            }
            table
        };
        Self { tables: nodes[first_tabled..].iter().map(table).collect(), nodes, first_tabled }
    }

    #[inline(always)]
    fn sum(&self, index: u32, mut bits: u64) -> u32 {
        if let Some(table) = (index as usize).checked_sub(self.first_tabled) {
            return self.tables[table]
                .iter()
                .zip(bits.to_le_bytes())
                .map(|(sums, byte)| sums[byte as usize])
                .sum();
        }
        let mut sum = 0;
        while bits != 0 {
            sum += self.nodes[index as usize][bits.trailing_zeros() as usize % 64];
            bits &= bits - 1;
        }
        sum
    }
}
