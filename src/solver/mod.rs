//! Minimises a smooth loss plus an L1 and ridge penalty. Loss, penalty and method are separate.

mod gradient;
pub mod lanes;
mod logistic;
mod newton;
mod pattern;
mod penalty;
mod sigmoid;
mod squared;
mod step;

pub use gradient::proximal_gradient;
pub use logistic::Logistic;
pub use newton::{Newton, Stop};
pub use pattern::Pattern;
pub use penalty::Penalty;
pub use sigmoid::ln;
pub use squared::Squared;

/// `N` convex, twice differentiable functions, one in each lane.
pub trait Loss<const N: usize> {
    /// The precision of the Hessian.
    type Rough: lanes::Real;

    fn gradient(&mut self, theta: &[[f64; N]], gradient: &mut [[f64; N]]);

    /// Returns the value at `theta` and makes it the point of the two Hessian methods.
    fn expand(&mut self, theta: &[[f64; N]], gradient: &mut [[f64; N]]) -> [f64; N];

    /// Writes the Hessian's diagonal and its first column.
    fn hessian_outline(&mut self, diagonal: &mut [[Self::Rough; N]], first: &mut [[Self::Rough; N]]);

    fn hessian_times(&mut self, vector: &[[Self::Rough; N]], product: &mut [[Self::Rough; N]]);
}
