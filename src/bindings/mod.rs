//! The extension module `triadic._core`: the only code that knows Python.

// PyO3 hands arguments over by value.
#![allow(clippy::needless_pass_by_value)]

mod arrays;
mod baselines;
mod community;
mod completion;
mod data;
mod groups;
mod history;
mod partitions;
mod pieces;
mod query;
mod run;
mod scorer;
mod shard;
mod splitting;
mod volterra;

use std::collections::HashMap;

use pyo3::exceptions::{PyKeyboardInterrupt, PyMemoryError, PyValueError};
use pyo3::prelude::*;

use crate::error::Error;

/// The system allocator returns large buffers at once, and faulting them in again costs as much
/// as filling them.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

pyo3::import_exception!(triadic._advice, Refusal);

impl From<Error> for PyErr {
    fn from(error: Error) -> Self {
        match error {
            Error::Invalid(message) => PyValueError::new_err(message),
            Error::EventsTooLarge(cause) => Refusal::new_err((
                format!("{cause}; leave out large events with"),
                HashMap::from([("max_size", 25)]),
            )),
            Error::Memory(_) => PyMemoryError::new_err(error.to_string()),
            Error::Elsewhere(cause) => {
                cause.downcast().map_or_else(|other| PyValueError::new_err(other.to_string()), |error| *error)
            }
            Error::Interrupted => PyKeyboardInterrupt::new_err(()),
        }
    }
}

#[pymodule]
mod _core {
    #[pymodule_export]
    use super::baselines::{edge_sum, local, matrix_sum, resolvent_entries, top_new_pairs};
    #[pymodule_export]
    use super::community::{PyStack, feed_forward_sums, slice_sums, triangle_table};
    #[pymodule_export]
    use super::completion::PyCompletion;
    #[pymodule_export]
    use super::data::{PyEvents, PyProjection, contact_groups, number_texts};
    #[pymodule_export]
    use super::groups::{components, compositions, number_groups, pair_sums};
    #[pymodule_export]
    use super::history::{PyHistory, feature_names};
    #[pymodule_export]
    use super::partitions::{PyDendrograms, PyTies, PyTriangles, consensus, k_means, support};
    #[pymodule_export]
    use super::pieces::{describe_pairs, overlaps_through, piece_features};
    #[pymodule_export]
    use super::run::{count_threads, set_progress};
    #[pymodule_export]
    use super::scorer::{PyScorer, tally};
    #[pymodule_export]
    use super::shard::{PyShard, merge_answers};
    #[pymodule_export]
    use super::splitting::{arrange, deal, finish_keys, first_groups, refine_keys};
    #[pymodule_export]
    use super::volterra::{PyKernels, design_entries, lasso, log_kernels};

    #[pymodule_export]
    const MAX_MEMBERS: u32 = crate::data::projection::MAX_MEMBERS;
}
