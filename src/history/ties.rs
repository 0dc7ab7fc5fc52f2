//! Each node's ties as a sparse vector, and how much the vectors of two nodes overlap.
//!
//! Twins, nodes that were in exactly the same groups, have the same ties. Only the first of each
//! class is stored, so that the members of one large event cost no more than a single node.

use std::array::from_fn;

use multiversion::multiversion;

use super::sums::{Sums, add};
use super::timeline::{LANES, Lanes};
use crate::NONE;
use crate::data::projection::Projection;
use crate::distinct::{Distinct, distinct};
use crate::error::Result;
use crate::job::Job;
use crate::lists::Lists;
use crate::solver::ln;

/// A class of neighbours, and the tie to each under four weightings: 1, and then ln(1 + strength) for each
/// half-life but the shortest.
#[derive(Clone, Copy, Debug, Default)]
struct Tie {
    class: u32,
    weights: Lanes,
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
    /// Each node's class, and each class's size.
    classes: Vec<u32>,
    sizes: Vec<f32>,
    /// By class. A class of several has a tie to itself, which is also in `within`.
    lists: Lists<Tie>,
    within: Vec<Lanes>,
    /// For each class, the sum of a member's ties.
    totals: Vec<Lanes>,
    /// For each node, the Euclidean norm of its ties.
    pub norms: Vec<Lanes>,
}

impl Ties {
    pub(super) fn new(projection: &Projection, edges: &[Sums], job: &Job) -> Result<Self> {
        let (graph, n) = (&projection.graph, projection.graph.n_nodes());
        let Distinct { codes: classes, firsts } = distinct(n, |u| &projection.memberships[u], job)?;
        let weigh = |edge: u32| {
            let strength = edges[edge as usize].strength;
            from_fn(|lane| if lane == 0 { 1.0 } else { ln(1.0 + f64::from(strength[lane - 1])) as f32 })
        };
        let (mut sizes, mut within) = (vec![0.0; firsts.len()], vec![[0.0; LANES]; firsts.len()]);
        for (u, &class) in (0..).zip(&classes) {
            let (class, first) = (class as usize, firsts[class as usize]);
            sizes[class] += 1.0;
            if u != first && graph.edge(first, u) != graph.no_edge() {
                within[class] = weigh(graph.edge(first, u));
            }
        }
        let blocks =
            job.map_blocks(
                firsts.len(),
                firsts.len().div_ceil(256).max(1),
                || (),
                |(), block| {
                    let mut ties = Vec::new();
                    for class in block {
                        let later = graph.later(firsts[class]).iter().zip(graph.later_edges(firsts[class]));
                        let later = later.filter(|&(&v, _)| firsts[classes[v as usize] as usize] == v);
                        ties.extend(later.map(|(&v, edge)| {
                            (class, Tie { class: classes[v as usize], weights: weigh(edge) })
                        }));
                    }
                    Ok(ties)
                },
            )?;
        let both_ways = blocks.iter().flatten().flat_map(|&(class, tie)| {
            [(class, tie), (tie.class as usize, Tie { class: class as u32, ..tie })]
        });
        let inner = within.iter().zip(0..).filter(|entry| entry.0[0] > 0.0);
        let inner = inner.map(|(&weights, class)| (class as usize, Tie { class, weights }));
        let lists = Lists::grouped(firsts.len(), both_ways.chain(inner));
        job.check()?;
        let moments = |(ties, class): (&[Tie], u32)| {
            let (mut total, mut squares) = ([0.0; LANES], [0.0; LANES]);
            for tie in ties {
                let count = sizes[tie.class as usize] - f32::from(tie.class == class);
                add(&mut total, tie.weights.map(|weight| count * weight));
                add(&mut squares, tie.weights.map(|weight| count * weight * weight));
            }
            (total, squares.map(f32::sqrt))
        };
        let (totals, norms): (Vec<Lanes>, Vec<Lanes>) = lists.iter().zip(0..).map(moments).unzip();
        let norms = classes.iter().map(|&class| norms[class as usize]).collect();
        Ok(Self { classes, sizes, lists, within, totals, norms })
    }

    /// The overlap of each pair of ranks, the lower first, whether or not the two have met.
    ///
    /// The ties of the higher rank are spread out once for all its pairs, so that a pair costs only
    /// the degree of its lower rank, which is the smaller.
    pub fn overlaps(&self, pairs: &[(u32, u32)], job: &Job) -> Result<Vec<Overlap>> {
        let (n, class) = (self.lists.len(), |u: u32| self.classes[u as usize] as usize);
        let by_higher = Lists::grouped(n, pairs.iter().map(|pair| class(pair.1)).zip(0_u32..));
        let scratch = || (vec![0; n], vec![[0.0; 2 * LANES]], vec![(NONE, 0); n]);
        let blocks =
            job.map_blocks(n, n.div_ceil(2048).max(1), scratch, |(places, spread, done), block| {
                let mut overlaps = Vec::new();
                for v in block.filter(|&v| !by_higher[v].is_empty()) {
                    job.check()?;
                    spread.truncate(1);
                    for tie in &self.lists[v] {
                        places[tie.class as usize] = spread.len() as u32;
                        spread.push(self.terms(tie.class as usize, tie.weights, &[v]));
                    }
                    for u in by_higher[v].iter().map(|&pair| class(pairs[pair as usize].0)) {
                        if done[u].0 == v as u32 {
                            overlaps.push(overlaps[done[u].1]);
                            continue;
                        }
                        done[u] = (v as u32, overlaps.len());
                        // A node is no neighbour of itself, so its own class counts one less for this pair.
                        let place = places[u] as usize;
                        let whole = spread[place];
                        if place > 0 && self.within[u][0] > 0.0 {
                            spread[place] = self.terms(u, self.lists[v][place - 1].weights, &[u, v]);
                        }
                        overlaps.push(overlap(&self.lists[u], places, spread));
                        spread[place] = whole;
                    }
                    self.lists[v].iter().for_each(|tie| places[tie.class as usize] = 0);
                }
                Ok(overlaps)
            })?;
        let mut overlaps = vec![Overlap::default(); pairs.len()];
        for (&pair, &overlap) in by_higher.items().iter().zip(blocks.iter().flatten()) {
            overlaps[pair as usize] = overlap;
        }
        Ok(overlaps)
    }

    /// What ties to the members of a class add to the product and to the allocation, but for the `ends`.
    #[inline]
    fn terms(&self, class: usize, weights: Lanes, ends: &[usize]) -> [f32; 2 * LANES] {
        let count = self.sizes[class] - ends.iter().filter(|&&end| end == class).count() as f32;
        let total = self.totals[class];
        from_fn(|at| count * weights[at % LANES] / if at < LANES { 1.0 } else { total[at % LANES] })
    }
}

/// Nodes that are no neighbours of the other end have place 0, whose entries are zero.
#[multiversion(targets("x86_64+avx2"))]
fn overlap(ties: &[Tie], places: &[u32], spread: &[[f32; 2 * LANES]]) -> Overlap {
    let term = |tie: &Tie| {
        let other = spread[places[tie.class as usize] as usize];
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
