//! The block model of triangles: that of ties, with a table of triples of groups.

use multiversion::multiversion;

use super::block_model::{ZERO, add_scaled};
use super::check_labels;
use crate::data::projection::Projection;
use crate::ensure;
use crate::error::Result;
use crate::hash::mix;
use crate::job::Job;
use crate::lists::Lists;
use crate::propose::{Cliques, Kind, Query, Source};

/// For each id, the other two corners of its triangles, with the weight of the triangle.
pub type Triangles = Lists<(u32, u32, f32)>;

/// Takes each edge's weight and its number of triangles, and returns a weighted sample of those.
///
/// Each edge spreads its weight evenly over its triangles. A triangle that weighs a share p < 1 of the
/// mean edge is kept with probability p, and then weighs that mean. Sums over triangles thus stay
/// unbiased, and no more triangles than edges are expected to be kept.
pub fn sample_triangles(
    projection: &Projection,
    weights: &[f32],
    counts: &[u32],
    seed: u64,
    job: &Job,
) -> Result<Triangles> {
    let graph = &projection.graph;
    ensure!(
        weights.len() == graph.n_edges() && counts.len() == weights.len(),
        "each edge needs a weight and a count"
    );
    let mean = (weights.iter().copied().map(f64::from).sum::<f64>() / weights.len() as f64) as f32;
    let search = Cliques::new(projection, Query::new(3, Kind::All))?;
    let shares: Vec<f32> = counts.iter().zip(weights).map(|(&count, weight)| weight / count as f32).collect();
    let kept = search.fold_ordered(job, Vec::new, |kept, sets| {
        for (&[u, v, w], edges) in sets.triangles() {
            let weight: f32 = edges.iter().map(|&edge| shares[edge as usize]).sum();
            let draw =
                (mix(seed ^ (u64::from(edges[0]) << 32 | u64::from(w))) >> 40) as f32 / (1 << 24) as f32;
            if weight > draw * mean {
                kept.push(([u, v, w].map(|node| graph.id(node)), weight.max(mean)));
            }
        }
        Ok(())
    })?;
    let corners = kept.iter().flatten().flat_map(|&([i, j, k], weight)| {
        [(i as usize, (j, k, weight)), (j as usize, (i, k, weight)), (k as usize, (i, j, weight))]
    });
    Ok(Lists::grouped(graph.n_nodes(), corners))
}

/// The weight of the triangles on each ordered triple of groups.
pub(super) struct TriangleTable<'a> {
    triangles: &'a Triangles,
    k: usize,
    cells: Vec<f64>,
}

impl<'a> TriangleTable<'a> {
    pub fn new(triangles: &'a Triangles, labels: &[u32], k: usize, job: &Job) -> Result<Self> {
        let mut table = Self { triangles, k, cells: vec![0.0; k.pow(3)] };
        for (node, &label) in labels.iter().enumerate() {
            job.check()?;
            table.add::<2>(labels, node, label as usize, 1.0);
        }
        Ok(table)
    }

    /// Adds a node's triangles in the first 2 orders, as seen from it, or in all 6.
    fn add<const ORDERS: usize>(&mut self, labels: &[u32], node: usize, a: usize, sign: f64) {
        for &(j, l, weight) in &self.triangles[node] {
            let (b, c) = (labels[j as usize] as usize, labels[l as usize] as usize);
            for [x, y, z] in &[[a, b, c], [a, c, b], [b, a, c], [b, c, a], [c, a, b], [c, b, a]][..ORDERS] {
                self.cells[(x * self.k + y) * self.k + z] += sign * f64::from(weight);
            }
        }
    }

    /// Moves a node from the group that it has in `labels`.
    pub fn assign(&mut self, labels: &[u32], node: usize, group: usize) {
        self.add::<6>(labels, node, labels[node] as usize, -1.0);
        self.add::<6>(labels, node, group, 1.0);
    }

    fn margins(&self) -> Vec<f64> {
        self.cells.chunks(self.k * self.k).map(|plane| plane.iter().sum::<f64>().max(0.0)).collect()
    }

    /// The log-likelihood over a single group: the total weight, times the information that the axes share.
    pub fn gain(&self) -> f64 {
        let margins = self.margins();
        let total: f64 = margins.iter().sum();
        let entropy = |counts: &[f64]| -> f64 {
            counts.iter().filter(|&&count| count > ZERO).map(|count| -count * (count / total).ln()).sum()
        };
        (3.0 * entropy(&margins) - entropy(&self.cells)) / 6.0
    }

    /// log P(partners' groups | own group), the own group last. Each group gets one pseudo-count,
    /// spread by the groups' `shares` of the ties, so that no move is impossible.
    pub fn log_chances(&self, shares: &[f64]) -> Vec<f32> {
        let logs: Vec<f32> = self.margins().iter().map(|margin| ((margin + 1.0) as f32).ln()).collect();
        let of_row = |(row, counts): (usize, &'_ [f64])| {
            let share = shares[row % self.k] * shares[row / self.k];
            let unseen = (share as f32).max(1e-30).ln();
            let log = move |count: f64| if count > ZERO { ((count + share) as f32).ln() } else { unseen };
            counts.iter().zip(&logs).map(move |(&count, margin)| log(count) - margin).collect::<Vec<_>>()
        };
        self.cells.chunks(self.k).enumerate().flat_map(of_row).collect()
    }

    /// Adds the log-likelihood of a node's triangles, for each group that it could be in.
    pub fn add_likelihoods(&self, log_chances: &[f32], labels: &[u32], node: usize, scores: &mut [f32]) {
        add_rows(&self.triangles[node], log_chances, labels, scores);
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn add_rows(triangles: &[(u32, u32, f32)], logs: &[f32], labels: &[u32], scores: &mut [f32]) {
    let (k, label) = (scores.len(), |node: u32| labels[node as usize] as usize);
    for &(j, l, weight) in triangles {
        add_scaled(scores, &logs[(label(j) * k + label(l)) * k..], weight);
    }
}

/// The number of triangles for each triple of groups, at the index of one order of its labels.
pub fn triangle_table(projection: &Projection, labels: &[u32], k: usize, job: &Job) -> Result<Vec<u64>> {
    let graph = &projection.graph;
    check_labels(labels, graph.n_nodes(), k)?;
    let labels: Vec<usize> = graph.by_rank(labels).map(|label| label as usize).collect();
    let tables = Cliques::new(projection, Query::new(3, Kind::All))?.fold(
        job,
        || vec![0; k.pow(3)],
        |table, sets| {
            for (nodes, _) in sets.triangles() {
                table[nodes.iter().fold(0, |index, &u| index * k + labels[u as usize])] += 1;
            }
            Ok(())
        },
    )?;
    Ok((0..k.pow(3)).map(|index| tables.iter().map(|table| table[index]).sum()).collect())
}
