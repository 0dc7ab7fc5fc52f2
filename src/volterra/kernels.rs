//! Fitted kernels, stored by node.

use serde::{Deserialize, Serialize};

use super::Term;
use crate::data::graph::Graph;
use crate::error::Result;
use crate::job::Job;

/// One node's terms, ascending, each with a value for every weighting.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct NodeKernels {
    terms: Vec<Term>,
    values: Vec<f64>,
}

impl NodeKernels {
    /// Takes one vector of coefficients for each weighting, in the order of `terms`.
    pub fn new(terms: &[Term], thetas: &[Vec<f64>]) -> Self {
        let mut sorted: Vec<(Term, u32)> = terms.iter().copied().zip(0..).collect();
        sorted.sort_unstable();
        let mut values = Vec::with_capacity(terms.len() * thetas.len());
        for &(_, column) in &sorted {
            values.extend(thetas.iter().map(|theta| theta[column as usize]));
        }
        Self { terms: sorted.iter().map(|entry| entry.0).collect(), values }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Kernels {
    pub(super) order: usize,
    pub(super) n_weightings: usize,
    /// By rank. A node that is in no event, or in another shard, has no terms.
    pub(super) nodes: Vec<NodeKernels>,
    /// The most steps that any node took.
    pub n_steps: usize,
    pub converged: bool,
}

impl Kernels {
    /// A kernel's value under each weighting, if the model has that term.
    #[inline]
    pub fn get(&self, node: u32, term: Term) -> Option<&[f64]> {
        let kernels = self.nodes.get(node as usize)?;
        let position = kernels.terms.binary_search(&term).ok()?;
        kernels.values.get(position * self.n_weightings..(position + 1) * self.n_weightings)
    }

    /// Takes over the nodes that another shard of the same problem fitted.
    pub fn absorb(&mut self, shard: &Self) {
        for (own, other) in self.nodes.iter_mut().zip(&shard.nodes).filter(|pair| !pair.1.terms.is_empty()) {
            own.clone_from(other);
        }
        self.n_steps = self.n_steps.max(shard.n_steps);
        self.converged &= shard.converged;
    }

    pub fn n_weightings(&self) -> usize {
        self.n_weightings
    }

    /// The kernels of one order: rows of the node's id and the term's ascending ids, and values.
    pub fn table(
        &self,
        graph: &Graph,
        order: usize,
        weighting: usize,
        job: &Job,
    ) -> Result<(Vec<u32>, Vec<f64>)> {
        let (mut ids, mut values) = (Vec::new(), Vec::new());
        let mut rows = Vec::new();
        for id in 0..graph.n_nodes() as u32 {
            job.check()?;
            let Some(kernels) = self.nodes.get(graph.rank(id) as usize) else { continue };
            let entries =
                kernels.terms.iter().zip(kernels.values.iter().skip(weighting).step_by(self.n_weightings));
            for (term, &value) in entries.filter(|(term, _)| term.order() == order) {
                let mut members = [0; Term::MAX_ORDER];
                for (member, rank) in members.iter_mut().zip(term.nodes()) {
                    *member = graph.id(rank);
                }
                members[..order].sort_unstable();
                rows.push((members, value));
            }
            rows.sort_unstable_by_key(|row| row.0);
            for (members, value) in rows.drain(..) {
                ids.push(id);
                ids.extend_from_slice(&members[..order]);
                values.push(value);
            }
        }
        Ok((ids, values))
    }
}
