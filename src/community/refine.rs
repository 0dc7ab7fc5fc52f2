//! Moves nodes to the group that best predicts their neighbours' groups, under a degree-corrected
//! block model of edges and triangles.

use multiversion::multiversion;

use super::{Ties, check_labels};
use crate::error::Result;
use crate::job::Job;

/// Sweeps end once fewer than this share of the nodes move.
const SETTLED: f64 = 0.002;

/// A partition, with the log-likelihood that each part of the model gains over no groups.
#[derive(Debug)]
pub struct Fit {
    pub labels: Vec<u32>,
    pub edges: f64,
    pub triangles: f64,
    /// The gain on edges of a model that has one density for all ties between groups.
    pub planted: f64,
    /// The cost of naming every node's group.
    pub entropy: f64,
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
    fn new(ties: &Ties, labels: &[u32], k: usize, use_triangles: bool, job: &Job) -> Result<Self> {
        let triangles = vec![0.0; if use_triangles { k.pow(3) } else { 0 }];
        let mut counts = Self { k, sizes: vec![0; k], edges: vec![0.0; k * k], triangles };
        for (node, &label) in labels.iter().enumerate() {
            job.check()?;
            counts.sizes[label as usize] += 1;
            counts.add(ties, labels, node, 1.0, false);
        }
        Ok(counts)
    }

    /// Adds a node's ties as seen from it and, if `all_views`, as seen from its partners too.
    fn add(&mut self, ties: &Ties, labels: &[u32], node: usize, sign: f64, all_views: bool) {
        let (k, label) = (self.k, |node: u32| labels[node as usize] as usize);
        let a = labels[node] as usize;
        for &(j, weight) in &ties.edges[node] {
            for (x, y) in [(a, label(j)), (label(j), a)].into_iter().take(if all_views { 2 } else { 1 }) {
                self.edges[x * k + y] += sign * f64::from(weight);
            }
        }
        if self.triangles.is_empty() {
            return;
        }
        for &(j, l, weight) in &ties.triangles[node] {
            let (b, c) = (label(j), label(l));
            let orders = [[a, b, c], [a, c, b], [b, a, c], [b, c, a], [c, a, b], [c, b, a]];
            for [x, y, z] in orders.into_iter().take(if all_views { 6 } else { 2 }) {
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

    /// The gain on edges of a model with one density inside each group, and one between all groups.
    fn planted(&self) -> f64 {
        let margins = self.margins(&self.edges);
        let total: f64 = margins.iter().sum();
        let gain = |weight: f64, share: f64| {
            if weight > 1e-6 { weight * (weight / total / share).ln() } else { 0.0 }
        };
        let (mut sum, mut between, mut share_between) = (0.0, total, 1.0);
        for (&inside, margin) in self.edges.iter().step_by(self.k + 1).zip(margins) {
            let share = (margin / total).powi(2);
            sum += gain(inside, share);
            (between, share_between) = (between - inside, share_between - share);
        }
        0.5 * (sum + gain(between, share_between.max(1e-12)))
    }

    /// log P(partners' groups | own group), the own group last. The counts are smoothed towards
    /// the groups' shares of the degrees.
    fn log_chances(&self, table: &[f64], shares: &[f64], prior: f64) -> Vec<f32> {
        let logs: Vec<f32> =
            self.margins(table).iter().map(|margin| ((margin + prior) as f32).ln()).collect();
        let of_row = |(row, counts): (usize, &[f64])| {
            let share = shares[row % self.k]
                * if table.len() > self.edges.len() { shares[row / self.k] } else { 1.0 };
            let unseen = ((prior * share) as f32).max(1e-30).ln();
            let log =
                move |count: f64| if count > 1e-6 { ((count + prior * share) as f32).ln() } else { unseen };
            counts.iter().zip(&logs).map(move |(&count, margin)| log(count) - margin).collect::<Vec<_>>()
        };
        table.chunks(self.k).enumerate().flat_map(of_row).collect()
    }
}

fn entropy(counts: &[f64], total: f64) -> f64 {
    counts.iter().filter(|&&count| count > 1e-6).map(|count| -count * (count / total).ln()).sum()
}

#[multiversion(targets("x86_64+avx2"))]
fn score(ties: &Ties, labels: &[u32], node: usize, [edges, triangles]: [&[f32]; 2], scores: &mut [f32]) {
    let (k, label) = (scores.len(), |node: u32| labels[node as usize] as usize);
    let mut add = |logs: &[f32], weight: f32| {
        for (score, log) in scores.iter_mut().zip(logs) {
            *score += weight * log;
        }
    };
    for &(j, weight) in &ties.edges[node] {
        add(&edges[label(j) * k..], weight);
    }
    if !triangles.is_empty() {
        for &(j, l, weight) in &ties.triangles[node] {
            add(&triangles[(label(j) * k + label(l)) * k..], weight);
        }
    }
}

/// Whether triangles take part in the moves, and in the result's score.
#[derive(Clone, Copy, Debug)]
pub struct Triangles {
    pub moving: bool,
    pub scored: bool,
}

/// Never empties a group.
pub fn refine(
    ties: &Ties,
    mut labels: Vec<u32>,
    k: usize,
    triangles: Triangles,
    max_sweeps: usize,
    job: &Job,
) -> Result<Fit> {
    let n = ties.edges.len();
    check_labels(&labels, n, k)?;
    let mut counts = Counts::new(ties, &labels, k, triangles.moving, job)?;
    let total: f64 = counts.edges.iter().sum();
    let mut scores = vec![0.0; k];
    for _ in 0..max_sweeps {
        let shares: Vec<f64> = counts.margins(&counts.edges).iter().map(|margin| margin / total).collect();
        let logs = [
            counts.log_chances(&counts.edges, &shares, 1.0),
            counts.log_chances(&counts.triangles, &shares, 3.0),
        ];
        let priors: Vec<f32> = counts.sizes.iter().map(|&size| (size as f32).ln()).collect();
        let mut moved = 0;
        for node in 0..n {
            job.check()?;
            let own = labels[node] as usize;
            scores.copy_from_slice(&priors);
            score(ties, &labels, node, [&logs[0], &logs[1]], &mut scores);
            let best =
                (0..k).fold(own, |best, group| if scores[group] > scores[best] { group } else { best });
            if best != own && counts.sizes[own] > 1 {
                counts.add(ties, &labels, node, -1.0, true);
                labels[node] = best as u32;
                counts.add(ties, &labels, node, 1.0, true);
                counts.sizes[own] -= 1;
                counts.sizes[best] += 1;
                moved += 1;
            }
        }
        if f64::from(moved) <= SETTLED * n as f64 {
            break;
        }
    }
    if triangles.scored != triangles.moving {
        counts = Counts::new(ties, &labels, k, triangles.scored, job)?;
    }

    Ok(Fit {
        edges: counts.information(&counts.edges, 2.0) / 2.0,
        triangles: counts.information(&counts.triangles, 3.0) / 6.0,
        planted: counts.planted(),
        entropy: entropy(&counts.sizes.iter().map(|&size| size as f64).collect::<Vec<_>>(), n as f64),
        labels,
    })
}
