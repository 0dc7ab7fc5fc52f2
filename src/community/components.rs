//! Connected components, by union and find with path halving.

use super::renumber;
use crate::ensure;
use crate::error::Result;
use crate::lists::Lists;

/// Joins the nodes of each list to its anchor. Components are numbered by their first nodes.
pub fn components(lists: &Lists<u32>, anchors: &[u32], n_nodes: usize) -> Result<Vec<u32>> {
    ensure!(
        anchors.len() == lists.len()
            && anchors.iter().chain(lists.items()).all(|&node| (node as usize) < n_nodes),
        "each list needs an anchor and known nodes"
    );
    let mut parents: Vec<u32> = (0..n_nodes as u32).collect();
    for (list, &anchor) in lists.iter().zip(anchors) {
        let mut own = root(&mut parents, anchor);
        for &node in list {
            let other = root(&mut parents, node);
            if other != own {
                parents[own.max(other) as usize] = own.min(other);
                own = own.min(other);
            }
        }
    }
    let mut labels: Vec<u32> = (0..n_nodes as u32).map(|node| root(&mut parents, node)).collect();
    renumber(&mut labels, n_nodes);
    Ok(labels)
}

#[inline]
fn root(parents: &mut [u32], node: u32) -> u32 {
    let mut node = parents[node as usize];
    while parents[node as usize] != node {
        let above = parents[parents[node as usize] as usize];
        parents[node as usize] = above;
        node = above;
    }
    node
}
