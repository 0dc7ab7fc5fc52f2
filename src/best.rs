//! The rows with the highest scores in a stream, in memory that follows how many are wanted.

use std::cmp::Ordering;

use crate::error::Result;

/// Ties go to the lower row, so that the result does not depend on the order of the stream.
#[derive(Debug)]
pub struct Best {
    k: usize,
    width: usize,
    threshold: f64,
    scores: Vec<f64>,
    rows: Vec<u32>,
}

impl Best {
    /// Keeps `k` rows of `width` numbers.
    pub fn new(k: usize, width: usize) -> Self {
        Self { k, width, threshold: f64::NEG_INFINITY, scores: Vec::new(), rows: Vec::new() }
    }

    /// Scores below this can no longer be among the best.
    #[inline]
    pub fn threshold(&self) -> f64 {
        self.threshold
    }

    /// Adds a row, and returns it for the caller to fill in.
    #[inline]
    pub fn push(&mut self, score: f64) -> Result<&mut [u32]> {
        if self.scores.len() / 2 > self.k {
            self.prune()?;
        }
        self.scores.try_reserve(1)?;
        self.rows.try_reserve(self.width)?;
        self.scores.push(score);
        let start = self.rows.len();
        self.rows.resize(start + self.width, 0);
        Ok(&mut self.rows[start..])
    }

    /// The best of several workers' rows: their scores and the rows themselves, the best first.
    pub fn merge(parts: impl IntoIterator<Item = Self>) -> Result<(Vec<f64>, Vec<u32>)> {
        let mut parts = parts.into_iter();
        let mut all = parts.next().unwrap_or(Self::new(0, 0));
        for part in parts {
            for (entry, &score) in part.scores.iter().enumerate() {
                all.push(score)?.copy_from_slice(part.row(entry));
            }
        }
        let mut kept = all.select()?;
        kept.sort_unstable_by(|a, b| all.compare(a, b));
        all.keep(&kept)?;
        Ok((all.scores, all.rows))
    }

    fn row(&self, entry: usize) -> &[u32] {
        &self.rows[entry * self.width..][..self.width]
    }

    fn compare(&self, a: &(f64, usize), b: &(f64, usize)) -> Ordering {
        b.0.total_cmp(&a.0).then_with(|| self.row(a.1).cmp(self.row(b.1)))
    }

    /// The best entries with their scores, in any order.
    fn select(&mut self) -> Result<Vec<(f64, usize)>> {
        let mut entries = Vec::new();
        entries.try_reserve_exact(self.scores.len())?;
        entries.extend(self.scores.iter().copied().zip(0..));
        if entries.len() > self.k {
            self.threshold = entries.select_nth_unstable_by(self.k, |a, b| self.compare(a, b)).1.0;
            entries.truncate(self.k);
        }
        Ok(entries)
    }

    fn keep(&mut self, entries: &[(f64, usize)]) -> Result<()> {
        let mut rows = Vec::new();
        rows.try_reserve_exact(entries.len() * self.width)?;
        for entry in entries {
            rows.extend_from_slice(self.row(entry.1));
        }
        self.rows = rows;
        self.scores.clear();
        self.scores.extend(entries.iter().map(|entry| entry.0));
        Ok(())
    }

    fn prune(&mut self) -> Result<()> {
        let kept = self.select()?;
        self.keep(&kept)
    }
}
