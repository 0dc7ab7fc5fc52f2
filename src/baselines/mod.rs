//! The published heuristics that the learned predictors are compared with.

mod commons;
mod local;
mod neighborhoods;
mod walks;

pub use local::{Local, Measure};
pub use walks::{PairSum, Pairs, Resolvent};
