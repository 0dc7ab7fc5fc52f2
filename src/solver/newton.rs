//! Newton's method for a smooth loss plus L1 and ridge.
//!
//! The working set is the coefficients that are non-zero or violate their optimality condition.
//! With their signs fixed the objective is smooth, and preconditioned conjugate gradients give the
//! step. Coefficients that it takes across zero stop at zero. Unlike coordinate descent, this is
//! not slowed by the near collinearity of an intercept, single nodes and their pairs.

use std::array::from_fn;

use multiversion::multiversion;

use super::lanes::{Real, dot, plus, sum_terms};
use super::step::Step;
use super::{Loss, Penalty};
use crate::error::Result;
use crate::job::Job;

/// The share of the predicted decrease that a step must achieve.
const ARMIJO: f64 = 1e-3;
/// A step that must be shorter than this is given up.
const MIN_LENGTH: f64 = 1e-18;
/// Changes of the objective below this share of it are rounding.
const ROUNDING: f64 = 1e-13;

#[derive(Clone, Copy, Debug)]
pub struct Stop {
    /// The largest violation of an optimality condition that counts as converged.
    pub tolerance: f64,
    pub max_steps: usize,
}

/// The method's buffers, reusable between problems. A lane that has finished waits for the others.
#[derive(Debug, Default)]
pub struct Newton<T, const N: usize> {
    gradient: Vec<[f64; N]>,
    slopes: Vec<[f64; N]>,
    trial: Vec<[f64; N]>,
    step: Step<T, N>,
}

impl<T: Real, const N: usize> Newton<T, N> {
    /// Improves `theta` in place. Returns the most steps that a lane took, or `None` if one did not converge.
    pub fn minimize(
        &mut self,
        loss: &mut impl Loss<N, Rough = T>,
        penalty: Penalty,
        stop: Stop,
        theta: &mut [[f64; N]],
        job: &Job,
    ) -> Result<Option<usize>> {
        for buffer in [&mut self.gradient, &mut self.slopes, &mut self.trial] {
            buffer.resize(theta.len(), [0.0; N]);
        }
        minimize(self, loss, penalty, stop, theta, job)
    }

    /// Halves each lane's step until its objective falls enough, and leaves the loss expanded there.
    /// Returns the lengths, which are zero where no step helps, and the objectives.
    #[inline(always)]
    fn search_line(
        &mut self,
        loss: &mut impl Loss<N>,
        penalty: Penalty,
        theta: &[[f64; N]],
        objective: [f64; N],
        job: &Job,
    ) -> Result<([f64; N], [f64; N])> {
        let mut lengths = [1.0; N];
        loop {
            job.check()?;
            let inputs = theta.iter().zip(self.step.values.iter().zip(&self.slopes));
            // The old gradient has served, and its place takes the moves.
            for ((trial, moved), (theta, (step, slope))) in
                self.trial.iter_mut().zip(&mut self.gradient).zip(inputs)
            {
                *trial = from_fn(|lane| {
                    let next = theta[lane] + lengths[lane] * step[lane].into();
                    let side = if theta[lane] == 0.0 { -slope[lane] } else { theta[lane] };
                    if penalty.l1 > 0.0 && next * side <= 0.0 { 0.0 } else { next }
                });
                *moved = from_fn(|lane| trial[lane] - theta[lane]);
            }
            let predicted = dot(&self.slopes, &self.gradient);
            let lower = plus(loss.expand(&self.trial, &mut self.gradient), penalty.value(&self.trial));
            let tried = lengths;
            for (lane, length) in lengths.iter_mut().enumerate() {
                let slack = ARMIJO * predicted[lane].min(0.0) + ROUNDING * objective[lane].abs();
                let is_enough = lower[lane] <= objective[lane] + slack;
                if !is_enough {
                    *length = if *length > MIN_LENGTH { *length / 2.0 } else { 0.0 };
                }
            }
            if lengths == tried {
                return Ok((lengths, lower));
            }
        }
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn minimize<const N: usize, L: Loss<N>>(
    newton: &mut Newton<L::Rough, N>,
    loss: &mut L,
    penalty: Penalty,
    stop: Stop,
    theta: &mut [[f64; N]],
    job: &Job,
) -> Result<Option<usize>> {
    let mut objective = plus(loss.expand(theta, &mut newton.gradient), penalty.value(theta));
    // Levenberg-Marquardt damping, relative to the diagonal; it grows where steps get cut.
    let (mut damping, mut is_stuck) = ([0.0; N], [false; N]);
    for steps in 0..=stop.max_steps {
        let inputs = theta.as_flattened().iter().zip(newton.gradient.as_flattened());
        for (slope, (&theta, &gradient)) in newton.slopes.as_flattened_mut().iter_mut().zip(inputs) {
            *slope = penalty.slope(theta, gradient);
        }
        let n_met =
            sum_terms(&newton.slopes, &newton.slopes, |slope, _| f64::from(slope.abs() <= stop.tolerance));
        let is_converged = n_met.map(|count| count == theta.len() as f64);
        let is_running = from_fn(|lane| !is_converged[lane] && !is_stuck[lane]);
        if steps == stop.max_steps || is_running == [false; N] {
            return Ok((is_converged == [true; N]).then_some(steps));
        }
        newton.step.prepare(loss, penalty, damping, theta, &newton.slopes);
        newton.step.solve(loss, is_running, job)?;
        let lengths;
        (lengths, objective) = newton.search_line(loss, penalty, theta, objective, job)?;
        theta.copy_from_slice(&newton.trial);
        is_stuck = from_fn(|lane| is_stuck[lane] || lengths[lane] == 0.0);
        damping =
            from_fn(
                |lane| {
                    if lengths[lane] < 1.0 { (damping[lane] * 4.0).max(1e-3) } else { damping[lane] / 8.0 }
                },
            );
    }
    Ok(None)
}
