//! Says which sets an enumeration is for.

use super::meetings::Tail;
use crate::NONE;
use crate::job::Shard;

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

#[derive(Clone, Copy, Debug)]
pub struct Query {
    pub size: usize,
    pub kind: Kind,
    pub shard: Shard,
}

impl Query {
    pub fn new(size: usize, kind: Kind) -> Self {
        Self { size, kind, shard: Shard::WHOLE }
    }
}
