//! The sets that one step of a search keeps.

use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::job::Job;
use crate::lists::Lists;

/// Sets of ascending ranks, the most promising first. Ties go to the lower ranks.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Beam {
    pub sets: Lists<u32>,
    pub promises: Vec<f64>,
}

impl Beam {
    pub fn of_one(set: &[u32]) -> Self {
        Self { sets: [set.iter().copied()].into_iter().collect(), promises: vec![1.0] }
    }

    /// The best `limit` of some candidates, each a promise and an index into `sets`.
    pub fn best(sets: &Lists<u32>, mut candidates: Vec<(f64, u32)>, limit: usize, job: &Job) -> Result<Self> {
        let compare = |a: &(f64, u32), b: &(f64, u32)| {
            b.0.total_cmp(&a.0).then_with(|| sets[a.1 as usize].cmp(&sets[b.1 as usize]))
        };
        if candidates.len() > limit {
            candidates.select_nth_unstable_by(limit, compare);
            candidates.truncate(limit);
        }
        candidates.sort_unstable_by(compare);
        let (promises, chosen): (Vec<f64>, Vec<u32>) = candidates.into_iter().unzip();
        Ok(Self { sets: sets.gathered(&chosen, job)?, promises })
    }

    /// The best `limit` of several shards' sets.
    pub fn merge(beams: Vec<Self>, limit: usize, job: &Job) -> Result<Self> {
        let candidates = beams.iter().flat_map(|beam| beam.promises.iter().copied()).zip(0..).collect();
        Self::best(&Lists::concat(beams.into_iter().map(|beam| beam.sets).collect()), candidates, limit, job)
    }
}
