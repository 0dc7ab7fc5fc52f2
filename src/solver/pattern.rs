//! A sparse 0/1 design matrix whose column 0, the intercept, is all ones and is not stored.
//!
//! Rows of equal length are stored together. Inner loops then have a fixed trip count, which the
//! compiler unrolls for the common lengths and the branch predictor learns for the others.

use multiversion::multiversion;

use super::lanes::{Real, plus, sum, times};

/// Rows that all hold `width` columns.
#[derive(Clone, Debug, Default)]
struct Run {
    width: usize,
    n_rows: usize,
    columns: Vec<u32>,
}

#[derive(Clone, Debug, Default)]
pub struct Pattern {
    runs: Vec<Run>,
    last_column: u32,
}

/// Calls `$visit` on each row's columns and its entry of `$values`.
macro_rules! for_each_row {
    ($pattern:expr, $values:expr, |$row:ident, $value:ident| $visit:block) => {{
        let mut values = $values;
        for run in &$pattern.runs {
            let (here, rest) = values.split(run.n_rows);
            values = rest;
            // The lengths of second-order rows with 1 to 7 members.
            for_each_row!(@run run, here, $row, $value, $visit, 1 3 6 10 15 21 28);
        }
    }};
    (@run $run:ident, $here:ident, $row:ident, $value:ident, $visit:block, $($width:literal)*) => {
        match $run.width {
            0 => for $value in $here {
                let $row: &[u32] = &[];
                $visit
            },
            $($width => for ($row, $value) in $run.columns.as_chunks::<$width>().0.iter().zip($here) $visit,)*
            width => for ($row, $value) in $run.columns.chunks_exact(width).zip($here) $visit,
        }
    };
}

/// Lets [`for_each_row`] split shared and mutable slices alike.
struct Rest<S>(S);

impl<'a, T> Rest<&'a [T]> {
    fn split(self, at: usize) -> (&'a [T], Self) {
        let (here, rest) = self.0.split_at(at);
        (here, Self(rest))
    }
}

impl<'a, T> Rest<&'a mut [T]> {
    fn split(self, at: usize) -> (&'a mut [T], Self) {
        let (here, rest) = self.0.split_at_mut(at);
        (here, Self(rest))
    }
}

/// A vector that has an entry for every column of one pattern. The loops below do little else than
/// index it, so checking that once instead of for each entry saves a quarter of their time.
struct Checked<V>(V);

#[allow(unsafe_code)]
impl<T: Real, const N: usize> Checked<&[[T; N]]> {
    #[inline(always)]
    fn gather(&self, row: &[u32]) -> [T; N] {
        // SAFETY: `row` belongs to the pattern whose `check` made `self`.
        let entry = |column: u32| unsafe { *self.0.get_unchecked(column as usize) };
        // Four chains, so that a long row is not bound by the latency of addition.
        let (quads, rest) = row.as_chunks::<4>();
        let tail = rest.iter().fold(entry(0), |sum, &column| plus(sum, entry(column)));
        let Some((first, quads)) = quads.split_first() else { return tail };
        let mut sums = [entry(first[0]), entry(first[1]), entry(first[2]), entry(first[3])];
        for quad in quads {
            for chain in 0..4 {
                sums[chain] = plus(sums[chain], entry(quad[chain]));
            }
        }
        plus(tail, plus(plus(sums[0], sums[1]), plus(sums[2], sums[3])))
    }
}

#[allow(unsafe_code)]
impl<T: Real, const N: usize> Checked<&mut [[T; N]]> {
    #[inline(always)]
    fn scatter(&mut self, row: &[u32], value: [T; N]) {
        for &column in row {
            // SAFETY: `row` belongs to the pattern whose `check` made `self`.
            let sum = unsafe { self.0.get_unchecked_mut(column as usize) };
            *sum = plus(*sum, value);
        }
    }
}

impl Pattern {
    /// Appends rows of one length, given all their columns.
    pub fn push_rows(&mut self, n_rows: usize, columns: Vec<u32>) {
        self.last_column = columns.iter().fold(self.last_column, |last, &column| last.max(column));
        let width = columns.len().checked_div(n_rows).unwrap_or(0);
        self.runs.push(Run { width, n_rows, columns });
    }

    fn check<T, V: AsRef<[T]>>(&self, vector: V) -> Checked<V> {
        assert!((self.last_column as usize) < vector.as_ref().len());
        Checked(vector)
    }

    pub fn n_rows(&self) -> usize {
        self.runs.iter().map(|run| run.n_rows).sum()
    }

    pub fn rows(&self) -> impl Iterator<Item = &[u32]> {
        self.runs
            .iter()
            .flat_map(|run| (0..run.n_rows).map(|row| &run.columns[row * run.width..][..run.width]))
    }

    /// `product = X vector`.
    pub fn times<T: Real, const N: usize>(&self, vector: &[[T; N]], product: &mut [[T; N]]) {
        gather_rows(self, vector, product);
    }

    /// `product = Xᵀ vector`.
    pub fn transposed_times<T: Real, const N: usize>(&self, vector: &[[T; N]], product: &mut [[T; N]]) {
        scatter_rows(self, vector, product);
    }

    /// `product = Xᵀ diag(weights) X vector`, in one pass.
    pub fn gram_times<T: Real, const N: usize>(
        &self,
        weights: &[[T; N]],
        vector: &[[T; N]],
        product: &mut [[T; N]],
    ) {
        gather_and_scatter_rows(self, weights, vector, product);
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn gather_rows<T: Real, const N: usize>(pattern: &Pattern, vector: &[[T; N]], product: &mut [[T; N]]) {
    let vector = pattern.check(vector);
    for_each_row!(pattern, Rest(product), |row, value| {
        *value = vector.gather(row);
    });
}

#[multiversion(targets("x86_64+avx2"))]
fn scatter_rows<T: Real, const N: usize>(pattern: &Pattern, vector: &[[T; N]], product: &mut [[T; N]]) {
    product.fill([T::zero(); N]);
    let mut sums = pattern.check(&mut *product);
    for_each_row!(pattern, Rest(vector), |row, value| {
        sums.scatter(row, *value);
    });
    product[0] = sum(vector);
}

#[multiversion(targets("x86_64+avx2"))]
fn gather_and_scatter_rows<T: Real, const N: usize>(
    pattern: &Pattern,
    weights: &[[T; N]],
    vector: &[[T; N]],
    product: &mut [[T; N]],
) {
    product.fill([T::zero(); N]);
    let (vector, mut sums, mut total) = (pattern.check(vector), pattern.check(&mut *product), [T::zero(); N]);
    for_each_row!(pattern, Rest(weights), |row, weight| {
        let value = times(*weight, vector.gather(row));
        total = plus(total, value);
        sums.scatter(row, value);
    });
    product[0] = total;
}
