//! A uniform sample of a source's sets: those with the highest random keys (bottom-k sampling;
//! Cohen and Kaplan, 2007). Renaming nodes keeps the sample.

use super::{Top, top};
use crate::data::fingerprint;
use crate::data::projection::Projection;
use crate::data::sets::Sets;
use crate::error::Result;
use crate::job::Job;
use crate::propose::Source;
use crate::scorer::Scorer;

/// Up to `limit` sets. The source must be written in the ranks of `projection`.
pub fn sample(projection: &Projection, source: &impl Source, limit: usize, job: &Job) -> Result<Top> {
    let group_keys =
        fingerprint::of_groups(projection.groups.len(), &projection.group_of_event, &projection.ages);
    sample_by(
        fingerprint::of_nodes(projection.graph.n_nodes(), &projection.groups, &group_keys),
        source,
        limit,
        job,
    )
}

/// As `sample`, with a given key for each rank. The samples of several sources then merge by score.
pub fn sample_by(node_keys: Vec<u64>, source: &impl Source, limit: usize, job: &Job) -> Result<Top> {
    top(source, &RandomKeys(node_keys), limit, job)
}

struct RandomKeys(Vec<u64>);

impl Scorer for RandomKeys {
    fn width(&self) -> usize {
        1
    }

    fn write(&self, sets: &Sets, scores: &mut [f64]) {
        sets.fill(scores, |nodes, _| (fingerprint::of_set(&self.0, nodes) >> 11).cast_signed() as f64);
    }
}
