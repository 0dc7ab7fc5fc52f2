//! Copies arrays to and from Python. Python may change one at any time, so none is borrowed.

use ndarray::{Array2, Dimension};
use numpy::{Element, IntoPyArray, PyArray1, PyArray2, PyReadonlyArray, PyReadonlyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::lists::Lists;
use crate::select::Top;

pub type Vector<'py, T> = Bound<'py, PyArray1<T>>;
pub type Matrix<'py, T> = Bound<'py, PyArray2<T>>;

/// The elements in row-major order, whatever the array's layout.
pub fn to_vec<T: Element + Copy, D: Dimension>(array: &PyReadonlyArray<T, D>) -> Vec<T> {
    let view = array.as_array();
    view.as_slice().map_or_else(|| view.iter().copied().collect(), <[T]>::to_vec)
}

pub fn to_lists(offsets: &PyReadonlyArray1<usize>, items: &PyReadonlyArray1<u32>) -> PyResult<Lists<u32>> {
    Ok(Lists::from_offsets(to_vec(offsets), to_vec(items))?)
}

pub fn to_matrix<T: Element>(py: Python<'_>, values: Vec<T>, width: usize) -> PyResult<Matrix<'_, T>> {
    let matrix = Array2::from_shape_vec((values.len() / width.max(1), width), values);
    Ok(matrix.map_err(|error| PyValueError::new_err(error.to_string()))?.into_pyarray(py))
}

/// The offsets, columns and values of a CSR matrix.
pub type Csr<'py, T> = (PyReadonlyArray1<'py, usize>, PyReadonlyArray1<'py, u32>, PyReadonlyArray1<'py, T>);

pub fn to_weighted_lists<T: Element + Copy>(
    (offsets, columns, values): &Csr<T>,
) -> PyResult<Lists<(u32, T)>> {
    let entries = columns.as_array().iter().copied().zip(values.as_array().iter().copied()).collect();
    Ok(Lists::from_offsets(to_vec(offsets), entries)?)
}

/// Rows of ids that each end in the set's earliest group, their scores, and the number of all sets.
pub type TopArrays<'py> = (Matrix<'py, u32>, Vector<'py, f64>, usize);

pub fn top_to_arrays(py: Python<'_>, top: Top, size: usize) -> PyResult<TopArrays<'_>> {
    Ok((to_matrix(py, top.rows, size + 1)?, top.scores.into_pyarray(py), top.n_sets))
}
