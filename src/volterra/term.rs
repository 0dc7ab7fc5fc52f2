//! The set of nodes that one kernel belongs to.

use serde::{Deserialize, Serialize};

/// Up to three ascending ranks, stored plus one and aligned right: terms sort by order first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Term([u32; Term::MAX_ORDER]);

impl Term {
    pub const MAX_ORDER: usize = 3;
    pub const INTERCEPT: Self = Self([0; Self::MAX_ORDER]);

    /// Adds a rank above all that the term holds. Its order must be below the maximum.
    #[inline]
    #[must_use]
    pub fn with(self, node: u32) -> Self {
        debug_assert!(self.0[0] == 0 && self.0[2] <= node);
        Self([self.0[1], self.0[2], node + 1])
    }

    #[inline]
    pub fn order(self) -> usize {
        self.nodes().count()
    }

    #[inline]
    pub fn nodes(self) -> impl Iterator<Item = u32> {
        self.0.into_iter().filter_map(|stored| stored.checked_sub(1))
    }
}
