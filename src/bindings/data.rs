//! Events, their projection, and searches on it.

use std::sync::Arc;

use numpy::{IntoPyArray, PyReadonlyArray1, PyReadonlyArray2, ToPyArray};
use pyo3::prelude::*;

use super::arrays::{Matrix, TopArrays, Vector, to_lists, to_matrix, to_vec, top_to_arrays};
use super::history::{SetsIn, to_sets};
use super::query::PyQuery;
use super::run::{LARGE, run};
use crate::data::contacts;
use crate::data::events::Events;
use crate::data::graph::{Graph, triangles_by_edge};
use crate::data::projection::Projection;
use crate::distinct::{Distinct, distinct_texts};
use crate::ensure;
use crate::error::Result;
use crate::history::meetings;
use crate::job::{Job, Shard};
use crate::propose::{Closures, Kind, Source, count_triangles};
use crate::select::{Top, sample, sample_by};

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
        n_jobs: Option<isize>,
    ) -> PyResult<(Self, Vector<'py, u32>)> {
        let (groups, times) = (to_lists(&offsets, &members)?, to_vec(&times));
        let steps = groups.items().len() + times.len();
        let (events, order) =
            run(py, "sorting events", steps, n_jobs, |job| Events::new(n_nodes, &groups, &times, job))?;
        Ok((Self(events), order.into_pyarray(py)))
    }

    fn offsets<'py>(&self, py: Python<'py>) -> Vector<'py, usize> {
        self.0.groups().offsets().to_pyarray(py)
    }

    fn members<'py>(&self, py: Python<'py>) -> Vector<'py, u32> {
        self.0.groups().items().to_pyarray(py)
    }

    /// The same events, those of one time in an order as good as random.
    fn shuffled(&self, py: Python, n_jobs: Option<isize>) -> PyResult<Self> {
        let steps = self.0.groups().items().len() * 4 + self.0.n_nodes();
        Ok(Self(run(py, "ordering ties", steps, n_jobs, |job| self.0.shuffled(job))?))
    }

    /// For each set, the number of the events in a range that hold it, and the first
    /// and last of them. If it must meet `alone`, only events with no other member count.
    fn meetings<'py>(
        &self,
        py: Python<'py>,
        sets: SetsIn,
        range: (usize, usize),
        alone: bool,
        n_jobs: Option<isize>,
    ) -> PyResult<Matrix<'py, u32>> {
        let sets = to_sets(&sets, self.0.n_nodes(), |id| id)?;
        let find = |job: &_| meetings(self.0.n_nodes(), self.0.groups(), range.0..range.1, &sets, alone, job);
        to_matrix(py, run(py, "looking up sets", LARGE, n_jobs, find)?.into_flattened(), 3)
    }

    /// The projection of the first `n_events`.
    fn project(&self, py: Python, n_events: usize, n_jobs: Option<isize>) -> PyResult<PyProjection> {
        let steps = self.0.groups().items().len() * 4 + self.0.n_nodes();
        let projection =
            run(py, "finding pairs", steps, n_jobs, |job| Projection::new(&self.0, n_events, job))?;
        Ok(PyProjection(Arc::new(projection)))
    }
}

#[pyclass(name = "Projection", module = "triadic._core", frozen)]
pub struct PyProjection(pub Arc<Projection>);

/// A bound on the steps of one pass over the triangles.
pub fn triangle_steps(projection: &Projection) -> usize {
    let edges = projection.graph.n_edges();
    edges * edges.isqrt() + projection.graph.n_nodes() + projection.groups.items().len()
}

impl PyProjection {
    fn draw(&self, source: &impl Source, keys: Option<Vec<u64>>, limit: usize, job: &Job) -> Result<Top> {
        let Some(keys) = keys else { return sample(&self.0, source, limit, job) };
        ensure!(keys.len() == self.0.graph.n_nodes(), "each node needs a key");
        sample_by(self.0.graph.by_rank(&keys).collect(), source, limit, job)
    }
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
        let count = |job: &_| count_triangles(&self.0, shard, job);
        let counts = run(py, "counting triangles", triangle_steps(&self.0), n_jobs, count)?;
        Ok((counts.total, counts.closed))
    }

    /// For each edge, the number of its triangles.
    fn edge_triangles<'py>(&self, py: Python<'py>, n_jobs: Option<isize>) -> PyResult<Vector<'py, u32>> {
        let count = |job: &_| triangles_by_edge(&self.0.graph, job);
        Ok(run(py, "counting triangles", triangle_steps(&self.0), n_jobs, count)?.into_pyarray(py))
    }

    /// The number of sets, or any number above `limit` if there are more.
    fn count_sets(&self, py: Python, query: PyQuery, limit: usize, n_jobs: Option<isize>) -> PyResult<usize> {
        let count = |job: &_| query.source(&self.0)?.count(limit, job);
        run(py, "counting candidates", triangle_steps(&self.0), n_jobs, count)
    }

    /// Up to `limit` sets, drawn uniformly. A piece is given the `keys` that its nodes have in the whole.
    #[pyo3(signature = (query, limit, n_jobs, keys=None))]
    fn sample<'py>(
        &self,
        py: Python<'py>,
        query: PyQuery,
        limit: usize,
        n_jobs: Option<isize>,
        keys: Option<PyReadonlyArray1<u64>>,
    ) -> PyResult<TopArrays<'py>> {
        let keys = keys.as_ref().map(to_vec);
        let draw = |job: &_| self.draw(&query.source(&self.0)?, keys, limit, job);
        top_to_arrays(py, run(py, "sampling", triangle_steps(&self.0), n_jobs, draw)?, query.size())
    }

    /// Up to `limit` of the candidates after `n_past` events that closed later, drawn as by `sample`. Each row
    /// ends in the event that closed it.
    #[pyo3(signature = (n_past, query, limit, n_jobs, keys=None))]
    fn closures<'py>(
        &self,
        py: Python<'py>,
        n_past: usize,
        query: PyQuery,
        limit: usize,
        n_jobs: Option<isize>,
        keys: Option<PyReadonlyArray1<u64>>,
    ) -> PyResult<TopArrays<'py>> {
        let (keys, restriction) = (keys.as_ref().map(to_vec), query.restriction.ranked(&self.0.graph)?);
        let draw = |job: &_| {
            self.draw(
                &Closures::new(&self.0, n_past, query.query, job)?.restricted(restriction),
                keys,
                limit,
                job,
            )
        };
        let mut found = run(py, "finding closures", triangle_steps(&self.0), n_jobs, draw)?;
        let mut first_events = vec![0; self.0.groups.len()];
        for (event, &group) in self.0.group_of_event.iter().enumerate().rev() {
            first_events[group as usize] = event as u32;
        }
        for row in found.rows.chunks_mut(query.size() + 1) {
            row[query.size()] = first_events[row[query.size()] as usize];
        }
        top_to_arrays(py, found, query.size())
    }

    /// The number of sets that first met after `n_past` events. The query's kind plays no part.
    fn count_new(
        &self,
        py: Python,
        n_past: usize,
        mut query: PyQuery,
        n_jobs: Option<isize>,
    ) -> PyResult<usize> {
        ensure!(n_past <= self.0.group_of_event.len(), "the cut lies past the last event");
        query.query.kind = Kind::ClosedSince(self.0.n_groups_before(n_past));
        self.count_sets(py, query, usize::MAX, n_jobs)
    }

    fn list<'py>(
        &self,
        py: Python<'py>,
        query: PyQuery,
        n_jobs: Option<isize>,
    ) -> PyResult<Matrix<'py, u32>> {
        let list = |job: &_| query.source(&self.0)?.list(job);
        to_matrix(py, run(py, "listing", triangle_steps(&self.0), n_jobs, list)?, query.size())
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
    let text = |row: usize| bytes.get(offsets[row]..offsets[row + 1]).unwrap_or_default();
    let number = |job: &_| distinct_texts(n, text, job);
    let Distinct { codes, firsts } = run(py, "numbering ids", n, None, number)?;
    Ok((codes.into_pyarray(py), firsts.into_pyarray(py)))
}
