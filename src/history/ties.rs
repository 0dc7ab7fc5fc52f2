//! Each node's ties as a sparse vector, and how much the vectors of two nodes overlap.

use std::array::from_fn;

use multiversion::multiversion;

use super::sums::{Sums, add};
use super::timeline::{LANES, Lanes};
use crate::data::graph::Graph;
use crate::error::Result;
use crate::job::Job;
use crate::lists::Lists;
use crate::solver::ln;

/// A neighbour, and the tie to it under four weightings: 1, and then ln(1 + strength) for each
/// half-life but the shortest.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tie {
    pub node: u32,
    pub weights: Lanes,
}

/// What two nodes have in common, under each weighting of the ties.
#[derive(Clone, Copy, Debug, Default)]
pub struct Overlap {
    /// The dot product of their ties. The first counts the common neighbours.
    pub product: Lanes,
    /// The same, each term divided by the neighbour's total: resource allocation (Zhou, Lü and
    /// Zhang, 2009).
    pub allocation: Lanes,
}

#[derive(Debug)]
pub struct Ties {
    lists: Lists<Tie>,
    /// For each node, the sum and the Euclidean norm of its ties.
    totals: Vec<Lanes>,
    pub norms: Vec<Lanes>,
}

impl Ties {
    pub(super) fn new(graph: &Graph, edges: &[Sums], job: &Job) -> Result<Self> {
        let weigh = |sums: &Sums| {
            from_fn(|lane| if lane == 0 { 1.0 } else { ln(1.0 + f64::from(sums.strength[lane - 1])) as f32 })
        };
        let weights = job.map_blocks(
            edges.len(),
            4096,
            || (),
            |(), block| Ok(edges[block].iter().map(weigh).collect::<Vec<Lanes>>()),
        )?;
        let both_ways = graph.ends().zip(weights.iter().flatten()).flat_map(|((u, v), &weights)| {
            [(u as usize, Tie { node: v, weights }), (v as usize, Tie { node: u, weights })]
        });
        let lists = Lists::grouped(graph.n_nodes(), both_ways);
        job.check()?;
        let moments = |ties: &[Tie]| {
            let (mut total, mut squares) = ([0.0; LANES], [0.0; LANES]);
            for tie in ties {
                add(&mut total, tie.weights);
                add(&mut squares, tie.weights.map(|weight| weight * weight));
            }
            (total, squares.map(f32::sqrt))
        };
        let (totals, norms) = lists.iter().map(moments).unzip();
        Ok(Self { lists, totals, norms })
    }

    /// Ascending by neighbour.
    #[inline]
    pub fn of(&self, u: u32) -> &[Tie] {
        &self.lists[u as usize]
    }

    /// The overlap of each pair of ranks, the lower first, whether or not the two have met.
    ///
    /// The ties of the higher rank are spread out once for all its pairs, so that a pair costs only
    /// the degree of its lower rank, which is the smaller.
    pub fn overlaps(&self, pairs: &[(u32, u32)], job: &Job) -> Result<Vec<Overlap>> {
        let n = self.lists.len();
        let by_higher = Lists::grouped(n, pairs.iter().map(|pair| pair.1 as usize).zip(0_u32..));
        let scratch = || (vec![0; n], vec![[0.0; 2 * LANES]]);
        let blocks = job.map_blocks(n, n.div_ceil(2048).max(1), scratch, |(places, spread), block| {
            let mut overlaps = Vec::new();
            for v in block.filter(|&v| !by_higher[v].is_empty()) {
                job.check()?;
                spread.truncate(1);
                for &Tie { node, weights } in &self.lists[v] {
                    let total = self.totals[node as usize];
                    places[node as usize] = spread.len() as u32;
                    spread.push(from_fn(|at| {
                        weights[at % LANES] / if at < LANES { 1.0 } else { total[at % LANES] }
                    }));
                }
                let lower = by_higher[v].iter().map(|&pair| self.of(pairs[pair as usize].0));
                overlaps.extend(lower.map(|ties| overlap(ties, places, spread)));
                self.lists[v].iter().for_each(|tie| places[tie.node as usize] = 0);
            }
            Ok(overlaps)
        })?;
        let mut overlaps = vec![Overlap::default(); pairs.len()];
        for (&pair, &overlap) in by_higher.items().iter().zip(blocks.iter().flatten()) {
            overlaps[pair as usize] = overlap;
        }
        Ok(overlaps)
    }
}

/// Nodes that are no neighbours of the other end have place 0, whose entries are zero.
#[multiversion(targets("x86_64+avx2"))]
fn overlap(ties: &[Tie], places: &[u32], spread: &[[f32; 2 * LANES]]) -> Overlap {
    let term = |tie: &Tie| {
        let other = spread[places[tie.node as usize] as usize];
        from_fn(|at| tie.weights[at % LANES] * other[at])
    };
    // Two sums, so that an addition does not wait for the one before.
    let ([mut even, mut odd], (twos, rest)) = ([[0.0; 2 * LANES]; 2], ties.as_chunks());
    for [first, second] in twos {
        add(&mut even, term(first));
        add(&mut odd, term(second));
    }
    for tie in rest {
        add(&mut even, term(tie));
    }
    add(&mut even, odd);
    Overlap { product: from_fn(|lane| even[lane]), allocation: from_fn(|lane| even[LANES + lane]) }
}
