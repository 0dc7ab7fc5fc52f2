//! Sums over each edge's triangles.

use super::search::Search;
use crate::error::Result;
use crate::job::Job;

impl Search<'_> {
    pub fn triangles_by_edge(&self, job: &Job) -> Result<Vec<u32>> {
        Ok(self.sum_by_edge(job, |_, _| [[1]; 3])?.into_flattened())
    }

    /// `terms(edges, first_group)` gives what a triangle adds to each of its three edges.
    /// The sums are whole numbers, and so the same for any number of workers.
    pub fn sum_by_edge<const N: usize>(
        &self,
        job: &Job,
        terms: impl Fn([u32; 3], u32) -> [[u32; N]; 3] + Sync,
    ) -> Result<Vec<[u32; N]>> {
        let add = |sums: &mut [u32; N], terms: [u32; N]| {
            for (sum, term) in sums.iter_mut().zip(terms) {
                *sum = sum.wrapping_add(term);
            }
        };
        let zeros = || vec![[0; N]; self.projection.graph.n_edges()];
        let parts = self.fold(job, zeros, |sums, sets| {
            for ((_, &edges), &first_group) in sets.triangles().zip(sets.first_groups()) {
                for (edge, terms) in edges.into_iter().zip(terms(edges, first_group)) {
                    add(&mut sums[edge as usize], terms);
                }
            }
            Ok(())
        })?;
        let merge = |mut total: Vec<[u32; N]>, part: Vec<[u32; N]>| {
            total.iter_mut().zip(part).for_each(|(sums, terms)| add(sums, terms));
            total
        };
        Ok(parts.into_iter().reduce(merge).unwrap_or_default())
    }
}
