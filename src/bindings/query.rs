//! Python's records of which sets are wanted.

use numpy::PyReadonlyArray1;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use super::arrays::to_vec;
use crate::data::graph::Graph;
use crate::data::projection::Projection;
use crate::ensure;
use crate::error::Result;
use crate::job::Shard;
use crate::propose::{Cliques, Kind, Query, Restriction, Target};

/// A [`Restriction`] in ids.
#[derive(Default)]
pub struct PyRestriction {
    containing: Vec<u32>,
    among: Option<Vec<u32>>,
    across: Option<Vec<u32>>,
    n_colours: u8,
}

impl PyRestriction {
    pub fn ranked(&self, graph: &Graph) -> Result<Restriction> {
        ensure!(self.n_colours < 8, "a piece has at most seven colours");
        Ok(self.by_ranks(graph.ids(), |id| graph.rank(id))?.with_colours(graph, self.n_colours))
    }

    pub fn by_ranks(&self, ids: &[u32], rank: impl Fn(u32) -> u32) -> Result<Restriction> {
        Restriction::by_ranks(ids, rank, &self.containing, self.among.as_deref(), self.across.as_deref())
    }
}

impl<'py> FromPyObject<'_, 'py> for PyRestriction {
    type Error = PyErr;

    fn extract(restriction: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        type Ids<'py> = Option<PyReadonlyArray1<'py, u32>>;
        let ids: (Ids, Ids, Ids, u8) = restriction.extract()?;
        let [containing, among, across] = [ids.0, ids.1, ids.2].map(|ids| ids.as_ref().map(to_vec));
        Ok(Self { containing: containing.unwrap_or_default(), among, across, n_colours: ids.3 })
    }
}

pub struct PyQuery {
    pub query: Query,
    pub restriction: PyRestriction,
}

impl PyQuery {
    pub fn size(&self) -> usize {
        self.query.size
    }

    pub fn source<'a>(&self, projection: &'a Projection) -> Result<Cliques<'a>> {
        Ok(Cliques::new(projection, self.query)?.restricted(self.restriction.ranked(&projection.graph)?))
    }
}

impl<'py> FromPyObject<'_, 'py> for PyQuery {
    type Error = PyErr;

    fn extract(query: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let (size, kind, restriction, shard): (usize, String, PyRestriction, Shard) = query.extract()?;
        let kind = match kind.as_str() {
            "all" => Kind::All,
            "open" => Kind::Open,
            "closed" => Kind::ClosedSince(0),
            "wedges" => Kind::OpenAndWedges,
            other => return Err(PyValueError::new_err(format!("unknown kind of set {other:?}"))),
        };
        Ok(Self { query: Query { size, kind, shard }, restriction })
    }
}

impl<'py> FromPyObject<'_, 'py> for Shard {
    type Error = PyErr;

    fn extract(shard: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let (index, count) = shard.extract()?;
        Ok(Self::new(index, count)?)
    }
}

impl<'py> FromPyObject<'_, 'py> for Target {
    type Error = PyErr;

    fn extract(target: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let (size, repeated) = target.extract()?;
        Ok(Self { size, repeated })
    }
}
