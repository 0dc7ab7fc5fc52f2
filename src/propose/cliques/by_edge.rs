//! The number of triangles on each edge.

use super::Cliques;
use crate::error::Result;
use crate::job::Job;
use crate::propose::Source;

impl Cliques<'_> {
    pub fn triangles_by_edge(&self, job: &Job) -> Result<Vec<u32>> {
        let zeros = || vec![0; self.graph().n_edges()];
        let parts = self.fold(job, zeros, |counts, sets| {
            sets.triangles().flat_map(|(_, edges)| edges).for_each(|&edge| counts[edge as usize] += 1);
            Ok(())
        })?;
        let merge = |mut total: Vec<u32>, part: Vec<u32>| {
            total.iter_mut().zip(part).for_each(|(sum, count)| *sum += count);
            total
        };
        Ok(parts.into_iter().reduce(merge).unwrap_or_default())
    }
}
