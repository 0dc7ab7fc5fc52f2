//! Tells closed cliques from open ones without a table of all closed cliques.
//!
//! While a clique grows node by node, the groups that hold all of it so far are narrowed with it.

use super::probe::{Hit, Probe};
use crate::NONE;
use crate::data::large_groups::{LARGE, LargeGroups};
use crate::data::projection::Projection;

/// A group that holds the clique so far, and its members of higher rank.
pub type Tail<'a> = (u32, &'a [u32]);

/// The nodes that may come next in a clique, each with the tails that would be left after it.
#[derive(Debug)]
pub struct Branches<'a> {
    positions: Vec<u32>,
    tails: Vec<Vec<Tail<'a>>>,
}

impl<'a> Branches<'a> {
    pub fn new(n_nodes: usize) -> Self {
        Self { positions: vec![0; n_nodes], tails: Vec::new() }
    }

    /// Branches from a pivot to its later neighbours.
    pub fn split_pivot(&mut self, projection: &'a Projection, u: u32) {
        self.reset(projection.graph.later(u).iter().copied());
        projection.for_each_tail(u, 2, |group, members| self.add((group, members), |_| true));
    }

    /// Branches to `nodes`, which `is_node` tells from the other members of the tails.
    pub fn split(
        &mut self,
        nodes: impl ExactSizeIterator<Item = u32>,
        tails: &[Tail<'a>],
        is_node: impl Fn(u32) -> bool,
    ) {
        self.reset(nodes);
        for &tail in tails {
            self.add(tail, &is_node);
        }
    }

    fn reset(&mut self, nodes: impl ExactSizeIterator<Item = u32>) {
        if self.tails.len() < nodes.len() {
            self.tails.resize_with(nodes.len(), Vec::new);
        }
        for (position, node) in nodes.enumerate() {
            self.positions[node as usize] = position as u32;
            self.tails[position].clear();
        }
    }

    #[inline(always)]
    fn add(&mut self, (group, members): Tail<'a>, is_node: impl Fn(u32) -> bool) {
        for next in (1..members.len()).filter(|next| is_node(members[next - 1])) {
            let position = self.position(members[next - 1]);
            self.tails[position].push((group, &members[next..]));
        }
    }

    #[inline(always)]
    pub fn position(&self, node: u32) -> usize {
        self.positions[node as usize] as usize
    }

    /// Earliest group first.
    #[inline]
    pub fn tails(&self, position: usize) -> &[Tail<'a>] {
        &self.tails[position]
    }
}

/// Whether a group before `end` holds a pivot with all its later neighbours, and so closes all its cliques.
pub fn is_enclosed(projection: &Projection, u: u32, end: u32) -> bool {
    let later = projection.graph.later(u);
    let encloses = |&group: &u32| group < end && projection.groups[group as usize].ends_with(later);
    later.len() >= LARGE
        && !projection.large_groups.is_empty()
        && projection.memberships[u as usize].iter().any(encloses)
}

/// For each node that could complete a clique, the earliest group that closes it.
#[derive(Debug)]
pub struct Closers<'a> {
    large: &'a LargeGroups,
    groups: Vec<u32>,
}

impl<'a> Closers<'a> {
    pub fn new(projection: &'a Projection) -> Self {
        Self { large: &projection.large_groups, groups: vec![NONE; projection.graph.n_nodes()] }
    }

    /// Hides the nodes that large groups before `end` close, and returns their number.
    #[inline]
    pub fn hide(&self, probe: &mut Probe, v: u32, tails: &[Tail], end: u32) -> u64 {
        let rows = tails.iter().filter(|tail| tail.0 < end).filter_map(|tail| self.large.row(tail.0, tail.1));
        rows.map(|row| probe.hide(row, v)).sum()
    }

    /// Of a large group, only the `hits` are looked at.
    #[inline]
    pub fn record(&mut self, tails: &[Tail], hits: &[Hit]) {
        for &(group, members) in tails.iter().rev() {
            if let Some(row) = self.large.row(group, members) {
                hits.iter()
                    .filter(|hit| row.holds(hit.node))
                    .for_each(|hit| self.groups[hit.node as usize] = group);
            } else {
                for &node in members {
                    self.groups[node as usize] = group;
                }
            }
        }
    }

    /// Reads and resets a node. Every recorded node must be taken before the next record.
    #[inline(always)]
    pub fn take(&mut self, node: u32) -> u32 {
        std::mem::replace(&mut self.groups[node as usize], NONE)
    }

    /// The number of distinct nodes in the tails of `v`, all of which the probe has marked.
    pub fn count(&mut self, probe: &mut Probe, v: u32, tails: &[Tail]) -> u64 {
        let hidden = self.hide(probe, v, tails, NONE);
        self.record(tails, &[]);
        let rest = if hidden == 0 {
            self.take_all(tails, |_| true)
        } else {
            self.take_all(tails, |w| probe.is_marked(w))
        };
        probe.restore();
        hidden + rest
    }

    /// Resets the nodes of the small groups, and returns how many were still recorded and pass `counts`.
    #[inline]
    pub fn take_all(&mut self, tails: &[Tail], counts: impl Fn(u32) -> bool) -> u64 {
        let large = self.large;
        let nodes = tails.iter().filter(|tail| large.row(tail.0, tail.1).is_none()).flat_map(|tail| tail.1);
        nodes.map(|&node| u64::from((self.take(node) != NONE) & counts(node))).sum()
    }
}
