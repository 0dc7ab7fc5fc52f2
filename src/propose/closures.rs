//! The cliques that were candidates at a cut, and met for the first time after it.

use std::ops::Range;
use std::sync::Arc;

use super::{Cliques, Kind, Query, Restriction, Source, Visit};
use crate::data::graph::Graph;
use crate::data::projection::Projection;
use crate::data::sets::{Sets, n_pairs};
use crate::ensure;
use crate::error::Result;
use crate::job::Job;

#[derive(Debug)]
pub struct Closures<'a> {
    /// Sets that first met after the cut, among them all candidates.
    new_sets: Cliques<'a>,
    met_before: Arc<[bool]>,
    /// How many of a candidate's pairs had met by the cut.
    needed: usize,
}

impl<'a> Closures<'a> {
    /// `whole` projects the events on both sides of the cut; `candidates` gives their size and kind.
    pub fn new(whole: &'a Projection, n_past: usize, candidates: Query, job: &Job) -> Result<Self> {
        ensure!(n_past <= whole.group_of_event.len(), "the cut lies past the last event");
        let since = whole.n_groups_before(n_past);
        let met_before: Arc<[bool]> =
            whole.fold_edges(job, |met, group| *met |= group < since as usize)?.into();
        let wedges = candidates.kind == Kind::OpenAndWedges;
        let new_sets = Cliques::new(whole, Query::new(candidates.size, Kind::ClosedSince(since)))?
            .mostly_on(Arc::clone(&met_before), wedges);
        Ok(Self { new_sets, met_before, needed: n_pairs(candidates.size) - usize::from(wedges) })
    }

    #[must_use]
    pub fn restricted(self, restriction: Restriction) -> Self {
        Self { new_sets: self.new_sets.restricted(restriction), ..self }
    }
}

impl Source for Closures<'_> {
    fn graph(&self) -> &Graph {
        self.new_sets.graph()
    }

    fn size(&self) -> usize {
        self.new_sets.size()
    }

    fn n_parts(&self) -> usize {
        self.new_sets.n_parts()
    }

    fn streamer(&self) -> impl FnMut(Range<usize>, &Job, &mut Visit) -> Result<()> + Send {
        let mut stream = self.new_sets.streamer();
        let was_candidate = |_: &[u32], edges: &[u32]| {
            edges.iter().filter(|&&edge| self.met_before[edge as usize]).count() >= self.needed
        };
        move |parts, job, visit| stream(parts, job, &mut |sets: &Sets| visit(&sets.filtered(was_candidate)))
    }
}
