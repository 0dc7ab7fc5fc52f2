//! How much the two ends of each edge have in common, from one pass over the triangles.

use std::array::from_fn;

use crate::NONE;
use crate::cliques::{Kind, Query, Search};
use crate::error::Result;
use crate::job::Job;
use crate::projection::Projection;

/// Vectors are scaled to this length and rounded, so that the order of a sum cannot matter.
const UNIT: f32 = (1 << 15) as f32;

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

    let entries = |((u, v), strength): ((u32, u32), &[f32; 2])| {
        [u, v].map(|end| from_fn(|lane| (UNIT * strength[lane] * scales[end as usize][lane] + 0.5) as u16))
    };
    // Each edge's entry in the unit vectors of its lower and of its higher end.
    let entries: Vec<[[u16; 2]; 2]> = graph.ends().zip(&strengths).map(entries).collect();

    let search = Search::new(projection, Query::new(3, Kind::All))?;
    let sums = search.sum_by_edge(job, |[uv, uw, vw], first_group| {
        let ([u_v, v_u], [u_w, w_u], [v_w, w_v]) =
            (entries[uv as usize], entries[uw as usize], entries[vw as usize]);
        let term = |a: [u16; 2], b: [u16; 2]| {
            let product = |lane: usize| u32::from(a[lane]) * u32::from(b[lane]);
            [1, u32::from(first_group != NONE), product(0), product(1)]
        };
        [term(u_w, v_w), term(u_v, w_v), term(v_u, w_u)]
    })?;
    let overlap = |sums: [u32; 4]| {
        let [common, closed, always, recently] = sums.map(|sum| sum as f32);
        Overlap { common, closed, similarity: [always, recently].map(|sum| sum / (UNIT * UNIT)) }
    };
    Ok(sums.into_iter().map(overlap).collect())
}
