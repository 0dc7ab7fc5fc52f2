//! `l1 * |theta| + ridge * theta^2 / 2`, summed over all coefficients.

#[derive(Clone, Copy, Debug)]
pub struct Penalty {
    pub l1: f64,
    pub ridge: f64,
}

#[inline(always)]
fn soft_threshold(value: f64, threshold: f64) -> f64 {
    let shrunk = value.abs() - threshold;
    if shrunk > 0.0 { shrunk.copysign(value) } else { 0.0 }
}

impl Penalty {
    #[inline(always)]
    pub fn value<const N: usize>(self, theta: &[[f64; N]]) -> [f64; N] {
        super::lanes::sum_terms(theta, theta, |theta, _| {
            self.l1 * theta.abs() + 0.5 * self.ridge * theta * theta
        })
    }

    /// The proximal map for a gradient step of length `step`.
    #[inline(always)]
    pub fn shrink(self, value: f64, step: f64) -> f64 {
        soft_threshold(value, step * self.l1) * (1.0 / (1.0 + step * self.ridge))
    }

    /// The objective's subgradient of least magnitude: zero exactly at the optimum.
    #[inline(always)]
    pub fn slope(self, theta: f64, gradient: f64) -> f64 {
        if theta == 0.0 {
            soft_threshold(gradient, self.l1)
        } else {
            gradient + self.ridge * theta + self.l1.copysign(theta)
        }
    }
}
