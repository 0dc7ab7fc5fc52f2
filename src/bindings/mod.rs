//! The extension module `triadic._core`: the only code that knows Python.

// PyO3 hands arguments over by value.
#![allow(clippy::needless_pass_by_value)]

mod arrays;
mod community;
mod data;
mod run;
mod scorers;
mod scores;
mod volterra;

use pyo3::exceptions::{PyKeyboardInterrupt, PyValueError};
use pyo3::prelude::*;

use crate::error::Error;

/// The system allocator returns large buffers at once, and faulting them in again costs as much
/// as filling them.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

impl From<Error> for PyErr {
    fn from(error: Error) -> Self {
        match error {
            Error::Invalid(message) => PyValueError::new_err(message),
            Error::Interrupted => PyKeyboardInterrupt::new_err(()),
        }
    }
}

#[pymodule]
mod _core {
    #[pymodule_export]
    use super::community::{PyStack, PyTies, slice_sums, triangle_table};
    #[pymodule_export]
    use super::data::{PyEvents, PyProjection, contact_groups, number_texts};
    #[pymodule_export]
    use super::run::{count_threads, set_progress};
    #[pymodule_export]
    use super::scorers::{edge_sum, feature_names, features, local, lottery, matrix_sum, resolvent_entries};
    #[pymodule_export]
    use super::scores::{PyScorer, tally};
    #[pymodule_export]
    use super::volterra::{PyKernels, design_entries, lasso, log_kernels};
}
