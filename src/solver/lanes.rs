//! Vectors with a lane for each of several problems that share a design.
//!
//! A sparse product spends its time on finding entries, and finding each once for four problems takes
//! little longer than for one. The lanes never mix.

use std::array::from_fn;
use std::fmt::Debug;

use num_traits::Float;

/// Numbers that are handled at a time: a few vectors.
const RUN: usize = 16;

/// The precision in which a Newton step is found. Gradients and objectives are always exact.
pub trait Real: Float + Debug + Default + Into<f64> + Send {
    fn rounded(value: f64) -> Self;
}

impl Real for f64 {
    #[inline(always)]
    fn rounded(value: f64) -> Self {
        value
    }
}

impl Real for f32 {
    /// Products of tiny numbers would be denormal, which is slow.
    #[inline(always)]
    fn rounded(value: f64) -> Self {
        if value.abs() < 1e-15 { 0.0 } else { value as f32 }
    }
}

#[inline(always)]
pub fn plus<T: Real, const N: usize>(a: [T; N], b: [T; N]) -> [T; N] {
    from_fn(|lane| a[lane] + b[lane])
}

#[inline(always)]
pub fn times<T: Real, const N: usize>(a: [T; N], b: [T; N]) -> [T; N] {
    from_fn(|lane| a[lane] * b[lane])
}

#[inline(always)]
pub fn sum<T: Real, const N: usize>(values: &[[T; N]]) -> [T; N] {
    sum_terms(values, values, |value, _| value)
}

#[inline(always)]
pub fn dot<T: Real, const N: usize>(a: &[[T; N]], b: &[[T; N]]) -> [T; N] {
    sum_terms(a, b, |a, b| a * b)
}

/// Keeps several running sums, which the compiler may vectorise; a single one it may not.
#[inline(always)]
pub fn sum_terms<T: Real, const N: usize>(a: &[[T; N]], b: &[[T; N]], term: impl Fn(T, T) -> T) -> [T; N] {
    const { assert!(RUN.is_multiple_of(N)) };
    let (a, a_rest) = a.as_flattened().as_chunks::<RUN>();
    let (b, b_rest) = b.as_flattened().as_chunks::<RUN>();
    let mut sums = [T::zero(); RUN];
    for (a, b) in a.iter().zip(b) {
        for at in 0..RUN {
            sums[at] = sums[at] + term(a[at], b[at]);
        }
    }
    let rest = a_rest.as_chunks::<N>().0.iter().zip(b_rest.as_chunks::<N>().0);
    let rest = rest.map(|(a, b)| from_fn(|lane| term(a[lane], b[lane])));
    // Without this, the compiler shapes the loop above by the order of the last additions.
    std::hint::black_box(sums).as_chunks().0.iter().copied().chain(rest).fold([T::zero(); N], plus)
}

/// Replaces each number of `target` by `change(it, the same place in each source, its lane's factor)`.
#[inline(always)]
pub fn update<T: Real, const N: usize, const K: usize>(
    target: &mut [[T; N]],
    sources: [&[[T; N]]; K],
    factors: [T; N],
    change: impl Fn(T, [T; K], T) -> T,
) {
    // Given only the lanes as an inner loop, the compiler would shuffle each into a vector of its own.
    let factors: [T; RUN] = from_fn(|at| factors[at % N]);
    let (runs, rest) = target.as_flattened_mut().as_chunks_mut::<RUN>();
    let sources: [_; K] = from_fn(|k| sources[k].as_flattened().as_chunks::<RUN>());
    for (index, run) in runs.iter_mut().enumerate() {
        let (old, others): (_, [_; K]) = (*run, from_fn(|k| sources[k].0[index]));
        for at in 0..RUN {
            run[at] = change(old[at], from_fn(|k| others[k][at]), factors[at]);
        }
    }
    for (at, value) in rest.iter_mut().enumerate() {
        *value = change(*value, from_fn(|k| sources[k].1[at]), factors[at]);
    }
}
