//! Minimises a smooth loss plus an L1 and ridge penalty. Loss, penalty and method are separate.

mod gradient;
mod logistic;
mod newton;
mod pattern;
mod penalty;
mod sigmoid;
mod squared;

pub use gradient::proximal_gradient;
pub use logistic::Logistic;
pub use newton::{Newton, Stop};
pub use pattern::Pattern;
pub use penalty::Penalty;
pub use sigmoid::ln;
pub use squared::Squared;

/// A convex, twice differentiable function.
pub trait Loss {
    fn gradient(&mut self, theta: &[f64], gradient: &mut [f64]);

    /// Returns the value at `theta` and makes it the point of the two Hessian methods.
    fn expand(&mut self, theta: &[f64], gradient: &mut [f64]) -> f64;

    fn hessian_diagonal(&mut self, diagonal: &mut [f64]);

    fn hessian_times(&mut self, vector: &[f64], product: &mut [f64]);
}

#[inline(always)]
pub fn sum(values: &[f64]) -> f64 {
    fold_lanes(values, values, |value, _| value)
}

#[inline(always)]
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    fold_lanes(a, b, |a, b| a * b)
}

/// Sums in eight lanes, which the compiler may vectorise; a single running sum it may not.
#[inline(always)]
fn fold_lanes(a: &[f64], b: &[f64], term: impl Fn(f64, f64) -> f64) -> f64 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let mut lanes = [0.0; 8];
    for (a, b) in a.iter().zip(b) {
        for lane in 0..8 {
            lanes[lane] += term(a[lane], b[lane]);
        }
    }
    lanes.iter().sum::<f64>() + a_rest.iter().zip(b_rest).map(|(&a, &b)| term(a, b)).sum::<f64>()
}
