//! Moves nodes to the group that best predicts their neighbours' groups, under a degree-corrected
//! block model of edges and triangles.
//!
//! The model of edges is that of Karrer and Newman (2011), "Stochastic blockmodels and community
//! structure in networks". That of triangles is the same with a table of triples of groups.

use multiversion::multiversion;

use super::{MotifGraph, check_labels, shuffled};
use crate::error::Result;
use crate::job::Job;

/// Counts below this are what rounding leaves of a weight that was added and taken away.
const ZERO: f64 = 1e-6;

/// The settings of [`refine`].
#[derive(Clone, Copy, Debug)]
pub struct Refinement {
    /// Whether triangles take part in deciding the moves.
    pub move_by_triangles: bool,
    /// Whether the result's gain on triangles is computed; if not, it is 0.
    pub score_triangles: bool,
    /// The most passes over the nodes. With 0, the partition is only scored.
    pub max_sweeps: usize,
    /// Sweeps end once at most this share of the nodes move.
    pub tolerance: f64,
}

/// A partition, with the log-likelihood that each part of the model gains over a single group.
#[derive(Debug)]
pub struct Fit {
    pub labels: Vec<u32>,
    pub edge_gain: f64,
    pub triangle_gain: f64,
}

/// Counts of ordered pairs and triples of groups.
struct Counts {
    k: usize,
    sizes: Vec<usize>,
    edges: Vec<f64>,
    /// Empty if triangles are not used.
    triangles: Vec<f64>,
}

impl Counts {
    fn new(graph: &MotifGraph, labels: &[u32], k: usize, use_triangles: bool, job: &Job) -> Result<Self> {
        let triangles = vec![0.0; if use_triangles { k.pow(3) } else { 0 }];
        let mut counts = Self { k, sizes: vec![0; k], edges: vec![0.0; k * k], triangles };
        for (node, &label) in labels.iter().enumerate() {
            job.check()?;
            counts.sizes[label as usize] += 1;
            counts.add(graph, labels, node, 1.0, false);
        }
        Ok(counts)
    }

    /// Adds a node's edges and triangles as seen from it and, if `all_orders`, as seen from its partners too.
    fn add(&mut self, graph: &MotifGraph, labels: &[u32], node: usize, sign: f64, all_orders: bool) {
        let (k, label) = (self.k, |node: u32| labels[node as usize] as usize);
        let a = labels[node] as usize;
        for &(j, weight) in &graph.edges[node] {
            for (x, y) in [(a, label(j)), (label(j), a)].into_iter().take(if all_orders { 2 } else { 1 }) {
                self.edges[x * k + y] += sign * f64::from(weight);
            }
        }
        if self.triangles.is_empty() {
            return;
        }
        for &(j, l, weight) in &graph.triangles[node] {
            let (b, c) = (label(j), label(l));
            let orders = [[a, b, c], [a, c, b], [b, a, c], [b, c, a], [c, a, b], [c, b, a]];
            for [x, y, z] in orders.into_iter().take(if all_orders { 6 } else { 2 }) {
                self.triangles[(x * k + y) * k + z] += sign * f64::from(weight);
            }
        }
    }

    /// Each group's sum in a table.
    fn margins(&self, table: &[f64]) -> Vec<f64> {
        table.chunks((table.len() / self.k).max(1)).map(|row| row.iter().sum::<f64>().max(0.0)).collect()
    }

    /// The table's total, times the information that its axes share.
    fn information(&self, table: &[f64], axes: f64) -> f64 {
        let margins = self.margins(table);
        let total: f64 = margins.iter().sum();
        axes * entropy(&margins, total) - entropy(table, total)
    }

    /// log P(partners' groups | own group), the own group last. Each group gets one pseudo-count,
    /// spread by the groups' `shares` of the degrees, so that no move is impossible.
    fn log_chances(&self, table: &[f64], shares: &[f64]) -> Vec<f32> {
        let logs: Vec<f32> = self.margins(table).iter().map(|margin| ((margin + 1.0) as f32).ln()).collect();
        let of_row = |(row, counts): (usize, &[f64])| {
            let share = shares[row % self.k]
                * if table.len() > self.edges.len() { shares[row / self.k] } else { 1.0 };
            let unseen = (share as f32).max(1e-30).ln();
            let log = move |count: f64| if count > ZERO { ((count + share) as f32).ln() } else { unseen };
            counts.iter().zip(&logs).map(move |(&count, margin)| log(count) - margin).collect::<Vec<_>>()
        };
        table.chunks(self.k).enumerate().flat_map(of_row).collect()
    }
}

fn entropy(counts: &[f64], total: f64) -> f64 {
    counts.iter().filter(|&&count| count > ZERO).map(|count| -count * (count / total).ln()).sum()
}

#[multiversion(targets("x86_64+avx2"))]
fn score(
    graph: &MotifGraph,
    labels: &[u32],
    node: usize,
    [edges, triangles]: [&[f32]; 2],
    scores: &mut [f32],
) {
    let (k, label) = (scores.len(), |node: u32| labels[node as usize] as usize);
    let mut add = |logs: &[f32], weight: f32| {
        for (score, log) in scores.iter_mut().zip(logs) {
            *score += weight * log;
        }
    };
    for &(j, weight) in &graph.edges[node] {
        add(&edges[label(j) * k..], weight);
    }
    if !triangles.is_empty() {
        for &(j, l, weight) in &graph.triangles[node] {
            add(&triangles[(label(j) * k + label(l)) * k..], weight);
        }
    }
}

/// Improves a partition into `k` groups by iterated conditional modes.
///
/// A sweep estimates the model from the labels, and then gives each node in turn its most probable
/// group, given its neighbours' groups and the groups' sizes. The last node of a group stays, so
/// that `k` groups remain. A sweep takes time in `k` times the edges and sampled triangles.
pub fn refine(
    graph: &MotifGraph,
    mut labels: Vec<u32>,
    k: usize,
    settings: Refinement,
    job: &Job,
) -> Result<Fit> {
    let n = graph.edges.len();
    check_labels(&labels, n, k)?;
    let mut counts = Counts::new(graph, &labels, k, settings.move_by_triangles, job)?;
    let total: f64 = counts.edges.iter().sum();
    let mut scores = vec![0.0; k];
    // In their own order, the nodes of a chain would each follow the one before, and a single sweep
    // would push a boundary to the chain's end.
    let order = shuffled(n, 0);
    for _ in 0..settings.max_sweeps {
        let shares: Vec<f64> = counts.margins(&counts.edges).iter().map(|margin| margin / total).collect();
        let logs =
            [counts.log_chances(&counts.edges, &shares), counts.log_chances(&counts.triangles, &shares)];
        let priors: Vec<f32> = counts.sizes.iter().map(|&size| (size as f32).ln()).collect();
        let mut moved = 0;
        for node in order.iter().map(|&node| node as usize) {
            job.check()?;
            let own = labels[node] as usize;
            scores.copy_from_slice(&priors);
            score(graph, &labels, node, [&logs[0], &logs[1]], &mut scores);
            let best =
                (0..k).fold(own, |best, group| if scores[group] > scores[best] { group } else { best });
            if best != own && counts.sizes[own] > 1 {
                counts.add(graph, &labels, node, -1.0, true);
                labels[node] = best as u32;
                counts.add(graph, &labels, node, 1.0, true);
                counts.sizes[own] -= 1;
                counts.sizes[best] += 1;
                moved += 1;
            }
        }
        if f64::from(moved) <= settings.tolerance * n as f64 {
            break;
        }
    }
    if settings.score_triangles != settings.move_by_triangles {
        counts = Counts::new(graph, &labels, k, settings.score_triangles, job)?;
    }

    Ok(Fit {
        edge_gain: counts.information(&counts.edges, 2.0) / 2.0,
        triangle_gain: counts.information(&counts.triangles, 3.0) / 6.0,
        labels,
    })
}
