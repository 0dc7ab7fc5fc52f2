//! A sparse matrix times a block of vectors.

use std::ops::{AddAssign, Mul};

use multiversion::multiversion;

use crate::error::Result;
use crate::job::Job;
use crate::lists::Lists;

pub trait Real: Copy + Default + AddAssign + Mul<Output = Self> + Send + Sync {}
impl Real for f32 {}
impl Real for f64 {}

const LANES: usize = 8;
/// Columns that are summed at once: as many as the registers hold in double precision.
const PANEL: usize = 6 * LANES;
/// Rows that a worker takes at a time.
const BLOCK: usize = 256;
/// A block of fewer values stays in cache by itself.
const CACHED_VALUES: usize = 1 << 21;

/// A block with room after it, since whole vectors read a little past its last row.
#[derive(Debug)]
pub struct Padded<T>(Vec<T>);

impl<T: Real> Padded<T> {
    pub fn new(block: &[T]) -> Self {
        Self([block, &[T::default(); LANES]].concat())
    }

    pub fn values(&self) -> &[T] {
        &self.0[..self.0.len() - LANES]
    }
}

/// `block` and the result are row-major, with `width` columns. `block` must have a row for each
/// column of the matrix.
pub fn times_block<T: Real>(
    rows: &Lists<(u32, T)>,
    block: &Padded<T>,
    width: usize,
    job: &Job,
) -> Result<Vec<T>> {
    let mut product = vec![T::default(); rows.len() * width];
    job.fill(
        product.chunks_mut(BLOCK * width.max(1)),
        || (),
        |(), index, part| {
            if block.0.len() >= CACHED_VALUES {
                // With no branch between these reads, their cache misses overlap.
                let ends = [index, index + 1].map(|end| rows.offsets()[rows.len().min(end * BLOCK)]);
                for &(column, _) in &rows.items()[ends[0]..ends[1]] {
                    let row = &block.0[column as usize * width..][..width];
                    std::hint::black_box([row[0], row[width - 1]]);
                }
            }
            multiply(rows, index * BLOCK, &block.0, width, part);
            Ok(())
        },
    )?;
    Ok(product)
}

#[multiversion(targets("x86_64+avx2"))]
fn multiply<T: Real>(rows: &Lists<(u32, T)>, first: usize, block: &[T], width: usize, product: &mut [T]) {
    // From the last panel back, since each writes whole vectors: past its row, into the first panel of the next.
    for start in (0..width).step_by(PANEL).rev() {
        let (block, product) = (&block[start..], &mut product[start..]);
        match (width - start).div_ceil(LANES) {
            1 => multiply_panel::<T, LANES>(rows, first, block, width, product),
            2 => multiply_panel::<T, { 2 * LANES }>(rows, first, block, width, product),
            3 => multiply_panel::<T, { 3 * LANES }>(rows, first, block, width, product),
            4 => multiply_panel::<T, { 4 * LANES }>(rows, first, block, width, product),
            5 => multiply_panel::<T, { 5 * LANES }>(rows, first, block, width, product),
            _ => multiply_panel::<T, PANEL>(rows, first, block, width, product),
        }
    }
}

/// Sums `N` columns of each row in registers.
#[inline(always)]
fn multiply_panel<T: Real, const N: usize>(
    rows: &Lists<(u32, T)>,
    first: usize,
    block: &[T],
    width: usize,
    product: &mut [T],
) {
    for (row, start) in (first..).zip((0..product.len()).step_by(width)) {
        let mut sums = [T::default(); N];
        for &(column, value) in &rows[row] {
            for (sum, &x) in sums.iter_mut().zip(&block[column as usize * width..][..N]) {
                *sum += value * x;
            }
        }
        match &mut product[start..] {
            rest if rest.len() >= N => rest[..N].copy_from_slice(&sums),
            rest => rest.copy_from_slice(&{ sums }[..rest.len()]),
        }
    }
}
