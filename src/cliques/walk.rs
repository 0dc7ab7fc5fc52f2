//! Streams the sets that a search selects, pivot by pivot, in batches.

use super::meetings::{Branches, Closers};
use super::probe::{Hit, Probe};
use super::query::Query;
use super::search::Search;
use super::sets::Sets;
use crate::NONE;
use crate::error::Result;
use crate::job::Job;

/// Sets per batch: enough to hide a call, few enough that their features stay in cache.
const BATCH: usize = 512;

pub type Visit<'v> = dyn FnMut(&Sets) -> Result<()> + 'v;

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
pub struct Walker<'a> {
    search: &'a Search<'a>,
    after_pivot: Level<'a>,
    after_edge: Level<'a>,
    closers: Closers,
    batch: Sets,
}

impl<'a> Walker<'a> {
    pub fn new(search: &'a Search<'a>) -> Self {
        Self {
            search,
            after_pivot: Level::new(search),
            after_edge: Level::new(search),
            closers: Closers::new(search.projection.graph.n_nodes()),
            batch: Sets::new(search.query.size),
        }
    }

    pub fn walk(&mut self, items: std::ops::Range<usize>, job: &Job, visit: &mut Visit) -> Result<()> {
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
            graph.prefetch(u);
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
        after_pivot.branches.split_pivot(search.projection, u);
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
            after_edge.branches.split(thirds.iter().map(|hit| hit.node), tails);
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
