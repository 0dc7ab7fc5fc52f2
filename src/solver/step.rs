//! One Newton step, by preconditioned conjugate gradients.
//!
//! The preconditioner is the first step of a Cholesky factorisation, which takes the intercept out of
//! all columns, and then the diagonal of what is left.

use std::array::from_fn;

use super::lanes::{Real, dot, update};
use super::{Loss, Penalty};
use crate::error::Result;
use crate::job::Job;

/// The iteration stops once the residual has shrunk by this factor.
const FORCING: f64 = 0.1;
/// A lane that is done goes on while others do, but not past this factor, into its rounding errors.
const FINEST: f64 = 1e-3;
const MAX_STEPS: usize = 200;
/// A column that nearly repeats the intercept keeps this share of its diagonal, so that rounding is not magnified.
const MIN_LEFT: f64 = 1e-4;

#[derive(Debug, Default)]
pub struct Step<T, const N: usize> {
    pub values: Vec<[T; N]>,
    /// What the ridge and the damping add to the Hessian's diagonal.
    added: Vec<[T; N]>,
    /// The columns' means, and the inverse of their diagonal without those. Both are zero outside the working set.
    means: Vec<[T; N]>,
    scaling: Vec<[T; N]>,
    residual: Vec<[T; N]>,
    direction: Vec<[T; N]>,
    product: Vec<[T; N]>,
}

impl<T: Real, const N: usize> Step<T, N> {
    /// Sets up `(H + added) step = -slopes` on the working set.
    #[inline(always)]
    pub fn prepare(
        &mut self,
        loss: &mut impl Loss<N, Rough = T>,
        penalty: Penalty,
        damping: [f64; N],
        theta: &[[f64; N]],
        slopes: &[[f64; N]],
    ) {
        let (n, Self { values, added, means, scaling, residual, direction, product }) = (theta.len(), self);
        values.clear();
        for buffer in [values, &mut *added, &mut *means, &mut *scaling, &mut *residual, direction, product] {
            buffer.resize(n, [T::zero(); N]);
        }
        loss.hessian_outline(scaling, means);
        let (added, means, scaling) = (&mut added[..n], &mut means[..n], &mut scaling[..n]);
        let (residual, slopes, mut pivot) = (&mut residual[..n], &slopes[..n], [0.0; N]);
        for column in 0..n {
            let (diagonal, first): ([f64; N], [f64; N]) =
                (from_fn(|lane| scaling[column][lane].into()), from_fn(|lane| means[column][lane].into()));
            let (theta, slope) = (theta[column], slopes[column]);
            // Without a ridge a flat coefficient could jump arbitrarily far; its slope bounds that.
            let extra: [f64; N] = from_fn(|lane| {
                let least = (0.1 * slope[lane].abs() - diagonal[lane]).max(1e-12);
                (penalty.ridge + damping[lane] * diagonal[lane]).max(least)
            });
            let working: [f64; N] = from_fn(|lane| {
                f64::from(theta[lane].abs() + slope[lane].abs() + f64::from(penalty.l1 == 0.0) > 0.0)
            });
            let mean: [f64; N] = from_fn(|lane| working[lane] * first[lane] * pivot[lane]);
            let scale: [f64; N] = from_fn(|lane| {
                let left = (diagonal[lane] - mean[lane] * first[lane]).max(MIN_LEFT * diagonal[lane]);
                working[lane] / (left + extra[lane])
            });
            if column == 0 {
                pivot = scale;
            }
            added[column] = from_fn(|lane| T::rounded(extra[lane]));
            means[column] = from_fn(|lane| T::rounded(mean[lane]));
            scaling[column] = from_fn(|lane| T::rounded(scale[lane]));
            residual[column] = from_fn(|lane| T::rounded(-slope[lane]));
        }
    }

    /// Sets `product` to the preconditioned residual.
    #[inline(always)]
    fn precondition(&mut self) {
        let scale = |_, [residual, mean, scaling]: [T; 3], first: T| scaling * (residual - mean * first);
        update(&mut self.product, [&self.residual, &self.means, &self.scaling], self.residual[0], scale);
        let shift = dot(&self.means, &self.product);
        self.product[0] = from_fn(|lane| self.product[0][lane] - shift[lane]);
    }

    /// Finds the step. It stays zero in the lanes that are not running.
    #[inline(always)]
    pub fn solve(
        &mut self,
        loss: &mut impl Loss<N, Rough = T>,
        mut is_running: [bool; N],
        job: &Job,
    ) -> Result<()> {
        self.precondition();
        self.direction.copy_from_slice(&self.product);
        let start = dot(&self.residual, &self.direction);
        let mut norm = start;
        for _ in 0..MAX_STEPS {
            job.check()?;
            loss.hessian_times(&self.direction, &mut self.product);
            let inputs = self.added.as_flattened().iter().zip(self.direction.as_flattened());
            for (product, (&added, &direction)) in self.product.as_flattened_mut().iter_mut().zip(inputs) {
                *product = *product + added * direction;
            }
            let curvature = dot(&self.direction, &self.product);
            is_running = from_fn(|lane| is_running[lane] && curvature[lane] > T::zero());
            let length = ratios(norm, curvature, is_running);
            update(&mut self.values, [&self.direction], length, |step, [direction], length| {
                step + length * direction
            });
            update(&mut self.residual, [&self.product], length, |residual, [product], length| {
                residual - length * product
            });
            self.precondition();
            let previous = std::mem::replace(&mut norm, dot(&self.residual, &self.product));
            let is_above = |lane: usize, factor: f64| {
                is_running[lane] && norm[lane].into() > factor * factor * start[lane].into()
            };
            if !(0..N).any(|lane| is_above(lane, FORCING)) {
                break;
            }
            is_running = from_fn(|lane| is_above(lane, FINEST));
            let kept = ratios(norm, previous, is_running);
            update(&mut self.direction, [&self.product], kept, |direction, [scaled], kept| {
                scaled + kept * direction
            });
        }
        Ok(())
    }
}

#[inline(always)]
fn ratios<T: Real, const N: usize>(above: [T; N], below: [T; N], is_running: [bool; N]) -> [T; N] {
    from_fn(|lane| if is_running[lane] { above[lane] / below[lane] } else { T::zero() })
}
