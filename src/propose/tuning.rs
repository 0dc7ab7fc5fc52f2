//! The hand-set numbers of the search. They decide which sets get scored, and never a score.

/// The part of a node's strength that may go to anyone, in proportion to their activity.
pub const TO_ANYONE: f32 = 0.1;
/// Shares pass through this many of a node's strongest partners, to as many of theirs.
pub const STRONGEST: usize = 40;
/// The beam holds one seed for every so many sets that are wanted.
pub const SETS_PER_SEED: usize = 8;
/// The search around the best sets tries this many neighbours for each, in this many rounds.
pub const NEIGHBORS: usize = 100;
pub const ROUNDS: usize = 3;
