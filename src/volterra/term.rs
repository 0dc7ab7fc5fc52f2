//! The set of nodes that one kernel belongs to.

use serde::{Deserialize, Serialize};

/// Up to three ascending ranks, stored plus one and aligned right: terms sort by order first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Term([u32; Term::MAX_ORDER]);

impl Term {
    pub const MAX_ORDER: usize = 3;
    pub const INTERCEPT: Self = Self([0; Self::MAX_ORDER]);

    /// Adds a rank below all that the term holds. Its order must be below the maximum.
    #[inline]
    #[must_use]
    pub fn with(self, node: u32) -> Self {
        debug_assert!(self.0[0] == 0 && self.nodes().all(|other| node < other));
        match self.0 {
            [_, _, 0] => Self([0, 0, node + 1]),
            [_, 0, last] => Self([0, node + 1, last]),
            [_, middle, last] => Self([node + 1, middle, last]),
        }
    }

    /// A number that sorts as the term does, but compares without branches.
    #[inline]
    pub fn key(self) -> u128 {
        self.0.iter().fold(0, |key, &stored| key << 32 | u128::from(stored))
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
