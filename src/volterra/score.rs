//! Scores a set by the kernels that its members have for the rest of it.

use std::sync::Arc;

use super::pairwise::{Pairwise, for_each_kernel};
use super::{Kernels, Term};
use crate::cliques::Sets;
use crate::scores::Scorer;

/// Added to a magnitude before its logarithm is taken. Kernels far below a hundredth of an event
/// are mostly noise, and one of zero would veto the others.
const FLOOR: f64 = 0.01;

/// Each member of a set, with each term of the given order among the other members.
fn for_each_term(nodes: &[u32], order: usize, mut visit: impl FnMut(u32, Term)) {
    fn grow(term: Term, nodes: &[u32], missing: usize, owner: u32, visit: &mut impl FnMut(u32, Term)) {
        if missing == 0 {
            return visit(owner, term);
        }
        for (position, &node) in nodes.iter().enumerate().filter(|entry| *entry.1 != owner) {
            grow(term.with(node), &nodes[position + 1..], missing - 1, owner, visit);
        }
    }
    for &owner in nodes {
        grow(Term::INTERCEPT, nodes, order, owner, &mut visit);
    }
}

/// The published rule: the largest magnitude among the set's kernels of the highest order.
pub struct LargestKernel(pub Arc<Kernels>);

impl Scorer for LargestKernel {
    fn width(&self) -> usize {
        1
    }

    fn write(&self, sets: &Sets, scores: &mut [f64]) {
        for ((nodes, _), score) in sets.iter().zip(scores) {
            *score = 0.0;
            for_each_term(nodes, self.0.order.min(nodes.len() - 1), |owner, term| {
                let values = self.0.get(owner, term).unwrap_or_default();
                *score = values.iter().fold(*score, |largest, value| largest.max(value.abs()));
            });
        }
    }
}

/// For each weighting, the sum of the log magnitudes of the set's kernels of order 2 and above.
///
/// A second-order kernel that was not fitted, as where two members never met, is estimated.
pub struct LogKernels {
    pub kernels: Option<Arc<Kernels>>,
    pub estimates: Vec<Pairwise>,
}

impl Scorer for LogKernels {
    fn width(&self) -> usize {
        self.estimates.len()
    }

    fn write(&self, sets: &Sets, columns: &mut [f64]) {
        let n = sets.len();
        let kernels = self.kernels.as_deref();
        // Logarithms are taken of products, a few at a time, to make them fewer.
        let mut products = vec![1.0; self.width()];
        columns.fill(0.0);
        for (row, (nodes, edges)) in sets.iter().enumerate() {
            let mut bank = |products: &mut [f64]| {
                for (weighting, product) in products.iter_mut().enumerate() {
                    columns[weighting * n + row] += std::mem::replace(product, 1.0).ln();
                }
            };
            let mut factors = 0;
            for_each_kernel(nodes.len(), |members, pairs| {
                let [i, j, k] = members.map(|member| nodes[member]);
                let fitted = kernels.and_then(|kernels| kernels.get(i, Term::INTERCEPT.with(j).with(k)));
                for (weighting, (product, estimate)) in products.iter_mut().zip(&self.estimates).enumerate() {
                    let value = fitted.and_then(|values| values.get(weighting)).map(|value| value.abs());
                    *product *= FLOOR
                        + value
                            .unwrap_or_else(|| estimate.magnitude([i, j, k], pairs.map(|pair| edges[pair])));
                }
                factors += 1;
                if factors % 3 == 0 {
                    bank(&mut products);
                }
            });
            if let Some(kernels) = kernels.filter(|kernels| kernels.order > 2) {
                for_each_term(nodes, 3, |owner, term| {
                    for (product, value) in
                        products.iter_mut().zip(kernels.get(owner, term).unwrap_or_default())
                    {
                        *product = 1.0 + value.abs() / FLOOR;
                    }
                    bank(&mut products);
                });
            }
        }
    }
}
