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
use crate::lists::Lists;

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
        let groups = sum_groups(&projection.groups, &projection.group_of_event, &timeline, job)?;
        let nodes = sum_nodes(&projection.memberships, &groups, job)?;
        let mut edges = projection.fold_edges(
            job,
            |sums: &mut Sums, group| *sums += &groups[group],
            |_, _, sums| sums,
        )?;
        let ties = Ties::new(&projection, &edges, job)?;
        edges.push(Sums::NEVER);
        Ok(Self { total: groups.iter().sum(), nodes, projection, timeline, groups, edges, ties })
    }
}

pub fn sum_groups(
    members: &Lists<u32>,
    of_event: &[u32],
    timeline: &Timeline,
    job: &Job,
) -> Result<Vec<Sums>> {
    let mut groups = vec![Sums::NEVER; members.len()];
    for (event, &group) in (0..).zip(of_event) {
        job.check()?;
        groups[group as usize].meetings += &Meetings::of_event(event, timeline);
    }
    job.fill(
        groups.chunks_mut(BLOCK),
        || (),
        |(), block, groups| {
            for (index, group) in (block * BLOCK..).zip(groups) {
                *group = Sums::of_group(group.meetings, members[index].len(), timeline);
            }
            Ok(())
        },
    )?;
    Ok(groups)
}

pub fn sum_nodes(memberships: &Lists<u32>, groups: &[Sums], job: &Job) -> Result<Vec<Sums>> {
    let of_node = |u: usize| memberships[u].iter().map(|&group| &groups[group as usize]).sum();
    let blocks = job.map_blocks(
        memberships.len(),
        64,
        || (),
        |(), block| Ok(block.map(of_node).collect::<Vec<Sums>>()),
    )?;
    Ok(blocks.concat())
}
