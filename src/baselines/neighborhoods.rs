//! Every node's neighbours as the non-zero words of a bitset, for fast intersections.
//!
//! Ranks put the hubs, which most neighbourhoods share, into a few words. Nodes of high degree
//! also keep all their words, for lookup without a search.

use multiversion::multiversion;

use crate::data::graph::{Block, Graph, neighbor_blocks};
use crate::error::Result;
use crate::job::Job;
use crate::lists::Lists;

#[derive(Debug)]
pub struct Neighborhoods {
    blocks: Lists<Block>,
    n_words: usize,
    first_hub: usize,
    hub_words: Vec<u64>,
}

impl Neighborhoods {
    pub fn new(graph: &Graph, job: &Job) -> Result<Self> {
        let blocks = neighbor_blocks(&graph.incident(), |u| u as usize, job)?;
        let n_words = graph.n_nodes().div_ceil(64);
        // At most 32 bytes for each end of an edge.
        let first_hub = graph.degrees().partition_point(|&degree| 4 * (degree as usize) < n_words);
        let mut hub_words = vec![0; (graph.n_nodes() - first_hub) * n_words];
        for (words, blocks) in hub_words.chunks_exact_mut(n_words.max(1)).zip(blocks.iter().skip(first_hub)) {
            for &(index, bits) in blocks {
                words[index as usize] = bits;
            }
        }
        Ok(Self { blocks, n_words, first_hub, hub_words })
    }

    #[inline]
    pub fn blocks(&self, u: u32) -> &[Block] {
        &self.blocks[u as usize]
    }

    /// Whether reading all words of `v` beats looking up those of `u` among them.
    #[inline]
    pub fn is_faster_to_scan(&self, v: u32, u: u32) -> bool {
        let lookup_cost = if v as usize >= self.first_hub { 1 } else { 16 };
        self.blocks(v).len() < lookup_cost * self.blocks(u).len()
    }

    /// Ascending.
    pub fn neighbors(&self, u: u32) -> impl Iterator<Item = u32> {
        self.blocks[u as usize].iter().flat_map(|&(index, bits)| {
            let rests = std::iter::successors(Some(bits), |rest| Some(rest & (rest - 1)).filter(|&r| r != 0));
            rests.map(move |rest| 64 * index + rest.trailing_zeros())
        })
    }

    /// Calls `visit` with each block of `u`, cut down to the neighbours of `v`.
    #[inline(always)]
    pub fn intersect(&self, u: u32, v: u32, mut visit: impl FnMut(u32, u64)) {
        let blocks = &self.blocks[u as usize];
        if let Some(hub) = (v as usize).checked_sub(self.first_hub) {
            let words = &self.hub_words[hub * self.n_words..][..self.n_words];
            for &(index, bits) in blocks {
                visit(index, bits & words[index as usize]);
            }
        } else {
            let own = &self.blocks[v as usize];
            for &(index, bits) in blocks {
                let at = own.binary_search_by_key(&index, |block| block.0);
                visit(index, at.map_or(0, |at| bits & own[at].1));
            }
        }
    }

    /// The number of neighbours that two nodes share; fastest with the lower rank first.
    pub fn count_common(&self, u: u32, v: u32) -> u32 {
        count_common(self, u, v)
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

#[multiversion(targets("x86_64+bmi1+popcnt"))]
fn count_common(neighborhoods: &Neighborhoods, u: u32, v: u32) -> u32 {
    let mut count = 0;
    neighborhoods.intersect(u, v, |_, shared| count += shared.count_ones());
    count
}
