//! The hot paths of Triadic. Only `bindings` knows Python.
//!
//! Prediction is one pipeline: [`data`] is summed into a [`history`]; a source [`propose`]s
//! candidates; [`features`] describe them; a [`scorer`] weighs the features; and [`select`] keeps
//! what is needed. [`volterra`] and [`baselines`] are other scorers for the same candidates.
//! [`completion`] has the stages for the member that a given group lacks, and [`sharded`] runs the
//! pipeline on parts of events that no process can hold.

pub mod baselines;
pub mod best;
pub mod community;
pub mod completion;
pub mod data;
pub mod distinct;
pub mod error;
pub mod features;
pub mod hash;
pub mod history;
pub mod job;
pub mod lists;
pub mod propose;
pub mod scorer;
pub mod select;
pub mod sharded;
pub mod solver;
pub mod volterra;

#[cfg(feature = "python")]
mod bindings;

/// Stands for "no such index" in arrays of node, edge or group indices.
pub const NONE: u32 = u32::MAX;
