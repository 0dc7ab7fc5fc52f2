//! The sets that a user asks about: those with given members, among given nodes, or across teams.

use crate::data::graph::Graph;
use crate::error::Result;
use crate::{NONE, ensure};

/// Everything is in ranks. The default admits every set.
#[derive(Clone, Debug, Default)]
pub struct Restriction {
    /// Every set holds these; ascending and distinct.
    required: Vec<u32>,
    /// If given, sets hold only these nodes.
    allowed: Option<Vec<bool>>,
    /// If given, sets span two of these labels. [`NONE`] is an unknown label, which spans nothing.
    labels: Option<Vec<u32>>,
}

impl Restriction {
    /// Takes ids, and a label for each id. The nodes in `containing` need not be `among` the others.
    pub fn new(
        graph: &Graph,
        containing: &[u32],
        among: Option<&[u32]>,
        across: Option<&[u32]>,
    ) -> Result<Self> {
        let n = graph.n_nodes();
        let named = || containing.iter().chain(among.unwrap_or_default());
        ensure!(named().all(|&id| (id as usize) < n), "unknown node");
        ensure!(across.is_none_or(|labels| labels.len() == n), "each node needs a label");
        let mut required: Vec<u32> = containing.iter().map(|&id| graph.rank(id)).collect();
        required.sort_unstable();
        required.dedup();
        let allowed = among.map(|_| {
            let mut allowed = vec![false; n];
            named().for_each(|&id| allowed[graph.rank(id) as usize] = true);
            allowed
        });
        Ok(Self { required, allowed, labels: across.map(|labels| graph.by_rank(labels).collect()) })
    }

    pub fn is_empty(&self) -> bool {
        self.required.is_empty() && self.allowed.is_none() && self.labels.is_none()
    }

    pub fn required(&self) -> &[u32] {
        &self.required
    }

    #[inline]
    pub fn allows(&self, u: u32) -> bool {
        self.allowed.as_ref().is_none_or(|allowed| allowed[u as usize])
    }

    pub fn admits(&self, set: &[u32]) -> bool {
        let spans = |labels: &Vec<u32>| {
            let mut known = set.iter().map(|&u| labels[u as usize]).filter(|&label| label != NONE);
            known.next().is_some_and(|first| known.any(|label| label != first))
        };
        self.required.iter().all(|u| set.contains(u))
            && set.iter().all(|&u| self.allows(u))
            && self.labels.as_ref().is_none_or(spans)
    }
}
