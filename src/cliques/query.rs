//! Says which sets a search is for.

use super::meetings::Tail;
use crate::error::Result;
use crate::{NONE, ensure};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    All,
    Open,
    /// Closed, and first by the given group or a later one.
    ClosedSince(u32),
    /// Open triangles, and triples with two of their three edges.
    OpenAndWedges,
}

impl Kind {
    /// The least and the greatest first group that a set of this kind can have.
    pub(super) fn first_groups(self) -> (u32, u32) {
        match self {
            Self::All => (0, NONE),
            Self::Open | Self::OpenAndWedges => (NONE, NONE),
            Self::ClosedSince(since) => (since.min(NONE - 1), NONE - 1),
        }
    }

    /// Whether no clique that these groups alone could close is of this kind.
    pub(super) fn rules_out(self, tails: &[Tail]) -> bool {
        matches!(self, Self::ClosedSince(since) if tails.last().is_none_or(|tail| tail.0 < since))
    }
}

/// Every `count`-th node, from `index` on. Ranks follow degree, so that shards get like work.
#[derive(Clone, Copy, Debug)]
pub struct Shard {
    index: usize,
    count: usize,
}

impl Shard {
    pub const WHOLE: Self = Self { index: 0, count: 1 };

    pub fn new(index: usize, count: usize) -> Result<Self> {
        ensure!(index < count, "there is no shard {index} of {count}");
        Ok(Self { index, count })
    }

    pub fn len(self, n_nodes: usize) -> usize {
        n_nodes.saturating_sub(self.index).div_ceil(self.count)
    }

    pub fn contains(self, node: usize) -> bool {
        node % self.count == self.index
    }

    pub fn node(self, item: usize) -> u32 {
        (self.index + item * self.count) as u32
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Query {
    pub size: usize,
    pub kind: Kind,
    /// An id that every set must hold.
    pub containing: Option<u32>,
    pub shard: Shard,
}

impl Query {
    pub fn new(size: usize, kind: Kind) -> Self {
        Self { size, kind, containing: None, shard: Shard::WHOLE }
    }
}
