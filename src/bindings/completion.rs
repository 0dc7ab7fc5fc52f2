//! Completing groups.

use numpy::{IntoPyArray, PyReadonlyArray1, ToPyArray};
use pyo3::prelude::*;

use super::arrays::{Matrix, Vector, to_lists, to_matrix, to_vec};
use super::data::PyEvents;
use super::history::{Names, SetsIn, SetsOut, to_names};
use super::run::{LARGE, run};
use crate::completion::{self, CONTEXT, Completion, Index, Model, Questions, SHORTLIST, Suggestion, WIDTH};
use crate::history::{Decay, Lanes};
use crate::lists::Lists;
use crate::{NONE, ensure};

/// Each query's shortlist, filled up with `NONE`; their features; its context; the votes and popularity
/// of its node, and of all off the shortlist.
type Described<'py> = (Matrix<'py, u32>, Matrix<'py, f32>, Matrix<'py, f32>, Matrix<'py, f32>);
/// Rows of query, node, and the fields of the evidence; and their probabilities.
type Suggested<'py> = (Matrix<'py, u32>, Vector<'py, f64>);

#[pyclass(name = "Completion", module = "triadic._core", frozen)]
pub struct PyCompletion(Completion);

impl PyCompletion {
    fn checked(&self, queries: &SetsIn) -> PyResult<Lists<u32>> {
        let mut queries = to_lists(&queries.0, &queries.1)?.renumbered(|id| id);
        let n_nodes = self.0.index.nodes.len();
        ensure!(queries.items().iter().all(|&id| (id as usize) < n_nodes), "a query holds an unknown node");
        queries.dedup();
        Ok(queries)
    }
}

/// One query ends sooner than a worker wakes, unless it has hundreds of members.
fn steps(queries: &Lists<u32>) -> usize {
    10_000 * queries.len() + 50 * queries.items().len()
}

#[pymethods]
impl PyCompletion {
    /// Indexes the first `n_events`. `decay` holds the half-lives and their floors.
    #[new]
    fn new(
        py: Python,
        events: &PyEvents,
        n_events: usize,
        decay: (Lanes, Lanes),
        n_jobs: Option<isize>,
    ) -> PyResult<Self> {
        let (events, decay) = (&events.0, Decay { half_lives: decay.0, floors: decay.1 });
        let steps = 4 * events.groups().items().len() + events.n_nodes();
        let index =
            run(py, "summing the past", steps, n_jobs, |job| Index::new(events, n_events, decay, job))?;
        Ok(Self(Completion::new(index)))
    }

    #[staticmethod]
    fn feature_names() -> Names {
        to_names(&completion::columns())
    }

    /// Queries from a range of events, the member that each lacks, and the number of their events.
    #[staticmethod]
    fn questions<'py>(
        py: Python<'py>,
        events: &PyEvents,
        range: (usize, usize),
        limit: usize,
        repeat: bool,
        seed: u32,
    ) -> PyResult<(SetsOut<'py>, Vector<'py, u32>, usize)> {
        let draw = |_: &_| Questions::draw(&events.0, range.0..range.1, limit, repeat, seed.into());
        let Questions { queries, hidden, n_events } = run(py, "hiding members", LARGE, Some(1), draw)?;
        let queries = (queries.offsets().to_pyarray(py), queries.items().to_pyarray(py));
        Ok((queries, hidden.into_pyarray(py), n_events))
    }

    fn describe<'py>(
        &self,
        py: Python<'py>,
        queries: SetsIn,
        nodes: PyReadonlyArray1<u32>,
        n_jobs: Option<isize>,
    ) -> PyResult<Described<'py>> {
        let (queries, nodes) = (self.checked(&queries)?, to_vec(&nodes));
        let known = nodes.iter().all(|&id| (id as usize) < self.0.index.nodes.len());
        ensure!(known && nodes.len() == queries.len(), "each query needs a known node");
        let all = run(py, "describing nodes", steps(&queries), n_jobs, |job| {
            self.0.describe(&queries, &nodes, job)
        })?;
        let (mut nodes, mut rows) = (Vec::new(), Vec::with_capacity(all.len() * SHORTLIST));
        for (count, one) in (1..).zip(&all) {
            nodes.extend(&one.shortlist);
            nodes.resize(count * SHORTLIST, NONE);
            rows.extend(&one.rows);
            rows.resize(count * SHORTLIST, [0.0; WIDTH]);
        }
        let proposals = all.iter().flat_map(|one| one.proposals);
        Ok((
            to_matrix(py, nodes, SHORTLIST)?,
            to_matrix(py, rows.into_flattened(), WIDTH)?,
            to_matrix(py, all.iter().flat_map(|one| one.context).collect(), CONTEXT)?,
            to_matrix(py, proposals.flat_map(|own| [own.votes, own.popularity]).collect(), 4)?,
        ))
    }

    fn suggest<'py>(
        &self,
        py: Python<'py>,
        queries: SetsIn,
        model: (Vec<f32>, Vec<f32>, f32),
        k: usize,
        among: Option<PyReadonlyArray1<bool>>,
        n_jobs: Option<isize>,
    ) -> PyResult<Suggested<'py>> {
        let (queries, model) = (
            self.checked(&queries)?,
            Model { weights: model.0, on_shortlist: model.1, vote_weight: model.2 },
        );
        ensure!(
            (model.weights.len(), model.on_shortlist.len()) == (WIDTH, CONTEXT),
            "each feature needs a weight"
        );
        let among = among.map(|among| to_vec(&among));
        ensure!(
            among.as_ref().is_none_or(|own| own.len() == self.0.index.nodes.len()),
            "each node needs a flag"
        );
        let suggest = |job: &_| self.0.suggest(&queries, &model, k, among.as_deref(), job);
        let answers = run(py, "suggesting", steps(&queries).saturating_add(k), n_jobs, suggest)?;
        let rows = (0..).zip(&answers).flat_map(|(query, answer)| {
            answer.iter().flat_map(move |&Suggestion { node, evidence, .. }| {
                [query, node, evidence.with, evidence.of, evidence.n_held, evidence.member]
            })
        });
        let probabilities: Vec<f64> = answers.iter().flatten().map(|one| one.probability).collect();
        Ok((to_matrix(py, rows.collect(), 6)?, probabilities.into_pyarray(py)))
    }
}
