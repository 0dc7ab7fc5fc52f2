//! Scores of node sets, computed a batch at a time.

use std::sync::Arc;

use ndarray::{Array2, Axis, ShapeBuilder};

use crate::data::graph::Graph;
use crate::data::sets::Sets;
use crate::ensure;
use crate::error::Result;
use crate::job::Job;

/// Gives each set one or more numbers, which must not depend on the rest of the batch.
pub trait Scorer: Send + Sync {
    fn width(&self) -> usize;

    /// Whether sets of this size can be scored.
    fn accepts(&self, _size: usize) -> bool {
        true
    }

    /// Writes `width` columns, one after the other, for a batch that is not empty.
    fn write(&self, sets: &Sets, columns: &mut [f64]);

    /// Writes the weighted sum of the columns.
    fn write_weighted(&self, sets: &Sets, weights: &[f64], scores: &mut [f64]) {
        scores.fill(0.0);
        for (column, weight) in self.columns(sets, &mut Vec::new()).chunks(sets.len()).zip(weights) {
            for (score, value) in scores.iter_mut().zip(column) {
                *score += weight * value;
            }
        }
    }

    fn columns<'b>(&self, sets: &Sets, buffer: &'b mut Vec<f64>) -> &'b [f64] {
        buffer.resize(sets.len() * self.width(), 0.0);
        if !buffer.is_empty() {
            self.write(sets, buffer);
        }
        buffer
    }
}

/// Turns another scorer's columns into one score: their weighted sum.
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

/// Scores rows of `size` ids; the result is sets × columns.
pub fn score_ids(
    scorer: &dyn Scorer,
    graph: &Graph,
    ids: &[u32],
    size: usize,
    job: &Job,
) -> Result<Array2<f64>> {
    const BLOCK: usize = 512;
    Sets::from_ids(graph, &[], size)?;
    let mut scores = Array2::zeros((ids.len() / size, scorer.width()).f());
    let blocks = scores.axis_chunks_iter_mut(Axis(0), BLOCK).zip(ids.chunks(BLOCK * size));
    job.fill(blocks, Vec::new, |buffer, _, (mut block, ids)| {
        let sets = Sets::from_ids(graph, ids, size)?;
        let columns = scorer.columns(&sets, buffer).chunks(sets.len());
        for (mut target, column) in block.columns_mut().into_iter().zip(columns) {
            target.assign(&ndarray::aview1(column));
        }
        Ok(())
    })?;
    Ok(scores)
}
