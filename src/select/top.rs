//! The best `k` sets of a source.

use crate::best::Best;
use crate::error::Result;
use crate::job::Job;
use crate::lists::sort_short;
use crate::propose::Source;
use crate::scorer::Scorer;

#[derive(Debug)]
pub struct Top {
    /// A row for each set, the best first: its ascending ids, and then the earliest group that holds it.
    pub rows: Vec<u32>,
    pub scores: Vec<f64>,
    /// How many sets they were chosen from.
    pub n_sets: usize,
}

/// Ranks by the scorer's first column. Ties go to the lower ids.
pub fn top(source: &impl Source, scorer: &dyn Scorer, k: usize, job: &Job) -> Result<Top> {
    let (graph, size) = (source.graph(), source.size());
    let states = source.fold(
        job,
        || (Best::new(k, size + 1), Vec::new(), 0),
        |(best, buffer, n_sets), sets| {
            *n_sets += sets.len();
            let scores = scorer.columns(sets, buffer);
            for (((nodes, _), &first_group), &score) in sets.iter().zip(sets.first_groups()).zip(scores) {
                if score >= best.threshold() {
                    let row = best.push(score)?;
                    row.iter_mut().zip(nodes).for_each(|(id, &u)| *id = graph.id(u));
                    sort_short(&mut row[..size]);
                    row[size] = first_group;
                }
            }
            Ok(())
        },
    )?;
    let n_sets = states.iter().map(|state| state.2).sum();
    let (scores, rows) = Best::merge(states.into_iter().map(|state| state.0))?;
    Ok(Top { rows, scores, n_sets })
}
