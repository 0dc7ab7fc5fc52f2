//! The squared loss, given by its Gram matrix: `θᵀ G θ / 2 - cᵀ θ`.

use super::{Loss, dot};
use crate::ensure;
use crate::error::Result;

#[derive(Debug)]
pub struct Squared<'a> {
    gram: &'a [f64],
    correlations: &'a [f64],
}

impl<'a> Squared<'a> {
    pub fn new(gram: &'a [f64], correlations: &'a [f64]) -> Result<Self> {
        ensure!(
            !gram.is_empty() && gram.len() == correlations.len().pow(2),
            "the Gram matrix has the wrong shape"
        );
        Ok(Self { gram, correlations })
    }
}

impl Loss for Squared<'_> {
    fn gradient(&mut self, theta: &[f64], gradient: &mut [f64]) {
        self.hessian_times(theta, gradient);
        for (gradient, correlation) in gradient.iter_mut().zip(self.correlations) {
            *gradient -= correlation;
        }
    }

    fn expand(&mut self, theta: &[f64], gradient: &mut [f64]) -> f64 {
        self.gradient(theta, gradient);
        0.5 * (dot(theta, gradient) - dot(theta, self.correlations))
    }

    fn hessian_diagonal(&mut self, diagonal: &mut [f64]) {
        for (entry, &value) in diagonal.iter_mut().zip(self.gram.iter().step_by(self.correlations.len() + 1))
        {
            *entry = value;
        }
    }

    fn hessian_times(&mut self, vector: &[f64], product: &mut [f64]) {
        for (entry, row) in product.iter_mut().zip(self.gram.chunks_exact(vector.len())) {
            *entry = dot(row, vector);
        }
    }
}
