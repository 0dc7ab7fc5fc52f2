//! The history of groups and nodes, in the form that queries read.

use std::array::from_fn;

use super::tuning::SIZES;
use crate::data::events::Events;
use crate::data::groups::Groups;
use crate::error::Result;
use crate::features::parts::{self, MEMBER};
use crate::history::{Decay, Lanes, Sums, Timeline, sum_groups, sum_nodes};
use crate::job::Job;
use crate::lists::Lists;

#[derive(Clone, Copy, Debug)]
pub struct Group {
    /// The logarithm of its meetings, so that no old routine dominates; then its recent meetings.
    pub weight: Lanes,
    pub n_events: u32,
    pub size: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct Node {
    pub values: [f32; MEMBER],
    /// The weight of its groups of two or more.
    pub weight: Lanes,
    /// Its recent events, and how rare they are among all: ln(all / its own).
    pub recent: f32,
    pub rarity: f32,
    pub n_events: u32,
    /// The share of its recent events that had each size, and its groups' mean log size.
    pub sizes: [f32; SIZES],
    pub log_size: f32,
    /// The logarithms of the ages of its last and its first event.
    pub era: [f32; 2],
}

#[derive(Debug)]
pub struct Index {
    pub members: Lists<u32>,
    pub memberships: Lists<u32>,
    pub groups: Vec<Group>,
    pub nodes: Vec<Node>,
    /// Each node's share of all recent places in events; 0 for one that was in none.
    pub popularity: Vec<f32>,
    /// The nodes that were in an event, the most popular first.
    pub popular: Vec<u32>,
    pub floors: Lanes,
    pub n_events: u32,
}

impl Index {
    pub fn new(events: &Events, n_events: usize, decay: Decay, job: &Job) -> Result<Self> {
        let Groups { members, memberships, of_event, ages } = Groups::new(events, n_events, job)?;
        let timeline = Timeline::new(&ages, None, decay)?;
        let sums = sum_groups(&members, &of_event, &timeline, job)?;
        let group = |(sums, members): (&Sums, &[u32])| Group {
            weight: from_fn(|lane| if lane == 0 { sums.weight[0] } else { sums.meetings.count[lane] }),
            n_events: sums.meetings.count[0] as u32,
            size: members.len() as u32,
        };
        let groups: Vec<Group> = sums.iter().zip(members.iter()).map(group).collect();
        let (all, of_nodes) = (BySize::of(groups.iter()), sum_nodes(&memberships, &sums, job)?);
        let node = |u: usize| {
            let own = BySize::of(memberships[u].iter().map(|&group| &groups[group as usize]));
            own.to_node(&all, &of_nodes[u], &decay)
        };
        let nodes = job.map_blocks(
            memberships.len(),
            256,
            || (),
            |(), block| Ok(block.map(node).collect::<Vec<_>>()),
        )?;
        let nodes = nodes.concat();

        let places = |node: &Node| if node.n_events > 0 { node.weight[1] + 0.2 * node.recent } else { 0.0 };
        let total: f64 = nodes.iter().map(|node| f64::from(places(node))).sum();
        let popularity: Vec<f32> = nodes.iter().map(|node| places(node) / total.max(1e-30) as f32).collect();
        let mut keyed: Vec<_> = (0..).zip(&popularity).map(|(u, share)| (!share.to_bits(), u)).collect();
        keyed.retain(|&(_, u)| nodes[u as usize].n_events > 0);
        job.sort(&mut keyed);
        Ok(Self {
            popular: keyed.into_iter().map(|entry| entry.1).collect(),
            members,
            memberships,
            groups,
            nodes,
            popularity,
            floors: decay.floors,
            n_events: n_events as u32,
        })
    }

    pub fn knows(&self, u: u32) -> bool {
        !self.memberships[u as usize].is_empty()
    }
}

/// Sums over some groups, of what depends on their sizes.
#[derive(Default)]
struct BySize {
    recent: [f32; SIZES],
    with_others: Lanes,
    log_sizes: f32,
    n_groups: u32,
}

impl BySize {
    fn of<'a>(groups: impl Iterator<Item = &'a Group>) -> Self {
        let mut sums = Self::default();
        for group in groups.filter(|group| group.size > 0) {
            sums.recent[SIZES.min(group.size as usize) - 1] += group.weight[1];
            sums.n_groups += 1;
            if group.size > 1 {
                sums.with_others = from_fn(|lane| sums.with_others[lane] + group.weight[lane]);
                sums.log_sizes += (group.size as f32).ln();
            }
        }
        sums
    }

    /// A node's sizes are pulled towards those of `all`, by the worth of an event or two.
    fn to_node(&self, all: &Self, sums: &Sums, decay: &Decay) -> Node {
        let (recent, all_recent) = (sums.meetings.count[1], all.recent.iter().sum::<f32>() + 1.0);
        let usual = |size: usize| (all.recent[size] + 1.0 / SIZES as f32) / all_recent;
        Node {
            values: parts::of_member(decay, sums, self.n_groups),
            weight: self.with_others,
            recent,
            rarity: (all_recent / (recent + 0.5)).ln(),
            n_events: sums.meetings.count[0] as u32,
            sizes: from_fn(|size| (self.recent[size] + 2.0 * usual(size)) / (recent + 2.0)),
            log_size: (self.log_sizes + all.log_sizes / all.n_groups.max(1) as f32)
                / (self.n_groups + 1) as f32,
            era: parts::ages(decay, &sums.meetings).map(|age| (age + 0.016).ln()),
        }
    }
}
