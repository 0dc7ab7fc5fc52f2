//! The hand-set numbers of completion. All were set on cuts inside the first 80% of the logs.

/// The nodes that are described for each query. The rest are ranked by their proposal alone.
pub const SHORTLIST: usize = 64;
/// A query reads this many memberships at most, from the groups that say most about it.
pub const MAX_VISITS: usize = 12_000;
/// Added to the total that a share is taken of, in units of the half-life's floor, so that a share
/// of little evidence stays small.
pub const UNSEEN: f32 = 5.0;
/// Events are told apart by size up to this one.
pub const SIZES: usize = 6;
/// A window with few events hides up to this many members of each, in turn.
pub const MAX_ROUNDS: usize = 3;
