//! Makes shards of events.

use numpy::{IntoPyArray, PyReadonlyArray1};
use pyo3::prelude::*;

use super::arrays::{SetsIn, SetsOut, Vector, from_lists, to_lists, to_vec};
use super::run::{LARGE, run};
use crate::data::fingerprint;
use crate::ensure;
use crate::lists::Lists;
use crate::sharded::{self, Arranged, Selection};

/// On a cluster, a task has one thread.
pub const ONE: Option<isize> = Some(1);

/// Groups, and where each came from.
pub type Selected<'py> = (SetsOut<'py>, Vector<'py, u32>);

pub fn from_selection(py: Python<'_>, selection: Selection) -> Selected<'_> {
    (from_lists(py, &selection.groups), selection.sources.into_pyarray(py))
}

pub fn to_groups(groups: &SetsIn, n_nodes: usize) -> PyResult<Lists<u32>> {
    let groups = to_lists(&groups.0, &groups.1)?;
    ensure!(groups.items().iter().all(|&id| (id as usize) < n_nodes), "a member is not one of the nodes");
    Ok(groups)
}

/// For each shard, the events that hold one of its nodes.
#[pyfunction]
pub fn deal<'py>(py: Python<'py>, events: SetsIn, n_shards: u32) -> PyResult<Vec<Selected<'py>>> {
    let events = to_lists(&events.0, &events.1)?;
    let shards = run(py, "sharding", LARGE, ONE, |job| sharded::deal(&events, n_shards, job))?;
    Ok(shards.into_iter().map(|shard| from_selection(py, shard)).collect())
}

/// The events' order and keys; their distinct groups, each with its first event; and each event's group.
type ArrangedArrays<'py> = (Vector<'py, u32>, Vector<'py, u64>, Selected<'py>, Vector<'py, u32>);

#[pyfunction]
pub fn arrange<'py>(
    py: Python<'py>,
    events: SetsIn,
    ages: PyReadonlyArray1<f64>,
    node_keys: PyReadonlyArray1<u64>,
) -> PyResult<ArrangedArrays<'py>> {
    let (events, ages, node_keys) = (to_lists(&events.0, &events.1)?, to_vec(&ages), to_vec(&node_keys));
    let Arranged { order, keys, groups, of_event } =
        run(py, "sharding", LARGE, ONE, |job| sharded::arrange(&events, &ages, &node_keys, job))?;
    Ok((order.into_pyarray(py), keys.into_pyarray(py), from_selection(py, groups), of_event.into_pyarray(py)))
}

/// The groups in the given order, without those that repeat an earlier one.
#[pyfunction]
pub fn first_groups<'py>(
    py: Python<'py>,
    groups: SetsIn,
    order: PyReadonlyArray1<u32>,
) -> PyResult<Selected<'py>> {
    let (groups, sources) = (to_lists(&groups.0, &groups.1)?, to_vec(&order));
    ensure!(sources.iter().all(|&group| (group as usize) < groups.len()), "there is no such group");
    let select =
        |job: &_| Selection { groups: groups.gathered(&sources, job)?, sources }.without_repeats(job);
    Ok(from_selection(py, run(py, "cutting groups", LARGE, ONE, select)?))
}

/// These events' term of the sums of one round of the nodes' keys.
#[pyfunction]
pub fn refine_keys<'py>(
    py: Python<'py>,
    n_nodes: usize,
    events: SetsIn,
    ages: PyReadonlyArray1<f64>,
    last: Option<PyReadonlyArray1<u64>>,
) -> PyResult<Vector<'py, u64>> {
    let (events, keys, last) =
        (to_groups(&events, n_nodes)?, fingerprint::of_events(&to_vec(&ages)), last.as_ref().map(to_vec));
    Ok(py.detach(|| fingerprint::refine(n_nodes, &events, &keys, last.as_deref())).into_pyarray(py))
}

#[pyfunction]
pub fn finish_keys<'py>(py: Python<'py>, sums: PyReadonlyArray1<u64>) -> Vector<'py, u64> {
    fingerprint::finish(&to_vec(&sums)).into_pyarray(py)
}
