//! Scorers, each tied to the projection whose sets it scores.

use std::sync::Arc;

use numpy::{IntoPyArray, PyReadonlyArray1, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::prelude::*;

use super::arrays::{Matrix, Vector, to_matrix, to_vec};
use super::data::triangle_steps;
use super::run::run;
use crate::cliques::{self, Query, Search, Top};
use crate::ensure;
use crate::error::Result;
use crate::job::Job;
use crate::projection::Projection;
use crate::scores::{self, Linear, Scorer, Tally};

#[pyclass(name = "Scorer", module = "triadic._core", frozen)]
pub struct PyScorer {
    projection: Arc<Projection>,
    scorer: Arc<dyn Scorer>,
    /// What a linear scorer weighs; for any other, itself.
    features: Arc<dyn Scorer>,
}

impl PyScorer {
    pub fn new(projection: &Arc<Projection>, scorer: impl Scorer + 'static) -> Self {
        let scorer: Arc<dyn Scorer> = Arc::new(scorer);
        Self { projection: Arc::clone(projection), features: Arc::clone(&scorer), scorer }
    }

    fn check_size(&self, size: usize) -> Result<()> {
        ensure!(self.scorer.accepts(size), "this method scores only sets of the size that it was fitted for");
        Ok(())
    }

    fn search<T: Send>(
        &self,
        py: Python,
        task: &str,
        query: Query,
        n_jobs: Option<isize>,
        work: impl FnOnce(&Search, &dyn Scorer, &Job) -> Result<T> + Send,
    ) -> PyResult<T> {
        self.check_size(query.size)?;
        run(py, task, triangle_steps(&self.projection), n_jobs, |job| {
            work(&Search::new(&self.projection, query)?, &*self.scorer, job)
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
        let score = |job: &_| scores::score_ids(&*self.scorer, &self.projection.graph, &ids, size, job);
        Ok(run(py, "scoring", ids.len() * 10, n_jobs, score)?.into_pyarray(py))
    }

    fn top<'py>(
        &self,
        py: Python<'py>,
        query: Query,
        k: usize,
        n_jobs: Option<isize>,
    ) -> PyResult<(Matrix<'py, u32>, Vector<'py, f64>, usize)> {
        let Top { ids, scores, n_sets } =
            self.search(py, "ranking", query, n_jobs, |search, scorer, job| {
                cliques::top(search, scorer, k, job)
            })?;
        Ok((to_matrix(py, ids, query.size)?, scores.into_pyarray(py), n_sets))
    }

    /// Each column's mean and standard deviation.
    fn moments(&self, py: Python, query: Query, n_jobs: Option<isize>) -> PyResult<Vec<(f64, f64)>> {
        self.search(py, "standardising", query, n_jobs, scores::moments)
    }

    /// How many sets score between and at the ascending `levels`.
    fn tally<'py>(
        &self,
        py: Python<'py>,
        query: Query,
        levels: PyReadonlyArray1<f64>,
        n_jobs: Option<isize>,
    ) -> PyResult<Vector<'py, u64>> {
        let levels = to_vec(&levels);
        let tally =
            |search: &Search, scorer: &dyn Scorer, job: &Job| scores::tally(search, scorer, &levels, job);
        Ok(self.search(py, "back-testing", query, n_jobs, tally)?.into_pyarray(py))
    }

    /// The scorer of `columns @ weights + intercept`.
    fn linear(&self, weights: Vec<f64>, intercept: f64) -> PyResult<Self> {
        let scorer = Arc::new(Linear::new(Arc::clone(&self.scorer), weights, intercept)?);
        Ok(Self { scorer, ..self.features() })
    }

    fn features(&self) -> Self {
        let features = Arc::clone(&self.features);
        Self { projection: Arc::clone(&self.projection), scorer: Arc::clone(&features), features }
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
