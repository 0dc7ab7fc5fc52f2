//! One worker's part of the pipeline, for events that no process can hold.
//!
//! A *shard* owns every n-th node, and holds all events of those nodes, whole. So it knows all about
//! any set that has one of them, and all that passes through one. Cliques are found in *pieces*: the
//! groups cut down to the nodes of up to three colours, on which the usual kernels run.

mod events;
mod history;
mod pieces;
mod ranked;
mod split;

pub use events::ShardEvents;
pub use history::ShardHistory;
pub use pieces::{overlaps_through, piece_features};
pub use ranked::Ranked;
pub use split::{Arranged, Selection, arrange, cut_to_colours, deal};
