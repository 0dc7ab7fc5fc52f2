//! The degree-corrected block model: a tie weighs what chance would give, times a rate for the groups
//! of its ends.
//!
//! Karrer and Newman (2011), "Stochastic blockmodels and community structure in networks".

use multiversion::multiversion;

use super::{Ties, check_labels};
use crate::error::Result;
use crate::job::Job;
use crate::lists::Lists;

/// Weights below this are what rounding leaves of one that was added and taken away.
pub const ZERO: f64 = 1e-6;

/// A partition, with the sums that the model needs of it.
pub struct Partition<'a> {
    ties: &'a Ties,
    pub k: usize,
    pub labels: Vec<u32>,
    pub sizes: Vec<usize>,
    /// k × k: the weight of the ties between two groups. Ties inside a group count twice.
    pub observed: Vec<f64>,
    /// Large groups × k: the sums of the members' values.
    large: Vec<f32>,
}

impl<'a> Partition<'a> {
    pub fn new(ties: &'a Ties, labels: Vec<u32>, k: usize, job: &Job) -> Result<Self> {
        check_labels(&labels, ties.n_nodes(), k)?;
        let mut large = vec![0.0; ties.large.columns.len() * k];
        for (row, sums) in large.chunks_mut(k.max(1)).zip(ties.large.sums(&labels, k).iter()) {
            for &(group, sum) in sums {
                row[group as usize] = sum;
            }
        }
        let mut partition = Self { ties, k, labels, sizes: vec![0; k], observed: vec![0.0; k * k], large };
        let mut weights = vec![0.0; k];
        for node in 0..ties.n_nodes() {
            job.check()?;
            let own = partition.labels[node] as usize;
            partition.weigh(node, &mut weights);
            partition.sizes[own] += 1;
            for (sum, &weight) in partition.observed[own * k..].iter_mut().zip(&weights) {
                *sum += f64::from(weight);
            }
        }
        Ok(partition)
    }

    /// Sets `weights` to the node's ties to each group.
    #[inline]
    pub fn weigh(&self, node: usize, weights: &mut [f32]) {
        weights.fill(0.0);
        if !self.large.is_empty() {
            weigh_large(self, node, weights);
        }
        for &(other, weight) in &self.ties.edges[node] {
            weights[self.labels[other as usize] as usize] += weight;
        }
    }

    /// Moves a node, given its ties to each group.
    pub fn assign(&mut self, node: usize, group: usize, weights: &[f32]) {
        let (k, old) = (self.k, self.labels[node] as usize);
        for (label, sign) in [(old, -1.0), (group, 1.0)] {
            for (other, &weight) in weights.iter().enumerate().filter(|entry| *entry.1 > 0.0) {
                self.observed[label * k + other] += f64::from(sign * weight);
                self.observed[other * k + label] += f64::from(sign * weight);
            }
            for &(column, value) in &self.ties.large.rows[node] {
                let sum = &mut self.large[column as usize * k + label];
                // All members have one value, so less than half of it is rounding.
                *sum = Some(*sum + sign * value).filter(|&sum| sum > value / 2.0).unwrap_or(0.0);
            }
        }
        self.sizes[old] -= 1;
        self.sizes[group] += 1;
        self.labels[node] = group as u32;
    }

    /// Each period's activity by group, and the table that chance would give in place of `observed`.
    pub fn expected(&self) -> (Lists<(u32, f32)>, Vec<f64>) {
        let (k, volumes) = (self.k, self.ties.chance.sums(&self.labels, self.k));
        let mut table = vec![0.0; k * k];
        for period in volumes.iter() {
            for &(a, x) in period {
                for &(b, y) in period {
                    table[a as usize * k + b as usize] += f64::from(x) * f64::from(y);
                }
            }
        }
        for (node, &label) in self.labels.iter().enumerate() {
            let inside = &mut table[label as usize * (k + 1)];
            let is_alone = self.sizes[label as usize] == 1;
            *inside = if is_alone { 0.0 } else { (*inside - f64::from(self.ties.chance.own(node))).max(0.0) };
        }
        (volumes, table)
    }
}

/// Adds the node's ties in its large groups.
#[multiversion(targets("x86_64+avx2"))]
fn weigh_large(partition: &Partition, node: usize, weights: &mut [f32]) {
    let (own, mut inside) = (partition.labels[node] as usize, 0.0);
    for &(column, value) in &partition.ties.large.rows[node] {
        let sums = &partition.large[column as usize * weights.len()..][..weights.len()];
        add_scaled(weights, sums, value);
        inside += value * (sums[own] - value).max(0.0);
    }
    weights[own] = inside;
}

/// Eight at a time, since the compiler's own loop for any length is slow on short rows.
#[inline(always)]
pub fn add_scaled(sums: &mut [f32], values: &[f32], scale: f32) {
    let (values, other_values) = values[..sums.len()].as_chunks::<8>();
    let (sums, other_sums) = sums.as_chunks_mut::<8>();
    for (sums, values) in sums.iter_mut().zip(values) {
        let (old, values) = (*sums, *values);
        *sums = std::array::from_fn(|at| old[at] + scale * values[at]);
    }
    for (sum, value) in other_sums.iter_mut().zip(other_values) {
        *sum += scale * value;
    }
}

/// The model as estimated from a partition.
pub struct Rates {
    k: usize,
    /// k × k: at b × k + a, how much more than by chance a member of a is tied to b.
    table: Vec<f32>,
    logs: Vec<f32>,
    /// Periods × k: the ties that a member of each group expects, for a unit of its activity.
    exposures: Vec<f32>,
    /// Each group's share of all ties.
    pub shares: Vec<f64>,
}

impl Rates {
    /// Each group gets one pseudo-tie, spread by the groups' shares, so that no move is impossible.
    pub fn new(partition: &Partition) -> Self {
        let (k, observed, (volumes, expected)) = (partition.k, &partition.observed, partition.expected());
        let total: f64 = observed.iter().sum::<f64>().max(ZERO);
        let shares: Vec<f64> =
            observed.chunks(k).map(|row| (row.iter().sum::<f64>() / total).max(1e-30)).collect();
        let rate = |cell: usize| {
            let (seen, prior) = (if observed[cell] > ZERO { observed[cell] } else { 0.0 }, shares[cell / k]);
            ((seen + prior) / (expected[cell] + prior)) as f32
        };
        let (rates, logs): (Vec<f32>, Vec<f32>) = (0..k * k).map(rate).map(|rate| (rate, rate.ln())).unzip();
        let mut exposures = vec![0.0; volumes.len() * k];
        for (row, period) in exposures.chunks_mut(k).zip(volumes.iter()) {
            for &(group, volume) in period {
                add_scaled(row, &rates[group as usize * k..], volume);
            }
        }
        Self { k, table: rates, logs, exposures, shares }
    }

    /// How much more than by chance a member of `own` is tied to `other`.
    #[inline]
    pub fn rate(&self, own: usize, other: usize) -> f32 {
        self.table[other * self.k + own]
    }

    /// Adds `sign` times the ties that the node would expect in all, as a member of each group.
    #[inline(always)]
    pub fn add_exposures(&self, partition: &Partition, node: usize, sign: f32, sums: &mut [f32]) {
        let chance = &partition.ties.chance;
        for &(period, value) in &chance.rows[node] {
            add_scaled(sums, &self.exposures[period as usize * self.k..], sign * value);
        }
        add_scaled(sums, &self.table[partition.labels[node] as usize * self.k..], -sign * chance.own(node));
    }
}

/// Adds the Poisson log-likelihood of a node's ties to each group, for each group that it could be in.
#[multiversion(targets("x86_64+avx2"))]
pub fn add_likelihoods(
    rates: &Rates,
    partition: &Partition,
    node: usize,
    weights: &[f32],
    scores: &mut [f32],
) {
    for (logs, &weight) in rates.logs.chunks_exact(rates.k).zip(weights) {
        // Among a few groups, a mispredicted branch costs more than adding zeros.
        if rates.k <= 16 || weight > 0.0 {
            add_scaled(scores, logs, weight);
        }
    }
    rates.add_exposures(partition, node, -1.0, scores);
}
