//! Makes the scorers of the baselines.

use std::sync::Arc;

use numpy::{IntoPyArray, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::arrays::{Csr, Matrix, Vector, to_matrix, to_vec, to_weighted_lists};
use super::data::{PyProjection, triangle_steps};
use super::run::{LARGE, run};
use super::scorer::PyScorer;
use crate::baselines::{self, Local, Measure, PairSum, Pairs, Resolvent};
use crate::ensure;

/// One column for each named heuristic; "profile" gives the logistic baseline's inputs.
#[pyfunction]
pub fn local(
    py: Python,
    projection: &PyProjection,
    names: Vec<String>,
    size: usize,
    n_jobs: Option<isize>,
) -> PyResult<PyScorer> {
    let measure = |name: &String| match name.as_str() {
        "harmonic_mean" => Ok(Measure::HarmonicMean),
        "geometric_mean" => Ok(Measure::GeometricMean),
        "arithmetic_mean" => Ok(Measure::ArithmeticMean),
        "common_neighbors" => Ok(Measure::CommonNeighbors),
        "jaccard" => Ok(Measure::Jaccard),
        "adamic_adar" => Ok(Measure::AdamicAdar),
        "preferential_attachment" => Ok(Measure::PreferentialAttachment),
        "event_attachment" => Ok(Measure::EventAttachment),
        "profile" => Ok(Measure::Profile(size)),
        other => Err(PyValueError::new_err(format!("{other:?} is not a local heuristic"))),
    };
    let measures = names.iter().map(measure).collect::<PyResult<_>>()?;
    let prepare = |job: &_| Local::new(Arc::clone(&projection.0), measures, job);
    Ok(PyScorer::new(
        &projection.0,
        run(py, "weighing pairs", triangle_steps(&projection.0), n_jobs, prepare)?,
    ))
}

/// Sums a value of each edge; sets with a pair that is no edge get NaN.
#[pyfunction]
pub fn edge_sum(projection: &PyProjection, values: PyReadonlyArray1<f64>) -> PyResult<PyScorer> {
    let mut values = to_vec(&values);
    values.push(f64::NAN);
    Ok(PyScorer::new(&projection.0, PairSum::new(&projection.0.graph, Pairs::Edges(values))?))
}

/// Sums entries below the diagonal of `values`, where `rows` gives each id's row.
#[pyfunction]
pub fn matrix_sum(
    projection: &PyProjection,
    values: PyReadonlyArray2<f32>,
    rows: PyReadonlyArray1<u32>,
) -> PyResult<PyScorer> {
    let (graph, rows) = (&projection.0.graph, to_vec(&rows));
    ensure!(rows.len() == graph.n_nodes(), "each node needs a row");
    let rows = graph.by_rank(&rows).map(|row| row as usize).collect();
    Ok(PyScorer::new(
        &projection.0,
        PairSum::new(graph, Pairs::Matrix { values: values.as_array().to_owned(), rows })?,
    ))
}

/// Entries of (I - N)⁻¹ at rows of `[row, column]`, for N as CSR arrays.
#[pyfunction]
pub fn resolvent_entries<'py>(
    py: Python<'py>,
    matrix: Csr<f32>,
    radius: f64,
    wanted: PyReadonlyArray2<u32>,
    n_steps: usize,
    n_jobs: Option<isize>,
) -> PyResult<Vector<'py, f64>> {
    let (resolvent, wanted) = (Resolvent::new(to_weighted_lists(&matrix)?, radius)?, to_vec(&wanted));
    let solve = |job: &_| resolvent.entries(wanted.as_chunks().0, n_steps, job);
    Ok(run(py, "summing walks", LARGE, n_jobs, solve)?.into_pyarray(py))
}

/// The `k` pairs that never met with the highest sum of their common neighbours' weights.
#[pyfunction]
pub fn top_new_pairs<'py>(
    py: Python<'py>,
    projection: &PyProjection,
    weights: PyReadonlyArray1<f64>,
    k: usize,
    n_jobs: Option<isize>,
) -> PyResult<(Vector<'py, f64>, Matrix<'py, u32>)> {
    let (graph, weights) = (&projection.0.graph, to_vec(&weights));
    ensure!(weights.len() == graph.n_nodes(), "each node needs a weight");
    let (scores, rows) =
        run(py, "ranking", LARGE, n_jobs, |job| baselines::top_new_pairs(graph, &weights, k, job))?;
    Ok((scores.into_pyarray(py), to_matrix(py, rows, 2)?))
}
