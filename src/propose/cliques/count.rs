//! Counts triangles without visiting them one by one.

use super::meetings::{Branches, Closers};
use super::probe::Probe;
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
    meetings: Option<(Branches<'a>, Closers)>,
}

impl<'a> Counter<'a> {
    pub fn new(projection: &'a Projection) -> Self {
        Self { projection, probe: Probe::new(&projection.graph), meetings: None }
    }

    /// Adds the triangles that have `u` as their pivot.
    pub fn add(&mut self, u: u32, counts: &mut Counts) {
        let graph = &self.projection.graph;
        graph.prefetch(u);
        let (n, later) = (graph.n_nodes(), graph.later(u));
        if later.len() < 2 {
            return;
        }
        self.probe.mark(later.iter().copied());
        counts.total += self.probe.count_edges();
        if !self.projection.groups.is_empty() {
            let (branches, closers) =
                self.meetings.get_or_insert_with(|| (Branches::new(n), Closers::new(n)));
            branches.split_pivot(self.projection, u);
            counts.closed += (0..later.len()).map(|v| closers.count(branches.tails(v))).sum::<u64>();
        }
    }
}

pub fn count_triangles(projection: &Projection, shard: Shard, job: &Job) -> Result<Counts> {
    let scratch = || (Counts::default(), Counter::new(projection));
    let states = job.fold(shard.len(projection.graph.n_nodes()), scratch, |(counts, counter), item| {
        counter.add(shard.node(item), counts);
        Ok(())
    })?;
    Ok(Counts {
        total: states.iter().map(|state| state.0.total).sum(),
        closed: states.iter().map(|state| state.0.closed).sum(),
    })
}
