//! The one enumeration of cliques, and what is built directly on it.
//!
//! A clique is found once, from its node of lowest rank: the pivot. Pivots are independent, so
//! that threads and machines can share them out, and nothing here holds more than one batch.

mod by_edge;
mod closures;
mod count;
mod list;
mod meetings;
mod probe;
mod query;
mod search;
mod sets;
mod top;
mod walk;

pub use closures::{Closures, closures};
pub use count::{Counts, count};
pub use list::{MAX_LISTED, list};
pub use query::{Kind, Query, Shard};
pub use search::Search;
pub use sets::{MAX_SIZE, Sets, n_pairs, pairs};
pub use top::{Top, top};
