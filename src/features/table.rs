//! The values of some pairs and members, from which the features of their sets are made.

use std::array::from_fn;

use multiversion::multiversion;

use super::parts::{self, MEMBER, PAIR};
use super::{Register, summarise};
use crate::data::sets::{Sets, n_pairs};
use crate::error::Result;
use crate::history::{History, LANES, Lanes, Overlap, Sums};
use crate::job::Job;
use crate::scorer::Scorer;
use crate::solver::ln;
use crate::volterra::{Activity, KERNEL_FLOOR, for_each_kernel, magnitude};

pub const WIDTH: usize = LANES + 3 * (PAIR + MEMBER);
/// Rows that a worker fills at a time.
const BLOCK: usize = 1024;

#[derive(Clone, Copy)]
struct Pair {
    weight: Lanes,
    values: [f32; PAIR],
}

/// A set refers to its members and to its pairs by their rows here.
pub struct Features {
    activities: Vec<Activity>,
    members: Vec<[f32; MEMBER]>,
    /// With one more row, which stands for any pair that never met.
    pairs: Vec<Pair>,
}

impl Features {
    /// For the sets of an enumeration: rows are ranks and edges.
    pub fn of_graph(history: &History, job: &Job) -> Result<Self> {
        let graph = &history.projection.graph;
        let ranks: Vec<u32> = (0..graph.n_nodes() as u32).collect();
        Self::new(history, &ranks, &graph.ends().collect::<Vec<_>>(), job)
    }

    /// Rows for these ranks, and for these pairs of ranks, each with the lower first.
    pub(super) fn new(history: &History, nodes: &[u32], pairs: &[(u32, u32)], job: &Job) -> Result<Self> {
        let graph = &history.projection.graph;
        let overlaps = history.ties.overlaps(pairs, job)?;
        let row = |sums: &Sums, overlap: &Overlap, ends| Pair {
            weight: sums.weight,
            values: parts::of_pair(&history.timeline, sums, overlap, ends),
        };
        // With nothing in common, between two nodes as busy as any.
        let busiest = history.ties.norms.last().map_or([0.0; LANES], |norms| [norms[0]; LANES]);
        let never = row(&Sums::NEVER, &Overlap::default(), [busiest; 2]);
        let mut rows = Vec::new();
        rows.try_reserve_exact(pairs.len() + 1)?;
        rows.resize(pairs.len() + 1, never);
        let blocks = rows.chunks_mut(BLOCK).zip(pairs.chunks(BLOCK).zip(overlaps.chunks(BLOCK)));
        job.fill(
            blocks,
            || (),
            |(), _, (rows, (pairs, overlaps))| {
                for ((slot, &(u, v)), overlap) in rows.iter_mut().zip(pairs).zip(overlaps) {
                    let ends = [u, v].map(|end| history.ties.norms[end as usize]);
                    *slot = row(&history.edges[graph.edge(u, v) as usize], overlap, ends);
                }
                Ok(())
            },
        )?;

        let of_member = |u: u32| {
            parts::of_member(&history.timeline, &history.nodes[u as usize], graph.degrees()[u as usize])
        };
        let members = job.map_blocks(
            nodes.len(),
            BLOCK,
            || (),
            |(), block| Ok(nodes[block].iter().map(|&u| of_member(u)).collect::<Vec<_>>()),
        )?;
        let activity = |&u: &u32| Activity::new(history.nodes[u as usize].weight, history.total.weight);
        Ok(Self { activities: nodes.iter().map(activity).collect(), members: members.concat(), pairs: rows })
    }

    /// The product of a set's kernels, by their pairwise estimates.
    #[inline(always)]
    pub(super) fn kernel_product(&self, nodes: &[u32], pairs: &[u32]) -> [f64; LANES] {
        let mut products = [1.0; LANES];
        for_each_kernel(
            nodes.len(),
            #[inline(always)]
            |[i, j, k], [jk, ij, ik]| {
                let activity = |member: usize| &self.activities[nodes[member] as usize];
                let weight = |pair: usize| &self.pairs[pairs[pair] as usize].weight;
                let values =
                    magnitude([activity(i), activity(j), activity(k)], [weight(jk), weight(ij), weight(ik)]);
                for (product, value) in products.iter_mut().zip(values) {
                    *product *= f64::from(value) + KERNEL_FLOOR;
                }
            },
        );
        products
    }

    /// Each set's mean log kernel. Two loops keep the chains of dependent steps short.
    #[inline(always)]
    fn kernels(&self, sets: &Sets) -> Vec<[f64; LANES]> {
        let mut kernels = vec![[0.0; LANES]; sets.len()];
        sets.fill(
            &mut kernels,
            #[inline(always)]
            |nodes, edges| self.kernel_product(nodes, edges),
        );
        for kernel in kernels.as_flattened_mut() {
            *kernel = mean_log(*kernel, sets.size());
        }
        kernels
    }

    /// Visits the columns after the kernels, a register at a time, with the index of the first.
    #[inline(always)]
    pub(super) fn summarise(&self, nodes: &[u32], pairs: &[u32], mut visit: impl FnMut(usize, Register)) {
        summarise(pairs, |pair| &self.pairs[pair as usize].values, LANES, &mut visit);
        summarise(nodes, |u| &self.members[u as usize], LANES + 3 * PAIR, &mut visit);
    }
}

/// The mean log kernel of a set of this size, from their product. A pair has none, and gets zero.
#[inline(always)]
pub fn mean_log(product: f64, size: usize) -> f64 {
    ln(product) * ((size * n_pairs(size - 1)).max(1) as f64).recip()
}

#[multiversion(targets("x86_64+avx2"))]
fn combine(features: &Features, sets: &Sets, weights: &[f32; WIDTH], scores: &mut [f64]) {
    let mut sums = vec![Register::default(); sets.len()];
    sets.fill(
        &mut sums,
        #[inline(always)]
        |nodes, edges| {
            let mut sums = Register::default();
            features.summarise(
                nodes,
                edges,
                #[inline(always)]
                |column, values| {
                    for lane in 0..8 {
                        sums[lane] += values[lane] * weights[column + lane];
                    }
                },
            );
            sums
        },
    );
    for ((score, sums), kernels) in scores.iter_mut().zip(sums).zip(features.kernels(sets)) {
        *score = (0..LANES)
            .map(|lane| f64::from(sums[lane] + sums[LANES + lane]) + kernels[lane] * f64::from(weights[lane]))
            .sum();
    }
}

impl Scorer for Features {
    fn width(&self) -> usize {
        WIDTH
    }

    fn write(&self, sets: &Sets, columns: &mut [f64]) {
        for (row, ((nodes, edges), kernels)) in sets.iter().zip(self.kernels(sets)).enumerate() {
            let mut write = |first: usize, values: &[f64]| {
                for (column, &value) in (first..).zip(values) {
                    columns[column * sets.len() + row] = value;
                }
            };
            write(0, &kernels);
            self.summarise(nodes, edges, |first, values| write(first, &values.map(f64::from)));
        }
    }

    fn write_weighted(&self, sets: &Sets, weights: &[f64], scores: &mut [f64]) {
        combine(self, sets, &from_fn(|column| weights[column] as f32), scores);
    }
}
