//! A stream of candidate sets, in parts that workers can share out.

use std::ops::Range;

use crate::data::graph::Graph;
use crate::data::sets::Sets;
use crate::error::Result;
use crate::job::Job;

pub type Visit<'v> = dyn FnMut(&Sets) -> Result<()> + 'v;

/// Yields each of its sets exactly once, in batches, and never holds them all.
pub trait Source: Sync {
    /// The graph whose ranks and edges the sets are written in.
    fn graph(&self) -> &Graph;

    /// The number of nodes in each set.
    fn size(&self) -> usize;

    /// The number of independent parts.
    fn n_parts(&self) -> usize;

    /// Makes one worker's function, which streams the sets of some parts and owns its buffers.
    fn streamer(&self) -> impl FnMut(Range<usize>, &Job, &mut Visit) -> Result<()> + Send;

    /// The parts in one block of ordered work. It does not depend on the number of workers.
    fn block_len(&self) -> usize {
        self.n_parts().div_ceil(1024).max(4)
    }

    /// Folds all batches into one state for each worker, in no fixed order.
    fn fold<S: Send>(
        &self,
        job: &Job,
        state: impl Fn() -> S + Sync,
        visit: impl Fn(&mut S, &Sets) -> Result<()> + Sync,
    ) -> Result<Vec<S>> {
        let states = job.fold(
            self.n_parts(),
            || (self.streamer(), state()),
            |(stream, state), part| stream(part..part + 1, job, &mut |sets| visit(state, sets)),
        )?;
        Ok(states.into_iter().map(|state| state.1).collect())
    }

    /// Folds the batches into a list of states that is the same for any number of workers.
    fn fold_ordered<S: Send>(
        &self,
        job: &Job,
        state: impl Fn() -> S + Sync,
        visit: impl Fn(&mut S, &Sets) -> Result<()> + Sync,
    ) -> Result<Vec<S>> {
        job.map_blocks(
            self.n_parts(),
            self.block_len(),
            || self.streamer(),
            |stream, block| {
                let mut state = state();
                stream(block, job, &mut |sets| visit(&mut state, sets))?;
                Ok(state)
            },
        )
    }
}
