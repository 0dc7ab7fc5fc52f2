//! Streams the sets of an enumeration, pivot by pivot, in batches.
//!
//! A clique grows by nodes of rising rank. Each step has a [`Level`]: the nodes that neighbour all
//! of the clique so far, and for each of them the groups that would still hold it all.

use std::ops::Range;

use super::Cliques;
use super::meetings::{Branches, Closers, is_enclosed};
use super::probe::{Hit, Probe};
use crate::NONE;
use crate::data::sets::{MAX_SIZE, Sets, n_pairs};
use crate::error::Result;
use crate::job::Job;
use crate::propose::Visit;

/// Sets per batch: enough to hide a call, few enough that their features stay in cache.
const BATCH: usize = 512;

/// The nodes that can extend the clique so far, each with its edge from the clique's last node.
struct Level<'a> {
    nodes: Vec<Hit>,
    probe: Probe<'a>,
    branches: Branches<'a>,
}

impl Level<'_> {
    #[inline(always)]
    fn edge_to(&self, node: u32) -> u32 {
        self.nodes[self.branches.position(node)].edge
    }
}

/// One worker's buffers.
pub struct Walker<'a> {
    source: &'a Cliques<'a>,
    levels: Vec<Level<'a>>,
    /// The clique so far, and its edges in the order of `pairs`.
    nodes: [u32; MAX_SIZE],
    edges: [u32; n_pairs(MAX_SIZE)],
    hits: Vec<Hit>,
    /// If one edge is spared, the pivot's neighbours by usable edges. They alone may follow that edge.
    narrow: Probe<'a>,
    closers: Closers<'a>,
    batch: Sets,
}

impl<'a> Walker<'a> {
    pub fn new(source: &'a Cliques<'a>) -> Self {
        let (graph, size) = (&source.projection.graph, source.query.size);
        let level = |_| Level {
            nodes: Vec::new(),
            probe: Probe::new(graph),
            branches: Branches::new(graph.n_nodes()),
        };
        Self {
            source,
            levels: (2..size).map(level).collect(),
            nodes: [0; _],
            edges: [0; _],
            hits: Vec::new(),
            narrow: Probe::new(graph),
            closers: Closers::new(source.projection),
            batch: Sets::new(size),
        }
    }

    pub fn walk(&mut self, parts: Range<usize>, job: &Job, visit: &mut Visit) -> Result<()> {
        let source = self.source;
        let mut flush = |batch: &mut Sets, at_least: usize| {
            if batch.len() >= at_least {
                if source.restriction.is_empty() {
                    visit(batch)?;
                } else {
                    visit(&batch.filtered(|nodes, _| source.restriction.admits(nodes)))?;
                }
                batch.clear();
            }
            job.check()
        };
        for u in parts.map(|part| source.query.shard.node(part)) {
            source.projection.graph.prefetch(u);
            self.cliques(u, &mut flush)?;
            if let Some(incident) = &source.incident {
                self.wedges(u, &incident[u as usize], &mut flush)?;
            }
        }
        flush(&mut self.batch, 1)
    }

    fn cliques(&mut self, u: u32, flush: &mut impl Flush) -> Result<()> {
        let (projection, restriction) = (self.source.projection, &self.source.restriction);
        let (graph, required) = (&projection.graph, restriction.required());
        let may_join = |v: u32| {
            restriction.allows(v) && required.iter().all(|&w| w == v || graph.edge(v, w) != graph.no_edge())
        };
        let later = graph.later(u);
        if later.len() + 1 < self.batch.size() || required.first().is_some_and(|&w| w < u) || !may_join(u) {
            return Ok(());
        }
        if is_enclosed(projection, u, self.source.query.kind.first_groups().0) {
            return Ok(());
        }
        let first = &mut self.levels[0];
        first.nodes.clear();
        first.nodes.extend(later.iter().zip(graph.later_edges(u)).map(|(&node, edge)| Hit { node, edge }));
        if self.source.is_restricted() {
            let is_usable =
                |edge: u32| self.source.pivot_edges.as_ref().is_none_or(|usable| usable[edge as usize]);
            let allowed = first.nodes.iter().filter(|hit| may_join(hit.node));
            let usable = allowed.clone().filter(|hit| is_usable(hit.edge)).map(|hit| hit.node);
            if self.source.spares_one {
                self.narrow.mark(usable);
                first.probe.mark(allowed.map(|hit| hit.node));
            } else {
                first.probe.mark(usable);
            }
        } else {
            first.probe.mark(later.iter().copied());
        }
        first.branches.split_pivot(projection, u);
        self.nodes[0] = u;
        self.extend(0, required.strip_prefix(&[u]).unwrap_or(required), flush)
    }

    /// Tries each node of a level as the next member. `missing` are the required nodes still to come.
    fn extend(&mut self, depth: usize, missing: &[u32], flush: &mut impl Flush) -> Result<()> {
        let (size, len, kind) = (self.batch.size(), depth + 2, self.source.query.kind);
        let (is_restricted, (least, most)) = (self.source.is_restricted(), kind.first_groups());
        let is_wanted = |first_group: u32| first_group.wrapping_sub(least) <= most - least;
        for position in 0..self.levels[depth].nodes.len().saturating_sub(size - len) {
            let (above, below) = self.levels.split_at_mut(depth + 1);
            let v = above[depth].nodes[position].node;
            if missing.first().is_some_and(|&w| w < v) {
                break;
            }
            let missing = missing.strip_prefix(&[v]).unwrap_or(missing);
            let Level { probe, branches, .. } = &mut above[depth];
            if missing.len() > size - len || !probe.is_marked(v) || kind.rules_out(branches.tails(position)) {
                continue;
            }
            let is_narrowed = self.source.spares_one && size == 3 && !self.narrow.is_marked(v);
            if is_narrowed {
                std::mem::swap(probe, &mut self.narrow);
            }
            if below.is_empty() {
                self.closers.hide(probe, v, branches.tails(position), least);
            }
            let (level, tails) = (&above[depth], above[depth].branches.tails(position));
            self.nodes[len - 1] = v;
            for (edge, level) in self.edges[n_pairs(len - 1)..].iter_mut().zip(&*above) {
                *edge = level.edge_to(v);
            }
            let mut hits = level.probe.hits(v, &mut self.hits);
            if let Some(next) = below.first_mut() {
                hits.clone_into(&mut next.nodes);
                next.probe.mark(hits.iter().map(|hit| hit.node));
                next.branches.split(hits.iter().map(|hit| hit.node), tails, |w| next.probe.is_marked(w));
                self.extend(depth + 1, missing, flush)?;
                continue;
            }
            if let Some(last) = missing.first() {
                hits = hits.binary_search_by_key(last, |hit| hit.node).map_or(&[], |at| &hits[at..=at]);
            }
            let closers = &mut self.closers;
            closers.record(tails, hits);
            if size == 3 {
                // Triangles are most of the work, and have a loop without branches.
                let (u, uv, first_edge) = (self.nodes[0], self.edges[0], level.nodes[0].edge);
                self.batch.extend_triangles(hits, |&Hit { node: w, edge: vw }| {
                    let (uw, first_group) = (first_edge + level.branches.position(w) as u32, closers.take(w));
                    ([u, v, w], [uv, uw, vw], first_group, is_wanted(first_group))
                });
            } else {
                for &Hit { node: w, edge: vw } in hits {
                    let first_group = closers.take(w);
                    if is_wanted(first_group) {
                        self.nodes[len] = w;
                        let edges = above.iter().map(|level| level.edge_to(w)).chain([vw]);
                        self.edges[n_pairs(len)..]
                            .iter_mut()
                            .zip(edges)
                            .for_each(|(slot, edge)| *slot = edge);
                        self.batch.push(&self.nodes[..size], &self.edges[..n_pairs(size)], first_group);
                    }
                }
            }
            let Level { probe, branches, .. } = &mut above[depth];
            if probe.restore() || is_restricted {
                closers.take_all(branches.tails(position), |_| false);
            }
            if is_narrowed {
                std::mem::swap(probe, &mut self.narrow);
            }
            flush(&mut self.batch, BATCH)?;
        }
        Ok(())
    }

    /// Pairs of the centre's neighbours that are not joined.
    fn wedges(&mut self, centre: u32, spokes: &[(u32, u32)], flush: &mut impl Flush) -> Result<()> {
        let (no_edge, restriction) = (self.source.projection.graph.no_edge(), &self.source.restriction);
        // A required node other than the centre must be at the end of a spoke.
        let required = restriction.required().iter().find(|&&u| u != centre);
        let required = required.map(|u| spokes.binary_search_by_key(u, |spoke| spoke.0)).transpose();
        let (Ok(required), true) = (required, restriction.allows(centre)) else { return Ok(()) };
        let probe = &mut self.levels[0].probe;
        probe.mark(spokes.iter().map(|spoke| spoke.0));
        for (position, &(a, to_a)) in spokes.iter().enumerate().filter(|entry| restriction.allows(entry.1.0))
        {
            let others = match required {
                Some(at) if at < position => break,
                Some(at) if at > position => &spokes[at..=at],
                _ => &spokes[position + 1..],
            };
            let joined = probe.hits(a, &mut self.hits).iter();
            let mut joined =
                joined.skip_while(|hit| others.first().is_some_and(|b| hit.node < b.0)).peekable();
            for &(b, to_b) in others {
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

/// Hands a batch on, if it holds at least the given number of sets.
trait Flush: FnMut(&mut Sets, usize) -> Result<()> {}
impl<F: FnMut(&mut Sets, usize) -> Result<()>> Flush for F {}
