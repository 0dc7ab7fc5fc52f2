//! The ranks that the nodes would have in the projection of all events, so that ties fall as they do there.

use crate::history::Nodes;

#[derive(Debug)]
pub struct Ranked {
    /// In the order of their ranks.
    pub nodes: Nodes,
    pub ids: Vec<u32>,
    pub ranks: Vec<u32>,
}

impl Ranked {
    pub fn new(by_id: &Nodes) -> Self {
        let mut ids: Vec<u32> = (0..by_id.each.len() as u32).collect();
        ids.sort_by_cached_key(|&id| by_id.each[id as usize].degree as u32);
        let mut ranks = vec![0; ids.len()];
        (0..).zip(&ids).for_each(|(rank, &id)| ranks[id as usize] = rank);
        let each = ids.iter().map(|&id| by_id.each[id as usize]).collect();
        Self { nodes: Nodes { each, ..*by_id }, ids, ranks }
    }
}
