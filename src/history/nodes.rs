//! The part of a history that is small enough for every process: the nodes, and the totals.

use bytemuck::{Pod, Zeroable};

use super::{Decay, LANES, Moments, Sums};

/// New groups are counted by size up to this. Larger ones can hardly ever be forecast exactly.
pub const MAX_NEW_GROUP: usize = 10;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Node {
    pub sums: Sums,
    pub ties: Moments,
    pub degree: f32,
}

/// Sums over all distinct groups. In single precision they would stop growing at a few million.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Totals {
    pub weight: [f64; LANES],
    pub strength: [f64; LANES],
    /// For each size, the groups weighed by how lately they first met.
    pub new_groups: [f64; MAX_NEW_GROUP + 1],
}

impl Totals {
    pub fn of<'a>(groups: impl Iterator<Item = (&'a [u32], &'a Sums)>, decay: &Decay) -> Self {
        let mut totals = Self::zeroed();
        for (members, sums) in groups {
            for lane in 0..LANES {
                totals.weight[lane] += f64::from(sums.weight[lane]);
                totals.strength[lane] += f64::from(sums.strength[lane]);
            }
            if let Some(total) = totals.new_groups.get_mut(members.len()) {
                *total += f64::from(decay.weights(sums.meetings.ages()[1])[1]);
            }
        }
        totals
    }
}

#[derive(Debug)]
pub struct Nodes {
    pub each: Vec<Node>,
    pub totals: Totals,
    /// Of all nodes, even if `each` holds only some.
    pub max_degree: f32,
    pub decay: Decay,
}
