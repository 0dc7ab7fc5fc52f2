//! Counts triangles without visiting them one by one.

use super::meetings::{Branches, Closers, is_enclosed};
use super::probe::Probe;
use crate::NONE;
use crate::data::projection::Projection;
use crate::error::Result;
use crate::job::{Job, Shard};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    pub total: u64,
    pub closed: u64,
}

/// One worker's buffers.
pub(super) struct Counter<'a> {
    projection: &'a Projection,
    probe: Probe<'a>,
    meetings: Option<(Branches<'a>, Closers<'a>)>,
}

impl<'a> Counter<'a> {
    pub fn new(projection: &'a Projection) -> Self {
        Self { projection, probe: Probe::new(&projection.graph), meetings: None }
    }

    /// Adds the triangles that have `u` as their pivot. Only groups from `since` on count as closing
    /// one, and not if an earlier group does.
    pub fn add(&mut self, u: u32, since: u32, counts: &mut Counts) {
        let (projection, graph) = (self.projection, &self.projection.graph);
        graph.prefetch(u);
        let later = graph.later(u);
        if later.len() < 2 {
            return;
        } else if since == 0 && is_enclosed(projection, u, NONE) {
            let pairs = (later.len() * (later.len() - 1) / 2) as u64;
            *counts = Counts { total: counts.total + pairs, closed: counts.closed + pairs };
            return;
        }
        self.probe.mark(later.iter().copied());
        counts.total += self.probe.count_edges();
        if !projection.groups.is_empty() {
            let (branches, closers) = self
                .meetings
                .get_or_insert_with(|| (Branches::new(graph.n_nodes()), Closers::new(projection)));
            branches.split_pivot(projection, u);
            for (position, &v) in later.iter().enumerate() {
                let tails = branches.tails(position);
                counts.closed += closers.count(&mut self.probe, v, tails);
                if since > 0 {
                    let earlier = &tails[..tails.partition_point(|tail| tail.0 < since)];
                    counts.closed -= closers.count(&mut self.probe, v, earlier);
                }
            }
        }
    }
}

pub fn count_triangles(projection: &Projection, shard: Shard, job: &Job) -> Result<Counts> {
    let scratch = || (Counts::default(), Counter::new(projection));
    let states = job.fold(shard.len(projection.graph.n_nodes()), scratch, |(counts, counter), item| {
        counter.add(shard.node(item), 0, counts);
        Ok(())
    })?;
    Ok(Counts {
        total: states.iter().map(|state| state.0.total).sum(),
        closed: states.iter().map(|state| state.0.closed).sum(),
    })
}
