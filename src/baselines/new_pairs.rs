//! The classic link predictors, over all pairs that have a neighbour in common but never met.

use crate::best::Best;
use crate::data::graph::Graph;
use crate::error::Result;
use crate::job::Job;

/// Weights are summed as whole multiples of the inverse of this, so that equal sums tie exactly.
const FIXED_POINT: f64 = (1_u64 << 32) as f64;

/// The `k` pairs with the highest sum of their common neighbours' `weights`, which are by id and
/// positive. Returns the sums, and rows of two ascending ids.
pub fn top_new_pairs(graph: &Graph, weights: &[f64], k: usize, job: &Job) -> Result<(Vec<f64>, Vec<u32>)> {
    let weights: Vec<u64> =
        graph.by_rank(weights).map(|weight| (weight * FIXED_POINT).ceil() as u64).collect();
    let (n, incident) = (graph.n_nodes(), graph.incident());
    let scratch = || (Best::new(k, 2), vec![0_u64; n], Vec::new());
    let states = job.fold(n, scratch, |(best, sums, reached), u| {
        for &(between, _) in &incident[u] {
            for &(v, _) in incident[between as usize].iter().rev().take_while(|edge| edge.0 as usize > u) {
                if sums[v as usize] == 0 {
                    reached.push(v);
                }
                sums[v as usize] += weights[between as usize];
            }
        }
        graph.later(u as u32).iter().for_each(|&v| sums[v as usize] = 0);
        for v in reached.drain(..) {
            let score = std::mem::take(&mut sums[v as usize]) as f64 / FIXED_POINT;
            if score > 0.0 && score >= best.threshold() {
                let (a, b) = (graph.id(u as u32), graph.id(v));
                best.push(score)?.copy_from_slice(&[a.min(b), a.max(b)]);
            }
        }
        Ok(())
    })?;
    Best::merge(states.into_iter().map(|state| state.0))
}
