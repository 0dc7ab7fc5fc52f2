//! Fitting, storing and scoring with Volterra kernels.

use std::sync::Arc;

use numpy::{IntoPyArray, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyType};

use super::arrays::{Matrix, Vector, to_matrix, to_vec};
use super::data::{PyProjection, triangle_steps};
use super::run::{LARGE, run};
use super::scorer::PyScorer;
use crate::data::projection::Projection;
use crate::ensure;
use crate::job::Shard;
use crate::solver::{Newton, Penalty, Squared, Stop};
use crate::volterra::{self, Kernels, LargestKernel, LogKernels, Method, Term};

/// How events are weighted: one model is fitted for each half-life.
#[derive(FromPyObject)]
pub struct Weighting<'py> {
    half_lives: Vec<f64>,
    damp: bool,
    event_weights: Option<PyReadonlyArray1<'py, f64>>,
}

impl Weighting<'_> {
    fn group_weights(&self, py: Python, projection: &Projection) -> PyResult<Vec<Vec<f64>>> {
        let (damp, event_weights) = (self.damp, self.event_weights.as_ref().map(to_vec));
        let n_events = projection.ages.len();
        ensure!(
            event_weights.as_ref().is_none_or(|weights| weights.len() == n_events),
            "each event needs a weight"
        );
        let half_lives = &self.half_lives;
        run(py, "weighing events", n_events, None, |job| {
            job.map(
                half_lives.len(),
                || (),
                |(), index| {
                    let weights = projection.group_weights(half_lives[index], event_weights.as_deref());
                    Ok(if damp { weights.into_iter().map(f64::ln_1p).collect() } else { weights })
                },
            )
        })
    }
}

#[derive(FromPyObject)]
pub struct Settings {
    order: usize,
    l1: f64,
    ridge: f64,
    /// Algorithm 1's step, or `None` for Newton's method.
    step: Option<f64>,
    tol: f64,
    max_iter: usize,
}

#[pyfunction]
pub fn design_entries(projection: &PyProjection, order: usize) -> f64 {
    volterra::design_entries(&projection.0, order)
}

/// The sums of log kernels for each half-life; without `kernels`, all are estimated.
#[pyfunction]
pub fn log_kernels(
    py: Python,
    projection: &PyProjection,
    weighting: Weighting,
    kernels: Option<&PyKernels>,
    n_jobs: Option<isize>,
) -> PyResult<PyScorer> {
    let weights = weighting.group_weights(py, &projection.0)?;
    let kernels = kernels.map(|kernels| Arc::clone(&kernels.0));
    let prepare = |job: &_| LogKernels::new(&projection.0, &weights, kernels, job);
    Ok(PyScorer::new(
        &projection.0,
        run(py, "weighing pairs", triangle_steps(&projection.0), n_jobs, prepare)?,
    ))
}

/// Minimises `θᵀ gram θ / 2 - correlationsᵀ θ + l1 |θ|` from `start`.
#[pyfunction]
pub fn lasso<'py>(
    py: Python<'py>,
    gram: PyReadonlyArray2<f64>,
    correlations: PyReadonlyArray1<f64>,
    l1: f64,
    start: PyReadonlyArray1<f64>,
) -> PyResult<Vector<'py, f64>> {
    let (gram, correlations, mut theta) = (to_vec(&gram), to_vec(&correlations), to_vec(&start));
    ensure!(theta.len() == correlations.len(), "the start has the wrong length");
    let stop = Stop { tolerance: 1e-4 * l1, max_steps: 500 };
    run(py, "selecting terms", gram.len(), Some(1), |job| {
        let mut loss = Squared::new(&gram, &correlations)?;
        Newton::default().minimize(&mut loss, Penalty { l1, ridge: 0.0 }, stop, theta.as_chunks_mut().0, job)
    })?;
    Ok(theta.into_pyarray(py))
}

#[pyclass(name = "Kernels", module = "triadic._core", frozen)]
pub struct PyKernels(Arc<Kernels>);

#[pymethods]
impl PyKernels {
    #[new]
    fn load(state: &[u8]) -> PyResult<Self> {
        let kernels =
            postcard::from_bytes(state).map_err(|error| PyValueError::new_err(error.to_string()))?;
        Ok(Self(Arc::new(kernels)))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyType>, (Bound<'py, PyBytes>,))> {
        let state =
            postcard::to_allocvec(&*self.0).map_err(|error| PyValueError::new_err(error.to_string()))?;
        Ok((py.get_type::<Self>(), (PyBytes::new(py, &state),)))
    }

    #[staticmethod]
    fn fit(
        py: Python,
        projection: &PyProjection,
        weighting: Weighting,
        settings: Settings,
        shard: Shard,
        n_jobs: Option<isize>,
    ) -> PyResult<Self> {
        let Settings { order, l1, ridge, step, tol, max_iter } = settings;
        let weights = weighting.group_weights(py, &projection.0)?;
        let method = step.map_or(Method::Newton, |step| Method::Gradient { step });
        let (penalty, stop) = (Penalty { l1, ridge }, Stop { tolerance: tol, max_steps: max_iter });
        let settings = volterra::Settings { order, penalty, method, stop, shard };
        let kernels = run(py, "fitting kernels", LARGE, n_jobs, |job| {
            volterra::fit(&projection.0, &weights, settings, job)
        })?;
        Ok(Self(Arc::new(kernels)))
    }

    /// These kernels, with those of the other shards of the same fit.
    fn merged(&self, shards: Vec<PyRef<Self>>) -> Self {
        let mut all = Kernels::clone(&self.0);
        for shard in shards {
            all.absorb(&shard.0);
        }
        Self(Arc::new(all))
    }

    #[getter]
    fn n_steps(&self) -> usize {
        self.0.n_steps
    }

    #[getter]
    fn converged(&self) -> bool {
        self.0.converged
    }

    fn table<'py>(
        &self,
        py: Python<'py>,
        projection: &PyProjection,
        order: usize,
        weighting: usize,
    ) -> PyResult<(Matrix<'py, u32>, Vector<'py, f64>)> {
        ensure!(order <= Term::MAX_ORDER && weighting < self.0.n_weightings(), "there are no such kernels");
        let (ids, values) = run(py, "listing kernels", LARGE, Some(1), |job| {
            self.0.table(&projection.0.graph, order, weighting, job)
        })?;
        Ok((to_matrix(py, ids, order + 1)?, values.into_pyarray(py)))
    }

    fn largest(&self, projection: &PyProjection) -> PyScorer {
        PyScorer::new(&projection.0, LargestKernel::new(Arc::clone(&self.0)))
    }
}
