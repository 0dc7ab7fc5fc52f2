//! A nodes × nodes matrix that is never formed: F Fᵀ without its diagonal, for a sparse F.

use super::totals::Totals;
use super::{Padded, times_block};
use crate::ensure;
use crate::error::Result;
use crate::job::Job;
use crate::lists::Lists;

#[derive(Clone, Debug)]
pub struct Factor {
    /// Each node's columns, with its positive value there.
    pub(super) rows: Lists<(u32, f32)>,
    pub(super) columns: Lists<(u32, f32)>,
}

impl Factor {
    pub fn new(rows: Lists<(u32, f32)>, n_columns: usize) -> Result<Self> {
        ensure!(
            rows.items().iter().all(|&(column, value)| (column as usize) < n_columns && value >= 0.0),
            "a factor has an unknown column or a negative value"
        );
        Ok(Self { columns: transposed(&rows, n_columns), rows })
    }

    /// The diagonal entry that is left out.
    #[inline]
    pub(super) fn own(&self, node: usize) -> f32 {
        self.rows[node].iter().map(|entry| entry.1 * entry.1).sum()
    }

    /// Each column's sums over the nodes of each of `k` groups, without zeros.
    pub(super) fn sums(&self, labels: &[u32], k: usize) -> Lists<(u32, f32)> {
        // A column can hold millions of nodes, which single precision could not add up.
        let (mut sums, mut totals) = (Lists::default(), Totals::new(k));
        for column in self.columns.iter() {
            totals.add(column.iter().map(|&(node, value)| (labels[node as usize], f64::from(value))));
            sums.push(totals.drain().map(|(group, sum)| (group, sum as f32)));
        }
        sums
    }

    /// Adds `sign` times the matrix times `block` to `product`.
    pub(super) fn add_product(
        &self,
        block: &Padded<f32>,
        width: usize,
        sign: f32,
        product: &mut [f32],
        job: &Job,
    ) -> Result<()> {
        let by_column = Padded::new(&times_block(&self.columns, block, width, job)?);
        let full = times_block(&self.rows, &by_column, width, job)?;
        let rows = product.chunks_mut(width).zip(full.chunks(width).zip(block.values().chunks(width)));
        for (node, (sums, (full, block))) in rows.enumerate() {
            let own = self.own(node);
            for (sum, (full, x)) in sums.iter_mut().zip(full.iter().zip(block)) {
                *sum += sign * (full - own * x);
            }
        }
        Ok(())
    }
}

/// The rows of a sparse matrix's transpose.
pub fn transposed<T: Copy + Default>(rows: &Lists<(u32, T)>, n_columns: usize) -> Lists<(u32, T)> {
    let entries =
        (0..).zip(rows.iter()).flat_map(|(i, row)| row.iter().map(move |&(j, x)| (j as usize, (i, x))));
    Lists::grouped(n_columns, entries)
}
