//! Finds the groups that hold a set of any size.
//!
//! A set's groups are those of its first member, filtered by each further one, as in Eclat (Zaki,
//! 2000). Sets are taken in lexicographic order, so that those with the same first members share
//! that work. Members ascend by rank, which puts the rarest first.

use bytemuck::Zeroable;

use crate::error::Result;
use crate::job::Job;
use crate::lists::Lists;

/// Sets that a worker takes at a time.
const BLOCK: usize = 512;

#[derive(Debug)]
pub struct Incidence<'a> {
    pub groups: &'a Lists<u32>,
    memberships: &'a Lists<u32>,
    /// A bit for each group, for nodes in so many that it takes at most 32 bytes for each.
    bits: Lists<u64>,
    /// If the groups are only those of some nodes, which nodes these are.
    own: Option<&'a [bool]>,
}

impl<'a> Incidence<'a> {
    /// Each node's groups must ascend. Sets are written in the numbers that index `memberships`.
    pub fn new(groups: &'a Lists<u32>, memberships: &'a Lists<u32>) -> Self {
        let (n_words, mut bits) = (groups.len().div_ceil(64), Lists::default());
        for own in memberships.iter() {
            let words = bits.push(std::iter::repeat_n(0, if 4 * own.len() >= n_words { n_words } else { 0 }));
            if !words.is_empty() {
                for &group in own {
                    words[group as usize / 64] |= 1 << (group % 64);
                }
            }
        }
        Self { groups, memberships, bits, own: None }
    }

    /// For a shard, which holds all groups of its `own` nodes and answers for nothing else.
    #[must_use]
    pub fn owning(self, own: &'a [bool]) -> Self {
        Self { own: Some(own), ..self }
    }

    #[inline]
    pub fn owns(&self, u: u32) -> bool {
        self.own.is_none_or(|own| own[u as usize])
    }

    /// Writes those of `groups` that hold `u`.
    fn filter(&self, groups: &[u32], u: u32, kept: &mut Vec<u32>) {
        kept.clear();
        let words = &self.bits[u as usize];
        if words.is_empty() {
            let own = &self.memberships[u as usize];
            let (few, many) = if own.len() < groups.len() { (own, groups) } else { (groups, own) };
            kept.extend(few.iter().filter(|group| many.binary_search(group).is_ok()));
        } else {
            // Without a branch, since the groups pass at random.
            kept.resize(groups.len(), 0);
            let mut count = 0;
            for &group in groups {
                kept[count] = group;
                count += (words[group as usize / 64] >> (group % 64) & 1) as usize;
            }
            kept.truncate(count);
        }
    }

    /// The first of a set's `holders`; or, if it must have met `alone`, the first that is no larger.
    pub fn first_meeting(&self, set: &[u32], holders: &[u32], alone: bool) -> Option<u32> {
        holders.iter().copied().find(|&group| !alone || self.groups[group as usize].len() == set.len())
    }

    /// Starts a series of queries, which is fastest if they come in lexicographic order.
    pub fn cursor(&self) -> Cursor<'_> {
        Cursor { incidence: self, set: Vec::new(), holders: Vec::new() }
    }

    /// Maps each set, with the ascending groups that hold it, to a value. A set whose first member is
    /// another shard's gets zeros, so that the shards' values add up.
    pub fn map<T: Copy + Send + Zeroable>(
        &self,
        sets: &Lists<u32>,
        job: &Job,
        value: impl Fn(&[u32], &[u32]) -> T + Sync,
    ) -> Result<Vec<T>> {
        let mut order = sets.sorted_order(job);
        order.retain(|&set| self.owns(sets[set as usize][0]));
        let blocks = job.map_blocks(
            order.len(),
            BLOCK,
            || self.cursor(),
            |cursor, block| {
                let sets = order[block].iter().map(|&set| &sets[set as usize]);
                Ok(sets.map(|set| value(set, cursor.holders(set))).collect::<Vec<_>>())
            },
        )?;
        let mut values = vec![T::zeroed(); sets.len()];
        order.iter().zip(blocks.iter().flatten()).for_each(|(&set, &value)| values[set as usize] = value);
        Ok(values)
    }
}

/// Remembers the groups of each first part of the last set.
#[derive(Debug)]
pub struct Cursor<'a> {
    incidence: &'a Incidence<'a>,
    set: Vec<u32>,
    holders: Vec<Vec<u32>>,
}

impl Cursor<'_> {
    /// The ascending groups that hold all of a set, which must not be empty.
    pub fn holders(&mut self, set: &[u32]) -> &[u32] {
        let shared = self.set.iter().zip(set).take_while(|(a, b)| a == b).count();
        set.clone_into(&mut self.set);
        self.holders.resize_with(self.holders.len().max(set.len()), Vec::new);
        let of_first = &self.incidence.memberships[set[0] as usize];
        for (depth, &u) in set.iter().enumerate().skip(shared.max(1)) {
            let (before, rest) = self.holders.split_at_mut(depth);
            self.incidence.filter(if depth == 1 { of_first } else { &before[depth - 1] }, u, &mut rest[0]);
        }
        if set.len() == 1 { of_first } else { &self.holders[set.len() - 1] }
    }
}
