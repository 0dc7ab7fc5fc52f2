//! What is kept of a stream of candidates: the best, a sample, or counts and moments of their scores.

mod moments;
mod sample;
mod tally;
mod top;

pub use moments::moments;
pub use sample::{sample, sample_by};
pub use tally::{Tally, tally};
pub use top::{Top, top};
