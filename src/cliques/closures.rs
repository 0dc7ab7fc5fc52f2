//! The sets that met for the first time after a cut.

use super::query::{Kind, Query};
use super::search::Search;
use super::{Sets, n_pairs};
use crate::ensure;
use crate::error::Result;
use crate::job::Job;
use crate::projection::Projection;

#[derive(Debug, Default)]
pub struct Closures {
    /// The new sets that were candidates at the cut, as rows of ascending ids.
    pub ids: Vec<u32>,
    /// The group that closed each.
    pub groups: Vec<u32>,
    /// All new sets, candidates or not.
    pub n_new: usize,
}

/// `whole` projects the events on both sides of the cut; `candidates` gives their size and kind.
pub fn closures(whole: &Projection, n_past: usize, candidates: Query, job: &Job) -> Result<Closures> {
    ensure!(n_past <= whole.group_of_event.len(), "the cut lies past the last event");
    // Groups are numbered as they first meet, so those of the past come first.
    let since = whole.group_of_event[..n_past].iter().max().map_or(0, |last| last + 1);
    let is_past: Vec<f64> = (0..whole.groups.len() as u32).map(|group| f64::from(group < since)).collect();
    let met_before = whole.edge_sums(&is_past, job)?;

    let search = Search::new(whole, Query::new(candidates.size, Kind::ClosedSince(since)))?;
    let needed = n_pairs(candidates.size) - usize::from(candidates.kind == Kind::OpenAndWedges);
    let was_candidate = |_: &[u32], edges: &[u32]| {
        edges.iter().filter(|&&edge| met_before[edge as usize] > 0.0).count() >= needed
    };
    let parts = search.fold_ordered(job, Closures::default, |part, new: &Sets| {
        let closed = new.filtered(was_candidate);
        let start = part.ids.len();
        part.ids.resize(start + closed.len() * closed.size(), 0);
        closed.write_ids(&whole.graph, &mut part.ids[start..]);
        part.groups.extend_from_slice(closed.first_groups());
        part.n_new += new.len();
        Ok(())
    })?;
    Ok(Closures {
        n_new: parts.iter().map(|part| part.n_new).sum(),
        ids: parts.iter().flat_map(|part| &part.ids).copied().collect(),
        groups: parts.iter().flat_map(|part| &part.groups).copied().collect(),
    })
}
