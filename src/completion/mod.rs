//! Who else belongs in a group: the pipeline's stages, for sets that are a query and one node more.
//!
//! All that is known of a query comes from the past groups that share a member with it. Nothing is
//! stored by pair, so that memory follows the memberships, however large the groups are.

mod choice;
mod evidence;
mod features;
mod index;
mod overlap;
mod questions;
mod search;
mod tuning;

pub use choice::{Model, Suggestion};
pub use evidence::Evidence;
pub use features::{CONTEXT, WIDTH, columns};
pub use index::Index;
pub use questions::Questions;
pub use search::{Completion, Described};
pub use tuning::SHORTLIST;
