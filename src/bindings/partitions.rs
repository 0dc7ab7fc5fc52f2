//! The search for partitions: ties, their dense groups, refinement, k-means and consensus.

use numpy::{IntoPyArray, PyReadonlyArray1, PyReadonlyArray2, PyUntypedArrayMethods, ToPyArray};
use pyo3::prelude::*;

use super::arrays::{Csr, Matrix, Vector, to_matrix, to_vec, to_weighted_lists};
use super::community::MAX_TABLE_GROUPS;
use super::data::{PyProjection, triangle_steps};
use super::run::run;
use crate::community::{self, Balance, Dendrogram, Factor, KMeans, Louvain, Refinement, Ties, Triangles};
use crate::ensure;
use crate::job::Job;

/// A step of `run` is worth this many reads of a tie, or of a coordinate.
const READS_PER_STEP: usize = 8;

fn to_runs(runs: &PyReadonlyArray2<u32>) -> Vec<Vec<u32>> {
    runs.as_array().rows().into_iter().map(|labels| labels.to_vec()).collect()
}

#[pyclass(name = "Triangles", module = "triadic._core", frozen)]
pub struct PyTriangles(Triangles);

#[pymethods]
impl PyTriangles {
    #[new]
    fn new(
        py: Python,
        projection: &PyProjection,
        weights: PyReadonlyArray1<f32>,
        counts: PyReadonlyArray1<u32>,
        seed: u64,
        n_jobs: Option<isize>,
    ) -> PyResult<Self> {
        let (weights, counts) = (to_vec(&weights), to_vec(&counts));
        let gather = |job: &_| community::sample_triangles(&projection.0, &weights, &counts, seed, job);
        Ok(Self(run(py, "weighing triangles", triangle_steps(&projection.0), n_jobs, gather)?))
    }
}

fn for_table(triangles: Option<&PyTriangles>, k: usize) -> PyResult<Option<&Triangles>> {
    ensure!(
        k <= MAX_TABLE_GROUPS || triangles.is_none(),
        "a table of triples is limited to {MAX_TABLE_GROUPS} groups"
    );
    Ok(triangles.map(|own| &own.0))
}

#[pyclass(name = "Dendrograms", module = "triadic._core", frozen)]
pub struct PyDendrograms(Vec<Dendrogram>);

#[pymethods]
impl PyDendrograms {
    /// Each run's number of groups.
    fn n_groups(&self) -> Vec<usize> {
        self.0.iter().map(|run| run.n_groups).collect()
    }

    /// The lowest resolution of any run.
    fn resolution(&self) -> f64 {
        self.0.iter().map(|run| run.resolution).fold(f64::INFINITY, f64::min)
    }

    /// Runs × nodes: the labels at `k` groups, of the runs that have so many.
    fn cut<'py>(
        &self,
        py: Python<'py>,
        k: usize,
        ward: bool,
        min_size: f64,
        n_jobs: Option<isize>,
    ) -> PyResult<Matrix<'py, u32>> {
        let enough: Vec<_> = self.0.iter().filter(|run| run.n_groups >= k).collect();
        let cut = |job: &Job| {
            job.map(enough.len(), || (), |(), run| enough[run].cut(k, Balance { ward, min_size }, job))
        };
        let runs =
            run(py, "merging groups", enough.iter().map(|run| run.n_groups.pow(2)).sum(), n_jobs, cut)?;
        to_matrix(py, runs.concat(), runs.first().map_or(0, Vec::len))
    }
}

#[pyclass(name = "Ties", module = "triadic._core", frozen)]
pub struct PyTies(Ties);

/// Labels; the gains on ties and on triangles; and each group's observed and expected weight inside.
type Refined<'py> = (Vector<'py, u32>, f64, f64, Matrix<'py, f64>);

impl PyTies {
    fn steps(&self, passes: usize) -> usize {
        self.0.n_entries() * passes / READS_PER_STEP
    }
}

#[pymethods]
impl PyTies {
    /// Takes CSR arrays with a row for each node; the two factors also have their numbers of columns.
    #[new]
    fn new(edges: Csr<f32>, large: (Csr<f32>, usize), chance: (Csr<f32>, usize)) -> PyResult<Self> {
        let factor =
            |(rows, width): (Csr<f32>, usize)| PyResult::Ok(Factor::new(to_weighted_lists(&rows)?, width)?);
        Ok(Self(Ties::new(to_weighted_lists(&edges)?, factor(large)?, factor(chance)?)?))
    }

    fn times<'py>(
        &self,
        py: Python<'py>,
        block: PyReadonlyArray2<f32>,
        scales: PyReadonlyArray1<f32>,
        less_chance: bool,
        n_jobs: Option<isize>,
    ) -> PyResult<Matrix<'py, f32>> {
        let (width, block, scales) = (block.shape()[1], to_vec(&block), to_vec(&scales));
        let multiply = |job: &_| self.0.times(block, width, &scales, less_chance, job);
        // Vector instructions take 32 columns in one read.
        to_matrix(py, run(py, "finding eigenvectors", self.steps(width) / 32, n_jobs, multiply)?, width)
    }

    /// `settings` are the fields of `Louvain`, in their order.
    fn dendrograms(
        &self,
        py: Python,
        at_least: usize,
        settings: (usize, f64, f64, usize, usize, u64),
        n_jobs: Option<isize>,
    ) -> PyResult<PyDendrograms> {
        let (runs, resolution, growth, max_sweeps, partners, seed) = settings;
        let settings = Louvain { runs, resolution, growth, max_sweeps, partners, seed };
        let find = |job: &_| community::dendrograms(&self.0, at_least, settings, job);
        Ok(PyDendrograms(run(py, "finding dense groups", self.steps(8 * runs), n_jobs, find)?))
    }

    /// Refines each start: its labels, whether triangles take part in the moves, and the most sweeps.
    fn refine<'py>(
        &self,
        py: Python<'py>,
        triangles: Option<&PyTriangles>,
        starts: Vec<(PyReadonlyArray1<u32>, bool, usize)>,
        k: usize,
        tolerance: f64,
        n_jobs: Option<isize>,
    ) -> PyResult<Vec<Refined<'py>>> {
        let (triangles, passes) =
            (for_table(triangles, k)?, starts.iter().map(|start| 1 + start.2.min(3)).sum());
        let read = |(labels, by_triangles, max_sweeps)| {
            (to_vec(&labels), Refinement { by_triangles, max_sweeps, tolerance })
        };
        let starts: Vec<_> = starts.into_iter().map(read).collect();
        let fits = run(py, "refining groups", self.steps(passes), n_jobs, |job| {
            let refine = |(): &mut (), index: usize| {
                community::refine(&self.0, triangles, starts[index].0.clone(), k, starts[index].1, job)
            };
            job.map(starts.len(), || (), refine)
        })?;
        let write = |fit: community::Fit| {
            let inside = to_matrix(py, fit.inside.into_flattened(), 2)?;
            Ok((fit.labels.into_pyarray(py), fit.edge_gain, fit.triangle_gain, inside))
        };
        fits.into_iter().map(write).collect()
    }

    fn posteriors<'py>(
        &self,
        py: Python<'py>,
        triangles: Option<&PyTriangles>,
        labels: PyReadonlyArray1<u32>,
        k: usize,
        dispersion: f32,
        n_jobs: Option<isize>,
    ) -> PyResult<Vector<'py, f32>> {
        let (triangles, labels) = (for_table(triangles, k)?, to_vec(&labels));
        let weigh = |job: &_| community::posteriors(&self.0, triangles, labels, k, dispersion, job);
        Ok(run(py, "weighing labels", self.steps(2), n_jobs, weigh)?.into_pyarray(py))
    }

    /// Where each node's entries start; their groups; and their shares, observed and expected weights.
    fn memberships<'py>(
        &self,
        py: Python<'py>,
        labels: PyReadonlyArray1<u32>,
        k: usize,
        units: PyReadonlyArray1<f32>,
        n_jobs: Option<isize>,
    ) -> PyResult<(Vector<'py, usize>, Vector<'py, u32>, Matrix<'py, f32>)> {
        let (labels, units) = (to_vec(&labels), to_vec(&units));
        let mix = |job: &_| community::memberships(&self.0, labels, k, &units, job);
        let found = run(py, "finding memberships", self.steps(100), n_jobs, mix)?;
        let groups: Vec<u32> = found.items().iter().map(|entry| entry.group).collect();
        let values = found.items().iter().flat_map(|entry| [entry.share, entry.observed, entry.expected]);
        Ok((found.offsets().to_pyarray(py), groups.into_pyarray(py), to_matrix(py, values.collect(), 3)?))
    }
}

/// Runs × points. `settings` are the fields of `KMeans`, in their order.
#[pyfunction]
pub fn k_means<'py>(
    py: Python<'py>,
    points: PyReadonlyArray2<f32>,
    k: usize,
    settings: (usize, usize, f64, usize, u64),
    n_jobs: Option<isize>,
) -> PyResult<Matrix<'py, u32>> {
    let (runs, sample, tolerance, max_steps, seed) = settings;
    let (settings, n, width) =
        (KMeans { runs, sample, tolerance, max_steps, seed }, points.shape()[0], points.shape()[1]);
    let points = to_vec(&points);
    let steps = points.len().saturating_mul(k).saturating_mul(runs) / READS_PER_STEP;
    let cluster = |job: &_| community::k_means(points, width, k, settings, job);
    to_matrix(py, run(py, "running k-means", steps, n_jobs, cluster)?.concat(), n)
}

#[pyfunction]
pub fn consensus<'py>(
    py: Python<'py>,
    runs: PyReadonlyArray2<u32>,
    k: usize,
    starts: usize,
    max_steps: usize,
    n_jobs: Option<isize>,
) -> PyResult<Vector<'py, u32>> {
    let (steps, runs) = (runs.len() / 2, to_runs(&runs));
    let vote = |job: &_| community::consensus(&runs, k, starts, max_steps, job);
    Ok(run(py, "finding a consensus", steps, n_jobs, vote)?.into_pyarray(py))
}

#[pyfunction]
pub fn support<'py>(
    py: Python<'py>,
    runs: PyReadonlyArray2<u32>,
    labels: PyReadonlyArray1<u32>,
    k: usize,
) -> PyResult<Vector<'py, f32>> {
    Ok(community::support(&to_runs(&runs), &to_vec(&labels), k)?.into_pyarray(py))
}
