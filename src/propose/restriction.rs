//! The sets that a user asks about: those with given members, among given nodes, or across teams.

use serde::{Deserialize, Serialize};

use crate::data::graph::Graph;
use crate::error::Result;
use crate::{NONE, ensure};

/// Everything is in ranks. The default admits every set.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Restriction {
    /// Every set holds these; ascending and distinct.
    required: Vec<u32>,
    /// If given, sets hold only these nodes.
    allowed: Option<Vec<bool>>,
    /// If given, sets span two of these labels. [`NONE`] is an unknown label, which spans nothing.
    labels: Option<Vec<u32>>,
    /// If given, each node's colour as a bit, and the bits that a set's members must have between them.
    colours: Option<(Vec<u8>, u8)>,
}

impl Restriction {
    /// Takes ids, and a label for each id. The nodes in `containing` need not be `among` the others.
    pub fn new(
        graph: &Graph,
        containing: &[u32],
        among: Option<&[u32]>,
        across: Option<&[u32]>,
    ) -> Result<Self> {
        Self::by_ranks(graph.ids(), |id| graph.rank(id), containing, among, across)
    }

    /// As `new`, with each rank's id and each id's rank in place of a graph.
    pub fn by_ranks(
        ids: &[u32],
        rank: impl Fn(u32) -> u32,
        containing: &[u32],
        among: Option<&[u32]>,
        across: Option<&[u32]>,
    ) -> Result<Self> {
        let n = ids.len();
        let named = || containing.iter().chain(among.unwrap_or_default());
        ensure!(named().all(|&id| (id as usize) < n), "unknown node");
        ensure!(across.is_none_or(|labels| labels.len() == n), "each node needs a label");
        let mut required: Vec<u32> = containing.iter().map(|&id| rank(id)).collect();
        required.sort_unstable();
        required.dedup();
        let allowed = among.map(|_| {
            let mut allowed = vec![false; n];
            named().for_each(|&id| allowed[rank(id) as usize] = true);
            allowed
        });
        let labels = across.map(|labels| ids.iter().map(|&id| labels[id as usize]).collect());
        Ok(Self { required, allowed, labels, colours: None })
    }

    /// Admits only sets that have every one of `count` colours. A node's colour is its id modulo that.
    #[must_use]
    pub fn with_colours(self, graph: &Graph, count: u8) -> Self {
        let bits = || graph.ids().iter().map(|id| 1 << (id % u32::from(count))).collect();
        Self { colours: (count > 1).then(|| (bits(), (1 << count) - 1)), ..self }
    }

    pub fn is_empty(&self) -> bool {
        self.required.is_empty() && self.allowed.is_none() && self.labels.is_none() && self.colours.is_none()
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
        let has_all =
            |(bits, all): &(Vec<u8>, u8)| set.iter().fold(0, |seen, &u| seen | bits[u as usize]) == *all;
        self.colours.as_ref().is_none_or(has_all)
            && self.required.iter().all(|u| set.contains(u))
            && set.iter().all(|&u| self.allows(u))
            && self.labels.as_ref().is_none_or(spans)
    }
}
