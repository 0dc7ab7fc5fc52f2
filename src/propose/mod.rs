//! Where candidates come from.

mod beam;
mod cliques;
mod closures;
mod growth;
mod request;
mod restriction;
mod shares;
mod shortlist;
mod source;
mod tuning;

pub use beam::Beam;
pub use cliques::{Cliques, Counts, Kind, MAX_LISTED, Query, count_triangles};
pub use closures::Closures;
pub use growth::Growth;
pub use request::{Request, Target};
pub use restriction::Restriction;
pub use shares::{Rates, Shares, strongest};
pub use shortlist::Shortlist;
pub use source::{Source, Visit};
