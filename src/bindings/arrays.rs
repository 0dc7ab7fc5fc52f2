//! Copies arrays to and from Python. Python may change one at any time, so none is borrowed.

use bytemuck::Pod;
use ndarray::{Array2, Dimension};
use numpy::{Element, IntoPyArray, PyArray1, PyArray2, PyReadonlyArray, PyReadonlyArray1, ToPyArray};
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

/// Reads an array's numbers as records, such as one from each row.
pub fn to_records<T: Element + Pod, D: Dimension, R: Pod>(array: &PyReadonlyArray<T, D>) -> PyResult<Vec<R>> {
    bytemuck::try_cast_vec(to_vec(array)).map_err(|_| PyValueError::new_err("the rows have the wrong length"))
}

/// A row for each record.
pub fn from_records<T: Element + Pod, R: Pod>(py: Python<'_>, records: Vec<R>) -> PyResult<Matrix<'_, T>> {
    to_matrix(py, bytemuck::cast_vec(records), size_of::<R>() / size_of::<T>())
}

/// Sets of any sizes: where each starts, and their members.
pub type SetsIn<'py> = (PyReadonlyArray1<'py, usize>, PyReadonlyArray1<'py, u32>);
pub type SetsOut<'py> = (Vector<'py, usize>, Vector<'py, u32>);

pub fn from_lists<'py>(py: Python<'py>, lists: &Lists<u32>) -> SetsOut<'py> {
    (lists.offsets().to_pyarray(py), lists.items().to_pyarray(py))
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
