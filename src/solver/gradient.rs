//! Proximal gradient descent with a fixed step: the iteration of Algorithm 1.

use multiversion::multiversion;

use super::lanes::dot;
use super::{Loss, Penalty};
use crate::error::Result;
use crate::job::Job;

/// Takes one step for each entry of `moves`, and adds to it the step's squared length.
pub fn proximal_gradient<const N: usize>(
    loss: &mut impl Loss<N>,
    penalty: Penalty,
    step: f64,
    theta: &mut [[f64; N]],
    moves: &mut [f64],
    job: &Job,
) -> Result<()> {
    let mut gradient = vec![[0.0; N]; theta.len()];
    for squared_length in moves {
        job.check()?;
        loss.gradient(theta, &mut gradient);
        *squared_length += descend(theta.as_flattened_mut(), gradient.as_flattened_mut(), penalty, step);
    }
    Ok(())
}

#[multiversion(targets("x86_64+avx2"))]
fn descend(theta: &mut [f64], gradient: &mut [f64], penalty: Penalty, step: f64) -> f64 {
    for (theta, gradient) in theta.iter_mut().zip(gradient.iter_mut()) {
        let next = penalty.shrink(*theta - step * *gradient, step);
        (*theta, *gradient) = (next, next - *theta);
    }
    let moves = gradient.as_chunks::<1>().0;
    dot(moves, moves)[0]
}
