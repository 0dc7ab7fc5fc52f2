//! The features of a node as a query's missing member. Each list of names is in the order of its values.

use std::array::from_fn;

use super::index::Index;
use super::overlap::{ANY, KINDS, PAIRS, RARE, Votes, WALK, WHOLE};
use super::tuning::SIZES;
use crate::features::parts::{MEMBER_NAMES, logs};
use crate::features::{ALL_LANES, Column, Names, PLAIN, name_columns};
use crate::history::{LANES, Lanes};

pub const WIDTH: usize = 65;
pub type Row = [f32; WIDTH];

const LIFT_NAMES: Names = &[
    ("exactly this group", ALL_LANES),
    ("with all members", ALL_LANES),
    ("with pairs of members", ALL_LANES),
    ("with the rare members", ALL_LANES),
    ("by a step from a member", ALL_LANES),
    ("with any member", ALL_LANES),
];
const SHARE_NAMES: Names = &[
    ("with all members", &[0, 1]),
    ("with pairs of members", &[0, 1]),
    ("by a step from a member", &[0, 1]),
];
const FIT_NAMES: Names = &[
    ("group size", PLAIN),
    ("typical group size", PLAIN),
    ("age of last event", PLAIN),
    ("age of first event", PLAIN),
];
const PER_MEMBER_NAMES: Names =
    &[("events", &[0, 2]), ("with any member", &[0]), ("with the rare members", &[1])];

pub fn columns() -> Vec<Column> {
    name_columns(&[
        ("node", MEMBER_NAMES, &["log"]),
        ("groups", LIFT_NAMES, &["lift"]),
        ("groups", &[("with any member", &[0, 2])], &["log"]),
        ("ties", &[("strength", ALL_LANES)], &["greatest", "mean"]),
        ("groups", SHARE_NAMES, &["share"]),
        ("fit", FIT_NAMES, &["log"]),
        ("query size", PER_MEMBER_NAMES, &["per member"]),
        ("ties", &[("conditional share", PLAIN)], &["log"]),
    ])
}

/// What the voters say of each node on a shortlist.
pub struct Support {
    pub votes: Vec<Votes>,
    /// Nodes × the query's members: the weight of their groups, each divided by its size less one.
    pub ties: Vec<Lanes>,
    /// The sum over the members of the share of their events that the node was in.
    pub conditional: Vec<f32>,
}

impl Support {
    pub fn new(n_nodes: usize, n_members: usize) -> Self {
        Self {
            votes: vec![Votes::default(); n_nodes],
            ties: vec![[0.0; LANES]; n_nodes * n_members],
            conditional: vec![0.0; n_nodes],
        }
    }
}

#[inline(always)]
pub fn write_rows(
    index: &Index,
    query: &[u32],
    shortlist: &[u32],
    support: &Support,
    totals: &Votes,
    rows: &mut Vec<Row>,
) {
    let (members, per_member) =
        (query.iter().map(|&u| &index.nodes[u as usize]), (query.len() as f32).recip());
    let era: [f32; 2] =
        from_fn(|end| members.clone().map(|member| member.era[end]).sum::<f32>() * per_member);
    let scales: Vec<Lanes> = members
        .map(|member| from_fn(|lane| (member.weight[lane] + 4.0 * index.floors[lane]).recip()))
        .collect();
    let log_size = (query.len() as f32 + 1.0).ln();
    rows.clear();
    for (place, &u) in shortlist.iter().enumerate() {
        let (node, votes) = (&index.nodes[u as usize], &support.votes[place]);
        let shares: Votes = from_fn(|kind| from_fn(|lane| votes[kind][lane] / totals[kind][lane]));
        let lifts: [f32; KINDS * LANES] =
            from_fn(|at| 1.0 + shares[at / LANES][at % LANES] / index.popularity[u as usize]);
        let counts = [0, 2].map(|lane| 1.0 + votes[ANY][lane] / index.floors[lane]);
        let (greatest, mean) = tie_shares(&support.ties[place * query.len()..], &scales, index.floors);
        let logged: [f32; 30] = logs(&[&lifts, &counts, &greatest]);
        let parts: [&[f32]; _] = [
            &node.values,
            &logged,
            &mean,
            // A root tells large shares apart better than a logarithm does.
            &[WHOLE, PAIRS, WALK].map(|kind| [0, 1].map(|lane| 3.0 * shares[kind][lane].sqrt())).concat(),
            &[node.sizes[query.len().min(SIZES - 1)].ln(), (node.log_size - log_size).powi(2)],
            &[0, 1].map(|end| (node.era[end] - era[end]).abs()),
            &[node.values[0], node.values[2], logged[ANY * LANES], logged[RARE * LANES + 1]]
                .map(|value| value * per_member),
            &[(support.conditional[place] * per_member + 0.01).ln()],
        ];
        let mut values = parts.into_iter().flatten();
        rows.push(from_fn(|_| values.next().copied().unwrap_or_default()));
    }
}

/// A node's greatest share of a member's weight, and the mean of the shares' logarithms.
#[inline(always)]
fn tie_shares(ties: &[Lanes], scales: &[Lanes], floors: Lanes) -> (Lanes, Lanes) {
    let (mut greatest, mut mean) = ([0.0_f32; LANES], [0.0; LANES]);
    // A product of three shares is still a normal number, and needs only one logarithm.
    for (ties, scales_now) in ties.chunks(3).zip(scales.chunks(3)) {
        let mut product = [1.0; LANES];
        for (tie, scale) in ties.iter().zip(scales_now) {
            let share: Lanes = from_fn(|lane| (tie[lane] + 0.08 * floors[lane]) * scale[lane]);
            greatest = from_fn(|lane| greatest[lane].max(share[lane]));
            product = from_fn(|lane| product[lane] * share[lane]);
        }
        let sum: Lanes = logs(&[&product]);
        mean = from_fn(|lane| mean[lane] + sum[lane] / scales.len() as f32);
    }
    (greatest, mean)
}

pub const CONTEXT: usize = 5;

/// What tells whether the missing member is on the shortlist: a constant, the log-odds of that by
/// the proposal, the query's size, and how much it and its members have met.
pub fn context(n_members: usize, listed: f32, rest: f32, totals: &Votes) -> [f32; CONTEXT] {
    let odds = ((listed + 1e-6) / (rest + 1e-6)).ln();
    [1.0, odds, (n_members.max(1) as f32).recip(), totals[WHOLE][0].ln(), totals[ANY][2].ln()]
}
