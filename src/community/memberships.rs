//! Each node as a mixture of the groups' typical members.
//!
//! Even a typical member has some ties to other groups. So a node's shares are not those of its ties,
//! but the weights of the mixture that explains its ties best, found by expectation-maximisation.

use multiversion::multiversion;

use super::Ties;
use super::block_model::{Partition, Rates, add_scaled};
use crate::ensure;
use crate::error::Result;
use crate::job::Job;
use crate::lists::Lists;

/// Steps end once no share changes by more than this, or after so many.
const TOLERANCE: f32 = 1e-4;
const MAX_STEPS: usize = 200;

/// A node's relation to one group.
#[derive(Clone, Copy, Debug, Default)]
pub struct Membership {
    pub group: u32,
    pub share: f32,
    /// The weight of the node's ties to the group.
    pub observed: f32,
    /// What a typical member of its own group would have there, if it were as active, and at the same times.
    pub expected: f32,
}

/// Sets `sums` to a vector times a matrix whose rows are as long as `sums`.
#[inline(always)]
fn times(vector: &[f32], matrix: &[f32], sums: &mut [f32]) {
    sums.fill(0.0);
    for (row, &scale) in matrix.chunks_exact(sums.len()).zip(vector).filter(|entry| *entry.1 > 0.0) {
        add_scaled(sums, row, scale);
    }
}

/// `chance(from, to)` is how likely a tie to the second group is from the first. The first entry is
/// the node's own group, which also gets a pseudo-tie of the weight `prior`.
#[multiversion(targets("x86_64+avx2"))]
fn mix<F: Fn(usize, usize) -> f32>(entries: &mut [Membership], chance: F, prior: f32) {
    let (count, total) = (entries.len(), prior + entries.iter().map(|entry| entry.observed).sum::<f32>());
    let width = count.next_multiple_of(8);
    let (mut by_source, mut by_target) = (vec![0.0; count * width], vec![0.0; count * width]);
    for (from, source) in entries.iter().enumerate() {
        for (to, target) in entries.iter().enumerate() {
            let chance = chance(source.group as usize, target.group as usize);
            (by_source[from * width + to], by_target[to * width + from]) = (chance, chance);
        }
    }
    // Where groups have like ties, as roles may, nothing moves the shares away from this start.
    let mut shares = vec![0.01 / count as f32; count];
    shares[0] += 0.99;
    let (mut ratios, mut gains) = (vec![0.0; width], vec![0.0; width]);
    for _ in 0..MAX_STEPS {
        times(&shares, &by_source, &mut ratios);
        ratios.iter_mut().zip(&*entries).for_each(|(ratio, tie)| *ratio = tie.observed / ratio.max(1e-20));
        times(&ratios, &by_target, &mut gains);
        let (mut is_settled, mut extra) = (true, prior);
        for (share, gain) in shares.iter_mut().zip(&gains) {
            let sum = *share * gain + std::mem::take(&mut extra);
            // Shares that fade would otherwise become denormal numbers, which are slow.
            let next = if sum > 1e-9 * total { sum / total } else { 0.0 };
            is_settled &= (next - std::mem::replace(share, next)).abs() <= TOLERANCE;
        }
        if is_settled {
            break;
        }
    }
    entries.iter_mut().zip(shares).for_each(|(entry, share)| entry.share = share);
}

/// Returns each node's memberships: in its own group first, then in the others that it has ties to.
/// `units` holds for each node the weight of one observation.
pub fn memberships(
    ties: &Ties,
    labels: Vec<u32>,
    k: usize,
    units: &[f32],
    job: &Job,
) -> Result<Lists<Membership>> {
    ensure!(k > 0 && units.len() == labels.len(), "each node needs a unit");
    let partition = Partition::new(ties, labels, k, job)?;
    let (rates, chance) = (Rates::new(&partition), &ties.chance);
    let volumes = chance.sums(&partition.labels, k);
    let scratch = || [(); 3].map(|()| vec![0.0; k]);
    let blocks = job.map_blocks(ties.n_nodes(), 128, scratch, |by_group, nodes| {
        let ([weights, exposures, by_chance], mut lists) = (by_group, Lists::default());
        for node in nodes {
            job.check()?;
            let own = partition.labels[node] as usize;
            partition.weigh(node, weights);
            exposures.fill(1e-20);
            rates.add_exposures(&partition, node, 1.0, exposures);
            by_chance.fill(0.0);
            for &(period, value) in &chance.rows[node] {
                volumes[period as usize]
                    .iter()
                    .for_each(|&(group, sum)| by_chance[group as usize] += value * sum);
            }
            by_chance[own] = (by_chance[own] - chance.own(node)).max(0.0);
            let chance_of =
                |from: usize, to: usize| by_chance[to] * rates.rate(from, to) / exposures[from].max(1e-20);
            let degree: f32 = weights.iter().sum();
            let groups =
                std::iter::once(own).chain((0..k).filter(|&group| group != own && weights[group] > 0.0));
            let entries = lists.push(groups.map(|group| Membership {
                group: group as u32,
                share: 0.0,
                observed: weights[group],
                expected: degree * chance_of(own, group),
            }));
            mix(entries, chance_of, units[node]);
        }
        Ok(lists)
    })?;
    Ok(Lists::concat(blocks))
}
