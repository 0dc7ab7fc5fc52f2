//! The past of a set as a whole, and of its subsets that lack one member.

use super::parts::{ages, floored, logs};
use super::{ALL_LANES, Names, PLAIN};
use crate::history::{Decay, Sums};

/// The groups that hold a set, and the one that is exactly the set.
#[derive(Clone, Copy, Debug, Default)]
pub struct Support {
    pub together: Sums,
    pub alone: Sums,
}

pub const SET: usize = 16;
pub const SET_NAMES: Names = &[
    ("meetings", ALL_LANES),
    ("age of last meeting", PLAIN),
    ("age of first meeting", PLAIN),
    ("meetings alone", ALL_LANES),
    ("age of last meeting alone", PLAIN),
    ("age of first meeting alone", PLAIN),
    ("strength", &[0, 2]),
    ("size", PLAIN),
    ("more than a pair", PLAIN),
];

pub fn of_set(decay: &Decay, size: usize, Support { together, alone }: &Support) -> [f32; SET] {
    let strength = floored(decay, together.strength);
    logs(&[
        &floored(decay, together.meetings.count),
        &ages(decay, &together.meetings),
        &floored(decay, alone.meetings.count),
        &ages(decay, &alone.meetings),
        &[strength[0], strength[2], size as f32, size.min(3) as f32 - 1.0],
    ])
}

pub const SUBSET: usize = 8;
pub const SUBSET_NAMES: Names = &[("weight", ALL_LANES), ("meetings alone", ALL_LANES)];

pub fn of_subset(decay: &Decay, Support { together, alone }: &Support) -> [f32; SUBSET] {
    logs(&[&floored(decay, together.weight), &floored(decay, alone.meetings.count)])
}
