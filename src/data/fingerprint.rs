//! Random-looking keys that come from what nodes did, and not from what they are called.
//!
//! Samples and orders that rest on these keys stay the same when nodes are renamed. The keys are
//! two rounds of colour refinement (Weisfeiler and Leman, 1968) on the graph of nodes and groups.

use crate::hash::mix;
use crate::lists::Lists;

/// The key of a set of nodes, whatever the order of its members.
#[inline]
pub fn of_set(node_keys: &[u64], members: &[u32]) -> u64 {
    mix(members.iter().fold(0, |sum: u64, &u| sum.wrapping_add(node_keys[u as usize])))
}

/// A key for each event, from its age.
pub fn of_events(ages: &[f64]) -> Vec<u64> {
    ages.iter().map(|age| mix(age.to_bits())).collect()
}

/// A key for each distinct group, from the ages of its events.
pub fn of_groups(n_groups: usize, of_event: &[u32], ages: &[f64]) -> Vec<u64> {
    let mut keys = vec![0_u64; n_groups];
    for (&group, age) in of_event.iter().zip(ages) {
        keys[group as usize] = mix(keys[group as usize] ^ (age + 1.0).to_bits());
    }
    keys
}

/// A key for each node, from `group_keys` that say when each group met.
pub fn of_nodes(n_nodes: usize, groups: &Lists<u32>, group_keys: &[u64]) -> Vec<u64> {
    let first = refine(n_nodes, groups, group_keys, None);
    finish(&refine(n_nodes, groups, group_keys, Some(&first)))
}

/// One round, after the sums of the `last`. The sums of any split of the groups add up.
pub fn refine(n_nodes: usize, groups: &Lists<u32>, group_keys: &[u64], last: Option<&[u64]>) -> Vec<u64> {
    let keys = last.map_or_else(|| vec![1; n_nodes], |sums| sums.iter().copied().map(mix).collect());
    let mut sums = vec![0_u64; n_nodes];
    for (members, group_key) in groups.iter().zip(group_keys) {
        let key = mix(group_key ^ of_set(&keys, members));
        for &u in members {
            sums[u as usize] = sums[u as usize].wrapping_add(key);
        }
    }
    sums
}

/// The nodes' keys, from the sums of the second round.
pub fn finish(sums: &[u64]) -> Vec<u64> {
    let mut keys: Vec<u64> = sums.iter().copied().map(mix).collect();
    // Otherwise a sample would take either all sets of look-alike nodes, or none.
    make_distinct(&mut keys);
    keys
}

/// Gives equal keys unrelated values, by the order in which they occur.
pub fn make_distinct(keys: &mut [u64]) {
    let mut sorted: Vec<(u64, usize)> = keys.iter().copied().zip(0..).collect();
    sorted.sort_unstable();
    for equal in sorted.chunk_by(|a, b| a.0 == b.0) {
        for (occurrence, &(key, index)) in (0..).zip(equal) {
            keys[index] = mix(key.wrapping_add(occurrence));
        }
    }
}
