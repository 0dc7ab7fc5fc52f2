//! The sparse kernels of community detection. Labels are indexed by id, as the caller has them.

mod block_model;
mod components;
mod consensus;
mod factor;
mod groups;
mod kmeans;
mod linkage;
mod louvain;
mod memberships;
mod product;
mod refine;
mod slices;
mod ties;
mod totals;
mod triangles;
mod weighted;

pub use components::components;
pub use consensus::{consensus, support};
pub use factor::{Factor, transposed};
pub use groups::{compositions, pair_sums};
pub use kmeans::{KMeans, k_means};
pub use linkage::{Balance, average_linkage};
pub use louvain::{Dendrogram, Louvain, dendrograms};
pub use memberships::{Membership, memberships};
pub use product::{Padded, Real, times_block};
pub use refine::{Fit, Refinement, posteriors, refine};
pub use slices::{Stack, feed_forward_sums, slice_sums};
pub use ties::Ties;
pub use triangles::{Triangles, sample_triangles, triangle_table};
pub use weighted::Weighted;

use crate::error::Result;
use crate::hash::mix;
use crate::{NONE, ensure};

fn check_labels(labels: &[u32], n_nodes: usize, n_groups: usize) -> Result<()> {
    ensure!(
        labels.len() == n_nodes && labels.iter().all(|&label| (label as usize) < n_groups),
        "each node needs one of the {n_groups} labels"
    );
    Ok(())
}

/// Numbers the labels, which are below `bound`, in the order in which they occur; returns their count.
fn renumber(labels: &mut [u32], bound: usize) -> usize {
    let (mut numbers, mut count) = (vec![NONE; bound], 0);
    for label in labels {
        if numbers[*label as usize] == NONE {
            numbers[*label as usize] = count;
            count += 1;
        }
        *label = numbers[*label as usize];
    }
    count as usize
}

/// The `SplitMix64` generator.
struct Random(u64);

impl Random {
    fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        mix(self.0)
    }

    fn below(&mut self, n: usize) -> usize {
        ((u128::from(self.bits()) * n as u128) >> 64) as usize
    }

    /// A number in [0, 1).
    fn unit(&mut self) -> f64 {
        (self.bits() >> 11) as f64 / (1_u64 << 53) as f64
    }

    /// The numbers below `n` in random order, by the Fisher–Yates shuffle.
    fn order(&mut self, n: usize) -> Vec<u32> {
        let mut order: Vec<u32> = (0..n as u32).collect();
        for last in 1..n {
            order.swap(last, self.below(last + 1));
        }
        order
    }
}
