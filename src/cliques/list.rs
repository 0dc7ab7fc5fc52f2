//! Collects a search's sets.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::search::Search;
use crate::ensure;
use crate::error::Result;
use crate::job::Job;

/// The most sets that may be held at once: 4.8 GB as triangles.
pub const MAX_LISTED: u64 = 400_000_000;

/// Rows of ascending ids, in an order that depends on the data alone.
pub fn list(search: &Search, job: &Job) -> Result<Vec<u32>> {
    let graph = &search.projection.graph;
    // Most searches are too small to reach the limit, and need not be counted first.
    let most: f64 = (0..graph.n_nodes() as u32).map(|u| search.most_sets(u)).sum();
    if most > MAX_LISTED as f64 {
        let counted = AtomicU64::new(0);
        search.fold(job, || (), |(), sets| {
            ensure!(
                counted.fetch_add(sets.len() as u64, Relaxed) <= MAX_LISTED,
                "there are more than {MAX_LISTED} sets to list; count_triangles and top(k) stream them instead"
            );
            Ok(())
        })?;
    }
    // One exact allocation for each batch: a growing one would be copied over and over.
    let parts = search.fold_ordered(job, Vec::new, |parts, sets| {
        let mut ids = Vec::new();
        sets.write_ids(graph, &mut ids);
        parts.push(ids);
        Ok(())
    })?;
    let mut ids = vec![0; parts.iter().flatten().map(Vec::len).sum()];
    let mut rest = ids.as_mut_slice();
    let copies = parts.into_iter().flatten().map(|part| (rest.split_off_mut(..part.len()), part));
    job.fill(
        copies,
        || (),
        |(), _, (target, part)| {
            target.unwrap_or_default().copy_from_slice(&part);
            Ok(())
        },
    )?;
    Ok(ids)
}
