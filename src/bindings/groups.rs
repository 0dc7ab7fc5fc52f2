//! Groups as lists of members: which are equal, their pairs, their labels, and what they connect.

use numpy::{IntoPyArray, PyReadonlyArray1, ToPyArray};
use pyo3::prelude::*;

use super::arrays::{Matrix, Vector, to_lists, to_matrix, to_vec};
use super::run::run;
use crate::community;
use crate::distinct::distinct;

/// Where each group starts, and the ascending members of all.
type Groups<'py> = (PyReadonlyArray1<'py, usize>, PyReadonlyArray1<'py, u32>);

/// Numbers equal groups alike, in the order in which they first occur.
#[pyfunction]
pub fn number_groups<'py>(
    py: Python<'py>,
    groups: Groups,
    n_jobs: Option<isize>,
) -> PyResult<Vector<'py, u32>> {
    let groups = to_lists(&groups.0, &groups.1)?;
    let number = |job: &_| distinct(groups.len(), |group| &groups[group], job);
    Ok(run(py, "finding groups", groups.len(), n_jobs, number)?.codes.into_pyarray(py))
}

/// A nodes × nodes matrix, as its CSR arrays.
#[pyfunction]
pub fn pair_sums<'py>(
    py: Python<'py>,
    groups: Groups,
    weights: PyReadonlyArray1<f64>,
    n_nodes: usize,
    n_jobs: Option<isize>,
) -> PyResult<(Vector<'py, usize>, Vector<'py, u32>, Vector<'py, f64>)> {
    let (groups, weights) = (to_lists(&groups.0, &groups.1)?, to_vec(&weights));
    let sum = |job: &_| {
        let pairs = community::pair_sums(&groups, &weights, n_nodes, job)?;
        let items = pairs.items();
        let parts = job
            .join(|| items.iter().map(|pair| pair.0).collect(), || items.iter().map(|pair| pair.1).collect());
        Ok((pairs, parts))
    };
    let steps = groups.iter().map(|group| group.len().pow(2)).sum::<usize>() / 4;
    let (pairs, (others, sums)): (_, (Vec<u32>, Vec<f64>)) = run(py, "finding pairs", steps, n_jobs, sum)?;
    Ok((pairs.offsets().to_pyarray(py), others.into_pyarray(py), sums.into_pyarray(py)))
}

/// Rows of a period, a label and a number of members, and the weight of the groups that have each.
#[pyfunction]
pub fn compositions<'py>(
    py: Python<'py>,
    groups: Groups,
    weights: PyReadonlyArray1<f64>,
    periods: PyReadonlyArray1<u32>,
    labels: PyReadonlyArray1<u32>,
    k: usize,
    n_jobs: Option<isize>,
) -> PyResult<(Matrix<'py, u32>, Vector<'py, f64>)> {
    let groups = to_lists(&groups.0, &groups.1)?;
    let (weights, periods, labels) = (to_vec(&weights), to_vec(&periods), to_vec(&labels));
    let count = |job: &_| community::compositions(&groups, &weights, &periods, &labels, k, job);
    let (cells, sums): (Vec<_>, Vec<_>) =
        run(py, "weighing evidence", groups.len(), n_jobs, count)?.into_iter().unzip();
    Ok((to_matrix(py, cells.into_flattened(), 3)?, sums.into_pyarray(py)))
}

/// Each node's component, if the nodes of each list are joined to its anchor.
#[pyfunction]
pub fn components<'py>(
    py: Python<'py>,
    lists: Groups,
    anchors: PyReadonlyArray1<u32>,
    n_nodes: usize,
) -> PyResult<Vector<'py, u32>> {
    let (lists, anchors) = (to_lists(&lists.0, &lists.1)?, to_vec(&anchors));
    Ok(py.detach(|| community::components(&lists, &anchors, n_nodes))?.into_pyarray(py))
}
