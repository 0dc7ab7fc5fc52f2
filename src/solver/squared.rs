//! The squared loss, given by its Gram matrix: `θᵀ G θ / 2 - cᵀ θ`.

use super::Loss;
use super::lanes::dot;
use crate::ensure;
use crate::error::Result;

#[derive(Debug)]
pub struct Squared<'a> {
    gram: &'a [[f64; 1]],
    correlations: &'a [[f64; 1]],
}

impl<'a> Squared<'a> {
    pub fn new(gram: &'a [f64], correlations: &'a [f64]) -> Result<Self> {
        ensure!(
            !gram.is_empty() && gram.len() == correlations.len().pow(2),
            "the Gram matrix has the wrong shape"
        );
        Ok(Self { gram: gram.as_chunks().0, correlations: correlations.as_chunks().0 })
    }
}

impl Loss<1> for Squared<'_> {
    type Rough = f64;

    fn gradient(&mut self, theta: &[[f64; 1]], gradient: &mut [[f64; 1]]) {
        self.hessian_times(theta, gradient);
        for ([gradient], [correlation]) in gradient.iter_mut().zip(self.correlations) {
            *gradient -= correlation;
        }
    }

    fn expand(&mut self, theta: &[[f64; 1]], gradient: &mut [[f64; 1]]) -> [f64; 1] {
        self.gradient(theta, gradient);
        [0.5 * (dot(theta, gradient)[0] - dot(theta, self.correlations)[0])]
    }

    fn hessian_outline(&mut self, diagonal: &mut [[f64; 1]], first: &mut [[f64; 1]]) {
        for (entry, &value) in diagonal.iter_mut().zip(self.gram.iter().step_by(first.len() + 1)) {
            *entry = value;
        }
        first.copy_from_slice(&self.gram[..first.len()]);
    }

    fn hessian_times(&mut self, vector: &[[f64; 1]], product: &mut [[f64; 1]]) {
        for (entry, row) in product.iter_mut().zip(self.gram.chunks_exact(vector.len())) {
            *entry = dot(row, vector);
        }
    }
}
