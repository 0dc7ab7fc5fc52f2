//! A sparse 0/1 design matrix whose column 0, the intercept, is all ones and is not stored.
//!
//! Rows of equal length are stored together. Inner loops then have a fixed trip count, which the
//! compiler unrolls for the common lengths and the branch predictor learns for the others.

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

impl<'a> Rest<&'a [f64]> {
    fn split(self, at: usize) -> (&'a [f64], Self) {
        let (here, rest) = self.0.split_at(at);
        (here, Self(rest))
    }
}

impl<'a> Rest<&'a mut [f64]> {
    fn split(self, at: usize) -> (&'a mut [f64], Self) {
        let (here, rest) = self.0.split_at_mut(at);
        (here, Self(rest))
    }
}

/// A vector that has an entry for every column of one pattern. The loops below do little else than
/// index it, so checking that once instead of for each entry saves a quarter of their time.
struct Checked<V>(V);

#[allow(unsafe_code)]
impl Checked<&[f64]> {
    #[inline(always)]
    fn gather(&self, row: &[u32]) -> f64 {
        // SAFETY: `row` belongs to the pattern whose `check` made `self`.
        let entry = |column: u32| unsafe { *self.0.get_unchecked(column as usize) };
        // Four chains, so that a long row is not bound by the latency of addition.
        let (quads, rest) = row.as_chunks::<4>();
        let tail = rest.iter().fold(entry(0), |sum, &column| sum + entry(column));
        let Some((first, quads)) = quads.split_first() else { return tail };
        let mut sums = first.map(entry);
        for quad in quads {
            for lane in 0..4 {
                sums[lane] += entry(quad[lane]);
            }
        }
        tail + ((sums[0] + sums[1]) + (sums[2] + sums[3]))
    }
}

#[allow(unsafe_code)]
impl Checked<&mut [f64]> {
    #[inline(always)]
    fn scatter(&mut self, row: &[u32], value: f64) {
        for &column in row {
            // SAFETY: `row` belongs to the pattern whose `check` made `self`.
            unsafe { *self.0.get_unchecked_mut(column as usize) += value };
        }
    }
}

impl Pattern {
    /// Appends a row. Append rows of equal length one after the other.
    #[inline]
    pub fn push(&mut self, columns: &[u32]) {
        self.last_column = columns.iter().fold(self.last_column, |last, &column| last.max(column));
        match self.runs.last_mut() {
            Some(run) if run.width == columns.len() => {
                run.n_rows += 1;
                run.columns.extend_from_slice(columns);
            }
            _ => self.runs.push(Run { width: columns.len(), n_rows: 1, columns: columns.to_vec() }),
        }
    }

    fn check<V: AsRef<[f64]>>(&self, vector: V) -> Checked<V> {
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
    pub fn times(&self, vector: &[f64], product: &mut [f64]) {
        let vector = self.check(vector);
        for_each_row!(self, Rest(product), |row, value| {
            *value = vector.gather(row);
        });
    }

    /// `product = Xᵀ vector`.
    pub fn transposed_times(&self, vector: &[f64], product: &mut [f64]) {
        product.fill(0.0);
        let mut sums = self.check(&mut *product);
        for_each_row!(self, Rest(vector), |row, value| {
            sums.scatter(row, *value);
        });
        product[0] = super::sum(vector);
    }

    /// `product = Xᵀ diag(weights) X vector`, in one pass.
    pub fn gram_times(&self, weights: &[f64], vector: &[f64], product: &mut [f64]) {
        product.fill(0.0);
        let (vector, mut sums, mut total) = (self.check(vector), self.check(&mut *product), 0.0);
        for_each_row!(self, Rest(weights), |row, weight| {
            let value = weight * vector.gather(row);
            total += value;
            sums.scatter(row, value);
        });
        product[0] = total;
    }
}
