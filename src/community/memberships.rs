//! Each node as a mixture of the groups' typical members.
//!
//! Even a typical member has some ties to other groups. So a node's shares are not those of its ties,
//! but the weights of the mixture that explains its ties best, found by expectation-maximisation.

use super::Ties;
use super::block_model::{Partition, Rates};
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

/// `chances` holds a row for each entry: how likely a tie to its group is, from each entry's group.
/// The first entry is the node's own group, which also gets a pseudo-tie of the weight `prior`.
fn mix(entries: &mut [Membership], chances: &[f32], prior: f32, next: &mut Vec<f32>) {
    let (count, total) = (entries.len(), prior + entries.iter().map(|entry| entry.observed).sum::<f32>());
    // Where groups have like ties, as roles may, nothing moves the shares away from this start.
    for entry in &mut *entries {
        entry.share = 0.01 / count as f32;
    }
    entries[0].share += 0.99;
    for _ in 0..MAX_STEPS {
        next.clear();
        next.resize(count, 0.0);
        next[0] = prior;
        for (row, tie) in chances.chunks_exact(count).zip(&*entries) {
            let parts = || row.iter().zip(&*entries).map(|(chance, entry)| chance * entry.share);
            let scale = tie.observed / parts().sum::<f32>().max(1e-20);
            next.iter_mut().zip(parts()).for_each(|(sum, part)| *sum += scale * part);
        }
        let mut change = 0.0_f32;
        for (entry, sum) in entries.iter_mut().zip(&*next) {
            // Shares that fade would otherwise become denormal numbers, which are slow.
            let share = if *sum > 1e-9 * total { sum / total } else { 0.0 };
            change = change.max((share - entry.share).abs());
            entry.share = share;
        }
        if change <= TOLERANCE {
            break;
        }
    }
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
    let scratch = || ([(); 3].map(|()| vec![0.0; k]), Vec::new(), Vec::new());
    let blocks = job.map_blocks(ties.n_nodes(), 1024, scratch, |(by_group, chances, next), nodes| {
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
            chances.clear();
            for to in &*entries {
                chances.extend(entries.iter().map(|from| chance_of(from.group as usize, to.group as usize)));
            }
            mix(entries, chances, units[node], next);
        }
        Ok(lists)
    })?;
    Ok(Lists::concat(blocks))
}
