//! The sparse kernels of community detection. Labels are indexed by id, as the caller has them.

mod blocks;
mod modularity;
mod product;
mod refine;
mod slices;

pub use blocks::{Ties, triangle_table};
pub use modularity::dense_groups;
pub use product::{Padded, Real, times_block};
pub use refine::{Fit, Triangles, refine};
pub use slices::{Stack, slice_sums};

use crate::ensure;
use crate::error::Result;

fn check_labels(labels: &[u32], n_nodes: usize, n_groups: usize) -> Result<()> {
    ensure!(
        labels.len() == n_nodes && labels.iter().all(|&label| (label as usize) < n_groups),
        "each node needs one of the {n_groups} labels"
    );
    Ok(())
}
