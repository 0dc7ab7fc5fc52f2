//! The one enumeration of cliques, and what is built directly on it.
//!
//! A clique is found once, from its node of lowest rank, the pivot, by intersecting lists of later
//! neighbours (Chiba and Nishizeki, 1985; Danisch, Balalau and Sozio, 2018). Pivots are independent,
//! so that threads and machines can share them out, and nothing here holds more than one batch.

mod count;
mod list;
mod meetings;
mod probe;
mod query;
mod source;
mod walk;

pub use count::{Counts, count_triangles};
pub use list::MAX_LISTED;
pub use query::{Kind, Query};
pub use source::Cliques;
