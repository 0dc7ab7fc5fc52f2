//! Slice sums and their products.

use std::sync::OnceLock;

use numpy::{Element, IntoPyArray, PyReadonlyArray1, PyReadonlyArray2, PyUntypedArrayMethods, ToPyArray};
use pyo3::prelude::*;

use super::arrays::{Csr, Matrix, Vector, to_matrix, to_vec, to_weighted_lists};
use super::data::{PyProjection, triangle_steps};
use super::run::run;
use crate::community::{self, Padded, Real, Stack};
use crate::ensure;
use crate::lists::Lists;

/// The most groups for a table of all their triples: 1 GB.
pub const MAX_TABLE_GROUPS: usize = 500;

/// An edges × groups matrix, as its CSR arrays.
#[pyfunction]
pub fn slice_sums<'py>(
    py: Python<'py>,
    projection: &PyProjection,
    labels: PyReadonlyArray1<u32>,
    n_groups: usize,
    n_jobs: Option<isize>,
) -> PyResult<(Vector<'py, usize>, Vector<'py, u32>, Vector<'py, u32>)> {
    let labels = to_vec(&labels);
    let sum = |job: &_| community::slice_sums(&projection.0.graph, &labels, n_groups, job);
    let sums = run(py, "summing slices", triangle_steps(&projection.0), n_jobs, sum)?;
    let (groups, counts): (Vec<u32>, Vec<u32>) = sums.items().iter().copied().unzip();
    Ok((sums.offsets().to_pyarray(py), groups.into_pyarray(py), counts.into_pyarray(py)))
}

/// Rows of an edge, the place and the label of a third node, and their number of feed-forward loops.
#[pyfunction]
pub fn feed_forward_sums<'py>(
    py: Python<'py>,
    projection: &PyProjection,
    arcs: PyReadonlyArray2<bool>,
    labels: PyReadonlyArray1<u32>,
    n_jobs: Option<isize>,
) -> PyResult<Matrix<'py, u32>> {
    let (arcs, labels) = (to_vec(&arcs), to_vec(&labels));
    let sum = |job: &_| community::feed_forward_sums(&projection.0, arcs.as_chunks().0, &labels, job);
    to_matrix(py, run(py, "summing slices", triangle_steps(&projection.0), n_jobs, sum)?.into_flattened(), 4)
}

#[pyfunction]
pub fn triangle_table<'py>(
    py: Python<'py>,
    projection: &PyProjection,
    labels: PyReadonlyArray1<u32>,
    k: usize,
    n_jobs: Option<isize>,
) -> PyResult<Vector<'py, u64>> {
    ensure!(k <= MAX_TABLE_GROUPS, "a table of triples is limited to {MAX_TABLE_GROUPS} groups");
    let labels = to_vec(&labels);
    let count = |job: &_| community::triangle_table(&projection.0, &labels, k, job);
    Ok(run(py, "counting triangles", triangle_steps(&projection.0), n_jobs, count)?.into_pyarray(py))
}

struct Operator<T> {
    n_nodes: usize,
    stack: Stack<T>,
    transposed: OnceLock<Lists<(u32, T)>>,
}

impl<T: Real + Element> Operator<T> {
    fn new(
        py: Python,
        n_nodes: usize,
        ends: &[u32],
        slices: &Csr<T>,
        n_jobs: Option<isize>,
    ) -> PyResult<Self> {
        let slices = to_weighted_lists(slices)?;
        let stack = |job: &_| Stack::new(n_nodes, ends.as_chunks().0, &slices, job);
        let stack = run(py, "stacking slices", slices.items().len(), n_jobs, stack)?;
        Ok(Self { n_nodes, stack, transposed: OnceLock::new() })
    }

    fn times<'py>(
        &self,
        block: &Bound<'py, PyAny>,
        transposed: bool,
        n_jobs: Option<isize>,
    ) -> PyResult<Matrix<'py, T>> {
        let (py, block, rows) = (block.py(), block.extract::<PyReadonlyArray2<T>>()?, &self.stack.rows);
        let (height, width) = (block.shape()[0], block.shape()[1]);
        ensure!(
            width > 0 && height == if transposed { rows.len() } else { self.n_nodes },
            "the block has the wrong shape"
        );
        let block = Padded::new(block.as_array().as_standard_layout().as_slice().unwrap_or_default());
        // An entry's row of the block takes a fraction of a step.
        let product = run(py, "finding eigenvectors", rows.items().len() * width / 200, n_jobs, |job| {
            let transpose = || community::transposed(rows, self.n_nodes);
            community::times_block(
                if transposed { self.transposed.get_or_init(transpose) } else { rows },
                &block,
                width,
                job,
            )
        })?;
        to_matrix(py, product, width)
    }
}

enum Precision {
    Single(Operator<f32>),
    Double(Operator<f64>),
}

/// Slices of either precision; blocks must have the same.
#[pyclass(name = "Stack", module = "triadic._core", frozen)]
pub struct PyStack(Precision);

#[pymethods]
impl PyStack {
    /// `slices` is a slices × edges matrix, as its CSR arrays.
    #[new]
    fn new(
        n_nodes: usize,
        ends: PyReadonlyArray2<u32>,
        slices: Bound<PyAny>,
        n_jobs: Option<isize>,
    ) -> PyResult<Self> {
        let (py, ends) = (slices.py(), to_vec(&ends));
        Ok(Self(match slices.extract::<Csr<f32>>() {
            Ok(slices) => Precision::Single(Operator::new(py, n_nodes, &ends, &slices, n_jobs)?),
            Err(_) => Precision::Double(Operator::new(py, n_nodes, &ends, &slices.extract()?, n_jobs)?),
        }))
    }

    /// Where each slice's rows start, and each row's node.
    fn rows<'py>(&self, py: Python<'py>) -> (Vector<'py, usize>, Vector<'py, u32>) {
        let nodes = match &self.0 {
            Precision::Single(operator) => &operator.stack.nodes,
            Precision::Double(operator) => &operator.stack.nodes,
        };
        (nodes.offsets().to_pyarray(py), nodes.items().to_pyarray(py))
    }

    fn times<'py>(
        &self,
        block: Bound<'py, PyAny>,
        transposed: bool,
        n_jobs: Option<isize>,
    ) -> PyResult<Bound<'py, PyAny>> {
        match &self.0 {
            Precision::Single(operator) => operator.times(&block, transposed, n_jobs).map(Bound::into_any),
            Precision::Double(operator) => operator.times(&block, transposed, n_jobs).map(Bound::into_any),
        }
    }
}
