//! The published heuristics that the learned predictors are compared with.

mod commons;
mod local;
mod neighborhoods;
mod new_pairs;
mod walks;

pub use local::{Local, Measure};
pub use new_pairs::top_new_pairs;
pub use walks::{PairSum, Pairs, Resolvent};
