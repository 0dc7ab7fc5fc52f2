//! Events, their projection, and searches on it.

use std::sync::Arc;

use numpy::{IntoPyArray, PyReadonlyArray1, PyReadonlyArray2, ToPyArray};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::arrays::{Matrix, Vector, to_lists, to_matrix, to_vec};
use super::run::run;
use crate::cliques::{self, Kind, Query, Search, Shard};
use crate::contacts;
use crate::distinct::{Distinct, distinct};
use crate::ensure;
use crate::events::Events;
use crate::graph::Graph;
use crate::projection::Projection;

#[pyclass(name = "Events", module = "triadic._core", frozen)]
pub struct PyEvents(pub Events);

#[pymethods]
impl PyEvents {
    /// The events in canonical order, and each one's position in the input.
    #[staticmethod]
    fn sort<'py>(
        py: Python<'py>,
        n_nodes: usize,
        offsets: PyReadonlyArray1<usize>,
        members: PyReadonlyArray1<u32>,
        times: PyReadonlyArray1<i64>,
    ) -> PyResult<(Self, Vector<'py, u32>)> {
        let (groups, times) = (to_lists(&offsets, &members)?, to_vec(&times));
        let steps = groups.items().len() + times.len();
        let (events, order) =
            run(py, "sorting events", steps, None, |job| Events::new(n_nodes, &groups, &times, job))?;
        Ok((Self(events), order.into_pyarray(py)))
    }

    fn offsets<'py>(&self, py: Python<'py>) -> Vector<'py, usize> {
        self.0.groups().offsets().to_pyarray(py)
    }

    fn members<'py>(&self, py: Python<'py>) -> Vector<'py, u32> {
        self.0.groups().items().to_pyarray(py)
    }

    /// The projection of the first `n_events`.
    fn project(&self, py: Python, n_events: usize, n_jobs: Option<isize>) -> PyResult<PyProjection> {
        let steps = self.0.groups().items().len() * 4 + self.0.n_nodes();
        let projection =
            run(py, "finding pairs", steps, n_jobs, |job| Projection::new(&self.0, n_events, job))?;
        Ok(PyProjection(Arc::new(projection)))
    }
}

impl<'py> FromPyObject<'_, 'py> for Query {
    type Error = PyErr;

    fn extract(query: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let (size, kind, containing, shard): (usize, String, Option<u32>, Shard) = query.extract()?;
        let kind = match kind.as_str() {
            "all" => Kind::All,
            "open" => Kind::Open,
            "closed" => Kind::ClosedSince(0),
            "wedges" => Kind::OpenAndWedges,
            other => return Err(PyValueError::new_err(format!("unknown kind of set {other:?}"))),
        };
        Ok(Self { size, kind, containing, shard })
    }
}

impl<'py> FromPyObject<'_, 'py> for Shard {
    type Error = PyErr;

    fn extract(shard: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let (index, count) = shard.extract()?;
        Ok(Self::new(index, count)?)
    }
}

#[pyclass(name = "Projection", module = "triadic._core", frozen)]
pub struct PyProjection(pub Arc<Projection>);

/// A bound on the steps of one pass over the triangles.
pub fn triangle_steps(projection: &Projection) -> usize {
    let edges = projection.graph.n_edges();
    edges * edges.isqrt() + projection.graph.n_nodes() + projection.groups.items().len()
}

#[pymethods]
impl PyProjection {
    /// A plain graph, from the pattern of its symmetric adjacency matrix.
    #[staticmethod]
    fn of_graph(
        py: Python,
        offsets: PyReadonlyArray1<usize>,
        neighbors: PyReadonlyArray1<u32>,
        n_jobs: Option<isize>,
    ) -> PyResult<Self> {
        let neighbors = to_lists(&offsets, &neighbors)?;
        let steps = neighbors.items().len() + neighbors.len();
        let graph = run(py, "ordering nodes", steps, n_jobs, |job| Graph::new(&neighbors, job))?;
        Ok(Self(Arc::new(Projection::of_graph(graph))))
    }

    #[getter]
    fn n_edges(&self) -> usize {
        self.0.graph.n_edges()
    }

    /// Each edge's two ids.
    fn ends<'py>(&self, py: Python<'py>) -> PyResult<Matrix<'py, u32>> {
        let graph = &self.0.graph;
        to_matrix(py, graph.ends().flat_map(|(u, v)| [graph.id(u), graph.id(v)]).collect(), 2)
    }

    /// For each edge, the number of events that hold it.
    fn edge_counts<'py>(&self, py: Python<'py>, n_jobs: Option<isize>) -> PyResult<Vector<'py, f64>> {
        let count = |job: &_| self.0.edge_sums(&self.0.group_weights(f64::INFINITY, None), job);
        let mut counts = run(py, "weighing pairs", triangle_steps(&self.0), n_jobs, count)?;
        counts.pop();
        Ok(counts.into_pyarray(py))
    }

    /// All triangles, and the closed ones.
    fn count(&self, py: Python, shard: Shard, n_jobs: Option<isize>) -> PyResult<(u64, u64)> {
        let count = |job: &_| cliques::count(&self.0, shard, job);
        let counts = run(py, "counting triangles", triangle_steps(&self.0), n_jobs, count)?;
        Ok((counts.total, counts.closed))
    }

    /// For each edge, the number of its triangles.
    fn edge_triangles<'py>(&self, py: Python<'py>, n_jobs: Option<isize>) -> PyResult<Vector<'py, u32>> {
        let count = |job: &_| Search::new(&self.0, Query::new(3, Kind::All))?.triangles_by_edge(job);
        Ok(run(py, "counting triangles", triangle_steps(&self.0), n_jobs, count)?.into_pyarray(py))
    }

    fn count_sets(&self, py: Python, query: Query, n_jobs: Option<isize>) -> PyResult<usize> {
        let count = |job: &_| Search::new(&self.0, query)?.count(job);
        run(py, "counting candidates", triangle_steps(&self.0), n_jobs, count)
    }

    /// The candidates after `n_past` events that closed later, each one's group, and the number
    /// of all new sets.
    fn closures<'py>(
        &self,
        py: Python<'py>,
        n_past: usize,
        query: Query,
        n_jobs: Option<isize>,
    ) -> PyResult<(Matrix<'py, u32>, Vector<'py, u32>, usize)> {
        let find = |job: &_| cliques::closures(&self.0, n_past, query, job);
        let found = run(py, "finding closures", triangle_steps(&self.0), n_jobs, find)?;
        Ok((to_matrix(py, found.ids, query.size)?, found.groups.into_pyarray(py), found.n_new))
    }

    fn list<'py>(&self, py: Python<'py>, query: Query, n_jobs: Option<isize>) -> PyResult<Matrix<'py, u32>> {
        let list = |job: &_| cliques::list(&Search::new(&self.0, query)?, job);
        to_matrix(py, run(py, "listing", triangle_steps(&self.0), n_jobs, list)?, query.size)
    }
}

/// Takes rows of `[moment, i, j]`; returns the groups' members and offsets, and their moments.
#[pyfunction]
pub fn contact_groups<'py>(
    py: Python<'py>,
    contacts: PyReadonlyArray2<u32>,
) -> PyResult<(Vector<'py, u32>, Vector<'py, usize>, Vector<'py, u32>)> {
    let contacts = to_vec(&contacts);
    let group = |job: &_| contacts::contact_groups(contacts.as_chunks().0, job);
    let (groups, moments) = run(py, "grouping contacts", contacts.len() * 10, None, group)?;
    Ok((groups.items().to_pyarray(py), groups.offsets().to_pyarray(py), moments.into_pyarray(py)))
}

/// Numbers equal texts alike; returns each one's number, and where each number first occurs.
///
/// The arrays are the buffers of an Arrow column, which never change, and so are not copied.
#[pyfunction]
pub fn number_texts<'py>(
    py: Python<'py>,
    offsets: PyReadonlyArray1<usize>,
    bytes: PyReadonlyArray1<u8>,
) -> PyResult<(Vector<'py, u32>, Vector<'py, u32>)> {
    let (offsets, bytes) = (offsets.as_slice()?, bytes.as_slice()?);
    let n = offsets.len().saturating_sub(1);
    ensure!(n < 1 << 31, "at most 2^31 rows are supported");
    let number =
        |job: &_| distinct(n, |row| bytes.get(offsets[row]..offsets[row + 1]).unwrap_or_default(), job);
    let Distinct { codes, firsts } = run(py, "numbering ids", n, None, number)?;
    Ok((codes.into_pyarray(py), firsts.into_pyarray(py)))
}
