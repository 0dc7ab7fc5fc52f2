//! What a list of sets is described by, and what a history says of those things.

use std::hash::Hash;

use foldhash::{HashMap, HashMapExt};

use super::table;
use super::whole::{self, SET, SUBSET, Support};
use crate::data::sets::{MAX_SIZE, pairs};
use crate::distinct::{Distinct, distinct};
use crate::error::Result;
use crate::history::{Decay, History, Incidence, Overlap, Sums};
use crate::job::Job;
use crate::lists::{Lists, without_each};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// What can be had for each set of an enumeration, where all pairs that never met are alike.
    Streamed,
    /// Also what pairs that never met have in common, and the past of the set and its subsets.
    Full,
}

impl Scope {
    pub const fn width(self) -> usize {
        match self {
            Self::Streamed => table::WIDTH,
            Self::Full => table::WIDTH + SET + 3 * SUBSET,
        }
    }
}

/// The distinct members, pairs and subsets of some sets, and each set's rows among them.
#[derive(Debug)]
pub struct Outline<'a> {
    pub scope: Scope,
    pub sets: &'a Lists<u32>,
    pub nodes: Vec<u32>,
    pub pairs: Vec<(u32, u32)>,
    /// Empty unless the scope is full.
    subsets: Lists<u32>,
    pub(super) node_rows: Lists<u32>,
    pub(super) pair_rows: Lists<u32>,
    pub(super) subset_rows: Lists<u32>,
}

/// A row for each pair, set and subset of an outline. The findings of shards add up, number by number.
#[derive(Debug)]
pub struct Findings {
    pub pairs: Vec<Sums>,
    pub overlaps: Vec<Overlap>,
    pub sets: Vec<[f32; SET]>,
    pub subsets: Vec<[f32; SUBSET]>,
}

impl<'a> Outline<'a> {
    /// Sets are two or more ascending ranks. Of a large one, the pairs, members and subsets are
    /// those of [`MAX_SIZE`] members that are evenly spaced by rank, so that it costs no more.
    pub fn new(sets: &'a Lists<u32>, scope: Scope, job: &Job) -> Result<Self> {
        let samples: Lists<u32> = sets.iter().map(spaced).collect();
        let (mut nodes, mut ends) = (Rows::default(), Rows::default());
        let (node_rows, mut pair_rows) = (samples.mapped(|u| nodes.of(u)), Lists::default());
        for set in samples.iter() {
            pair_rows.push(pairs(set.len()).map(|(a, b)| ends.of((set[a], set[b]))));
        }
        let (mut subsets, mut subset_rows) = Default::default();
        if scope == Scope::Full {
            let all: Lists<u32> = samples.iter().flat_map(without_each).collect();
            let Distinct { codes, firsts } = distinct(all.len(), |subset| &all[subset], job)?;
            (subsets, subset_rows) =
                (all.gathered(&firsts, job)?, Lists::from_offsets(samples.offsets().to_vec(), codes)?);
        }
        Ok(Self {
            scope,
            sets,
            nodes: nodes.keys,
            pairs: ends.keys,
            subsets,
            node_rows,
            pair_rows,
            subset_rows,
        })
    }

    pub fn look_up(&self, history: &History, job: &Job) -> Result<Findings> {
        let projection = &history.projection;
        let of_pair = |&(u, v): &(u32, u32)| history.edges[projection.graph.edge(u, v) as usize];
        let findings = Findings::of_pairs(
            self.pairs.iter().map(of_pair).collect(),
            history.ties.overlaps(&self.pairs, job)?,
        );
        if self.scope == Scope::Streamed {
            return Ok(findings);
        }
        let incidence = Incidence::new(&projection.groups, &projection.memberships);
        self.with_wholes(findings, &incidence, &history.groups, &history.nodes.decay, job)
    }

    /// Adds the past of the sets and of their subsets. `groups` are the sums of those in `incidence`.
    pub fn with_wholes(
        &self,
        findings: Findings,
        incidence: &Incidence,
        groups: &[Sums],
        decay: &Decay,
        job: &Job,
    ) -> Result<Findings> {
        let support = |set: &[u32], holders: &[u32]| {
            let sums = |&group: &u32| &groups[group as usize];
            let exact = incidence.first_meeting(set, holders, true);
            Support {
                together: holders.iter().map(sums).sum(),
                alone: exact.as_ref().map(sums).copied().unwrap_or_default(),
            }
        };
        Ok(Findings {
            sets: incidence.map(self.sets, job, |set, holders| {
                whole::of_set(decay, set.len(), &support(set, holders))
            })?,
            subsets: incidence
                .map(&self.subsets, job, |set, holders| whole::of_subset(decay, &support(set, holders)))?,
            ..findings
        })
    }
}

impl Findings {
    pub fn of_pairs(pairs: Vec<Sums>, overlaps: Vec<Overlap>) -> Self {
        Self { pairs, overlaps, sets: Vec::new(), subsets: Vec::new() }
    }
}

fn spaced(set: &[u32]) -> impl Iterator<Item = u32> {
    let count = set.len().min(MAX_SIZE);
    (0..count).map(move |position| set[position * (set.len() - 1) / (count - 1)])
}

/// Numbers keys in the order in which they first come.
struct Rows<K> {
    keys: Vec<K>,
    rows: HashMap<K, u32>,
}

impl<K> Default for Rows<K> {
    fn default() -> Self {
        Self { keys: Vec::new(), rows: HashMap::new() }
    }
}

impl<K: Copy + Eq + Hash> Rows<K> {
    fn of(&mut self, key: K) -> u32 {
        *self.rows.entry(key).or_insert_with(|| {
            self.keys.push(key);
            self.keys.len() as u32 - 1
        })
    }
}
