//! The Louvain method, which maximises modularity: nodes move to the best neighbouring group, groups
//! become nodes, and so on. Unlike k-means, it does not favour groups of equal size.
//!
//! Blondel, Guillaume, Lambiotte and Lefebvre (2008), "Fast unfolding of communities in large networks".

use std::collections::VecDeque;
use std::hint::black_box;
use std::sync::OnceLock;

use super::totals::Totals;
use super::{Balance, Random, Ties, Weighted, average_linkage, renumber};
use crate::ensure;
use crate::error::Result;
use crate::hash::mix;
use crate::job::Job;

/// A graph of fewer nodes stays in cache by itself.
const CACHED_NODES: usize = 30_000;
/// Visits whose reads are made ahead.
const AHEAD: usize = 32;

/// The settings of [`dendrograms`].
#[derive(Clone, Copy, Debug)]
pub struct Louvain {
    pub runs: usize,
    /// The resolution to start from.
    pub resolution: f64,
    /// The least factor by which the resolution rises while there are too few groups.
    pub growth: f64,
    /// A level ends after this many visits for each node, even if some would still move.
    pub max_sweeps: usize,
    /// The partners that a node draws from its large groups.
    pub partners: usize,
    pub seed: u64,
}

/// One run's groups, which average linkage can merge down to any smaller number.
#[derive(Debug)]
pub struct Dendrogram {
    labels: Vec<u32>,
    groups: Weighted<'static>,
    sizes: Vec<f64>,
    /// The merges of plain average linkage, which are the same for any number of groups.
    plain: OnceLock<Vec<[u32; 2]>>,
    pub n_groups: usize,
    pub resolution: f64,
}

impl Dendrogram {
    /// Returns the labels after merging down to `k` groups, or as they are if there are fewer.
    pub fn cut(&self, k: usize, balance: Balance, job: &Job) -> Result<Vec<u32>> {
        let is_plain = balance == Balance::default();
        let merges = match self.plain.get() {
            Some(merges) if is_plain => merges.clone(),
            _ => average_linkage(&self.groups, &self.sizes, balance, job)?,
        };
        if is_plain {
            self.plain.get_or_init(|| merges.clone());
        }
        let mut targets: Vec<u32> = (0..self.n_groups as u32).collect();
        // Backwards, so that the group which remains already has its last target.
        for &[gone, kept] in merges.iter().take(self.n_groups.saturating_sub(k)).rev() {
            targets[gone as usize] = targets[kept as usize];
        }
        renumber(&mut targets, self.n_groups);
        Ok(self.labels.iter().map(|&label| targets[label as usize]).collect())
    }
}

struct Run<'a> {
    resolution: f64,
    max_sweeps: usize,
    random: Random,
    totals: Totals,
    job: &'a Job,
}

impl Run<'_> {
    /// Reads what the next visits will. Each loop is without a branch on the values, so its cache misses overlap.
    fn read_ahead(&self, graph: &Weighted, queue: &VecDeque<u32>, labels: &[u32], volumes: &[f64]) {
        /// Neighbours that are read of each node: a line of the cache.
        const FIRST: usize = 8;
        let (edges, activity) = (graph.edges.items(), graph.activity.items());
        if edges.len() < FIRST || activity.is_empty() {
            return;
        }
        let (mut starts, mut others) = ([(0, 0, 0); AHEAD], [[0; FIRST]; AHEAD]);
        for (start, &node) in starts.iter_mut().zip(queue) {
            let node = node as usize;
            *start = (graph.edges.offsets()[node], graph.activity.offsets()[node], labels[node]);
        }
        for (others, &(edge, period, _)) in others.iter_mut().zip(&starts) {
            let first = &edges[edge.min(edges.len() - FIRST)..][..FIRST];
            *others = std::array::from_fn(|at| first[at].0);
            black_box(activity[period.min(activity.len() - 1)].0);
        }
        let others = others.as_flattened_mut();
        for other in &mut *others {
            *other = labels[*other as usize];
        }
        for &group in others.iter().chain(starts.iter().map(|start| &start.2)) {
            black_box((volumes[group as usize * graph.n_periods], self.totals.get(group)));
        }
    }

    /// Visits nodes in random order, and again whenever a neighbour has moved.
    fn move_nodes(&mut self, graph: &Weighted, labels: &mut [u32]) -> Result<()> {
        let (n, n_periods, edges, activity) =
            (labels.len(), graph.n_periods, &*graph.edges, &*graph.activity);
        let mut volumes = graph.volumes(labels.iter().copied(), n);
        let (mut queue, mut waiting) = (VecDeque::from(self.random.order(n)), vec![true; n]);
        for visit in 0..self.max_sweeps.saturating_mul(n) {
            if visit.is_multiple_of(AHEAD) {
                self.job.check()?;
                if n > CACHED_NODES {
                    self.read_ahead(graph, &queue, labels, &volumes);
                }
            }
            let Some(node) = queue.pop_front().map(|node| node as usize) else { break };
            waiting[node] = false;
            let (own, active) = (labels[node], &activity[node]);
            let cell = |group: u32, period: u32| group as usize * n_periods + period as usize;
            for &(period, value) in active {
                volumes[cell(own, period)] -= f64::from(value);
            }
            self.totals.add(edges[node].iter().map(|&(other, weight)| (labels[other as usize], weight)));
            let expected = |group: u32| match *active {
                [(period, value)] => f64::from(value) * volumes[cell(group, period)],
                _ => active
                    .iter()
                    .map(|&(period, value)| f64::from(value) * volumes[cell(group, period)])
                    .sum(),
            };
            let gain = |group: u32, weight: f32| f64::from(weight) - self.resolution * expected(group);
            let stay = (own, gain(own, self.totals.get(own)) + 1e-9);
            let better = |best: (u32, f64), (group, weight)| {
                // A gain is at most its weight. Testing that first pays where there are periods to add up.
                let gain = if active.len() > 1 && f64::from(weight) <= best.1 {
                    best.1
                } else {
                    gain(group, weight)
                };
                if gain > best.1 { (group, gain) } else { best }
            };
            let best = self.totals.drain().fold(stay, better).0;
            for &(period, value) in active {
                volumes[cell(best, period)] += f64::from(value);
            }
            labels[node] = best;
            if best != own {
                for &(other, _) in &edges[node] {
                    // One test for both, since each alone passes at random.
                    #[expect(clippy::needless_bitwise_bool)]
                    if (labels[other as usize] != best) & !waiting[other as usize] {
                        waiting[other as usize] = true;
                        queue.push_back(other);
                    }
                }
            }
        }
        Ok(())
    }

    /// Returns each node's group and the number of groups, after this level and all coarser ones.
    fn cluster(&mut self, graph: &Weighted) -> Result<(Vec<u32>, usize)> {
        let n = graph.edges.len();
        let mut labels: Vec<u32> = (0..n as u32).collect();
        self.move_nodes(graph, &mut labels)?;
        let mut n_groups = renumber(&mut labels, n);
        if n_groups < n {
            let (coarse, _) = self.cluster(&graph.merged(&labels, n_groups, self.job)?)?;
            for label in &mut labels {
                *label = coarse[*label as usize];
            }
            // Moving nodes again on the way back mends what was merged too early.
            self.move_nodes(graph, &mut labels)?;
            n_groups = renumber(&mut labels, n);
        }
        Ok((labels, n_groups))
    }
}

fn dendrogram(ties: &Ties, at_least: usize, settings: Louvain, job: &Job) -> Result<Dendrogram> {
    let (n, mut random) = (ties.n_nodes(), Random(mix(settings.seed)));
    let graph = ties.sampled(settings.partners, &mut random);
    let Louvain { resolution, max_sweeps, .. } = settings;
    let mut run = Run { resolution, max_sweeps, random, totals: Totals::new(n), job };
    let (labels, n_groups) = loop {
        let (labels, found) = run.cluster(&graph)?;
        if found >= at_least.min(n) {
            break (labels, found);
        }
        run.resolution *= (at_least as f64 / found as f64).max(settings.growth);
        if run.resolution.is_infinite() {
            break ((0..n as u32).collect(), n);
        }
    };
    let groups = graph.merged(&labels, n_groups, job)?;
    let mut sizes = vec![0.0; n_groups];
    for &label in &labels {
        sizes[label as usize] += 1.0;
    }
    Ok(Dendrogram { labels, groups, sizes, plain: OnceLock::new(), n_groups, resolution: run.resolution })
}

/// Returns independent runs of Louvain. A run's resolution rises
/// until it has `at_least` groups or every node is alone. The first run finds where the others start.
pub fn dendrograms(ties: &Ties, at_least: usize, settings: Louvain, job: &Job) -> Result<Vec<Dendrogram>> {
    ensure!(settings.resolution > 0.0 && settings.growth > 1.0, "the resolution must grow");
    let first = dendrogram(ties, at_least, settings, job)?;
    let rerun = |run: usize| Louvain {
        seed: mix(settings.seed) ^ run as u64,
        resolution: first.resolution,
        ..settings
    };
    let others = settings.runs.saturating_sub(1);
    let mut runs = job.map(others, || (), |(), run| dendrogram(ties, at_least, rerun(run), job))?;
    runs.push(first);
    Ok(runs)
}
