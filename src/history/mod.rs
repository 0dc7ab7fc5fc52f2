//! What the events up to a cut say about each group, pair and node: how often and how lately it met.

mod incidence;
mod lookup;
mod nodes;
mod sums;
mod ties;
mod timeline;

use std::sync::Arc;

pub use incidence::Incidence;
pub use lookup::meetings;
pub use nodes::{MAX_NEW_GROUP, Node, Nodes, Totals};
pub use sums::{Meetings, Sums};
pub use ties::{Moments, Overlap, Ties, tie_weights};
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
    pub groups: Vec<Sums>,
    pub nodes: Nodes,
    /// With one more entry, for a pair that never met.
    pub edges: Vec<Sums>,
    pub ties: Ties,
}

impl History {
    pub fn new(projection: Arc<Projection>, timeline: &Timeline, job: &Job) -> Result<Self> {
        let groups = sum_groups(&projection.groups, &projection.group_of_event, timeline, job)?;
        let of_nodes = sum_nodes(&projection.memberships, &groups, job)?;
        let mut edges = projection.fold_edges(job, |sums: &mut Sums, group| *sums += &groups[group])?;
        let ties = Ties::new(&projection, &edges, job)?;
        edges.push(Sums::NEVER);
        let (degrees, decay) = (projection.graph.degrees(), timeline.decay);
        let node = |(u, sums)| Node { sums, ties: ties.moments(u), degree: degrees[u] as f32 };
        let nodes = Nodes {
            each: of_nodes.into_iter().enumerate().map(node).collect(),
            totals: Totals::of(projection.groups.iter().zip(&groups), &decay),
            max_degree: degrees.last().map_or(0.0, |&degree| degree as f32),
            decay,
        };
        Ok(Self { projection, groups, nodes, edges, ties })
    }
}

pub fn sum_groups(
    members: &Lists<u32>,
    of_event: &[u32],
    timeline: &Timeline,
    job: &Job,
) -> Result<Vec<Sums>> {
    let mut groups = vec![Sums::NEVER; members.len()];
    for (&group, &age) in of_event.iter().zip(&timeline.ages) {
        job.check()?;
        groups[group as usize].meetings += &Meetings::of_event(age, &timeline.decay);
    }
    job.fill(
        groups.chunks_mut(BLOCK),
        || (),
        |(), block, groups| {
            for (index, group) in (block * BLOCK..).zip(groups) {
                *group = Sums::of_group(group.meetings, members[index].len(), &timeline.decay);
            }
            Ok(())
        },
    )?;
    Ok(groups)
}

pub fn sum_nodes(memberships: &Lists<u32>, groups: &[Sums], job: &Job) -> Result<Vec<Sums>> {
    let of_node = |u: usize| sum_of(&memberships[u], groups);
    let blocks = job.map_blocks(
        memberships.len(),
        64,
        || (),
        |(), block| Ok(block.map(of_node).collect::<Vec<Sums>>()),
    )?;
    Ok(blocks.concat())
}

/// Adds up in blocks, since a single running sum of millions would lose its small terms.
pub fn sum_of(chosen: &[u32], groups: &[Sums]) -> Sums {
    let mut total = Sums::NEVER;
    for block in chosen.chunks(BLOCK) {
        total += &block.iter().map(|&group| &groups[group as usize]).sum();
    }
    total
}
