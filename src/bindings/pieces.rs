//! The features of pairs, block by block. Pairs are rows of two indices into the given nodes.

use numpy::PyReadonlyArray2;
use pyo3::prelude::*;

use super::arrays::{Matrix, from_records, to_records};
use super::data::PyProjection;
use super::run::{LARGE, run};
use super::scorer::PyScorer;
use super::splitting::ONE;
use crate::history::Nodes;
use crate::job::Shard;
use crate::{ensure, features, sharded};

/// Pairs, and a row of numbers for each.
type Block<'py> = (PyReadonlyArray2<'py, u32>, PyReadonlyArray2<'py, f32>);

fn to_pairs(ends: &PyReadonlyArray2<u32>, nodes: &Nodes) -> PyResult<Vec<[u32; 2]>> {
    ensure!(ends.as_array().iter().all(|&u| (u as usize) < nodes.each.len()), "a pair holds an unknown node");
    to_records(ends)
}

/// The part of the pairs' overlaps that runs through one colour. `ties` are pairs with their sums.
#[pyfunction]
pub fn overlaps_through<'py>(
    py: Python<'py>,
    nodes: Nodes,
    pairs: PyReadonlyArray2<u32>,
    ties: Block,
    colour: Shard,
) -> PyResult<Matrix<'py, f32>> {
    let (pairs, ends, sums) = (to_pairs(&pairs, &nodes)?, to_pairs(&ties.0, &nodes)?, to_records(&ties.1)?);
    let find = |job: &_| sharded::overlaps_through(&nodes, &pairs, (&ends, &sums), colour, job);
    from_records(py, run(py, "describing pairs", LARGE, ONE, find)?)
}

/// The pairs' features, from their sums and their whole overlaps.
#[pyfunction]
pub fn describe_pairs<'py>(
    py: Python<'py>,
    nodes: Nodes,
    pairs: Block,
    overlaps: PyReadonlyArray2<f32>,
) -> PyResult<Matrix<'py, f32>> {
    let ends: Vec<_> = to_pairs(&pairs.0, &nodes)?.into_iter().map(Into::into).collect();
    let (sums, overlaps) = (to_records(&pairs.1)?, to_records(&overlaps)?);
    let describe = |job: &_| features::describe_pairs(&nodes, &ends, &sums, &overlaps, job);
    from_records(py, run(py, "describing pairs", LARGE, ONE, describe)?)
}

/// The scorer of the features of a piece's sets, from blocks of pairs with their features.
#[pyfunction]
pub fn piece_features(
    py: Python,
    piece: &PyProjection,
    nodes: Nodes,
    blocks: Vec<Block>,
) -> PyResult<PyScorer> {
    ensure!(nodes.each.len() == piece.0.graph.n_nodes(), "each node needs a row");
    let blocks = blocks.iter().map(|(ends, rows)| Ok((to_pairs(ends, &nodes)?, to_records(rows)?)));
    let blocks = blocks.collect::<PyResult<Vec<_>>>()?;
    let place = |job: &_| sharded::piece_features(&piece.0.graph, &nodes, &blocks, job);
    Ok(PyScorer::new(&piece.0, run(py, "describing pairs", LARGE, ONE, place)?))
}
