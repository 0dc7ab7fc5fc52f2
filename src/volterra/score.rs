//! Scores a set by the kernels that its members have for the rest of it.

use std::array::from_fn;
use std::cell::{RefCell, RefMut};
use std::sync::Arc;

use multiversion::multiversion;
use thread_local::ThreadLocal;

use super::kernels::Cursor;
use super::pairwise::{Pairwise, for_each_kernel};
use super::{Kernels, Term};
use crate::data::projection::Projection;
use crate::data::sets::Sets;
use crate::ensure;
use crate::error::Result;
use crate::history::LANES;
use crate::job::Job;
use crate::scorer::Scorer;
use crate::solver::ln;

/// Added to a magnitude before its logarithm is taken. Kernels far below a hundredth of an event
/// are mostly noise, and one of zero would veto the others.
pub const KERNEL_FLOOR: f64 = 0.01;

/// Each member of a set, with each term of the given order among the other members.
fn for_each_term(nodes: &[u32], order: usize, mut visit: impl FnMut(u32, Term)) {
    fn grow(term: Term, nodes: &[u32], missing: usize, owner: u32, visit: &mut impl FnMut(u32, Term)) {
        if missing == 0 {
            return visit(owner, term);
        }
        for (position, &node) in nodes.iter().enumerate().filter(|entry| *entry.1 != owner) {
            grow(term.with(node), &nodes[..position], missing - 1, owner, visit);
        }
    }
    for &owner in nodes {
        grow(Term::INTERCEPT, nodes, order, owner, &mut visit);
    }
}

/// Kernels, with a cursor for each worker.
struct Fitted {
    kernels: Arc<Kernels>,
    cursors: ThreadLocal<RefCell<Cursor>>,
}

impl Fitted {
    fn new(kernels: Arc<Kernels>) -> Self {
        Self { kernels, cursors: ThreadLocal::new() }
    }

    fn cursor(&self) -> RefMut<'_, Cursor> {
        self.cursors.get_or(|| Cursor::new(&self.kernels).into()).borrow_mut()
    }
}

/// The published rule: the largest magnitude among the set's kernels of the highest order.
pub struct LargestKernel(Fitted);

impl LargestKernel {
    pub fn new(kernels: Arc<Kernels>) -> Self {
        Self(Fitted::new(kernels))
    }
}

impl Scorer for LargestKernel {
    fn width(&self) -> usize {
        1
    }

    fn write(&self, sets: &Sets, scores: &mut [f64]) {
        let (kernels, mut cursor) = (&*self.0.kernels, self.0.cursor());
        for ((nodes, _), score) in sets.iter().zip(scores) {
            *score = 0.0;
            for_each_term(nodes, kernels.order.min(nodes.len() - 1), |owner, term| {
                let values = cursor.get(kernels, owner, term).unwrap_or_default();
                *score = values.iter().fold(*score, |largest, value| largest.max(value.abs()));
            });
        }
    }
}

/// For each weighting, the sum of the log magnitudes of the set's kernels of order 2 and above.
///
/// A second-order kernel that was not fitted, as where two members never met, is estimated.
pub struct LogKernels {
    fitted: Option<Fitted>,
    n_weightings: usize,
    estimates: Vec<Pairwise>,
}

impl LogKernels {
    /// `weights` are the groups' weights under each weighting, as the kernels were fitted with.
    pub fn new(
        projection: &Projection,
        weights: &[Vec<f64>],
        kernels: Option<Arc<Kernels>>,
        job: &Job,
    ) -> Result<Self> {
        ensure!(
            kernels.as_ref().is_none_or(|own| own.n_weightings == weights.len()),
            "the kernels have other weightings"
        );
        let estimates = weights.chunks(LANES).map(|weights| Pairwise::new(projection, weights, job));
        Ok(Self {
            fitted: kernels.map(Fitted::new),
            n_weightings: weights.len(),
            estimates: estimates.collect::<Result<_>>()?,
        })
    }

    /// For the weightings of one estimate, the product whose logarithm is the score.
    #[inline(always)]
    fn products(
        &self,
        mut cursor: Option<&mut Cursor>,
        chunk: usize,
        nodes: &[u32],
        edges: &[u32],
    ) -> [f64; LANES] {
        let kernels = self.fitted.as_ref().map(|fitted| &*fitted.kernels);
        let mut fitted = |owner: u32, term: Term| {
            let values = &cursor.as_mut()?.get(kernels?, owner, term)?[chunk * LANES..];
            Some(from_fn::<_, LANES, _>(|lane| values.get(lane).map_or(0.0, |value| value.abs())))
        };
        let mut products = [1.0; LANES];
        for_each_kernel(
            nodes.len(),
            #[inline(always)]
            |[i, j, k], [jk, ij, ik]| {
                let (i, j, k) = (nodes[i], nodes[j], nodes[k]);
                let magnitudes = match kernels.and_then(|_| fitted(i, Term::INTERCEPT.with(k).with(j))) {
                    Some(magnitudes) => magnitudes,
                    None => self.estimates[chunk]
                        .magnitude([i, j, k], [edges[jk], edges[ij], edges[ik]])
                        .map(f64::from),
                };
                for (product, magnitude) in products.iter_mut().zip(magnitudes) {
                    *product *= KERNEL_FLOOR + magnitude;
                }
            },
        );
        if kernels.is_some_and(|kernels| kernels.order > 2) {
            for_each_term(nodes, 3, |owner, term| {
                for (product, magnitude) in products.iter_mut().zip(fitted(owner, term).into_iter().flatten())
                {
                    *product *= 1.0 + magnitude / KERNEL_FLOOR;
                }
            });
        }
        products
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn write_logs(scorer: &LogKernels, sets: &Sets, columns: &mut [f64]) {
    let mut cursor = scorer.fitted.as_ref().map(Fitted::cursor);
    for (chunk, columns) in columns.chunks_mut(LANES * sets.len()).enumerate() {
        let mut rows = vec![[0.0; LANES]; sets.len()];
        sets.fill(
            &mut rows,
            #[inline(always)]
            |nodes, edges| scorer.products(cursor.as_deref_mut(), chunk, nodes, edges),
        );
        // A loop of its own keeps the chains of dependent steps short enough to overlap.
        for product in rows.as_flattened_mut() {
            *product = ln(*product);
        }
        for (lane, column) in columns.chunks_mut(sets.len()).enumerate() {
            for (value, row) in column.iter_mut().zip(&rows) {
                *value = row[lane];
            }
        }
    }
}

impl Scorer for LogKernels {
    fn width(&self) -> usize {
        self.n_weightings
    }

    fn write(&self, sets: &Sets, columns: &mut [f64]) {
        write_logs(self, sets, columns);
    }
}
