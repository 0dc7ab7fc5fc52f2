//! The best `k` sets of a stream, in memory that follows `k`.

use super::search::Search;
use crate::error::Result;
use crate::job::Job;
use crate::scores::Scorer;

struct Best {
    k: usize,
    /// Scores below this cannot be among the best `k`.
    threshold: f64,
    entries: Vec<(f64, [u32; 4])>,
}

impl Best {
    /// Ties go to the lower ids, so that the result does not depend on the workers.
    fn order(a: &(f64, [u32; 4]), b: &(f64, [u32; 4])) -> std::cmp::Ordering {
        b.0.total_cmp(&a.0).then_with(|| a.1.cmp(&b.1))
    }

    fn prune(&mut self) {
        if self.entries.len() > self.k {
            self.threshold = self.entries.select_nth_unstable_by(self.k, Self::order).1.0;
            self.entries.truncate(self.k);
        }
    }
}

#[derive(Debug)]
pub struct Top {
    /// Rows of ascending ids, best first.
    pub ids: Vec<u32>,
    pub scores: Vec<f64>,
    /// How many sets they were chosen from.
    pub n_sets: usize,
}

/// Ranks by the scorer's first column.
pub fn top(search: &Search, scorer: &dyn Scorer, k: usize, job: &Job) -> Result<Top> {
    let (graph, size) = (&search.projection.graph, search.size());
    let empty = || Best { k, threshold: f64::NEG_INFINITY, entries: Vec::new() };
    let states = search.fold(
        job,
        || (empty(), Vec::new(), 0),
        |(best, scores, n_sets), sets| {
            *n_sets += sets.len();
            for ((nodes, _), &score) in sets.iter().zip(scorer.columns(sets, scores)) {
                if score >= best.threshold {
                    let mut ids = [0; 4];
                    for (id, &u) in ids.iter_mut().zip(nodes) {
                        *id = graph.id(u);
                    }
                    ids[..size].sort_unstable();
                    best.entries.push((score, ids));
                }
            }
            if best.entries.len() / 2 > k {
                best.prune();
            }
            Ok(())
        },
    )?;
    let n_sets = states.iter().map(|state| state.2).sum();
    let mut best = empty();
    best.entries.extend(states.into_iter().flat_map(|state| state.0.entries));
    best.prune();
    best.entries.sort_unstable_by(Best::order);
    let ids = best.entries.iter().flat_map(|entry| &entry.1[..size]).copied().collect();
    Ok(Top { ids, scores: best.entries.iter().map(|entry| entry.0).collect(), n_sets })
}
