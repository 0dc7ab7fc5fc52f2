//! A history, and the stages of the pipeline that read it: proposing and describing sets.

use std::sync::Arc;

use numpy::{IntoPyArray, PyReadonlyArray1, ToPyArray};
use pyo3::prelude::*;

use super::arrays::{Matrix, Vector, to_lists, to_matrix, to_vec};
use super::data::{PyProjection, triangle_steps};
use super::query::PyRestriction;
use super::run::{LARGE, run};
use super::scorer::PyScorer;
use crate::data::graph::Graph;
use crate::ensure;
use crate::features::{self, Column, Description, Features, Scope};
use crate::history::{Clock, Decay, History, Lanes, Timeline};
use crate::lists::Lists;
use crate::propose::{Growth, Restriction, Shortlist, Target};

/// Sets of any sizes: where each starts, and their members' ids.
pub type SetsIn<'py> = (PyReadonlyArray1<'py, usize>, PyReadonlyArray1<'py, u32>);
pub type SetsOut<'py> = (Vector<'py, usize>, Vector<'py, u32>);

fn to_ids<'py>(py: Python<'py>, graph: &Graph, sets: &Lists<u32>) -> SetsOut<'py> {
    let ids = sets.renumbered(|u| graph.id(u));
    (ids.offsets().to_pyarray(py), ids.items().to_pyarray(py))
}

/// Checks sets of ids, and gives each one's members the new numbers, ascending.
pub fn to_sets(sets: &SetsIn, n_nodes: usize, number: impl Fn(u32) -> u32) -> PyResult<Lists<u32>> {
    let sets = to_lists(&sets.0, &sets.1)?;
    ensure!(sets.items().iter().all(|&id| (id as usize) < n_nodes), "a set holds an unknown node");
    ensure!(sets.iter().all(|set| set.len() > 1), "a set must have two or more nodes");
    let sets = sets.renumbered(number);
    ensure!(sets.iter().all(|set| set.is_sorted_by(|a, b| a < b)), "a set holds the same node twice");
    Ok(sets)
}

fn scope(full: bool) -> Scope {
    if full { Scope::Full } else { Scope::Streamed }
}

/// Each column's subject, name, position of its half-life, and statistic.
pub type Names = Vec<(&'static str, &'static str, Option<usize>, &'static str)>;

pub fn to_names(columns: &[Column]) -> Names {
    columns.iter().map(|own| (own.subject, own.feature, own.lane, own.statistic)).collect()
}

#[pyfunction]
pub fn feature_names(full: bool) -> Names {
    to_names(&features::columns(scope(full)))
}

#[pyclass(name = "History", module = "triadic._core", frozen)]
pub struct PyHistory(History);

impl PyHistory {
    fn graph(&self) -> &Graph {
        &self.0.projection.graph
    }

    fn ranked(&self, sets: &SetsIn) -> PyResult<Lists<u32>> {
        to_sets(sets, self.graph().n_nodes(), |id| self.graph().rank(id))
    }
}

#[pymethods]
impl PyHistory {
    /// `decay` holds the half-lives and their floors; `clock`, the events' times and the present.
    #[new]
    fn new(
        py: Python,
        projection: &PyProjection,
        decay: (Lanes, Lanes),
        clock: Option<(PyReadonlyArray1<f64>, f64)>,
        n_jobs: Option<isize>,
    ) -> PyResult<Self> {
        let clock = clock.map(|(times, now)| Clock { times: to_vec(&times), now });
        let (projection, decay) = (&projection.0, Decay { half_lives: decay.0, floors: decay.1 });
        let sum = |job: &_| {
            History::new(Arc::clone(projection), Timeline::new(&projection.ages, clock.as_ref(), decay)?, job)
        };
        Ok(Self(run(py, "summing the past", triangle_steps(projection), n_jobs, sum)?))
    }

    /// The scorer of the features of an enumeration's sets.
    fn features(&self, py: Python, n_jobs: Option<isize>) -> PyResult<PyScorer> {
        let (projection, prepare) = (&self.0.projection, |job: &_| Features::of_graph(&self.0, job));
        Ok(PyScorer::new(
            projection,
            run(py, "describing pairs", triangle_steps(projection), n_jobs, prepare)?,
        ))
    }

    /// Sets × features.
    fn describe<'py>(
        &self,
        py: Python<'py>,
        sets: SetsIn,
        full: bool,
        n_jobs: Option<isize>,
    ) -> PyResult<Matrix<'py, f32>> {
        let sets = self.ranked(&sets)?;
        let describe = |job: &_| Description::new(&self.0, &sets, scope(full), job)?.matrix(job);
        to_matrix(
            py,
            run(py, "describing sets", 100 * sets.len() + self.0.groups.len(), n_jobs, describe)?,
            scope(full).width(),
        )
    }

    /// Each set's weighted sum of all its features.
    fn score<'py>(
        &self,
        py: Python<'py>,
        sets: SetsIn,
        weights: Vec<f64>,
        n_jobs: Option<isize>,
    ) -> PyResult<Vector<'py, f64>> {
        let sets = self.ranked(&sets)?;
        let score = |job: &_| Description::new(&self.0, &sets, Scope::Full, job)?.weighted(&weights, job);
        Ok(run(py, "scoring", 100 * sets.len() + self.0.groups.len(), n_jobs, score)?.into_pyarray(py))
    }

    /// Up to about `limit` sets, the most promising first.
    fn propose<'py>(
        &self,
        py: Python<'py>,
        target: Target,
        limit: usize,
        n_jobs: Option<isize>,
    ) -> PyResult<SetsOut<'py>> {
        let sets = run(py, "proposing sets", LARGE, n_jobs, |job| {
            Shortlist { growth: &Growth::new(&self.0, job)?, target, restriction: &Restriction::default() }
                .propose(limit, job)
        })?;
        Ok(to_ids(py, self.graph(), &sets))
    }

    /// The best `k` sets by a weighted sum of their features, from about `limit` proposals.
    fn search<'py>(
        &self,
        py: Python<'py>,
        wanted: (Target, PyRestriction),
        weights: Vec<f64>,
        k: usize,
        limit: usize,
        n_jobs: Option<isize>,
    ) -> PyResult<(SetsOut<'py>, Vector<'py, f64>)> {
        let (target, restriction) = wanted;
        let (sets, scores) = run(py, "searching", LARGE, n_jobs, |job| {
            let (growth, restriction) = (&Growth::new(&self.0, job)?, &restriction.ranked(self.graph())?);
            let score = |sets: &_| Description::new(&self.0, sets, Scope::Full, job)?.weighted(&weights, job);
            Shortlist { growth, target, restriction }.search(k, limit, score, job)
        })?;
        Ok((to_ids(py, self.graph(), &sets), scores.into_pyarray(py)))
    }
}
