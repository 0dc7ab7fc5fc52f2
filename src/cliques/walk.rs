//! Streams the sets that a query selects, pivot by pivot, in batches.

use super::meetings::{Branches, Closers, Tail};
use super::probe::{Hit, Probe};
use super::sets::Sets;
use crate::error::Result;
use crate::graph::Graph;
use crate::hash::mix;
use crate::job::Job;
use crate::lists::Lists;
use crate::projection::{Projection, check_subsets, choose};
use crate::{NONE, ensure};

/// The most wedges or 4-cliques that a search may examine: about an hour of ranking.
const MAX_CANDIDATES: f64 = 1e11;

/// Sets per batch: enough to hide a call, few enough that their features stay in cache.
const BATCH: usize = 512;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    All,
    Open,
    /// Closed, and first by the given group or a later one.
    ClosedSince(u32),
    /// Open triangles, and triples with two of their three edges.
    OpenAndWedges,
}

/// Every `count`-th node, from `index` on. Ranks follow degree, so that shards get like work.
#[derive(Clone, Copy, Debug)]
pub struct Shard {
    index: usize,
    count: usize,
}

impl Shard {
    pub const WHOLE: Self = Self { index: 0, count: 1 };

    pub fn new(index: usize, count: usize) -> Result<Self> {
        ensure!(index < count, "there is no shard {index} of {count}");
        Ok(Self { index, count })
    }

    pub fn len(self, n_nodes: usize) -> usize {
        n_nodes.saturating_sub(self.index).div_ceil(self.count)
    }

    pub fn contains(self, node: usize) -> bool {
        node % self.count == self.index
    }

    pub fn node(self, item: usize) -> u32 {
        (self.index + item * self.count) as u32
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Query {
    pub size: usize,
    pub kind: Kind,
    /// An id that every set must hold.
    pub containing: Option<u32>,
    pub shard: Shard,
}

impl Query {
    pub fn new(size: usize, kind: Kind) -> Self {
        Self { size, kind, containing: None, shard: Shard::WHOLE }
    }
}

/// A checked query on one projection.
#[derive(Debug)]
pub struct Search<'a> {
    pub projection: &'a Projection,
    query: Query,
    required: Option<u32>,
    /// Only wedges need the neighbours of lower rank.
    incident: Option<Lists<(u32, u32)>>,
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
        let n = self.n_pivots();
        job.map_blocks(
            n,
            n.div_ceil(1024).max(1),
            || Walker::new(self),
            |walker, block| {
                let mut state = state();
                walker.walk(block, job, &mut |sets| visit(&mut state, sets))?;
                Ok(state)
            },
        )
    }

    /// A bound on the sets that have `u` as their pivot or centre.
    pub fn most_sets(&self, u: u32) -> f64 {
        let wedges = self.incident.as_ref().map_or(0.0, |incident| choose(incident[u as usize].len(), 2));
        wedges + choose(self.projection.graph.later(u).len(), self.query.size - 1)
    }

    pub fn count(&self, job: &Job) -> Result<usize> {
        let add = |count: &mut usize, sets: &Sets| {
            *count += sets.len();
            Ok(())
        };
        Ok(self.fold(job, || 0, add)?.iter().sum())
    }

    fn n_pivots(&self) -> usize {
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

type Visit<'v> = dyn FnMut(&Sets) -> Result<()> + 'v;

/// The nodes that can extend the clique so far.
struct Level<'a> {
    probe: Probe<'a>,
    branches: Branches<'a>,
    hits: Vec<Hit>,
}

impl<'a> Level<'a> {
    fn new(search: &'a Search) -> Self {
        let graph = &search.projection.graph;
        Self { probe: Probe::new(graph), branches: Branches::new(graph.n_nodes()), hits: Vec::new() }
    }
}

/// One worker's buffers.
struct Walker<'a> {
    search: &'a Search<'a>,
    after_pivot: Level<'a>,
    after_edge: Level<'a>,
    closers: Closers,
    batch: Sets,
}

impl<'a> Walker<'a> {
    fn new(search: &'a Search<'a>) -> Self {
        Self {
            search,
            after_pivot: Level::new(search),
            after_edge: Level::new(search),
            closers: Closers::new(search.projection.graph.n_nodes()),
            batch: Sets::new(search.query.size),
        }
    }

    fn walk(&mut self, items: std::ops::Range<usize>, job: &Job, visit: &mut Visit) -> Result<()> {
        let (search, graph) = (self.search, &self.search.projection.graph);
        let mut flush = |batch: &mut Sets, at_least: usize| {
            if batch.len() >= at_least {
                match search.required {
                    Some(node) => visit(&batch.filtered(|nodes, _| nodes.contains(&node)))?,
                    None => visit(batch)?,
                }
                batch.clear();
            }
            job.check()
        };
        for u in items.map(|item| search.query.shard.node(item)) {
            if search.required.is_some_and(|node| node != u && graph.edge(u, node) == graph.no_edge()) {
                continue;
            }
            self.cliques(u, &mut flush)?;
            if let Some(incident) = &search.incident {
                self.wedges(u, &incident[u as usize], &mut flush)?;
            }
        }
        flush(&mut self.batch, 1)
    }

    fn cliques(&mut self, u: u32, flush: &mut impl FnMut(&mut Sets, usize) -> Result<()>) -> Result<()> {
        let Self { search, after_pivot, after_edge, closers, batch } = self;
        let (graph, Query { size, kind, .. }) = (&search.projection.graph, search.query);
        let (later, (least, most)) = (graph.later(u), kind.first_groups());
        let admits = |first_group: u32| first_group.wrapping_sub(least) <= most - least;
        if later.len() + 1 < size {
            return Ok(());
        }
        let first_edge = graph.later_edges(u).start;
        after_pivot.probe.mark(later.iter().copied());
        after_pivot.branches.split(later.iter().copied(), search.projection.tails(u));
        let from_pivot = |node| first_edge + after_pivot.branches.position(node) as u32;

        for (position, &v) in later[..later.len() - 1].iter().enumerate() {
            let tails = after_pivot.branches.tails(position);
            if kind.rules_out(tails) {
                continue;
            }
            let uv = first_edge + position as u32;
            let thirds = after_pivot.probe.hits(v, &mut after_pivot.hits);
            if size == 3 {
                closers.record(tails);
                batch.extend_triangles(thirds, |&Hit { node: w, edge: vw }| {
                    let first_group = closers.take(w);
                    ([u, v, w], [uv, from_pivot(w), vw], first_group, admits(first_group))
                });
                flush(batch, BATCH)?;
                continue;
            }
            after_edge.probe.mark(thirds.iter().map(|hit| hit.node));
            after_edge.branches.split(thirds.iter().map(|hit| hit.node), tails.iter().copied());
            for (position, &Hit { node: w, edge: vw }) in thirds.iter().enumerate() {
                closers.record(after_edge.branches.tails(position));
                for &Hit { node: x, edge: wx } in after_edge.probe.hits(w, &mut after_edge.hits) {
                    let first_group = closers.take(x);
                    if admits(first_group) {
                        let vx = thirds[after_edge.branches.position(x)].edge;
                        batch.push(
                            &[u, v, w, x],
                            &[uv, from_pivot(w), vw, from_pivot(x), vx, wx],
                            first_group,
                        );
                    }
                }
                flush(batch, BATCH)?;
            }
        }
        Ok(())
    }

    /// Pairs of the centre's neighbours that are not joined.
    fn wedges(
        &mut self,
        centre: u32,
        spokes: &[(u32, u32)],
        flush: &mut impl FnMut(&mut Sets, usize) -> Result<()>,
    ) -> Result<()> {
        let no_edge = self.search.projection.graph.no_edge();
        let Level { probe, hits, .. } = &mut self.after_edge;
        probe.mark(spokes.iter().map(|spoke| spoke.0));
        for (position, &(a, to_a)) in spokes.iter().enumerate() {
            let mut joined = probe.hits(a, hits).iter().peekable();
            for &(b, to_b) in &spokes[position + 1..] {
                if joined.next_if(|hit| hit.node == b).is_some() {
                    continue;
                }
                let (nodes, edges) = if centre < a {
                    ([centre, a, b], [to_a, to_b, no_edge])
                } else if centre < b {
                    ([a, centre, b], [to_a, no_edge, to_b])
                } else {
                    ([a, b, centre], [no_edge, to_a, to_b])
                };
                self.batch.push(&nodes, &edges, NONE);
            }
            flush(&mut self.batch, BATCH)?;
        }
        Ok(())
    }
}

impl Kind {
    /// The least and the greatest first group that a set of this kind can have.
    fn first_groups(self) -> (u32, u32) {
        match self {
            Self::All => (0, NONE),
            Self::Open | Self::OpenAndWedges => (NONE, NONE),
            Self::ClosedSince(since) => (since.min(NONE - 1), NONE - 1),
        }
    }

    /// Whether no clique that these groups alone could close is of this kind.
    fn rules_out(self, tails: &[Tail]) -> bool {
        matches!(self, Self::ClosedSince(since) if tails.last().is_none_or(|tail| tail.0 < since))
    }
}
