//! Each node's ties as a sparse vector, and how much the vectors of two nodes overlap.
//!
//! Twins, nodes that were in exactly the same groups, have the same ties. Only the first of each
//! class is stored, so that the members of one large event cost no more than a single node.

use std::array::from_fn;

use bytemuck::{Pod, Zeroable};
use multiversion::multiversion;

use super::Nodes;
use super::sums::{Sums, add};
use super::timeline::{LANES, Lanes};
use crate::NONE;
use crate::data::projection::Projection;
use crate::distinct::{Distinct, distinct};
use crate::error::Result;
use crate::job::Job;
use crate::lists::Lists;
use crate::solver::ln;

/// A pair's tie under four weightings: 1, and then ln(1 + strength) for each half-life but the shortest.
#[inline]
pub fn tie_weights(pair: &Sums) -> Lanes {
    from_fn(|lane| if lane == 0 { 1.0 } else { ln(1.0 + f64::from(pair.strength[lane - 1])) as f32 })
}

/// The sum and the Euclidean norm of a node's ties.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Moments {
    pub total: Lanes,
    pub norm: Lanes,
}

impl Moments {
    /// Takes ties, each with the number of neighbours that it stands for.
    pub fn of(ties: impl Iterator<Item = (Lanes, f32)>) -> Self {
        let (mut total, mut squares) = ([0.0; LANES], [0.0; LANES]);
        for (weights, count) in ties {
            add(&mut total, weights.map(|weight| count * weight));
            add(&mut squares, weights.map(|weight| count * weight * weight));
        }
        Self { total, norm: squares.map(f32::sqrt) }
    }
}

/// A class of neighbours, and the tie to each.
#[derive(Clone, Copy, Debug, Default)]
struct Tie {
    class: u32,
    weights: Lanes,
}

/// What two nodes have in common, under each weighting of the ties.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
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
    /// For each class, those of a member.
    moments: Vec<Moments>,
}

impl Ties {
    pub(super) fn new(projection: &Projection, edges: &[Sums], job: &Job) -> Result<Self> {
        let (graph, n) = (&projection.graph, projection.graph.n_nodes());
        let Distinct { codes: classes, firsts } = distinct(n, |u| &projection.memberships[u], job)?;
        let weigh = |edge: u32| tie_weights(&edges[edge as usize]);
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
        let of_class = |(ties, class): (&[Tie], u32)| {
            let count = |tie: &Tie| sizes[tie.class as usize] - f32::from(tie.class == class);
            Moments::of(ties.iter().map(|tie| (tie.weights, count(tie))))
        };
        let moments = lists.iter().zip(0..).map(of_class).collect();
        Ok(Self { classes, sizes, lists, within, moments })
    }

    /// Only the ties `(node, neighbour, weights)` towards some neighbours. Overlaps then run through
    /// those alone, and add up over any split of the neighbours.
    pub fn towards(nodes: &Nodes, ties: &[(u32, u32, Lanes)]) -> Self {
        let n = nodes.each.len();
        Self {
            classes: (0..n as u32).collect(),
            sizes: vec![1.0; n],
            lists: Lists::grouped(
                n,
                ties.iter().map(|&(u, class, weights)| (u as usize, Tie { class, weights })),
            ),
            within: vec![[0.0; LANES]; n],
            moments: nodes.each.iter().map(|node| node.ties).collect(),
        }
    }

    pub(super) fn moments(&self, u: usize) -> Moments {
        self.moments[self.classes[u] as usize]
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
        let mut overlaps = job.repeat(Overlap::default(), pairs.len())?;
        for (&pair, &overlap) in by_higher.items().iter().zip(blocks.iter().flatten()) {
            overlaps[pair as usize] = overlap;
        }
        Ok(overlaps)
    }

    /// What ties to the members of a class add to the product and to the allocation, but for the `ends`.
    #[inline]
    fn terms(&self, class: usize, weights: Lanes, ends: &[usize]) -> [f32; 2 * LANES] {
        let count = self.sizes[class] - ends.iter().filter(|&&end| end == class).count() as f32;
        let total = self.moments[class].total;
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
