//! Counts triangles without visiting them one by one.

use super::meetings::{Branches, Closers};
use super::probe::Probe;
use super::query::Shard;
use crate::error::Result;
use crate::job::Job;
use crate::projection::Projection;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    pub total: u64,
    pub closed: u64,
}

pub fn count(projection: &Projection, shard: Shard, job: &Job) -> Result<Counts> {
    let graph = &projection.graph;
    let n = graph.n_nodes();
    let scratch = || (Counts::default(), Probe::new(graph), None);
    let states = job.fold(shard.len(n), scratch, |(counts, probe, meetings), item| {
        let u = shard.node(item);
        graph.prefetch(u);
        let later = graph.later(u);
        if later.len() < 2 {
            return Ok(());
        }
        probe.mark(later.iter().copied());
        counts.total += probe.count_edges();
        if !projection.groups.is_empty() {
            let (branches, closers) = meetings.get_or_insert_with(|| (Branches::new(n), Closers::new(n)));
            branches.split_pivot(projection, u);
            counts.closed += (0..later.len()).map(|v| closers.count(branches.tails(v))).sum::<u64>();
        }
        Ok(())
    })?;
    Ok(Counts {
        total: states.iter().map(|state| state.0.total).sum(),
        closed: states.iter().map(|state| state.0.closed).sum(),
    })
}
