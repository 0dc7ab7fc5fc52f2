//! The values of one pair and of one member. Each list of names is in the order of its values.

use std::array::from_fn;

use multiversion::multiversion;

use super::{ALL_LANES, Names, PLAIN};
use crate::history::{Decay, LANES, Lanes, Meetings, Overlap, Sums};
use crate::solver::ln;

pub const PAIR: usize = 16;
pub const PAIR_NAMES: Names = &[
    ("strength", ALL_LANES),
    ("age of last meeting", PLAIN),
    ("age of first meeting", PLAIN),
    ("common neighbours", PLAIN),
    ("neighbour overlap", PLAIN),
    ("closed share", PLAIN),
    ("similarity", &[0, 1, 2]),
    ("resource allocation", PLAIN),
    ("weighted resource allocation", &[0, 1, 2]),
];

/// `ends` holds the norms of the two nodes' ties.
pub fn of_pair(decay: &Decay, sums: &Sums, overlap: &Overlap, ends: [Lanes; 2]) -> [f32; PAIR] {
    let Overlap { product, allocation } = overlap;
    // These are shares, not counts, and all get the least floor.
    let floor = decay.floors[LANES - 1];
    let (common, degrees) = (product[0], ends[0][0].powi(2) + ends[1][0].powi(2));
    let cosine: Lanes = from_fn(|lane| product[lane] / (ends[0][lane] * ends[1][lane] + floor) + floor);
    logs(&[
        &floored(decay, sums.strength),
        &ages(decay, &sums.meetings),
        &[common + 1.0, (common + 1.0) / (degrees - common + 1.0)],
        // The third members of the pair's groups bound its closed triangles.
        &[(sums.third_members.min(common) + 1.0) / (common + 1.0)],
        &cosine[1..],
        &allocation.map(|sum| sum + floor / 2.0),
    ])
}

pub const MEMBER: usize = 16;
pub const MEMBER_NAMES: Names = &[
    ("events", ALL_LANES),
    ("activity", ALL_LANES),
    ("new groups", ALL_LANES),
    ("age of last event", PLAIN),
    ("age of first event", PLAIN),
    ("degree", PLAIN),
    ("silence", PLAIN),
];

pub fn of_member(decay: &Decay, sums: &Sums, degree: u32) -> [f32; MEMBER] {
    let [last, first] = ages(decay, &sums.meetings);
    // The events that it has missed since its last one, at its usual pace. It tells who has left.
    let silence = sums.meetings.count[0] * last / first;
    logs(&[
        &floored(decay, sums.meetings.count),
        &floored(decay, sums.weight),
        &floored(decay, sums.new_groups),
        &[last, first, degree as f32 + 1.0, silence + 1.0],
    ])
}

#[inline]
pub fn floored(decay: &Decay, values: Lanes) -> Lanes {
    from_fn(|lane| values[lane] + decay.floors[lane])
}

/// The ages of the last and of the first event.
#[inline]
pub fn ages(decay: &Decay, meetings: &Meetings) -> [f32; 2] {
    meetings.ages().map(|age| age + decay.half_lives[LANES - 1] / 2.0)
}

/// The logarithms of all the parts, in a row.
#[inline(always)]
pub fn logs<const N: usize>(parts: &[&[f32]]) -> [f32; N] {
    let (mut values, mut start) = ([1.0; N], 0);
    for part in parts {
        values[start..][..part.len()].copy_from_slice(part);
        start += part.len();
    }
    debug_assert_eq!(start, N);
    take_logs(&mut values);
    values
}

#[multiversion(targets("x86_64+avx2"))]
fn take_logs<const N: usize>(values: &mut [f32; N]) {
    for value in values {
        *value = ln(f64::from(*value)) as f32;
    }
}
