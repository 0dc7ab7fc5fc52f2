//! Exact ranking metrics from a stream: every candidate is counted against the closures' scores,
//! and no candidate's score is kept.

use crate::error::Result;
use crate::job::Job;
use crate::propose::Source;
use crate::scorer::Scorer;

/// For ascending levels, `counts[2i + 1]` scores equal level i and `counts[2i]` lie just below it.
#[derive(Debug)]
pub struct Tally<'a> {
    levels: &'a [f64],
    pub counts: Vec<u64>,
}

impl<'a> Tally<'a> {
    pub fn new(levels: &'a [f64]) -> Self {
        Self { levels, counts: vec![0; 2 * levels.len() + 1] }
    }

    pub fn add(&mut self, scores: &[f64]) {
        // Searches run in lockstep, so that their cache misses and comparisons overlap.
        const LANES: usize = 16;
        if self.levels.is_empty() {
            self.counts[0] += scores.len() as u64;
            return;
        }
        for scores in scores.chunks(LANES) {
            let mut lows = [0; LANES];
            let mut width = self.levels.len();
            while width > 1 {
                let half = width / 2;
                for (low, &score) in lows.iter_mut().zip(scores) {
                    *low =
                        std::hint::select_unpredictable(self.levels[*low + half] <= score, *low + half, *low);
                }
                width -= half;
            }
            for (&low, &score) in lows.iter().zip(scores) {
                let level = self.levels[low];
                self.counts[2 * low + usize::from(score >= level) + usize::from(score > level)] += 1;
            }
        }
    }
}

/// The counts of a [`Tally`] of the scorer's first column.
pub fn tally(source: &impl Source, scorer: &dyn Scorer, levels: &[f64], job: &Job) -> Result<Vec<u64>> {
    let states = source.fold(
        job,
        || (Tally::new(levels), Vec::new()),
        |(tally, buffer), sets| {
            tally.add(&scorer.columns(sets, buffer)[..sets.len()]);
            Ok(())
        },
    )?;
    Ok((0..=2 * levels.len()).map(|bin| states.iter().map(|state| state.0.counts[bin]).sum()).collect())
}
