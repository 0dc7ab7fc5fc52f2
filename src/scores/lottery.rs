//! A score that is as good as random, so that the top `k` are a uniform sample.

use super::Scorer;
use crate::cliques::Sets;
use crate::hash::mix;
use crate::projection::Projection;

/// A node's ticket comes from when it met, not from its label: renaming nodes keeps the sample.
#[derive(Debug)]
pub struct Lottery {
    tickets: Vec<u64>,
}

impl Lottery {
    pub fn new(projection: &Projection) -> Self {
        let mut groups = vec![0_u64; projection.groups.len()];
        for (&group, age) in projection.group_of_event.iter().zip(&projection.ages) {
            groups[group as usize] = mix(groups[group as usize] ^ (age + 1.0).to_bits());
        }
        let ticket = |(own, &degree): (&[u32], &u32)| {
            mix(own.iter().fold(u64::from(degree), |sum, &group| sum.wrapping_add(groups[group as usize])))
        };
        Self { tickets: projection.memberships.iter().zip(projection.graph.degrees()).map(ticket).collect() }
    }
}

impl Scorer for Lottery {
    fn width(&self) -> usize {
        1
    }

    fn write(&self, sets: &Sets, scores: &mut [f64]) {
        for ((nodes, _), score) in sets.iter().zip(scores) {
            let sum = nodes.iter().fold(0_u64, |sum, &u| sum.wrapping_add(self.tickets[u as usize]));
            *score = f64::from((mix(sum) >> 32) as u32);
        }
    }
}
