//! Many short lists in one allocation.

use std::ops::{Index, IndexMut, Range};

use serde::{Deserialize, Serialize};

use crate::ensure;
use crate::error::Result;
use crate::job::Job;

/// Lists that a worker handles at a time.
const BLOCK: usize = 4096;
/// Fewer items than this stay in cache by themselves.
const CACHED_ITEMS: usize = 1 << 20;
/// Lists that are fetched at a time.
pub const PREFETCHED: usize = 128;

/// ```
/// use triadic::lists::Lists;
/// let lists: Lists<u32> = [vec![0, 2], vec![2]].into_iter().collect();
/// assert_eq!(lists.transposed(3)[2], [0, 1]);
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lists<T> {
    offsets: Vec<usize>,
    items: Vec<T>,
}

impl<T> Default for Lists<T> {
    fn default() -> Self {
        Self { offsets: vec![0], items: Vec::new() }
    }
}

impl<T> Lists<T> {
    pub fn from_offsets(offsets: Vec<usize>, items: Vec<T>) -> Result<Self> {
        ensure!(
            offsets.first() == Some(&0) && offsets.last() == Some(&items.len()) && offsets.is_sorted(),
            "offsets must rise from 0 to the number of items"
        );
        Ok(Self { offsets, items })
    }

    pub fn len(&self) -> usize {
        self.offsets.len() - 1
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn offsets(&self) -> &[usize] {
        &self.offsets
    }

    pub fn items(&self) -> &[T] {
        &self.items
    }

    /// Where a list lies in [`Self::items`].
    #[inline]
    pub fn range(&self, list: usize) -> Range<usize> {
        self.offsets[list]..self.offsets[list + 1]
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[T]> + Clone {
        self.offsets.windows(2).map(|ends| &self.items[ends[0]..ends[1]])
    }

    /// Appends a list and returns it.
    #[inline]
    pub fn push(&mut self, list: impl IntoIterator<Item = T>) -> &mut [T] {
        let start = self.items.len();
        self.items.extend(list);
        self.offsets.push(self.items.len());
        &mut self.items[start..]
    }

    pub fn concat(parts: Vec<Self>) -> Self {
        let mut all = Self::default();
        all.items.reserve_exact(parts.iter().map(|part| part.items.len()).sum());
        for mut part in parts {
            let base = all.items.len();
            all.offsets.extend(part.offsets[1..].iter().map(|end| base + end));
            all.items.append(&mut part.items);
        }
        all
    }
}

impl<T: Copy + Default> Lists<T> {
    /// Lists of the same lengths, with each item changed.
    pub fn mapped<U>(&self, change: impl FnMut(T) -> U) -> Lists<U> {
        Lists { offsets: self.offsets.clone(), items: self.items.iter().copied().map(change).collect() }
    }

    /// Sorts `(list, item)` pairs into `n` lists, keeping their order within each.
    pub fn grouped(n: usize, pairs: impl Iterator<Item = (usize, T)> + Clone) -> Self {
        // Shifted by one, so that filling moves each start to where the next list starts.
        let mut offsets = vec![0; n + 2];
        pairs.clone().for_each(|(list, _)| offsets[list + 2] += 1);
        for list in 2..n + 2 {
            offsets[list] += offsets[list - 1];
        }
        let mut items = vec![T::default(); offsets[n + 1]];
        pairs.for_each(|(list, item)| {
            items[offsets[list + 1]] = item;
            offsets[list + 1] += 1;
        });
        offsets.pop();
        Self { offsets, items }
    }
}

impl<T: Copy + Default + Send + Sync> Lists<T> {
    /// The lists with these indices, in this order.
    pub fn gathered(&self, indices: &[u32], job: &Job) -> Result<Self> {
        // Finding the lists apart from copying them lets the cache misses of each step overlap.
        let (mut starts, mut offsets) = (vec![0; indices.len()], vec![0; indices.len() + 1]);
        let parts = indices.chunks(BLOCK).zip(starts.chunks_mut(BLOCK).zip(offsets[1..].chunks_mut(BLOCK)));
        job.fill(
            parts,
            || (),
            |(), _, (indices, (starts, lens))| {
                for ((&index, start), len) in indices.iter().zip(starts).zip(lens) {
                    let range = self.range(index as usize);
                    (*start, *len) = (range.start, range.len());
                }
                Ok(())
            },
        )?;
        let total = offsets.iter_mut().fold(0, |total, offset| {
            *offset += total;
            *offset
        });
        let mut gathered = Self { offsets, items: vec![T::default(); total] };
        gathered
            .update(job, |list, items| items.copy_from_slice(&self.items[starts[list]..][..items.len()]))?;
        Ok(gathered)
    }

    /// Hands each list, with its index, to `change`.
    pub fn update(&mut self, job: &Job, change: impl Fn(usize, &mut [T]) + Sync) -> Result<()> {
        let (n, offsets, mut rest) = (self.len(), &self.offsets, self.items.as_mut_slice());
        let parts = (0..n).step_by(BLOCK).map(|first| {
            let end = n.min(first + BLOCK);
            (first..end, rest.split_off_mut(..offsets[end] - offsets[first]).unwrap_or_default())
        });
        job.fill(
            parts,
            || (),
            |(), _, (lists, items)| {
                let base = offsets[lists.start];
                for list in lists {
                    change(list, &mut items[offsets[list] - base..offsets[list + 1] - base]);
                }
                Ok(())
            },
        )?;
        Ok(())
    }
}

/// The subsets that lack one member.
pub fn without_each(set: &[u32]) -> impl Iterator<Item = impl Iterator<Item = u32>> {
    set.iter().map(move |gone| set.iter().copied().filter(move |u| u != gone))
}

/// Sorts the few members of a typical group without a branch on their values.
#[inline]
pub fn sort_short(values: &mut [u32]) {
    let network: &[(usize, usize)] = match values.len() {
        0 | 1 => &[],
        2 => &[(0, 1)],
        3 => &[(0, 2), (0, 1), (1, 2)],
        4 => &[(0, 2), (1, 3), (0, 1), (2, 3), (1, 2)],
        5 => &[(0, 3), (1, 4), (0, 2), (1, 3), (0, 1), (2, 4), (1, 2), (3, 4), (2, 3)],
        _ => return values.sort_unstable(),
    };
    for &(a, b) in network {
        (values[a], values[b]) = (values[a].min(values[b]), values[a].max(values[b]));
    }
}

impl Lists<u32> {
    /// The same sets under other numbers, each ascending.
    #[must_use]
    pub fn renumbered(&self, number: impl Fn(u32) -> u32) -> Self {
        let mut sets = self.mapped(number);
        (0..sets.len()).for_each(|set| sort_short(&mut sets[set]));
        sets
    }

    /// The lists' indices, in lexicographic order of the lists.
    pub fn sorted_order(&self, job: &Job) -> Vec<u32> {
        // The first two items settle most comparisons, without a look at the list.
        let start = |list: &[u32]| {
            list.iter().chain(&[0, 0]).take(2).fold(0, |key, &item| key << 32 | u64::from(item))
        };
        let mut keyed: Vec<_> =
            self.iter().zip(0..).map(|(list, index)| (start(list), list, index)).collect();
        job.sort(&mut keyed);
        keyed.into_iter().map(|entry| entry.2).collect()
    }

    /// Drops each item that repeats the one before it in its list.
    pub fn dedup(&mut self) {
        let (mut kept, mut start) = (0, 0);
        for end in &mut self.offsets[1..] {
            let mut last = None;
            for at in start..*end {
                let item = self.items[at];
                self.items[kept] = item;
                kept += usize::from(last.replace(item) != Some(item));
            }
            (start, *end) = (*end, kept);
        }
        self.items.truncate(kept);
    }

    /// Reads the start of the first lists. No branch waits for the reads, so their cache misses overlap.
    pub fn prefetch(&self, lists: &[u32]) {
        if self.items.len() >= CACHED_ITEMS {
            let (mut starts, last) = ([0; PREFETCHED], self.items.len() - 1);
            for (start, &list) in starts.iter_mut().zip(lists) {
                *start = self.offsets[list as usize];
            }
            let read = |&start: &usize| self.items[start.min(last)] ^ self.items[(start + 8).min(last)];
            std::hint::black_box(starts.iter().take(lists.len()).map(read).fold(0, |a, b| a ^ b));
        }
    }

    /// For each value below `n`, the lists that hold it, ascending.
    #[must_use]
    pub fn transposed(&self, n: usize) -> Self {
        let pairs = self.iter().enumerate();
        Self::grouped(n, pairs.flat_map(|(i, list)| list.iter().map(move |&v| (v as usize, i as u32))))
    }
}

impl<T> Index<usize> for Lists<T> {
    type Output = [T];

    #[inline]
    fn index(&self, list: usize) -> &[T] {
        &self.items[self.range(list)]
    }
}

impl<T> IndexMut<usize> for Lists<T> {
    #[inline]
    fn index_mut(&mut self, list: usize) -> &mut [T] {
        let range = self.range(list);
        &mut self.items[range]
    }
}

impl<T, L: IntoIterator<Item = T>> FromIterator<L> for Lists<T> {
    fn from_iter<I: IntoIterator<Item = L>>(lists: I) -> Self {
        let mut all = Self::default();
        for list in lists {
            all.push(list);
        }
        all
    }
}
