//! The negative log-likelihood of binomial rows on a 0/1 design.

use multiversion::multiversion;
use multiversion::target::target_cfg_f;

use super::lanes::{Real, plus, sum};
use super::sigmoid::{decay, ln_1p_unit};
use super::{Loss, Pattern};

#[derive(Debug)]
pub struct Logistic<'a, T, const N: usize> {
    pattern: &'a Pattern,
    /// For each row, the weight of all its events and of those with a positive label.
    trials: &'a [f64],
    hits: &'a [f64],
    /// Holds each row's logit, and then its residual.
    rows: Vec<[f64; N]>,
    curvatures: Vec<[T; N]>,
}

impl<'a, T: Real, const N: usize> Logistic<'a, T, N> {
    pub fn new(pattern: &'a Pattern, trials: &'a [[f64; N]], hits: &'a [[f64; N]]) -> Self {
        let (rows, curvatures) = (vec![[0.0; N]; trials.len()], vec![[T::zero(); N]; trials.len()]);
        Self { pattern, trials: trials.as_flattened(), hits: hits.as_flattened(), rows, curvatures }
    }
}

#[multiversion(targets("x86_64+avx2+fma"))]
fn residuals(rows: &mut [f64], trials: &[f64], hits: &[f64]) {
    const FMA: bool = target_cfg_f!(any(target_feature = "fma", target_arch = "aarch64"));
    for ((z, trials), hits) in rows.iter_mut().zip(trials).zip(hits) {
        let decay = decay::<FMA>(*z);
        *z = trials * (if *z >= 0.0 { 1.0 } else { decay }) / (1.0 + decay) - hits;
    }
}

#[multiversion(targets("x86_64+avx2+fma"))]
fn expand_rows<T: Real>(
    rows: &mut [f64],
    trials: &[f64],
    hits: &[f64],
    curvatures: &mut [T],
    losses: &mut [f64],
) {
    const FMA: bool = target_cfg_f!(any(target_feature = "fma", target_arch = "aarch64"));
    let outputs = curvatures.iter_mut().zip(losses.iter_mut());
    for (((row, trials), hits), (curvature, loss)) in rows.iter_mut().zip(trials).zip(hits).zip(outputs) {
        let z = *row;
        let decay = decay::<FMA>(z);
        let larger = 1.0 / (1.0 + decay);
        let smaller = decay * larger;
        // The weight on the unlikely side pays |z|; written so, no large terms cancel.
        let (probability, surprised) = if z >= 0.0 { (larger, trials - hits) } else { (smaller, *hits) };
        *loss = trials * ln_1p_unit::<FMA>(decay) + surprised * z.abs();
        *curvature = T::rounded(trials * larger * smaller);
        *row = trials * probability - hits;
    }
}

impl<T: Real, const N: usize> Loss<N> for Logistic<'_, T, N> {
    type Rough = T;

    fn gradient(&mut self, theta: &[[f64; N]], gradient: &mut [[f64; N]]) {
        self.pattern.times(theta, &mut self.rows);
        residuals(self.rows.as_flattened_mut(), self.trials, self.hits);
        self.pattern.transposed_times(&self.rows, gradient);
    }

    fn expand(&mut self, theta: &[[f64; N]], gradient: &mut [[f64; N]]) -> [f64; N] {
        /// Rows whose losses are added up while they are in cache.
        const BLOCK: usize = 128;
        self.pattern.times(theta, &mut self.rows);
        let (mut value, mut losses) = ([0.0; N], [[0.0; N]; BLOCK]);
        let outputs = self.rows.chunks_mut(BLOCK).zip(self.curvatures.chunks_mut(BLOCK));
        let inputs = self.trials.chunks(BLOCK * N).zip(self.hits.chunks(BLOCK * N));
        for ((rows, curvatures), (trials, hits)) in outputs.zip(inputs) {
            let losses = &mut losses[..rows.len()];
            expand_rows(
                rows.as_flattened_mut(),
                trials,
                hits,
                curvatures.as_flattened_mut(),
                losses.as_flattened_mut(),
            );
            value = plus(value, sum(losses));
        }
        self.pattern.transposed_times(&self.rows, gradient);
        value
    }

    /// The design holds only ones and its first column is full, so the two are equal.
    fn hessian_outline(&mut self, diagonal: &mut [[T; N]], first: &mut [[T; N]]) {
        self.pattern.transposed_times(&self.curvatures, diagonal);
        first.copy_from_slice(diagonal);
    }

    fn hessian_times(&mut self, vector: &[[T; N]], product: &mut [[T; N]]) {
        self.pattern.gram_times(&self.curvatures, vector, product);
    }
}
