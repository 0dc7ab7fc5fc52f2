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
    /// Takes the coefficients of each `N` weightings, in the order of `terms`.
    pub fn new<const N: usize>(terms: &[Term], thetas: &[Vec<[f64; N]>], n_weightings: usize) -> Self {
        let mut sorted: Vec<u128> =
            terms.iter().zip(0..).map(|(term, column)| term.key() << 32 | column).collect();
        sorted.sort_unstable();
        let columns = sorted.iter().map(|&entry| entry as u32 as usize);
        let mut values = Vec::with_capacity(terms.len() * n_weightings);
        for column in columns.clone() {
            values.extend((0..n_weightings).map(|weighting| thetas[weighting / N][column][weighting % N]));
        }
        Self { terms: columns.map(|column| terms[column]).collect(), values }
    }
}

/// Looks kernels up, and remembers where it last found each node's.
///
/// An enumeration asks for a node's terms in ascending order, so the next is seldom far.
#[derive(Debug)]
pub struct Cursor(Vec<u32>);

impl Cursor {
    pub fn new(kernels: &Kernels) -> Self {
        Self(vec![0; kernels.nodes.len()])
    }

    /// A kernel's value under each weighting, if the model has that term.
    #[inline]
    pub fn get<'k>(&mut self, kernels: &'k Kernels, node: u32, term: Term) -> Option<&'k [f64]> {
        let NodeKernels { terms, values } = kernels.nodes.get(node as usize)?;
        let (key, last) = (term.key(), &mut self.0[node as usize]);
        let (mut start, mut reach) = (*last as usize, 2);
        if terms.get(start)?.key() > key {
            (start, reach) = (0, terms.len());
        }
        while terms.get(start + reach).is_some_and(|far| far.key() <= key) {
            (start, reach) = (start + reach, 2 * reach);
        }
        let near = &terms[start..terms.len().min(start + reach)];
        let position = start + near.binary_search_by_key(&key, |own| own.key()).ok()?;
        *last = position as u32;
        values.get(position * kernels.n_weightings..(position + 1) * kernels.n_weightings)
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
