//! Validated data: events, the graph of their pairs, and batches of node sets.

pub mod contacts;
pub mod events;
pub mod fingerprint;
pub mod graph;
pub mod groups;
pub mod large_groups;
pub mod projection;
pub mod sets;
