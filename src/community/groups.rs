//! Sums over weighted groups: by pair of members, and by how many members have each label.

use foldhash::fast::FixedState;
use hashbrown::HashMap;

use super::check_labels;
use super::totals::Totals;
use crate::ensure;
use crate::error::Result;
use crate::job::Job;
use crate::lists::{Lists, PREFETCHED};

fn check_groups(groups: &Lists<u32>, weights: &[f64], n_nodes: usize) -> Result<()> {
    ensure!(
        weights.len() == groups.len() && groups.items().iter().all(|&node| (node as usize) < n_nodes),
        "each group needs a weight and known members"
    );
    Ok(())
}

/// For each node, those that it shares a group with, and the sum of those groups' positive weights.
pub fn pair_sums(
    groups: &Lists<u32>,
    weights: &[f64],
    n_nodes: usize,
    job: &Job,
) -> Result<Lists<(u32, f64)>> {
    check_groups(groups, weights, n_nodes)?;
    let memberships = groups.transposed(n_nodes);
    let scratch = || (Totals::new(n_nodes), Vec::new());
    let blocks =
        job.map_blocks(n_nodes, n_nodes.div_ceil(256).max(1), scratch, |(totals, own_weights), nodes| {
            let mut lists = Lists::default();
            for node in nodes {
                for own in memberships[node].chunks(PREFETCHED) {
                    job.check()?;
                    groups.prefetch(own);
                    own_weights.clear();
                    own_weights.extend(own.iter().map(|&group| weights[group as usize]));
                    for (&group, &weight) in own.iter().zip(&*own_weights) {
                        totals.add(groups[group as usize].iter().map(|&other| (other, weight)));
                    }
                }
                // The latest partner first, since Louvain gives a tie to the first of equals.
                lists.push(totals.drain().filter(|entry| entry.0 as usize != node)).reverse();
            }
            Ok(lists)
        })?;
    Ok(Lists::concat(blocks))
}

/// Returns ascending rows of a period, a label and a number, each with the weight of that period's
/// groups in which so many members have that label.
pub fn compositions(
    groups: &Lists<u32>,
    weights: &[f64],
    periods: &[u32],
    labels: &[u32],
    k: usize,
    job: &Job,
) -> Result<Vec<([u32; 3], f64)>> {
    const BLOCK: usize = 1 << 15;
    check_groups(groups, weights, labels.len())?;
    check_labels(labels, labels.len(), k)?;
    ensure!(periods.len() == groups.len(), "each group needs a period");
    let blocks = job.map_blocks(
        groups.len(),
        BLOCK,
        || Totals::<f32>::new(k),
        |counts, block| {
            let mut table = HashMap::<u128, f64, FixedState>::default();
            for group in block {
                counts.add(groups[group].iter().map(|&node| (labels[node as usize], 1.0)));
                for (label, count) in counts.drain() {
                    let cell =
                        u128::from(periods[group]) << 64 | u128::from(label) << 32 | u128::from(count as u32);
                    *table.entry(cell).or_default() += weights[group];
                }
            }
            Ok(table)
        },
    )?;
    // The sort is stable, and so each cell is summed in the order of the blocks.
    let mut cells: Vec<_> = blocks.into_iter().flatten().collect();
    cells.sort_by_key(|cell| cell.0);
    let sum = |same: &[(u128, f64)]| {
        ([64, 32, 0].map(|shift| (same[0].0 >> shift) as u32), same.iter().map(|cell| cell.1).sum())
    };
    Ok(cells.chunk_by(|a, b| a.0 == b.0).map(sum).collect())
}
