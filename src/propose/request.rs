//! What a search asks of a history. Each shard of one can answer for its own nodes.

use serde::{Deserialize, Serialize};

use super::Beam;

/// What is forecast.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Target {
    /// Sets of this size that one event will hold; or, if none, whole groups of two or more.
    pub size: Option<usize>,
    /// Those that have happened before, or those that have not.
    pub repeated: bool,
}

/// Which results are wanted, by whether one event has held them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Novelty {
    Any,
    Met,
    NeverMet,
    /// Never as a whole group, though perhaps with others.
    NeverAlone,
}

impl Target {
    pub(super) fn novelty(self) -> Novelty {
        match (self.repeated, self.size) {
            (true, _) => Novelty::Met,
            (false, Some(_)) => Novelty::NeverMet,
            (false, None) => Novelty::NeverAlone,
        }
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Request {
    /// The seeds with one more node; a set comes once for each seed that reaches it. Until they are
    /// `finished`, sets need only be among the allowed nodes.
    Grow { seeds: Beam, novelty: Novelty, finished: bool },
    /// Whole groups that have met, by their recent meetings.
    PastGroups,
    /// The required nodes, if they are themselves a set of this kind.
    Required(Target),
}

impl Request {
    /// The members of the seeds, if the answer depends only on their groups.
    pub fn seeds(&self) -> Option<&[u32]> {
        if let Self::Grow { seeds, .. } = self { Some(seeds.sets.items()) } else { None }
    }

    /// Whether the answer passes through the strongest partners of single nodes.
    pub fn needs_strongest(&self) -> bool {
        matches!(self, Self::Grow { seeds, novelty, .. }
            if *novelty != Novelty::Met && seeds.sets.items().len() == seeds.sets.len())
    }
}
