//! The weighted ties between nodes, and what chance would give instead.
//!
//! Pairs of large groups are never listed: they are a [`Factor`] with a column for each group. So is
//! chance, with a column for each period. Every pass thus takes time in the sizes of the large groups,
//! not in their squares.

use std::borrow::Cow;

use super::{Factor, Padded, Random, Weighted, times_block};
use crate::ensure;
use crate::error::Result;
use crate::job::Job;
use crate::lists::Lists;

#[derive(Debug)]
pub struct Ties {
    /// Each node's listed neighbours, with the weight of the tie. It is symmetric.
    pub(super) edges: Lists<(u32, f32)>,
    /// The further ties from large groups.
    pub(super) large: Factor,
    /// The expected ties, given how active each node is in each period.
    pub(super) chance: Factor,
}

impl Ties {
    pub fn new(edges: Lists<(u32, f32)>, large: Factor, chance: Factor) -> Result<Self> {
        let n = edges.len();
        ensure!(large.rows.len() == n && chance.rows.len() == n, "each node needs a row in each matrix");
        ensure!(
            edges.items().iter().all(|&(node, weight)| (node as usize) < n && weight > 0.0),
            "a tie has an unknown end, or no positive weight"
        );
        Ok(Self { edges, large, chance })
    }

    pub fn n_nodes(&self) -> usize {
        self.edges.len()
    }

    /// The numbers that a pass over the ties reads.
    pub fn n_entries(&self) -> usize {
        self.edges.items().len() + self.large.rows.items().len() + self.chance.rows.items().len()
    }

    /// Returns S A S `block`, for the ties A and the diagonal S of `scales`; if `less_chance`, with
    /// the expected ties taken from A.
    pub fn times(
        &self,
        mut block: Vec<f32>,
        width: usize,
        scales: &[f32],
        less_chance: bool,
        job: &Job,
    ) -> Result<Vec<f32>> {
        ensure!(
            width > 0 && scales.len() == self.n_nodes() && block.len() == scales.len() * width,
            "the block has the wrong shape"
        );
        let scale = |block: &mut [f32]| {
            for (row, scale) in block.chunks_exact_mut(width).zip(scales) {
                for x in row {
                    *x *= scale;
                }
            }
        };
        scale(&mut block);
        let block = Padded::new(&block);
        let mut product = times_block(&self.edges, &block, width, job)?;
        if !self.large.columns.is_empty() {
            self.large.add_product(&block, width, 1.0, &mut product, job)?;
        }
        if less_chance {
            self.chance.add_product(&block, width, -1.0, &mut product, job)?;
        }
        scale(&mut product);
        Ok(product)
    }

    /// The ties as a plain graph, for Louvain. A node's ties in large groups go to about `partners`
    /// random members, and to at least one in each group, so that they are right on average.
    pub(super) fn sampled(&self, partners: usize, random: &mut Random) -> Weighted<'_> {
        let (activity, n_periods) = (Cow::Borrowed(&self.chance.rows), self.chance.columns.len());
        if self.large.columns.is_empty() {
            return Weighted { edges: Cow::Borrowed(&self.edges), activity, n_periods };
        }
        let mut drawn = Vec::new();
        for members in self.large.columns.iter().filter(|members| members.len() > 1) {
            let n_others = members.len() - 1;
            for (place, &(node, value)) in members.iter().enumerate() {
                let draws = partners.div_ceil(self.large.rows[node as usize].len());
                // Both ends of a tie draw it, so each stands for half.
                let share = value * n_others as f32 / (2 * draws) as f32;
                for _ in 0..draws {
                    let at = random.below(n_others);
                    let (other, value) = members[at + usize::from(at >= place)];
                    drawn.push((node, other, share * value));
                }
            }
        }
        let listed = self.edges.iter().enumerate().flat_map(|(i, own)| own.iter().map(move |&tie| (i, tie)));
        let drawn =
            drawn.iter().flat_map(|&(i, j, weight)| [(i as usize, (j, weight)), (j as usize, (i, weight))]);
        Weighted {
            edges: Cow::Owned(Lists::grouped(self.n_nodes(), listed.chain(drawn))),
            activity,
            n_periods,
        }
    }
}
