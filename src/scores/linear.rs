//! Turns a scorer's columns into one score.

use std::sync::Arc;

use super::Scorer;
use crate::cliques::{Search, Sets};
use crate::ensure;
use crate::error::Result;
use crate::job::Job;

pub struct Linear {
    features: Arc<dyn Scorer>,
    weights: Vec<f64>,
    intercept: f64,
}

impl Linear {
    pub fn new(features: Arc<dyn Scorer>, weights: Vec<f64>, intercept: f64) -> Result<Self> {
        ensure!(weights.len() == features.width(), "there must be one weight for each feature");
        Ok(Self { features, weights, intercept })
    }
}

impl Scorer for Linear {
    fn width(&self) -> usize {
        1
    }

    fn accepts(&self, size: usize) -> bool {
        self.features.accepts(size)
    }

    fn write(&self, sets: &Sets, scores: &mut [f64]) {
        self.features.write_weighted(sets, &self.weights, scores);
        for score in scores {
            *score += self.intercept;
        }
    }
}

/// Each column's mean and standard deviation over a search's sets; zeros if there are none.
pub fn moments(search: &Search, scorer: &dyn Scorer, job: &Job) -> Result<Vec<(f64, f64)>> {
    let empty = || (0, vec![(0.0, 0.0); scorer.width()]);
    let parts = search.fold_ordered(job, empty, |(count, sums), sets| {
        *count += sets.len();
        for (column, sum) in scorer.columns(sets, &mut Vec::new()).chunks(sets.len().max(1)).zip(sums) {
            sum.0 += column.iter().sum::<f64>();
            sum.1 += column.iter().map(|value| value * value).sum::<f64>();
        }
        Ok(())
    })?;
    let count = parts.iter().map(|part| part.0).sum::<usize>().max(1) as f64;
    let moment = |column: usize| {
        let mean = parts.iter().map(|part| part.1[column].0).sum::<f64>() / count;
        let square = parts.iter().map(|part| part.1[column].1).sum::<f64>() / count;
        (mean, (square - mean * mean).max(0.0).sqrt())
    };
    Ok((0..scorer.width()).map(moment).collect())
}
