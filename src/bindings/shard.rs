//! Both ends of a history on a cluster: a shard that answers, and the search that asks.

use numpy::{IntoPyArray, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::arrays::{Matrix, SetsIn, Vector, from_lists, from_records, to_records, to_vec};
use super::history::{scope, to_sets};
use super::run::{LARGE, run};
use super::splitting::{ONE, Selected, from_selection, to_groups};
use crate::data::fingerprint;
use crate::ensure;
use crate::error::{Error, Result};
use crate::features::{Findings, Outline, Scope};
use crate::history::{Clock, Decay, Nodes, Timeline, meetings};
use crate::job::Shard;
use crate::lists::Lists;
use crate::propose::{Beam, Request, Restriction};
use crate::sharded::{Ranked, ShardEvents, cut_to_colours};

fn encode(value: &impl Serialize) -> PyResult<Vec<u8>> {
    postcard::to_allocvec(value).map_err(|error| PyValueError::new_err(error.to_string()))
}

fn decode<T: DeserializeOwned>(bytes: &[u8]) -> PyResult<T> {
    postcard::from_bytes(bytes).map_err(|error| PyValueError::new_err(error.to_string()))
}

/// A row for each node, the totals, the greatest degree, and the decay.
impl<'py> FromPyObject<'_, 'py> for Nodes {
    type Error = PyErr;

    fn extract(nodes: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let (rows, totals, max_degree, decay): (PyReadonlyArray2<f32>, PyReadonlyArray2<f64>, _, _) =
            nodes.extract()?;
        let totals =
            to_records(&totals)?.pop().ok_or_else(|| PyValueError::new_err("the totals are missing"))?;
        Ok(Self { each: to_records(&rows)?, totals, max_degree, decay })
    }
}

/// The Python object that asks all shards, and adds up or merges what they say.
pub struct Shards(pub Py<PyAny>);

impl Shards {
    fn call<T>(&self, call: impl FnOnce(&Bound<PyAny>) -> PyResult<T>) -> Result<T> {
        Python::attach(|py| call(self.0.bind(py))).map_err(|error| Error::Elsewhere(Box::new(error)))
    }

    pub fn answer(&self, request: &Request, limit: usize, restriction: &Restriction) -> Result<Beam> {
        self.call(|shards| {
            let arguments = (encode(&(request, limit, restriction))?, limit, request.needs_strongest());
            decode(shards.call_method1("answer", arguments)?.extract()?)
        })
    }

    pub fn look_up(&self, outline: &Outline) -> Result<Findings> {
        self.call(|shards| {
            let arguments = (from_lists(shards.py(), outline.sets), outline.scope == Scope::Full);
            let [pairs, overlaps, sets, subsets]: [PyReadonlyArray2<f32>; 4] =
                shards.call_method1("look_up", arguments)?.extract()?;
            Ok(Findings {
                pairs: to_records(&pairs)?,
                overlaps: to_records(&overlaps)?,
                sets: to_records(&sets)?,
                subsets: to_records(&subsets)?,
            })
        })
    }
}

/// The best `limit` sets of several shards' answers.
#[pyfunction]
pub fn merge_answers(py: Python, answers: Vec<Vec<u8>>, limit: usize) -> PyResult<Vec<u8>> {
    let beams = answers.iter().map(|answer| decode(answer)).collect::<PyResult<_>>()?;
    encode(&run(py, "searching", LARGE, ONE, |job| Beam::merge(beams, limit, job))?)
}

/// A shard's events up to a cut. Its sums are made anew for each question, since Dask could not spill them.
#[pyclass(name = "Shard", module = "triadic._core", frozen)]
pub struct PyShard {
    events: ShardEvents,
    /// By order alone.
    ages: Vec<f64>,
}

impl PyShard {
    fn ranked(&self, nodes: &Nodes) -> PyResult<Ranked> {
        ensure!(nodes.each.len() == self.events.n_nodes, "each node needs a row");
        Ok(Ranked::new(nodes))
    }
}

#[pymethods]
impl PyShard {
    /// `ages` are the events' ages by order, among all events up to the cut.
    #[new]
    fn new(
        n_nodes: usize,
        shard: Shard,
        groups: SetsIn,
        of_event: PyReadonlyArray1<u32>,
        ages: PyReadonlyArray1<f64>,
        decay: Decay,
        clock: Option<Clock>,
    ) -> PyResult<Self> {
        let (groups, of_event, ages) = (to_groups(&groups, n_nodes)?, to_vec(&of_event), to_vec(&ages));
        ensure!(of_event.iter().all(|&group| (group as usize) < groups.len()), "each event needs a group");
        let timeline = Timeline::new(&ages, clock.as_ref(), decay)?;
        Ok(Self { events: ShardEvents { n_nodes, shard, groups, of_event, timeline }, ages })
    }

    /// As `Events.meetings`, from `start` on. It is right for the sets that have an own node.
    fn meetings<'py>(
        &self,
        py: Python<'py>,
        sets: SetsIn,
        start: usize,
        alone: bool,
    ) -> PyResult<Matrix<'py, u32>> {
        let sets = to_sets(&sets, self.events.n_nodes, |id| id)?;
        let find = |job: &_| {
            let events =
                self.events.groups.gathered(self.events.of_event.get(start..).unwrap_or_default(), job)?;
            meetings(self.events.n_nodes, &events, 0..events.len(), &sets, alone, job)
        };
        from_records(py, run(py, "looking up sets", LARGE, ONE, find)?)
    }

    /// One round of the keys by which a projection is sampled: the sums of the own nodes, and zeros.
    fn refine_keys<'py>(&self, py: Python<'py>, last: Option<PyReadonlyArray1<u64>>) -> Vector<'py, u64> {
        let last = last.as_ref().map(to_vec);
        let sums = py.detach(|| {
            let keys = fingerprint::of_groups(self.events.groups.len(), &self.events.of_event, &self.ages);
            fingerprint::refine(self.events.n_nodes, &self.events.groups, &keys, last.as_deref())
        });
        let own = sums
            .into_iter()
            .enumerate()
            .map(|(id, sum)| if self.events.shard.contains(id) { sum } else { 0 });
        own.collect::<Vec<_>>().into_pyarray(py)
    }

    /// The groups whose first member is an own node, cut down to each choice of colours.
    fn cut<'py>(&self, py: Python<'py>, n_colours: u32) -> PyResult<Vec<(Vec<u32>, Selected<'py>)>> {
        let cut = |job: &_| cut_to_colours(self.events.at_home(), n_colours, job);
        let blocks = run(py, "cutting groups", LARGE, ONE, cut)?;
        Ok(blocks.into_iter().map(|(colours, block)| (colours, from_selection(py, block))).collect())
    }

    /// The own nodes' rows, their degrees, and this shard's term of the totals.
    fn nodes<'py>(
        &self,
        py: Python<'py>,
    ) -> PyResult<(Matrix<'py, f32>, Vector<'py, u32>, Matrix<'py, f64>)> {
        let (nodes, totals) =
            run(py, "summing the past", LARGE, ONE, |job| self.events.history(job)?.nodes(job))?;
        let degrees: Vec<u32> = nodes.iter().map(|node| node.degree as u32).collect();
        Ok((from_records(py, nodes)?, degrees.into_pyarray(py), from_records(py, vec![totals])?))
    }

    /// The pairs whose lower id is an own node, and their sums.
    fn pairs<'py>(&self, py: Python<'py>) -> PyResult<(Matrix<'py, u32>, Matrix<'py, f32>)> {
        let (ends, sums) =
            run(py, "summing the past", LARGE, ONE, |job| self.events.history(job)?.pairs(job))?;
        Ok((from_records(py, ends)?, from_records(py, sums)?))
    }

    /// Pairs of an own node and one of its strongest partners, as ranks, and the partners' shares.
    fn strongest<'py>(
        &self,
        py: Python<'py>,
        nodes: Nodes,
    ) -> PyResult<(Matrix<'py, u32>, Vector<'py, f32>)> {
        let ranked = self.ranked(&nodes)?;
        let (ends, shares) = run(py, "summing the past", LARGE, ONE, |job| {
            self.events.ranked_history(&ranked, None, job)?.strongest(&ranked.nodes, job)
        })?;
        Ok((from_records(py, ends)?, shares.into_pyarray(py)))
    }

    /// Answers what `Shards::answer` asks. `strongest` holds those of all shards, if they are needed.
    fn answer(
        &self,
        py: Python,
        nodes: Nodes,
        question: &[u8],
        strongest: Option<(PyReadonlyArray2<u32>, PyReadonlyArray1<f32>)>,
    ) -> PyResult<Vec<u8>> {
        let (ranked, question): (_, (Request, _, _)) = (self.ranked(&nodes)?, decode(question)?);
        let (ends, shares): (Vec<[u32; 2]>, _) = match strongest {
            Some((ends, shares)) => (to_records(&ends)?, to_vec(&shares)),
            None => Default::default(),
        };
        encode(&run(py, "summing the past", LARGE, ONE, |job| {
            let entries = ends.iter().zip(&shares).map(|(&[u, w], &share)| (u as usize, (w, share)));
            self.events.ranked_history(&ranked, question.0.seeds(), job)?.answer(
                &question,
                &ranked.nodes,
                Lists::grouped(self.events.n_nodes, entries),
                job,
            )
        })?)
    }

    /// This shard's term of what `Shards::look_up` asks.
    fn look_up<'py>(
        &self,
        py: Python<'py>,
        nodes: Nodes,
        sets: SetsIn,
        full: bool,
    ) -> PyResult<[Matrix<'py, f32>; 4]> {
        let (ranked, sets) = (self.ranked(&nodes)?, to_sets(&sets, self.events.n_nodes, |rank| rank)?);
        let Findings { pairs, overlaps, sets, subsets } = run(py, "summing the past", LARGE, ONE, |job| {
            let outline = Outline::new(&sets, scope(full), job)?;
            self.events.ranked_history(&ranked, Some(&outline.nodes), job)?.look_up(
                &outline,
                &ranked.nodes,
                job,
            )
        })?;
        Ok([
            from_records(py, pairs)?,
            from_records(py, overlaps)?,
            from_records(py, sets)?,
            from_records(py, subsets)?,
        ])
    }
}
