//! Counts and collects the sets of an enumeration.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::count::{Counter, Counts, count_triangles};
use super::{Cliques, Kind, Query};
use crate::data::sets::n_pairs;
use crate::ensure;
use crate::error::Result;
use crate::job::{Job, Shard};
use crate::propose::Source;

/// The most sets that may be held at once: 4.8 GB as triangles.
pub const MAX_LISTED: usize = 400_000_000;

impl Cliques<'_> {
    /// The number of sets. Counting stops early, at some larger number, once it passes `limit`.
    pub fn count(&self, limit: usize, job: &Job) -> Result<usize> {
        if self.query.kind == Kind::OpenAndWedges && self.query.shard == Shard::WHOLE && !self.is_restricted()
        {
            // Two neighbours of a node make a wedge or a triangle, and a triangle is made three times.
            let Counts { total, closed } = count_triangles(self.projection, Shard::WHOLE, job)?;
            let pairs: usize =
                self.graph().degrees().iter().map(|&degree| n_pairs(degree.max(1) as usize)).sum();
            return Ok(pairs - (2 * total + closed) as usize);
        }
        Ok(self.count_by_block(limit, job)?.iter().sum())
    }

    /// Rows of ascending ids, in an order that depends on the data alone. The sets are counted
    /// first, so that each is written once, in its place.
    pub fn list(&self, job: &Job) -> Result<Vec<u32>> {
        let counts = self.count_by_block(MAX_LISTED, job)?;
        let (total, size, block_len) = (counts.iter().sum::<usize>(), self.size(), self.block_len());
        ensure!(
            total <= MAX_LISTED,
            "there are more than {MAX_LISTED} sets to list; count_triangles and top(k) stream them instead"
        );
        // Asking first turns a lack of memory into an error; zeroed pages then cost nothing.
        Vec::<u32>::new().try_reserve_exact(total * size)?;
        let mut ids = vec![0; total * size];
        let mut rest = ids.as_mut_slice();
        let parts = counts.iter().map(|count| rest.split_off_mut(..count * size).unwrap_or_default());
        job.fill(
            parts,
            || self.streamer(),
            |stream, block, mut part| {
                let pivots = block * block_len..self.n_parts().min((block + 1) * block_len);
                stream(pivots, job, &mut |sets| {
                    let rows = part.split_off_mut(..sets.len() * size).unwrap_or_default();
                    sets.write_ids(self.graph(), rows);
                    Ok(())
                })
            },
        )?;
        Ok(ids)
    }

    fn count_by_block(&self, limit: usize, job: &Job) -> Result<Vec<usize>> {
        let Query { size, kind, shard } = self.query;
        // Plain triangles can be counted without visiting them.
        let is_plain = size == 3 && kind != Kind::OpenAndWedges && !self.is_restricted();
        let since = if let Kind::ClosedSince(since) = kind { since } else { 0 };
        let total = AtomicUsize::new(0);
        job.map_blocks(
            self.n_parts(),
            self.block_len(),
            || (None, None),
            |(counter, stream), block| {
                let mut count = 0;
                if total.load(Relaxed) > limit {
                    return Ok(0);
                } else if is_plain {
                    let counter = counter.get_or_insert_with(|| Counter::new(self.projection));
                    let mut counts = Counts::default();
                    for part in block {
                        job.check()?;
                        counter.add(shard.node(part), since, &mut counts);
                    }
                    count = match kind {
                        Kind::All => counts.total,
                        Kind::ClosedSince(_) => counts.closed,
                        _ => counts.total - counts.closed,
                    } as usize;
                } else {
                    stream.get_or_insert_with(|| self.streamer())(block, job, &mut |sets| {
                        count += sets.len();
                        Ok(())
                    })?;
                }
                total.fetch_add(count, Relaxed);
                Ok(count)
            },
        )
    }
}
