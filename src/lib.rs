//! The hot paths of Triadic. Only `bindings` knows Python.
//!
//! [`events::Events`] become a [`projection::Projection`], whose [`cliques`] stream through
//! [`scores`] or fitted [`volterra`] kernels.

pub mod cliques;
pub mod community;
pub mod contacts;
pub mod distinct;
pub mod error;
pub mod events;
pub mod graph;
pub mod hash;
pub mod job;
pub mod lists;
pub mod projection;
pub mod scores;
pub mod solver;
pub mod volterra;

#[cfg(feature = "python")]
mod bindings;

/// Stands for "no such index" in arrays of node, edge or group indices.
pub const NONE: u32 = u32::MAX;
