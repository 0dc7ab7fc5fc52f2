//! Checks a query against its limits, and shares its pivots out among the workers.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::count::{Counter, Counts};
use super::query::{Kind, Query};
use super::sets::Sets;
use super::walk::Walker;
use crate::ensure;
use crate::error::Result;
use crate::graph::Graph;
use crate::hash::mix;
use crate::job::Job;
use crate::lists::Lists;
use crate::projection::{Projection, check_subsets, choose};

/// The most wedges or 4-cliques that a search may examine: about an hour of ranking.
const MAX_CANDIDATES: f64 = 1e11;

/// A checked query on one projection.
#[derive(Debug)]
pub struct Search<'a> {
    pub projection: &'a Projection,
    pub(super) query: Query,
    /// The rank of `query.containing`.
    pub(super) required: Option<u32>,
    /// Only wedges need the neighbours of lower rank.
    pub(super) incident: Option<Lists<(u32, u32)>>,
}

impl<'a> Search<'a> {
    pub fn new(projection: &'a Projection, query: Query) -> Result<Self> {
        let graph = &projection.graph;
        ensure!(matches!(query.size, 3 | 4), "size must be 3 or 4, not {}", query.size);
        ensure!(query.containing.is_none_or(|id| (id as usize) < graph.n_nodes()), "unknown node");
        if query.size > 3 {
            check_subsets(&projection.groups, query.size)?;
            let count = estimate_four_cliques(graph);
            ensure!(
                count <= MAX_CANDIDATES,
                "there are about {count:.1e} 4-cliques, past the limit of {MAX_CANDIDATES:.0e}"
            );
        }
        let wedges = query.kind == Kind::OpenAndWedges;
        if wedges {
            ensure!(query.size == 3, "wedges are triples, so they need size=3");
            let count: f64 = graph.degrees().iter().map(|&degree| choose(degree as usize, 2)).sum();
            ensure!(
                count <= MAX_CANDIDATES,
                "there are up to {count:.1e} wedges, past the limit of {MAX_CANDIDATES:.0e}"
            );
        }
        Ok(Self {
            projection,
            query,
            required: query.containing.map(|id| graph.rank(id)),
            incident: wedges.then(|| graph.incident()),
        })
    }

    pub fn size(&self) -> usize {
        self.query.size
    }

    /// Folds all batches into one state for each worker, in no fixed order.
    pub fn fold<S: Send>(
        &self,
        job: &Job,
        state: impl Fn() -> S + Sync,
        visit: impl Fn(&mut S, &Sets) -> Result<()> + Sync,
    ) -> Result<Vec<S>> {
        let states = job.fold(
            self.n_pivots(),
            || (Walker::new(self), state()),
            |(walker, state), item| walker.walk(item..item + 1, job, &mut |sets| visit(state, sets)),
        )?;
        Ok(states.into_iter().map(|state| state.1).collect())
    }

    /// Folds the batches into a list of states that is the same for any number of workers.
    pub fn fold_ordered<S: Send>(
        &self,
        job: &Job,
        state: impl Fn() -> S + Sync,
        visit: impl Fn(&mut S, &Sets) -> Result<()> + Sync,
    ) -> Result<Vec<S>> {
        job.map_blocks(
            self.n_pivots(),
            self.block_len(),
            || Walker::new(self),
            |walker, block| {
                let mut state = state();
                walker.walk(block, job, &mut |sets| visit(&mut state, sets))?;
                Ok(state)
            },
        )
    }

    pub fn count(&self, job: &Job) -> Result<usize> {
        Ok(self.count_by_block(job, |_| Ok(()))?.iter().sum())
    }

    /// The number of sets in each block of pivots. `check` sees the total so far, now and then.
    pub(super) fn count_by_block(
        &self,
        job: &Job,
        check: impl Fn(usize) -> Result<()> + Sync,
    ) -> Result<Vec<usize>> {
        let total = AtomicUsize::new(0);
        let checked = |more: usize| check(total.fetch_add(more, Relaxed) + more).map(|()| more);
        let Query { size: 3, kind: kind @ (Kind::All | Kind::Open), containing: None, shard } = self.query
        else {
            return self.fold_ordered(
                job,
                || 0,
                |count, sets| checked(sets.len()).map(|more| *count += more),
            );
        };
        job.map_blocks(
            self.n_pivots(),
            self.block_len(),
            || Counter::new(self.projection),
            |counter, block| {
                let mut counts = Counts::default();
                for item in block {
                    job.check()?;
                    counter.add(shard.node(item), &mut counts);
                }
                let left_out = if kind == Kind::Open { counts.closed } else { 0 };
                checked((counts.total - left_out) as usize)
            },
        )
    }

    pub(super) fn block_len(&self) -> usize {
        self.n_pivots().div_ceil(1024).max(4)
    }

    pub(super) fn n_pivots(&self) -> usize {
        self.query.shard.len(self.projection.graph.n_nodes())
    }
}

/// Tests a few triples of each node's later neighbours; zero if even all triples would be few.
fn estimate_four_cliques(graph: &Graph) -> f64 {
    const DRAWS: u64 = 32;
    let triples = |u: u32| choose(graph.later(u).len(), 3);
    let nodes = (0..graph.n_nodes() as u32).filter(|&u| triples(u) > 0.0);
    if nodes.clone().map(triples).sum::<f64>() <= MAX_CANDIDATES {
        return 0.0;
    }
    let of_node = |u: u32| {
        let later = graph.later(u);
        let is_clique = |draw: &u64| {
            let [a, b, c] =
                [0, 1, 2].map(|i| later[mix((u64::from(u) * DRAWS + draw) * 3 + i) as usize % later.len()]);
            [(a, b), (a, c), (b, c)].into_iter().all(|(v, w)| graph.edge(v, w) != graph.no_edge())
        };
        triples(u) * (0..DRAWS).filter(is_clique).count() as f64 / DRAWS as f64
    };
    nodes.map(of_node).sum()
}
