//! Collects a search's sets. They are counted first, so that each is written once, in its place.

use super::search::Search;
use super::walk::Walker;
use crate::ensure;
use crate::error::Result;
use crate::job::Job;

/// The most sets that may be held at once: 4.8 GB as triangles.
pub const MAX_LISTED: usize = 400_000_000;

/// Rows of ascending ids, in an order that depends on the data alone.
pub fn list(search: &Search, job: &Job) -> Result<Vec<u32>> {
    let counts = search.count_by_block(job, |total| {
        ensure!(
            total <= MAX_LISTED,
            "there are more than {MAX_LISTED} sets to list; count_triangles and top(k) stream them instead"
        );
        Ok(())
    })?;
    let (size, block_len) = (search.size(), search.block_len());
    let mut ids = vec![0; counts.iter().sum::<usize>() * size];
    let mut rest = ids.as_mut_slice();
    let parts = counts.iter().map(|count| rest.split_off_mut(..count * size).unwrap_or_default());
    job.fill(
        parts,
        || Walker::new(search),
        |walker, block, mut part| {
            let pivots = block * block_len..search.n_pivots().min((block + 1) * block_len);
            walker.walk(pivots, job, &mut |sets| {
                let rows = part.split_off_mut(..sets.len() * size).unwrap_or_default();
                sets.write_ids(&search.projection.graph, rows);
                Ok(())
            })
        },
    )?;
    Ok(ids)
}
