//! Decayed sums. Both kinds add up, so that parts of the data can be summed apart and then joined:
//! [`Meetings`] over any split of the events, and [`Sums`] over any split of the distinct groups.

use std::iter::Sum;
use std::ops::AddAssign;

use bytemuck::{Pod, Zeroable};

use super::timeline::{Decay, LANES, Lanes};

/// A summary of some events.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Meetings {
    /// The events' weights, for each half-life.
    pub count: Lanes,
    /// The ages of the last event and of the first.
    youngest: f32,
    oldest: f32,
}

impl Meetings {
    pub const NEVER: Self = Self { count: [0.0; LANES], youngest: 1.0, oldest: -1.0 };

    #[inline]
    pub fn of_event(age: f32, decay: &Decay) -> Self {
        Self { count: decay.weights(age), youngest: age, oldest: age }
    }

    /// The ages of the last event and of the first. What never happened is as old as can be.
    #[inline]
    pub fn ages(&self) -> [f32; 2] {
        [self.youngest, self.oldest.abs()]
    }
}

impl AddAssign<&Self> for Meetings {
    #[inline]
    fn add_assign(&mut self, other: &Self) {
        add(&mut self.count, other.count);
        // `min` and `max` would also test for NaN.
        self.youngest = if other.youngest < self.youngest { other.youngest } else { self.youngest };
        self.oldest = if other.oldest > self.oldest { other.oldest } else { self.oldest };
    }
}

/// A summary of some distinct groups: those that hold a node, a pair or any other set.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Sums {
    pub meetings: Meetings,
    /// Each group's meetings as ln(1 + x), so that no routine meeting dominates.
    pub weight: Lanes,
    /// That weight, divided by the group's size less one (Newman, 2001).
    pub strength: Lanes,
    /// Groups of three or more, each weighed by when it first met.
    pub new_groups: Lanes,
    /// The groups' members beyond two.
    pub third_members: f32,
}

impl Sums {
    pub const NEVER: Self = Self {
        meetings: Meetings::NEVER,
        weight: [0.0; LANES],
        strength: [0.0; LANES],
        new_groups: [0.0; LANES],
        third_members: 0.0,
    };

    pub fn of_group(meetings: Meetings, size: usize, decay: &Decay) -> Self {
        let weight = meetings.count.map(f32::ln_1p);
        Self {
            meetings,
            weight,
            strength: weight.map(|weight| if size > 1 { weight / (size - 1) as f32 } else { 0.0 }),
            new_groups: if size > 2 { decay.weights(meetings.oldest) } else { [0.0; LANES] },
            third_members: size.saturating_sub(2) as f32,
        }
    }
}

impl Default for Sums {
    fn default() -> Self {
        Self::NEVER
    }
}

impl AddAssign<&Self> for Sums {
    #[inline]
    fn add_assign(&mut self, other: &Self) {
        self.meetings += &other.meetings;
        add(&mut self.weight, other.weight);
        add(&mut self.strength, other.strength);
        add(&mut self.new_groups, other.new_groups);
        self.third_members += other.third_members;
    }
}

impl<'a> Sum<&'a Self> for Sums {
    fn sum<I: Iterator<Item = &'a Self>>(parts: I) -> Self {
        parts.fold(Self::NEVER, |mut total, part| {
            total += part;
            total
        })
    }
}

#[inline(always)]
pub(super) fn add<const N: usize>(sums: &mut [f32; N], values: [f32; N]) {
    for (sum, value) in sums.iter_mut().zip(values) {
        *sum += value;
    }
}
