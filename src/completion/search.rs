//! Proposes the nodes that may complete a query, and describes the most promising.

use std::array::from_fn;
use std::sync::Mutex;

use multiversion::multiversion;

use super::features::{self, CONTEXT, Row, Support};
use super::index::Index;
use super::overlap::{Neighborhood, RARE, WALK};
use super::tuning::{SHORTLIST, UNSEEN};
use crate::NONE;
use crate::error::Result;
use crate::history::LANES;
use crate::job::Job;
use crate::lists::Lists;

/// Queries that a worker takes at a time.
const BLOCK: usize = 8;
/// A proposal is popularity, plus the shares of the vote of these kinds and half-lives.
const PROPOSERS: [(usize, usize); 3] = [(WALK, 1), (WALK, 2), (RARE, 1)];

/// What speaks for a node, or for several, before it is described.
#[derive(Clone, Copy, Debug, Default)]
pub struct Proposal {
    pub votes: f32,
    pub popularity: f32,
}

impl Proposal {
    #[inline(always)]
    pub fn total(self, vote_weight: f32) -> f32 {
        vote_weight * self.votes + self.popularity
    }
}

/// One query's state. Its arrays over nodes and groups are reused, and never cleared whole.
#[derive(Debug, Default)]
pub struct Search {
    /// The members that were in an event.
    pub query: Vec<u32>,
    pub neighborhood: Neighborhood,
    /// The nodes that got a vote, and each node's part of the proposal from those.
    reached: Vec<u32>,
    shares: Vec<f32>,
    /// The nodes that are being looked at, and then the query's members; each node's place there.
    listed: Vec<u32>,
    places: Vec<u32>,
    pub shortlist: Vec<u32>,
    pub rows: Vec<Row>,
    pub context: [f32; CONTEXT],
    /// The sum of the proposals of the nodes that are neither in the query nor on the shortlist.
    pub rest: Proposal,
}

/// A query's shortlist, and what the learner needs to know of it.
#[derive(Debug)]
pub struct Described {
    pub shortlist: Vec<u32>,
    pub rows: Vec<Row>,
    pub context: [f32; CONTEXT],
    /// The proposal of the node that was asked about, and that of all nodes off the shortlist.
    pub proposals: [Proposal; 2],
}

#[derive(Debug)]
pub struct Completion {
    pub index: Index,
    /// Kept between calls, so that one query does not pay for arrays as long as the history.
    idle: Mutex<Vec<Search>>,
}

impl Completion {
    pub fn new(index: Index) -> Self {
        Self { index, idle: Mutex::default() }
    }

    /// Takes a node to ask about for each query.
    pub fn describe(&self, queries: &Lists<u32>, nodes: &[u32], job: &Job) -> Result<Vec<Described>> {
        self.map(queries, job, |query, search| Described {
            shortlist: search.shortlist.clone(),
            rows: search.rows.clone(),
            context: search.context,
            proposals: [search.proposal(&self.index, nodes[query]), search.rest],
        })
    }

    /// Searches for each query, which must hold no node twice, and maps the state to an answer.
    pub(super) fn map<T: Send>(
        &self,
        queries: &Lists<u32>,
        job: &Job,
        answer: impl Fn(usize, &mut Search) -> T + Sync,
    ) -> Result<Vec<T>> {
        let blocks = job.map_blocks(
            queries.len(),
            BLOCK,
            || (),
            |(), block| {
                let mut search = self.idle.lock().ok().and_then(|mut idle| idle.pop()).unwrap_or_default();
                let answers = block.map(|query| {
                    run(&mut search, &self.index, &queries[query]);
                    answer(query, &mut search)
                });
                let answers: Vec<T> = answers.collect();
                if let Ok(mut idle) = self.idle.lock() {
                    idle.push(search);
                }
                Ok(answers)
            },
        )?;
        Ok(blocks.into_iter().flatten().collect())
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn run(search: &mut Search, index: &Index, members: &[u32]) {
    search.shares.resize(index.nodes.len(), 0.0);
    search.places.resize(index.nodes.len(), NONE);
    search.query.clear();
    search.query.extend(members.iter().filter(|&&u| index.knows(u)));
    search.neighborhood.find(index, &search.query);
    search.propose(index);
    search.describe(index);
}

impl Search {
    #[inline(always)]
    fn propose(&mut self, index: &Index) {
        self.reached.drain(..).for_each(|u| self.shares[u as usize] = 0.0);
        let Neighborhood { voters, totals, .. } = &self.neighborhood;
        let scales = PROPOSERS.map(|(kind, lane)| (totals[kind][lane] + 1e-3).recip());
        for voter in voters {
            let parts = PROPOSERS.iter().zip(scales);
            let vote = parts.map(|(&(kind, lane), scale)| voter.kinds[kind] * voter.weight[lane] * scale);
            let vote = vote.sum::<f32>().max(f32::MIN_POSITIVE);
            for &u in &index.members[voter.group as usize] {
                if self.shares[u as usize] == 0.0 {
                    self.reached.push(u);
                }
                self.shares[u as usize] += vote;
            }
        }
        self.list(&[]);
        // With no member to go by there is only popularity, which is the proposal itself.
        let length = if self.query.is_empty() { 0 } else { SHORTLIST };
        self.shortlist = self.best_unlisted(index, length, 1.0, &index.popular, |_| true);
        self.list(&self.shortlist.clone());
        let unlisted = self.reached.iter().filter(|&&u| self.places[u as usize] == NONE);
        let votes = unlisted.map(|&u| self.shares[u as usize]).sum();
        let listed: f64 = self.listed.iter().map(|&u| f64::from(index.popularity[u as usize])).sum();
        // Rounding must not make the rest's total less than its most popular part.
        let next = index.popular.iter().find(|&&u| self.places[u as usize] == NONE);
        let popularity = next.map_or(0.0, |&u| index.popularity[u as usize].max((1.0 - listed) as f32));
        self.rest = Proposal { votes, popularity };
    }

    #[inline(always)]
    fn describe(&mut self, index: &Index) {
        let (n_listed, n_members) = (self.shortlist.len(), self.query.len());
        let mut support = Support::new(n_listed, n_members);
        let (mut candidates, mut members) = (Vec::new(), Vec::new());
        let per_event: Vec<f32> =
            self.query.iter().map(|&u| (index.nodes[u as usize].n_events as f32).recip()).collect();
        for voter in &self.neighborhood.voters {
            let group = &index.members[voter.group as usize];
            self.sort_out(group, n_listed, &mut candidates, &mut members);
            let n_events = index.groups[voter.group as usize].n_events as f32;
            let tie = voter.weight.map(|weight| weight / (group.len() - 1) as f32);
            for &candidate in &candidates {
                voter.add_to(&mut support.votes[candidate], 1.0);
                for &member in &members {
                    support.conditional[candidate] += n_events * per_event[member];
                    let sums = &mut support.ties[candidate * n_members + member];
                    (0..LANES).for_each(|lane| sums[lane] += tie[lane]);
                }
            }
        }
        let totals =
            &self.neighborhood.totals.map(|sums| from_fn(|lane| sums[lane] + UNSEEN * index.floors[lane]));
        features::write_rows(index, &self.query, &self.shortlist, &support, totals, &mut self.rows);
        let listed: f32 = self.shortlist.iter().map(|&u| self.proposal(index, u).total(1.0)).sum();
        self.context = features::context(n_members, listed, self.rest.total(1.0), totals);
    }

    /// Makes these nodes, and then the query's members, the listed ones.
    pub(super) fn list(&mut self, nodes: &[u32]) {
        self.listed.drain(..).for_each(|u| self.places[u as usize] = NONE);
        self.listed.extend(nodes.iter().chain(&self.query));
        (0..).zip(&self.listed).for_each(|(place, &u)| self.places[u as usize] = place);
    }

    /// Writes the places of a group's members among the `n_listed` nodes, and among the query's.
    #[inline(always)]
    pub(super) fn sort_out(
        &self,
        group: &[u32],
        n_listed: usize,
        nodes: &mut Vec<usize>,
        members: &mut Vec<usize>,
    ) {
        nodes.clear();
        members.clear();
        for place in group.iter().map(|&u| self.places[u as usize]).filter(|&place| place != NONE) {
            match (place as usize).checked_sub(n_listed) {
                Some(member) => members.push(member),
                None => nodes.push(place as usize),
            }
        }
    }

    #[inline(always)]
    pub(super) fn proposal(&self, index: &Index, u: u32) -> Proposal {
        Proposal { votes: self.shares[u as usize], popularity: index.popularity[u as usize] }
    }

    /// The `k` allowed nodes with the largest proposals. `popular` holds all allowed nodes, in order.
    pub(super) fn best_unlisted(
        &self,
        index: &Index,
        k: usize,
        vote_weight: f32,
        popular: &[u32],
        allowed: impl Fn(u32) -> bool,
    ) -> Vec<u32> {
        let unlisted = |&&u: &&u32| self.places[u as usize] == NONE;
        let others = popular.iter().filter(unlisted).take(k).filter(|&&u| self.shares[u as usize] == 0.0);
        let nodes = self.reached.iter().filter(unlisted).filter(|&&u| allowed(u)).chain(others);
        let mut keyed: Vec<u64> = nodes
            .map(|&u| u64::from(!self.proposal(index, u).total(vote_weight).to_bits()) << 32 | u64::from(u))
            .collect();
        if k < keyed.len() {
            keyed.select_nth_unstable(k);
            keyed.truncate(k);
        }
        keyed.sort_unstable();
        keyed.into_iter().map(|key| key as u32).collect()
    }
}
