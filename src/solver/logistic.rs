//! The negative log-likelihood of binomial rows on a 0/1 design.

use multiversion::multiversion;
use multiversion::target::target_cfg_f;

use super::sigmoid::{decay, ln_1p_unit};
use super::{Loss, Pattern, sum};

#[derive(Debug)]
pub struct Logistic<'a> {
    pattern: &'a Pattern,
    /// For each row, the weight of all its events and of those with a positive label.
    trials: &'a [f64],
    hits: &'a [f64],
    /// Holds each row's logit, and then its residual.
    rows: Vec<f64>,
    curvatures: Vec<f64>,
    losses: Vec<f64>,
}

impl<'a> Logistic<'a> {
    pub fn new(pattern: &'a Pattern, trials: &'a [f64], hits: &'a [f64]) -> Self {
        let zeros = vec![0.0; pattern.n_rows()];
        Self { pattern, trials, hits, rows: zeros.clone(), curvatures: zeros.clone(), losses: zeros }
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
fn expand_rows(
    rows: &mut [f64],
    trials: &[f64],
    hits: &[f64],
    curvatures: &mut [f64],
    losses: &mut [f64],
) -> f64 {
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
        *curvature = trials * larger * smaller;
        *row = trials * probability - hits;
    }
    sum(losses)
}

impl Loss for Logistic<'_> {
    fn gradient(&mut self, theta: &[f64], gradient: &mut [f64]) {
        self.pattern.times(theta, &mut self.rows);
        residuals(&mut self.rows, self.trials, self.hits);
        self.pattern.transposed_times(&self.rows, gradient);
    }

    fn expand(&mut self, theta: &[f64], gradient: &mut [f64]) -> f64 {
        self.pattern.times(theta, &mut self.rows);
        let value =
            expand_rows(&mut self.rows, self.trials, self.hits, &mut self.curvatures, &mut self.losses);
        self.pattern.transposed_times(&self.rows, gradient);
        value
    }

    fn hessian_diagonal(&mut self, diagonal: &mut [f64]) {
        self.pattern.transposed_times(&self.curvatures, diagonal);
    }

    fn hessian_times(&mut self, vector: &[f64], product: &mut [f64]) {
        self.pattern.gram_times(&self.curvatures, vector, product);
    }
}
