//! How much the two ends of each edge have in common, from one pass over the triangles.

use crate::NONE;
use crate::cliques::{Kind, Query, Search};
use crate::error::Result;
use crate::job::Job;
use crate::projection::Projection;

/// Cosines are summed as whole multiples of the inverse of this, so that order cannot matter.
const FIXED_POINT: f32 = (1 << 30) as f32;

#[derive(Clone, Copy, Debug, Default)]
pub struct Overlap {
    /// The edge's triangles, and the closed ones among them.
    pub common: f32,
    pub closed: f32,
    /// The cosine between the ends' vectors of ln(1 + weight), under two weightings.
    pub similarity: [f32; 2],
}

pub fn of_edges(
    projection: &Projection,
    weights: impl Fn(usize) -> [f32; 2],
    job: &Job,
) -> Result<Vec<Overlap>> {
    let graph = &projection.graph;
    let strengths: Vec<[f32; 2]> = (0..graph.n_edges()).map(|edge| weights(edge).map(f32::ln_1p)).collect();
    let mut squares = vec![[1e-18; 2]; graph.n_nodes()];
    for ((u, v), strength) in graph.ends().zip(&strengths) {
        for (node, lane) in [(u, 0), (u, 1), (v, 0), (v, 1)] {
            squares[node as usize][lane] += f64::from(strength[lane]).powi(2);
        }
    }
    let scales: Vec<[f32; 2]> =
        squares.iter().map(|squares| squares.map(|sum| sum.sqrt().recip() as f32)).collect();

    let search = Search::new(projection, Query::new(3, Kind::All))?;
    let sums = search.sum_by_edge(job, |[u, v, w], [uv, uw, vw], first_group| {
        let term = |ends: [u32; 2], sides: [u32; 2]| {
            let ([a, b], [x, y]) =
                (ends.map(|end| scales[end as usize]), sides.map(|side| strengths[side as usize]));
            let cosine = |lane: usize| (FIXED_POINT * (a[lane] * x[lane]) * (b[lane] * y[lane])) as u32;
            [1, u32::from(first_group != NONE), cosine(0), cosine(1)]
        };
        [term([u, v], [uw, vw]), term([u, w], [uv, vw]), term([v, w], [uv, uw])]
    })?;
    let overlap = |sums: [u32; 4]| {
        let [common, closed, always, recently] = sums.map(|sum| sum as f32);
        Overlap { common, closed, similarity: [always / FIXED_POINT, recently / FIXED_POINT] }
    };
    Ok(sums.into_iter().map(overlap).collect())
}
