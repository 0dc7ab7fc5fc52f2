//! The values of some pairs and members, from which the features of their sets are made.

use std::array::from_fn;

use bytemuck::{Pod, Zeroable};
use multiversion::multiversion;

use super::parts::{self, MEMBER, PAIR};
use super::{Register, summarise};
use crate::data::sets::{Sets, n_pairs};
use crate::ensure;
use crate::error::Result;
use crate::history::{History, LANES, Lanes, Node, Nodes, Overlap, Sums};
use crate::job::Job;
use crate::scorer::Scorer;
use crate::solver::ln;
use crate::volterra::{Activity, KERNEL_FLOOR, for_each_kernel, magnitude};

pub const WIDTH: usize = LANES + 3 * (PAIR + MEMBER);
/// Rows that a worker fills at a time.
const BLOCK: usize = 1024;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Pair {
    weight: Lanes,
    values: [f32; PAIR],
}

/// The rows of pairs of `nodes`, from their sums and overlaps.
pub fn describe_pairs(
    nodes: &Nodes,
    pairs: &[(u32, u32)],
    sums: &[Sums],
    overlaps: &[Overlap],
    job: &Job,
) -> Result<Vec<Pair>> {
    ensure!(sums.len().min(overlaps.len()) >= pairs.len(), "each pair needs its sums and its overlap");
    let mut rows = job.repeat(Pair::zeroed(), pairs.len())?;
    job.fill(
        rows.chunks_mut(BLOCK),
        || (),
        |(), block, rows| {
            for (at, row) in (block * BLOCK..).zip(rows) {
                let ends = <[u32; 2]>::from(pairs[at]).map(|end| nodes.each[end as usize].ties.norm);
                let values = parts::of_pair(&nodes.decay, &sums[at], &overlaps[at], ends);
                *row = Pair { weight: sums[at].weight, values };
            }
            Ok(())
        },
    )?;
    Ok(rows)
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
        let (ranks, ends): (Vec<u32>, Vec<_>) =
            ((0..graph.n_nodes() as u32).collect(), graph.ends().collect());
        let overlaps = history.ties.overlaps(&ends, job)?;
        Self::new(
            &history.nodes,
            &ranks,
            describe_pairs(&history.nodes, &ends, &history.edges, &overlaps, job)?,
            job,
        )
    }

    /// Rows for the `chosen` of the nodes, and for some pairs.
    pub fn new(nodes: &Nodes, chosen: &[u32], mut pairs: Vec<Pair>, job: &Job) -> Result<Self> {
        // With nothing in common, between two nodes as busy as any.
        let busiest = [[nodes.max_degree.sqrt(); LANES]; 2];
        let values = parts::of_pair(&nodes.decay, &Sums::NEVER, &Overlap::default(), busiest);
        pairs.push(Pair { weight: Sums::NEVER.weight, values });

        let node = |&u: &u32| &nodes.each[u as usize];
        let of_member = |node: &Node| parts::of_member(&nodes.decay, &node.sums, node.degree as u32);
        let members = job.map_blocks(
            chosen.len(),
            BLOCK,
            || (),
            |(), block| Ok(chosen[block].iter().map(node).map(of_member).collect::<Vec<_>>()),
        )?;
        let total = nodes.totals.weight.map(|total| total as f32);
        let activities = chosen.iter().map(|u| Activity::new(node(u).sums.weight, total)).collect();
        Ok(Self { activities, members: members.concat(), pairs })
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
