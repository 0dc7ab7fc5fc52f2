//! Scorers, each tied to the projection whose sets it scores.

use std::sync::Arc;

use numpy::{IntoPyArray, PyReadonlyArray1, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::prelude::*;

use super::arrays::{Matrix, TopArrays, Vector, to_vec, top_to_arrays};
use super::data::triangle_steps;
use super::query::PyQuery;
use super::run::run;
use crate::data::projection::Projection;
use crate::ensure;
use crate::error::Result;
use crate::job::Job;
use crate::propose::Cliques;
use crate::scorer::{Linear, Scorer, score_ids};
use crate::select::{self, Tally};

#[pyclass(name = "Scorer", module = "triadic._core", frozen)]
pub struct PyScorer {
    projection: Arc<Projection>,
    scorer: Arc<dyn Scorer>,
    /// What a linear scorer weighs; for any other, itself.
    inputs: Arc<dyn Scorer>,
}

impl PyScorer {
    pub fn new(projection: &Arc<Projection>, scorer: impl Scorer + 'static) -> Self {
        let scorer: Arc<dyn Scorer> = Arc::new(scorer);
        Self { projection: Arc::clone(projection), inputs: Arc::clone(&scorer), scorer }
    }

    fn check_size(&self, size: usize) -> Result<()> {
        ensure!(self.scorer.accepts(size), "this method scores only sets of the size that it was fitted for");
        Ok(())
    }

    fn stream<T: Send>(
        &self,
        py: Python,
        task: &str,
        query: PyQuery,
        n_jobs: Option<isize>,
        work: impl FnOnce(&Cliques, &dyn Scorer, &Job) -> Result<T> + Send,
    ) -> PyResult<T> {
        self.check_size(query.size())?;
        run(py, task, triangle_steps(&self.projection), n_jobs, |job| {
            work(&query.source(&self.projection)?, &*self.scorer, job)
        })
    }
}

#[pymethods]
impl PyScorer {
    /// Sets × columns, for rows of ids.
    fn score<'py>(
        &self,
        py: Python<'py>,
        ids: PyReadonlyArray2<u32>,
        n_jobs: Option<isize>,
    ) -> PyResult<Matrix<'py, f64>> {
        let (size, ids) = (ids.shape()[1], to_vec(&ids));
        self.check_size(size)?;
        let score = |job: &_| score_ids(&*self.scorer, &self.projection.graph, &ids, size, job);
        Ok(run(py, "scoring", ids.len() * 10, n_jobs, score)?.into_pyarray(py))
    }

    fn top<'py>(
        &self,
        py: Python<'py>,
        query: PyQuery,
        k: usize,
        n_jobs: Option<isize>,
    ) -> PyResult<TopArrays<'py>> {
        let size = query.size();
        let top = self.stream(py, "ranking", query, n_jobs, |source, scorer, job| {
            select::top(source, scorer, k, job)
        })?;
        top_to_arrays(py, top, size)
    }

    /// Each column's mean and standard deviation.
    fn moments(&self, py: Python, query: PyQuery, n_jobs: Option<isize>) -> PyResult<Vec<(f64, f64)>> {
        self.stream(py, "standardising", query, n_jobs, |source, scorer, job| {
            select::moments(source, scorer, job)
        })
    }

    /// How many sets score between and at the ascending `levels`.
    fn tally<'py>(
        &self,
        py: Python<'py>,
        query: PyQuery,
        levels: PyReadonlyArray1<f64>,
        n_jobs: Option<isize>,
    ) -> PyResult<Vector<'py, u64>> {
        let levels = to_vec(&levels);
        let tally =
            |source: &Cliques, scorer: &dyn Scorer, job: &Job| select::tally(source, scorer, &levels, job);
        Ok(self.stream(py, "back-testing", query, n_jobs, tally)?.into_pyarray(py))
    }

    /// The scorer of `columns @ weights + intercept`.
    fn linear(&self, weights: Vec<f64>, intercept: f64) -> PyResult<Self> {
        let scorer = Arc::new(Linear::new(Arc::clone(&self.scorer), weights, intercept)?);
        Ok(Self { scorer, ..self.inputs() })
    }

    fn inputs(&self) -> Self {
        let inputs = Arc::clone(&self.inputs);
        Self { projection: Arc::clone(&self.projection), scorer: Arc::clone(&inputs), inputs }
    }
}

/// As `Scorer.tally`, for scores that were computed elsewhere.
#[pyfunction]
pub fn tally<'py>(
    py: Python<'py>,
    scores: PyReadonlyArray1<f64>,
    levels: PyReadonlyArray1<f64>,
) -> Vector<'py, u64> {
    let levels = to_vec(&levels);
    let mut tally = Tally::new(&levels);
    tally.add(&to_vec(&scores));
    tally.counts.into_pyarray(py)
}
