//! Newton's method for a smooth loss plus L1 and ridge.
//!
//! The working set is the coefficients that are non-zero or violate their optimality condition.
//! With their signs fixed the objective is smooth, and preconditioned conjugate gradients give the
//! step. Coefficients that it takes across zero stop at zero. Unlike coordinate descent, this is
//! not slowed by the near collinearity of an intercept, single nodes and their pairs.

use multiversion::multiversion;

use super::{Loss, Penalty, dot};
use crate::error::Result;
use crate::job::Job;

/// Conjugate gradients stop once the residual has shrunk by this factor.
const FORCING: f64 = 0.1;
const MAX_INNER_STEPS: usize = 200;
/// The share of the predicted decrease that a step must achieve.
const ARMIJO: f64 = 1e-3;
/// Changes of the objective below this share of it are rounding.
const ROUNDING: f64 = 1e-13;

#[derive(Clone, Copy, Debug)]
pub struct Stop {
    /// The largest violation of an optimality condition that counts as converged.
    pub tolerance: f64,
    pub max_steps: usize,
}

/// The method's buffers, reusable between problems.
#[derive(Debug, Default)]
pub struct Newton {
    gradient: Vec<f64>,
    slopes: Vec<f64>,
    diagonal: Vec<f64>,
    /// The inverse of the Hessian's diagonal on the working set, and zero outside it.
    scaling: Vec<f64>,
    step: Vec<f64>,
    residual: Vec<f64>,
    scaled: Vec<f64>,
    direction: Vec<f64>,
    product: Vec<f64>,
    trial: Vec<f64>,
}

impl Newton {
    /// Improves `theta` in place. Returns the steps taken, or `None` if it did not converge.
    pub fn minimize(
        &mut self,
        loss: &mut impl Loss,
        penalty: Penalty,
        stop: Stop,
        theta: &mut [f64],
        job: &Job,
    ) -> Result<Option<usize>> {
        let Self { gradient, slopes, diagonal, scaling, step, residual, scaled, direction, product, trial } =
            self;
        for buffer in [gradient, slopes, diagonal, scaling, step, residual, scaled, direction, product, trial]
        {
            buffer.resize(theta.len(), 0.0);
        }
        let mut objective = loss.expand(theta, &mut self.gradient) + penalty.value(theta);
        // Levenberg-Marquardt damping, relative to the diagonal; it grows where steps get cut.
        let mut damping = 0.0;
        for steps in 0..=stop.max_steps {
            for ((slope, &theta), &gradient) in self.slopes.iter_mut().zip(&*theta).zip(&self.gradient) {
                *slope = penalty.slope(theta, gradient);
            }
            if self.slopes.iter().all(|slope| slope.abs() <= stop.tolerance) {
                return Ok(Some(steps));
            }
            if steps == stop.max_steps {
                break;
            }
            loss.hessian_diagonal(&mut self.diagonal);
            solve(self, loss, penalty, damping, theta, job)?;
            let Some((length, lower)) = self.search_line(loss, penalty, theta, objective, job)? else {
                break;
            };
            theta.copy_from_slice(&self.trial);
            objective = lower;
            damping = if length < 1.0 { (damping * 4.0_f64).max(1e-3) } else { damping / 8.0 };
        }
        Ok(None)
    }

    /// Halves the step until the objective falls enough, and leaves the loss expanded there.
    fn search_line(
        &mut self,
        loss: &mut impl Loss,
        penalty: Penalty,
        theta: &[f64],
        objective: f64,
        job: &Job,
    ) -> Result<Option<(f64, f64)>> {
        for length in (0..60).map(|halvings| 0.5_f64.powi(halvings)) {
            job.check()?;
            for (index, (trial, moved)) in self.trial.iter_mut().zip(&mut self.product).enumerate() {
                let next = theta[index] + length * self.step[index];
                let side = if theta[index] == 0.0 { -self.slopes[index] } else { theta[index] };
                *trial = if penalty.l1 > 0.0 && next * side <= 0.0 { 0.0 } else { next };
                *moved = *trial - theta[index];
            }
            let predicted = dot(&self.slopes, &self.product).min(0.0);
            let lower = loss.expand(&self.trial, &mut self.gradient) + penalty.value(&self.trial);
            if lower <= objective + ARMIJO * predicted + ROUNDING * objective.abs() {
                return Ok(Some((length, lower)));
            }
        }
        Ok(None)
    }
}

/// Solves `(H + ridge + damping) step = -slopes` on the working set.
#[multiversion(targets("x86_64+avx2"))]
fn solve<L: Loss>(
    newton: &mut Newton,
    loss: &mut L,
    penalty: Penalty,
    damping: f64,
    theta: &[f64],
    job: &Job,
) -> Result<()> {
    let n = theta.len();
    let Newton { slopes, diagonal, scaling, step, residual, scaled, direction, product, .. } = newton;
    let (slopes, diagonal, scaling) = (&slopes[..n], &mut diagonal[..n], &mut scaling[..n]);
    let (step, residual, scaled) = (&mut step[..n], &mut residual[..n], &mut scaled[..n]);
    let (direction, product) = (&mut direction[..n], &mut product[..n]);

    for i in 0..n {
        // Without a ridge a flat coefficient could jump arbitrarily far; its slope bounds that.
        let added =
            (penalty.ridge + damping * diagonal[i]).max(0.1 * slopes[i].abs() - diagonal[i]).max(1e-12);
        let working = theta[i] != 0.0 || slopes[i] != 0.0 || penalty.l1 == 0.0;
        scaling[i] = if working { 1.0 / (diagonal[i] + added) } else { 0.0 };
        diagonal[i] = added;
        step[i] = 0.0;
        residual[i] = -slopes[i];
        direction[i] = scaling[i] * residual[i];
    }
    let mut norm = dot(residual, direction);
    let enough = FORCING * FORCING * norm;
    for _ in 0..MAX_INNER_STEPS {
        job.check()?;
        loss.hessian_times(direction, product);
        for i in 0..n {
            product[i] += diagonal[i] * direction[i];
        }
        let curvature = dot(direction, product);
        if curvature <= 0.0 {
            break;
        }
        let length = norm / curvature;
        for i in 0..n {
            step[i] += length * direction[i];
            residual[i] -= length * product[i];
            scaled[i] = scaling[i] * residual[i];
        }
        let previous = std::mem::replace(&mut norm, dot(residual, scaled));
        if norm <= enough {
            break;
        }
        for i in 0..n {
            direction[i] = scaled[i] + norm / previous * direction[i];
        }
    }
    Ok(())
}
