//! Where candidates come from.

mod cliques;
mod closures;
mod growth;
mod restriction;
mod shortlist;
mod source;
mod tuning;

pub use cliques::{Cliques, Counts, Kind, MAX_LISTED, Query, count_triangles};
pub use closures::Closures;
pub use growth::Growth;
pub use restriction::Restriction;
pub use shortlist::{Shortlist, Target};
pub use source::{Source, Visit};
