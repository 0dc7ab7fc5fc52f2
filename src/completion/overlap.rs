//! The past groups that share a member with a query, and the votes that they give their other members.
//!
//! The kinds of vote follow the orders of the Volterra series: by single members of the query, by
//! its pairs, and by all of it.

use std::array::from_fn;

use super::index::Index;
use super::tuning::MAX_VISITS;
use crate::NONE;
use crate::history::{LANES, Lanes};

pub const KINDS: usize = 6;
/// The group is the query and one node; it holds the query; its pairs of the query's members.
pub const EXACT: usize = 0;
pub const WHOLE: usize = 1;
pub const PAIRS: usize = 2;
/// It holds the query's rare members; a random walk from a member reaches it; its share of the query.
pub const RARE: usize = 3;
pub const WALK: usize = 4;
pub const ANY: usize = 5;

/// A value for each kind of vote and half-life.
pub type Votes = [Lanes; KINDS];

#[derive(Clone, Copy, Debug, Default)]
pub struct Overlap {
    pub group: u32,
    /// The query's members in it, with the sums of their inverse activities and of their rarities.
    pub shared: u32,
    reach: f32,
    rarity: f32,
}

/// A group's vote for each of its members that is not in the query, before its weight.
#[derive(Clone, Copy, Debug)]
pub struct Voter {
    pub group: u32,
    pub weight: Lanes,
    pub kinds: [f32; KINDS],
}

#[derive(Debug, Default)]
pub struct Neighborhood {
    /// Each group's place in `overlaps`, or [`NONE`].
    places: Vec<u32>,
    pub overlaps: Vec<Overlap>,
    pub voters: Vec<Voter>,
    /// The sums of all votes.
    pub totals: Votes,
    keyed: Vec<(u32, u32)>,
}

impl Neighborhood {
    /// `query` holds distinct, known nodes.
    #[inline(always)]
    pub fn find(&mut self, index: &Index, query: &[u32]) {
        self.places.resize(index.groups.len(), NONE);
        self.overlaps.drain(..).for_each(|overlap| self.places[overlap.group as usize] = NONE);
        for &u in query {
            let node = &index.nodes[u as usize];
            let (reach, rarity) = ((node.recent + 0.5).recip(), node.rarity);
            for &group in &index.memberships[u as usize] {
                let place = &mut self.places[group as usize];
                if *place == NONE {
                    *place = self.overlaps.len() as u32;
                    self.overlaps.push(Overlap { group, shared: 1, reach, rarity });
                } else {
                    let overlap = &mut self.overlaps[*place as usize];
                    overlap.shared += 1;
                    overlap.reach += reach;
                    overlap.rarity += rarity;
                }
            }
        }
        self.choose_voters(index);
        self.vote(index, query.len() as f32);
    }

    /// The group's place among the overlaps; past their end if it has none.
    pub fn place(&self, group: u32) -> usize {
        self.places[group as usize] as usize
    }

    /// Leaves in `keyed` the overlaps with other members, or the most telling if there are too many.
    #[inline(always)]
    fn choose_voters(&mut self, index: &Index) {
        self.keyed.clear();
        let mut visits = 0;
        for (place, overlap) in (0..).zip(&self.overlaps) {
            let group = &index.groups[overlap.group as usize];
            if group.size > overlap.shared {
                let others = (group.size - overlap.shared) as f32;
                let worth = group.weight[1] * overlap.reach * (overlap.shared as f32).powi(2) / others;
                self.keyed.push((!worth.to_bits(), place));
                visits += group.size as usize;
            }
        }
        let size = |entry: &(u32, u32)| index.groups[self.overlaps[entry.1 as usize].group as usize].size;
        while visits > MAX_VISITS && self.keyed.len() > 1 {
            let kept = (self.keyed.len() * MAX_VISITS / visits * 15 / 16).max(1);
            self.keyed.select_nth_unstable(kept);
            self.keyed.truncate(kept);
            visits = self.keyed.iter().map(|entry| size(entry) as usize).sum();
        }
    }

    #[inline(always)]
    fn vote(&mut self, index: &Index, n_members: f32) {
        let overlaps = self.keyed.iter().map(|entry| &self.overlaps[entry.1 as usize]);
        let rarest = overlaps.clone().fold(f32::MIN, |rarest, overlap| rarest.max(overlap.rarity));
        let (per_member, per_pair) = (n_members.recip(), (n_members * (n_members - 1.0)).max(1.0).recip());
        let mut totals = Votes::default();
        self.voters.clear();
        self.voters.extend(overlaps.map(|overlap| {
            let group = &index.groups[overlap.group as usize];
            let (shared, others) = (overlap.shared as f32, (group.size - overlap.shared) as f32);
            let (each, whole) = (others.recip(), f32::from(shared >= n_members));
            let mut kinds = [0.0; KINDS];
            kinds[EXACT] = whole * f32::from(others <= 1.0);
            kinds[WHOLE] = whole * each;
            kinds[PAIRS] = shared * (shared - 1.0) * per_pair * each;
            kinds[RARE] = ((overlap.rarity - rarest).max(-40.0) / 2.0).exp() * each;
            kinds[WALK] = overlap.reach * per_member / (group.size - 1) as f32;
            kinds[ANY] = shared * per_member;
            let voter = Voter { group: overlap.group, weight: group.weight, kinds };
            voter.add_to(&mut totals, others);
            voter
        }));
        self.totals = totals;
    }
}

impl Voter {
    #[inline(always)]
    pub fn add_to(&self, votes: &mut Votes, times: f32) {
        for (sums, kind) in votes.iter_mut().zip(self.kinds) {
            *sums = from_fn::<_, LANES, _>(|lane| sums[lane] + times * kind * self.weight[lane]);
        }
    }
}
