//! Means and standard deviations of scores, from a stream.

use crate::error::Result;
use crate::job::Job;
use crate::propose::Source;
use crate::scorer::Scorer;

/// Each column's mean and standard deviation over a source's sets; zeros if there are none.
pub fn moments(source: &impl Source, scorer: &dyn Scorer, job: &Job) -> Result<Vec<(f64, f64)>> {
    let empty = || (0, vec![(0.0, 0.0); scorer.width()]);
    let parts = source.fold_ordered(job, empty, |(count, sums), sets| {
        *count += sets.len();
        for (column, sum) in scorer.columns(sets, &mut Vec::new()).chunks(sets.len().max(1)).zip(sums) {
            sum.0 += column.iter().sum::<f64>();
            sum.1 += column.iter().map(|value| value * value).sum::<f64>();
        }
        Ok(())
    })?;
    let count = parts.iter().map(|part| part.0).sum::<usize>().max(1) as f64;
    let moment = |column: usize| {
        let mean = parts.iter().map(|part| part.1[column].0).sum::<f64>() / count;
        let square = parts.iter().map(|part| part.1[column].1).sum::<f64>() / count;
        (mean, (square - mean * mean).max(0.0).sqrt())
    };
    Ok((0..scorer.width()).map(moment).collect())
}
