//! The sparse kernels of community detection. Labels are indexed by id, as the caller has them.

mod linkage;
mod louvain;
mod motif_graph;
mod product;
mod refine;
mod slices;

pub use linkage::average_linkage;
pub use louvain::{Louvain, louvain_groups};
pub use motif_graph::{MotifGraph, triangle_table};
pub use product::{Padded, Real, times_block};
pub use refine::{Fit, Refinement, refine};
pub use slices::{Stack, slice_sums};

use crate::ensure;
use crate::error::Result;
use crate::hash::mix;

fn check_labels(labels: &[u32], n_nodes: usize, n_groups: usize) -> Result<()> {
    ensure!(
        labels.len() == n_nodes && labels.iter().all(|&label| (label as usize) < n_groups),
        "each node needs one of the {n_groups} labels"
    );
    Ok(())
}

/// The numbers below `n` in random order, by the Fisher–Yates shuffle.
fn shuffled(n: usize, seed: u64) -> Vec<u32> {
    let mut order: Vec<u32> = (0..n as u32).collect();
    for last in 1..n {
        order.swap(last, (mix(seed.wrapping_add(last as u64)) % (last as u64 + 1)) as usize);
    }
    order
}
