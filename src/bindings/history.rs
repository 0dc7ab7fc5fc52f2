//! A history, and the stages of the pipeline that read it: proposing and describing sets.

use std::sync::{Arc, OnceLock};

use numpy::{IntoPyArray, PyReadonlyArray1};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;

use super::arrays::{Matrix, Vector, from_lists, to_lists, to_matrix, to_vec};
pub use super::arrays::{SetsIn, SetsOut};
use super::data::{PyProjection, triangle_steps};
use super::query::PyRestriction;
use super::run::{LARGE, run};
use super::scorer::PyScorer;
use super::shard::Shards;
use crate::ensure;
use crate::error::Result;
use crate::features::{self, Column, Description, Features, Outline, Scope};
use crate::history::{Clock, Decay, History, Incidence, Lanes, Nodes, Timeline};
use crate::job::Job;
use crate::lists::Lists;
use crate::propose::{Growth, Restriction, Shares, Shortlist, Target};
use crate::sharded::Ranked;

/// Checks sets of ids, and gives each one's members the new numbers, ascending.
pub fn to_sets(sets: &SetsIn, n_nodes: usize, number: impl Fn(u32) -> u32) -> PyResult<Lists<u32>> {
    let sets = to_lists(&sets.0, &sets.1)?;
    ensure!(sets.items().iter().all(|&id| (id as usize) < n_nodes), "a set holds an unknown node");
    ensure!(sets.iter().all(|set| set.len() > 1), "a set must have two or more nodes");
    let sets = sets.renumbered(number);
    ensure!(sets.iter().all(|set| set.is_sorted_by(|a, b| a < b)), "a set holds the same node twice");
    Ok(sets)
}

pub fn scope(full: bool) -> Scope {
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

/// The half-lives and their floors.
impl<'py> FromPyObject<'_, 'py> for Decay {
    type Error = PyErr;

    fn extract(decay: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let (half_lives, floors): (Lanes, Lanes) = decay.extract()?;
        Ok(Self { half_lives, floors })
    }
}

/// The events' times and the present.
impl<'py> FromPyObject<'_, 'py> for Clock {
    type Error = PyErr;

    fn extract(clock: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let (times, now): (PyReadonlyArray1<f64>, f64) = clock.extract()?;
        Ok(Self { times: to_vec(&times), now })
    }
}

enum Past {
    /// With the shares, once a search has needed them.
    Whole(Box<History>, OnceLock<Shares>),
    Sharded(Ranked, Shards),
}

#[pyclass(name = "History", module = "triadic._core", frozen)]
pub struct PyHistory(Past);

impl Past {
    fn nodes(&self) -> &Nodes {
        match self {
            Self::Whole(history, _) => &history.nodes,
            Self::Sharded(ranked, _) => &ranked.nodes,
        }
    }

    fn ids(&self) -> &[u32] {
        match self {
            Self::Whole(history, _) => history.projection.graph.ids(),
            Self::Sharded(ranked, _) => &ranked.ids,
        }
    }

    fn rank(&self, id: u32) -> u32 {
        match self {
            Self::Whole(history, _) => history.projection.graph.rank(id),
            Self::Sharded(ranked, _) => ranked.ranks[id as usize],
        }
    }

    fn to_ranks(&self, sets: &SetsIn) -> PyResult<Lists<u32>> {
        to_sets(sets, self.ids().len(), |id| self.rank(id))
    }

    fn to_ids<'py>(&self, py: Python<'py>, sets: &Lists<u32>) -> SetsOut<'py> {
        from_lists(py, &sets.renumbered(|u| self.ids()[u as usize]))
    }

    /// Shards are waited for on the calling thread, where Python hears Ctrl-C.
    fn run<T: Send>(
        &self,
        py: Python,
        task: &str,
        steps: usize,
        n_jobs: Option<isize>,
        work: impl FnOnce(&Job) -> Result<T> + Send,
    ) -> PyResult<T> {
        match self {
            Self::Whole(history, _) => {
                run(py, task, steps.saturating_add(history.groups.len()), n_jobs, work)
            }
            Self::Sharded(..) => Ok(py.detach(|| work(&Job::new(1)))?),
        }
    }

    fn describe(&self, sets: &Lists<u32>, scope: Scope, job: &Job) -> Result<Description> {
        let outline = Outline::new(sets, scope, job)?;
        let findings = match self {
            Self::Whole(history, _) => outline.look_up(history, job)?,
            Self::Sharded(_, shards) => shards.look_up(&outline)?,
        };
        Description::new(outline, findings, self.nodes(), job)
    }

    fn with_shortlist<T>(
        &self,
        target: Target,
        restriction: &Restriction,
        job: &Job,
        work: impl FnOnce(Shortlist) -> Result<T>,
    ) -> Result<T> {
        let nodes = self.nodes();
        match self {
            Self::Whole(history, kept) => {
                let shares = if let Some(shares) = kept.get() {
                    shares
                } else {
                    let shares = Shares::of_history(history, job)?;
                    kept.get_or_init(|| shares)
                };
                let incidence = Incidence::new(&history.projection.groups, &history.projection.memberships);
                let growth = Growth { incidence, groups: &history.groups, shares, restriction };
                work(Shortlist {
                    ask: &|request, limit| growth.answer(request, limit, job),
                    nodes,
                    target,
                    restriction,
                })
            }
            Self::Sharded(_, shards) => work(Shortlist {
                ask: &|request, limit| shards.answer(request, limit, restriction),
                nodes,
                target,
                restriction,
            }),
        }
    }
}

#[pymethods]
impl PyHistory {
    #[new]
    fn new(
        py: Python,
        projection: &PyProjection,
        decay: Decay,
        clock: Option<Clock>,
        n_jobs: Option<isize>,
    ) -> PyResult<Self> {
        let projection = &projection.0;
        let sum = |job: &_| {
            History::new(
                Arc::clone(projection),
                &Timeline::new(&projection.ages, clock.as_ref(), decay)?,
                job,
            )
        };
        let history = run(py, "summing the past", triangle_steps(projection), n_jobs, sum)?;
        Ok(Self(Past::Whole(Box::new(history), OnceLock::new())))
    }

    /// A history of which only the nodes are here. All else is asked of `shards`.
    #[staticmethod]
    fn of_shards(nodes: Nodes, shards: Py<PyAny>) -> Self {
        Self(Past::Sharded(Ranked::new(&nodes), Shards(shards)))
    }

    /// The scorer of the features of an enumeration's sets.
    fn features(&self, py: Python, n_jobs: Option<isize>) -> PyResult<PyScorer> {
        let Past::Whole(history, _) = &self.0 else {
            return Err(PyTypeError::new_err("the cliques of shards are scored piece by piece"));
        };
        let (projection, prepare) = (&history.projection, |job: &_| Features::of_graph(history, job));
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
        let sets = self.0.to_ranks(&sets)?;
        let describe = |job: &_| self.0.describe(&sets, scope(full), job)?.matrix(job);
        to_matrix(
            py,
            self.0.run(py, "describing sets", 100 * sets.len(), n_jobs, describe)?,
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
        let sets = self.0.to_ranks(&sets)?;
        let score = |job: &_| self.0.describe(&sets, Scope::Full, job)?.weighted(&weights, job);
        Ok(self.0.run(py, "scoring", 100 * sets.len(), n_jobs, score)?.into_pyarray(py))
    }

    /// Up to about `limit` sets, the most promising first.
    fn propose<'py>(
        &self,
        py: Python<'py>,
        target: Target,
        limit: usize,
        n_jobs: Option<isize>,
    ) -> PyResult<SetsOut<'py>> {
        let sets = self.0.run(py, "proposing sets", LARGE, n_jobs, |job| {
            self.0.with_shortlist(target, &Restriction::default(), job, |list| list.propose(limit, job))
        })?;
        Ok(self.0.to_ids(py, &sets))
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
        let (target, restriction) = (wanted.0, wanted.1.by_ranks(self.0.ids(), |id| self.0.rank(id))?);
        let (sets, scores) = self.0.run(py, "searching", LARGE, n_jobs, |job| {
            let score = |sets: &_| self.0.describe(sets, Scope::Full, job)?.weighted(&weights, job);
            self.0.with_shortlist(target, &restriction, job, |list| list.search(k, limit, score, job))
        })?;
        Ok((self.0.to_ids(py, &sets), scores.into_pyarray(py)))
    }
}
