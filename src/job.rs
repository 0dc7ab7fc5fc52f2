//! One running computation: its workers, its progress and the flag that stops it.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;

use crate::ensure;
use crate::error::{Error, Result};

/// Workers take this many turns each, or more, so that uneven items still balance.
const TURNS_PER_WORKER: usize = 512;

#[derive(Debug)]
pub struct Job {
    workers: usize,
    stopped: AtomicBool,
    done: AtomicUsize,
    total: AtomicUsize,
}

impl Job {
    /// A job with one worker runs on the calling thread and never touches rayon.
    pub fn new(workers: usize) -> Self {
        Self {
            workers: workers.max(1),
            stopped: AtomicBool::new(false),
            done: AtomicUsize::new(0),
            total: AtomicUsize::new(0),
        }
    }

    pub fn stop(&self) {
        self.stopped.store(true, Relaxed);
    }

    #[inline]
    pub fn check(&self) -> Result<()> {
        if self.stopped.load(Relaxed) {
            return Err(Error::Interrupted);
        }
        Ok(())
    }

    /// Items finished and items in all, for the loop that is running.
    pub fn progress(&self) -> (usize, usize) {
        (self.done.load(Relaxed), self.total.load(Relaxed))
    }

    /// Visits `0..n`, each worker with a state of its own, and returns the states.
    ///
    /// Which worker gets which item varies, so combine the states in a way that ignores order.
    pub fn fold<S: Send>(
        &self,
        n: usize,
        state: impl Fn() -> S + Sync,
        visit: impl Fn(&mut S, usize) -> Result<()> + Sync,
    ) -> Result<Vec<S>> {
        self.done.store(0, Relaxed);
        self.total.store(n, Relaxed);
        let turn = (n / (self.workers * TURNS_PER_WORKER)).max(1);
        let next = AtomicUsize::new(0);
        let work = |_| {
            let mut state = state();
            loop {
                let start = next.fetch_add(turn, Relaxed);
                if start >= n {
                    return Ok(state);
                }
                let end = n.min(start + turn);
                for item in start..end {
                    self.check()?;
                    visit(&mut state, item).inspect_err(|_| next.store(n, Relaxed))?;
                }
                self.done.fetch_add(end - start, Relaxed);
            }
        };
        match self.workers.min(n) {
            0 | 1 => Ok(vec![work(0)?]),
            workers => (0..workers).into_par_iter().map(work).collect(),
        }
    }

    /// Maps `0..n` in order; `scratch` makes each worker's reusable buffers.
    pub fn map<S: Send, T: Send>(
        &self,
        n: usize,
        scratch: impl Fn() -> S + Sync,
        compute: impl Fn(&mut S, usize) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let states = self.fold(
            n,
            || (scratch(), Vec::new()),
            |(scratch, results), item| {
                results.push((item, compute(scratch, item)?));
                Ok(())
            },
        )?;
        let mut results: Vec<_> = states.into_iter().flat_map(|state| state.1).collect();
        results.sort_by_key(|result| result.0);
        Ok(results.into_iter().map(|result| result.1).collect())
    }

    /// Maps `0..n` in consecutive blocks, whose bounds do not depend on the number of workers.
    pub fn map_blocks<S: Send, T: Send>(
        &self,
        n: usize,
        block: usize,
        scratch: impl Fn() -> S + Sync,
        compute: impl Fn(&mut S, std::ops::Range<usize>) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        self.map(n.div_ceil(block), scratch, |scratch, index| {
            compute(scratch, index * block..n.min((index + 1) * block))
        })
    }

    /// Hands each part of an output to one worker, with the part's index; results are in order.
    pub fn fill<S: Send, P: Send, T: Send>(
        &self,
        parts: impl Iterator<Item = P>,
        scratch: impl Fn() -> S + Sync,
        write: impl Fn(&mut S, usize, P) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let parts: Vec<_> = parts.map(|part| Mutex::new(Some(part))).collect();
        self.map(parts.len(), scratch, |scratch, index| {
            let part = parts[index].lock().ok().and_then(|mut part| part.take());
            write(scratch, index, part.ok_or(Error::Interrupted)?)
        })
    }

    /// `n` copies, with room for one more. Touching new memory is slow, so the workers share that.
    pub fn repeat<T: Clone + Send>(&self, value: T, n: usize) -> Result<Vec<T>> {
        let mut values = Vec::new();
        values.try_reserve_exact(n + 1)?;
        if self.workers > 1 {
            values.par_extend(rayon::iter::repeat_n(value, n));
        } else {
            values.resize(n, value);
        }
        Ok(values)
    }

    /// Runs two things side by side, if there are workers for both.
    pub fn join<A: Send, B: Send>(
        &self,
        a: impl FnOnce() -> A + Send,
        b: impl FnOnce() -> B + Send,
    ) -> (A, B) {
        if self.workers > 1 { rayon::join(a, b) } else { (a(), b()) }
    }

    pub fn sort<T: Ord + Send>(&self, items: &mut [T]) {
        if self.workers > 1 { items.par_sort_unstable() } else { items.sort_unstable() }
    }
}

/// Every `count`-th node, from `index` on. Ranks follow degree, so that shards get like work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    index: usize,
    count: usize,
}

impl Shard {
    pub const WHOLE: Self = Self { index: 0, count: 1 };

    pub fn new(index: usize, count: usize) -> Result<Self> {
        ensure!(index < count, "there is no shard {index} of {count}");
        Ok(Self { index, count })
    }

    pub fn len(self, n_nodes: usize) -> usize {
        n_nodes.saturating_sub(self.index).div_ceil(self.count)
    }

    pub fn contains(self, node: usize) -> bool {
        node % self.count == self.index
    }

    pub fn node(self, item: usize) -> u32 {
        (self.index + item * self.count) as u32
    }
}
