//! A weighted graph together with a weighted sample of its triangles.

use super::check_labels;
use crate::data::projection::Projection;
use crate::ensure;
use crate::error::Result;
use crate::hash::mix;
use crate::job::Job;
use crate::lists::Lists;
use crate::propose::{Cliques, Kind, Query, Source};

/// The data that the block model is fitted to. Both lists are indexed by id.
#[derive(Debug)]
pub struct MotifGraph {
    /// Each node's neighbours, with the weight of the edge.
    pub edges: Lists<(u32, f32)>,
    /// The other two corners of each node's triangles, with the weight of the triangle.
    pub triangles: Lists<(u32, u32, f32)>,
}

impl MotifGraph {
    /// Takes each edge's weight, scaled to a mean of 1, and its number of triangles.
    ///
    /// Each edge spreads its weight evenly over its triangles. A triangle of weight w < 1 is kept
    /// with probability w and then weighs 1. Sums over triangles thus stay unbiased, and no more
    /// triangles than edges are expected to be kept.
    pub fn new(
        projection: &Projection,
        weights: &[f32],
        triangles: &[u32],
        seed: u64,
        job: &Job,
    ) -> Result<Self> {
        let graph = &projection.graph;
        ensure!(
            weights.len() == graph.n_edges() && triangles.len() == weights.len(),
            "each edge needs a weight and a count"
        );
        let search = Cliques::new(projection, Query::new(3, Kind::All))?;
        let shares: Vec<f32> =
            triangles.iter().zip(weights).map(|(&count, weight)| weight / count as f32).collect();
        let kept = search.fold_ordered(job, Vec::new, |kept, sets| {
            for (&[u, v, w], edges) in sets.triangles() {
                let weight: f32 = edges.iter().map(|&edge| shares[edge as usize]).sum();
                let draw =
                    (mix(seed ^ (u64::from(edges[0]) << 32 | u64::from(w))) >> 40) as f32 / (1 << 24) as f32;
                if weight > draw {
                    kept.push(([u, v, w].map(|node| graph.id(node)), weight.max(1.0)));
                }
            }
            Ok(())
        })?;
        let corners = kept.iter().flatten().flat_map(|&([i, j, k], weight)| {
            [(i as usize, (j, k, weight)), (j as usize, (i, k, weight)), (k as usize, (i, j, weight))]
        });
        let triangles = Lists::grouped(graph.n_nodes(), corners);
        job.check()?;
        let arcs = graph.ends().zip(weights).flat_map(|((u, v), &weight)| {
            let (i, j) = (graph.id(u), graph.id(v));
            [(i as usize, (j, weight)), (j as usize, (i, weight))]
        });
        let edges = Lists::grouped(graph.n_nodes(), arcs);
        Ok(Self { edges, triangles })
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
