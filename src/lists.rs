//! Many short lists in one allocation.

use std::ops::{Index, IndexMut, Range};

use crate::ensure;
use crate::error::Result;

/// ```
/// use triadic::lists::Lists;
/// let lists: Lists<u32> = [vec![0, 2], vec![2]].into_iter().collect();
/// assert_eq!(lists.transposed(3)[2], [0, 1]);
/// ```
#[derive(Clone, Debug, PartialEq)]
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

impl Lists<u32> {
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
