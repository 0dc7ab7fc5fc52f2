//! Sums of positive weights by key, in time that follows the keys which are met.

use num_traits::Float;

pub struct Totals<T = f32> {
    weights: Vec<T>,
    /// The first `count` are the keys that have a weight. One more place takes the writes in vain.
    keys: Vec<u32>,
    count: usize,
}

impl<T: Float + Default> Totals<T> {
    pub fn new(n_keys: usize) -> Self {
        Self { weights: vec![T::zero(); n_keys], keys: vec![0; n_keys + 1], count: 0 }
    }

    /// Without a branch, since keys are new at random.
    #[inline]
    pub fn add(&mut self, entries: impl IntoIterator<Item = (u32, T)>) {
        let (weights, keys, mut count) = (&mut self.weights[..], &mut self.keys[..], self.count);
        for (key, weight) in entries {
            let sum = &mut weights[key as usize];
            keys[count] = key;
            count += usize::from((*sum <= T::zero()) & (weight > T::zero()));
            *sum = *sum + weight;
        }
        self.count = count;
    }

    pub fn get(&self, key: u32) -> T {
        self.weights[key as usize]
    }

    /// Yields the sums and clears them. It must be run to its end.
    pub fn drain(&mut self) -> impl Iterator<Item = (u32, T)> {
        let count = std::mem::take(&mut self.count);
        self.keys[..count].iter().map(|&key| (key, std::mem::take(&mut self.weights[key as usize])))
    }
}
