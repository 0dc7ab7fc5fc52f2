//! Tells closed cliques from open ones without a table of all closed cliques.
//!
//! While a clique grows node by node, the groups that hold all of it so far are narrowed with it.

use crate::NONE;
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

/// For each node that could complete a clique, the earliest group that closes it.
#[derive(Debug)]
pub struct Closers(Vec<u32>);

impl Closers {
    pub fn new(n_nodes: usize) -> Self {
        Self(vec![NONE; n_nodes])
    }

    #[inline]
    pub fn record(&mut self, tails: &[Tail]) {
        for &(group, members) in tails.iter().rev() {
            for &node in members {
                self.0[node as usize] = group;
            }
        }
    }

    /// Reads and resets a node. Every recorded node must be taken before the next record.
    #[inline(always)]
    pub fn take(&mut self, node: u32) -> u32 {
        std::mem::replace(&mut self.0[node as usize], NONE)
    }

    /// The number of distinct nodes in the tails.
    pub fn count(&mut self, tails: &[Tail]) -> u64 {
        self.record(tails);
        self.take_all(tails)
    }

    /// Resets the nodes in the tails, and returns how many had not been taken.
    pub fn take_all(&mut self, tails: &[Tail]) -> u64 {
        tails.iter().flat_map(|tail| tail.1).map(|&node| u64::from(self.take(node) != NONE)).sum()
    }
}
