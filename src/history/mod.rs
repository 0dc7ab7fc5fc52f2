//! What the events up to a cut say about each group, pair and node: how often and how lately it met.

mod incidence;
mod lookup;
mod sums;
mod ties;
mod timeline;

use std::sync::Arc;

pub use incidence::Incidence;
pub use lookup::meetings;
pub use sums::{Meetings, Sums};
pub use ties::{Overlap, Ties};
pub use timeline::{Clock, Decay, LANES, Lanes, Timeline};

use crate::data::projection::Projection;
use crate::error::Result;
use crate::job::Job;

/// Groups that a worker finishes at a time.
const BLOCK: usize = 4096;

/// Indexed as the projection is: by group, rank and edge.
#[derive(Debug)]
pub struct History {
    pub projection: Arc<Projection>,
    pub timeline: Timeline,
    pub groups: Vec<Sums>,
    pub nodes: Vec<Sums>,
    /// With one more entry, for a pair that never met.
    pub edges: Vec<Sums>,
    pub total: Sums,
    pub ties: Ties,
}

impl History {
    pub fn new(projection: Arc<Projection>, timeline: Timeline, job: &Job) -> Result<Self> {
        let mut groups = vec![Sums::NEVER; projection.groups.len()];
        for (event, &group) in (0..).zip(&projection.group_of_event) {
            job.check()?;
            groups[group as usize].meetings += &Meetings::of_event(event, &timeline);
        }
        job.fill(
            groups.chunks_mut(BLOCK),
            || (),
            |(), block, groups| {
                for (index, group) in (block * BLOCK..).zip(groups) {
                    *group = Sums::of_group(group.meetings, projection.groups[index].len(), &timeline);
                }
                Ok(())
            },
        )?;
        let of_node = |u: usize| projection.memberships[u].iter().map(|&group| &groups[group as usize]).sum();
        let nodes = job.map_blocks(
            projection.graph.n_nodes(),
            64,
            || (),
            |(), block| Ok(block.map(of_node).collect::<Vec<Sums>>()),
        )?;
        let mut edges = projection.fold_edges(
            job,
            |sums: &mut Sums, group| *sums += &groups[group],
            |_, _, sums| sums,
        )?;
        let ties = Ties::new(&projection.graph, &edges, job)?;
        edges.push(Sums::NEVER);
        Ok(Self {
            total: groups.iter().sum(),
            nodes: nodes.concat(),
            projection,
            timeline,
            groups,
            edges,
            ties,
        })
    }
}
