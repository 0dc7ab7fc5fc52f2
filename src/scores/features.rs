//! The ranker's inputs: Volterra kernels, and the recency and structure of a set's pairs and members.
//!
//! Everything is stored by edge or by node, so that memory does not grow with the candidates. A
//! set's features are the mean, least and greatest of its pairs' and of its members' values.

use std::array::from_fn;

use multiversion::multiversion;

use super::Scorer;
use super::history::{HALF_LIVES, History, L, Sums};
use super::overlap::{self, Overlap};
use crate::cliques::{Sets, n_pairs};
use crate::error::Result;
use crate::job::Job;
use crate::projection::Projection;
use crate::solver::ln;
use crate::volterra::{Activity, for_each_kernel, magnitude};

/// For each half-life, the weight of a meeting that is about as old as can still matter.
const FLOORS: [f32; L] = [0.3, 0.1, 0.03, 0.01];
const KERNEL_FLOOR: f32 = 1e-3;
const AGE_FLOOR: f32 = 0.003;
/// Pairs that a worker finishes at a time.
const BLOCK: usize = 2048;

/// Each list names the values below in their order; the first of each pair has one per half-life.
const PAIR_NAMES: ([&str; 4], [&str; 8]) = (
    ["meetings", "close meetings", "new groups", "affinity"],
    [
        "age of last meeting",
        "age of first meeting",
        "common neighbours",
        "neighbour overlap",
        "similarity",
        "recent similarity",
        "closed triangles",
        "closed share",
    ],
);
const MEMBER_NAMES: ([&str; 3], [&str; 4]) = (
    ["activity", "close meetings", "new groups"],
    ["age of last event", "age of first event", "degree", "closed share"],
);
const PAIR: usize = 4 * L + 8;
const MEMBER: usize = 3 * L + 4;
const WIDTH: usize = L + 3 * (PAIR + MEMBER);

#[derive(Clone, Copy)]
struct Pair {
    weight: [f32; L],
    values: [f32; PAIR],
}

pub struct Features {
    activities: Vec<Activity>,
    members: Vec<[f32; MEMBER]>,
    pairs: Vec<Pair>,
}

fn floored(values: [f32; L]) -> [f32; L] {
    from_fn(|lane| values[lane] + FLOORS[lane])
}

#[inline(always)]
fn join<const N: usize>(parts: &[&[f32]]) -> [f32; N] {
    let (mut values, mut start) = ([1.0; N], 0);
    for part in parts {
        values[start..][..part.len()].copy_from_slice(part);
        start += part.len();
    }
    values
}

#[multiversion(targets("x86_64+avx2"))]
fn take_logs<const N: usize>(values: &mut [f32; N]) {
    for value in values {
        *value = ln(f64::from(*value)) as f32;
    }
}

fn ages(history: &History) -> [f32; 2] {
    [history.last + AGE_FLOOR, history.first + AGE_FLOOR]
}

impl Pair {
    /// The values still lack their structure and their logarithms.
    fn start(history: &History, [u, v]: [&Activity; 2]) -> Self {
        let affinity = |lane: usize| {
            let alone = (u.weight[lane] + 1.0) * (v.weight[lane] + 1.0);
            (history.weight[lane] + FLOORS[lane]) / alone.sqrt()
        };
        let [meetings, close, new] = [history.meetings, history.close, history.new].map(floored);
        let values = join(&[&meetings, &close, &new, &from_fn::<_, L, _>(affinity), &ages(history)]);
        Self { weight: history.weight, values }
    }

    fn finish(&mut self, overlap: Overlap, degrees: f32) {
        let Overlap { common, closed, similarity: [always, recently] } = overlap;
        let (jaccard, share) = ((common + 1.0) / (degrees - common), (closed + 0.5) / (common + 1.0));
        let structure = [common + 1.0, jaccard, always + 0.01, recently + 0.01, closed + 0.5, share];
        self.values[PAIR - structure.len()..].copy_from_slice(&structure);
        take_logs(&mut self.values);
    }
}

impl Features {
    /// Each column's subject, name, half-life and statistic.
    pub fn names() -> Vec<(&'static str, &'static str, Option<f64>, &'static str)> {
        let mut names =
            HALF_LIVES.map(|half_life| ("set", "Volterra kernels", Some(half_life), "mean")).to_vec();
        let subjects: [(_, &[_], &[_]); 2] =
            [("pairs", &PAIR_NAMES.0, &PAIR_NAMES.1), ("members", &MEMBER_NAMES.0, &MEMBER_NAMES.1)];
        for (subject, decayed, plain) in subjects {
            for statistic in ["mean", "least", "greatest"] {
                names.extend(
                    decayed.iter().flat_map(|&name| HALF_LIVES.map(|h| (subject, name, Some(h), statistic))),
                );
                names.extend(plain.iter().map(|&name| (subject, name, None, statistic)));
            }
        }
        names
    }

    pub fn new(projection: &Projection, job: &Job) -> Result<Self> {
        let graph = &projection.graph;
        let groups = History::of_groups(projection, job)?;
        let total = History::combined(groups.iter()).weight;
        let of_node = |(): &mut (), u| {
            Ok(History::combined(projection.memberships[u].iter().map(|&g| &groups[g as usize])))
        };
        let nodes = job.map(graph.n_nodes(), || (), of_node)?;
        let activities: Vec<_> = nodes.iter().map(|node| Activity::new(node.weight, total)).collect();
        let mut pairs = projection.fold_edges(
            job,
            |sums: &mut Sums, group| sums.add(&groups[group]),
            |u, v, sums| Pair::start(&sums.into(), [u, v].map(|node| &activities[node as usize])),
        )?;
        drop(groups);

        let overlaps =
            overlap::of_edges(projection, |edge| [pairs[edge].weight[0], pairs[edge].weight[2]], job)?;
        let degree = |u: u32| graph.degrees()[u as usize] as f32;
        let (mut triangles, mut degrees) = (vec![[0.0; 2]; graph.n_nodes()], Vec::with_capacity(pairs.len()));
        for ((u, v), overlap) in graph.ends().zip(&overlaps) {
            job.check()?;
            degrees.push(degree(u) + degree(v));
            for node in [u, v] {
                triangles[node as usize][0] += f64::from(overlap.closed);
                triangles[node as usize][1] += f64::from(overlap.common);
            }
        }
        // A pair that never met has as little affinity as the weakest that did.
        let mut never = Pair::start(&History::NEVER, [&Activity::new([0.0; L], total); 2]);
        never.finish(Overlap::default(), 100.0);
        let weaken = |mut weakest: Pair, pair: &Pair| {
            (3 * L..4 * L).for_each(|at| weakest.values[at] = weakest.values[at].min(pair.values[at]));
            weakest
        };
        let weakest = job.fill(
            pairs.chunks_mut(BLOCK),
            || (),
            |(), block, pairs| {
                for (edge, pair) in (block * BLOCK..).zip(pairs.iter_mut()) {
                    pair.finish(overlaps[edge], degrees[edge]);
                }
                Ok(pairs.iter().fold(never, weaken))
            },
        )?;
        pairs.push(weakest.iter().fold(never, weaken));

        let member = |((node, [closed, common]), u): ((&History, [f64; 2]), u32)| {
            let [weight, close, new] = [node.weight, node.close, node.new].map(floored);
            let rest = [degree(u).max(0.5), ((closed + 0.5) / (common + 1.0)) as f32];
            let mut values = join(&[&weight, &close, &new, &ages(node), &rest]);
            take_logs(&mut values);
            values
        };
        Ok(Self { members: nodes.iter().zip(triangles).zip(0..).map(member).collect(), activities, pairs })
    }

    #[inline(always)]
    fn kernel_product(&self, nodes: &[u32], edges: &[u32]) -> [f64; L] {
        let mut products = [1.0; L];
        for_each_kernel(
            nodes.len(),
            #[inline(always)]
            |[i, j, k], [jk, ij, ik]| {
                let activity = |member: usize| &self.activities[nodes[member] as usize];
                let weight = |pair: usize| &self.pairs[edges[pair] as usize].weight;
                let values =
                    magnitude([activity(i), activity(j), activity(k)], [weight(jk), weight(ij), weight(ik)]);
                for (product, value) in products.iter_mut().zip(values) {
                    *product *= f64::from(value + KERNEL_FLOOR);
                }
            },
        );
        products
    }

    /// Each set's mean log kernel. Two loops keep the chains of dependent steps short.
    #[inline(always)]
    fn kernels(&self, sets: &Sets) -> Vec<[f64; L]> {
        let mut kernels = vec![[0.0; L]; sets.len()];
        sets.fill(
            &mut kernels,
            #[inline(always)]
            |nodes, edges| self.kernel_product(nodes, edges),
        );
        let share = ((sets.size() * n_pairs(sets.size() - 1)) as f64).recip();
        for kernel in kernels.as_flattened_mut() {
            *kernel = ln(*kernel) * share;
        }
        kernels
    }

    /// Visits the columns after the kernels, a register at a time, with the index of the first.
    #[inline(always)]
    fn summarise(&self, nodes: &[u32], edges: &[u32], mut visit: impl FnMut(usize, Register)) {
        summarise(edges, |edge| &self.pairs[edge as usize].values, L, &mut visit);
        summarise(nodes, |u| &self.members[u as usize], L + 3 * PAIR, &mut visit);
    }
}

type Register = [f32; 8];

#[inline(always)]
fn summarise<'a, const N: usize>(
    items: &[u32],
    values: impl Fn(u32) -> &'a [f32; N],
    first_column: usize,
    visit: &mut impl FnMut(usize, Register),
) {
    let share = (items.len() as f32).recip();
    for part in 0..N / 8 {
        let first: Register = values(items[0]).as_chunks().0[part];
        let (mut mean, mut least, mut greatest) = (first, first, first);
        for &item in &items[1..] {
            let next: Register = values(item).as_chunks().0[part];
            for lane in 0..8 {
                mean[lane] += next[lane];
                least[lane] = if next[lane] < least[lane] { next[lane] } else { least[lane] };
                greatest[lane] = if next[lane] > greatest[lane] { next[lane] } else { greatest[lane] };
            }
        }
        for mean in &mut mean {
            *mean *= share;
        }
        let column = first_column + 8 * part;
        visit(column, mean);
        visit(column + N, least);
        visit(column + 2 * N, greatest);
    }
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
        *score = (0..L)
            .map(|lane| f64::from(sums[lane] + sums[L + lane]) + kernels[lane] * f64::from(weights[lane]))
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
