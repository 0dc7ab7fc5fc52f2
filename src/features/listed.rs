//! Describes a list of sets, of any sizes. Only their own pairs and members are looked at.

use std::hash::Hash;

use foldhash::{HashMap, HashMapExt};
use multiversion::multiversion;

use super::table::{self, Features, mean_log};
use super::whole::{self, SET, SUBSET, Support};
use super::{Register, summarise};
use crate::NONE;
use crate::data::sets::{MAX_SIZE, pairs};
use crate::distinct::{Distinct, distinct};
use crate::error::Result;
use crate::history::{History, Incidence};
use crate::job::Job;
use crate::lists::{Lists, without_each};

/// Sets that a worker describes at a time.
const BLOCK: usize = 256;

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

pub struct Description {
    scope: Scope,
    features: Features,
    /// Each set's rows in `features`.
    members: Lists<u32>,
    pairs: Lists<u32>,
    /// These three are empty unless the scope is full. `subsets` holds rows of `subset_values`.
    set_values: Vec<[f32; SET]>,
    subsets: Lists<u32>,
    subset_values: Vec<[f32; SUBSET]>,
}

impl Description {
    /// Sets are two or more ascending ranks. Of a large one, the pairs, members and subsets are
    /// those of [`MAX_SIZE`] members that are evenly spaced by rank, so that it costs no more.
    pub fn new(history: &History, sets: &Lists<u32>, scope: Scope, job: &Job) -> Result<Self> {
        let graph = &history.projection.graph;
        let samples: Lists<u32> = sets.iter().map(spaced).collect();
        let (mut node_rows, mut pair_rows) = (Rows::default(), Rows::default());
        let members = samples.mapped(|u| node_rows.of(u));
        let ends: Lists<_> =
            samples.iter().map(|set| pairs(set.len()).map(|(a, b)| (set[a], set[b]))).collect();
        let is_own = |u, v| scope == Scope::Full || graph.edge(u, v) != graph.no_edge();
        let pairs = ends.mapped(|(u, v)| if is_own(u, v) { pair_rows.of((u, v)) } else { NONE });
        let pairs = pairs.mapped(|row| row.min(pair_rows.keys.len() as u32));
        let features = Features::new(history, &node_rows.keys, &pair_rows.keys, job)?;
        let mut description = Self {
            scope,
            features,
            members,
            pairs,
            set_values: Vec::new(),
            subsets: Lists::default(),
            subset_values: Vec::new(),
        };
        if scope == Scope::Full {
            description.add_wholes(history, sets, &samples, job)?;
        }
        Ok(description)
    }

    fn add_wholes(
        &mut self,
        history: &History,
        sets: &Lists<u32>,
        samples: &Lists<u32>,
        job: &Job,
    ) -> Result<()> {
        let incidence = Incidence::new(&history.projection.groups, &history.projection.memberships);
        let support = |set: &[u32], holders: &[u32]| {
            let sums = |&group: &u32| &history.groups[group as usize];
            let exact = incidence.first_meeting(set, holders, true);
            Support {
                together: holders.iter().map(sums).sum(),
                alone: exact.as_ref().map(sums).copied().unwrap_or_default(),
            }
        };
        self.set_values = incidence.map(sets, job, |set, holders| {
            whole::of_set(&history.timeline, set.len(), &support(set, holders))
        })?;

        let subsets: Lists<u32> = samples.iter().flat_map(without_each).collect();
        let Distinct { codes, firsts } = distinct(subsets.len(), |subset| &subsets[subset], job)?;
        self.subsets = Lists::from_offsets(samples.offsets().to_vec(), codes)?;
        let of_subset =
            |set: &[u32], holders: &[u32]| whole::of_subset(&history.timeline, &support(set, holders));
        self.subset_values = incidence.map(&subsets.gathered(&firsts, job)?, job, of_subset)?;
        Ok(())
    }

    /// Sets × columns, row by row.
    pub fn matrix(&self, job: &Job) -> Result<Vec<f32>> {
        let width = self.scope.width();
        let mut values = vec![0.0; self.members.len() * width];
        job.fill(
            values.chunks_mut(BLOCK * width),
            || (),
            |(), block, rows| {
                (block * BLOCK..)
                    .zip(rows.chunks_mut(width))
                    .for_each(|(set, row)| write_row(self, set, row));
                Ok(())
            },
        )?;
        Ok(values)
    }

    /// Each set's weighted sum of its columns.
    pub fn weighted(&self, weights: &[f64], job: &Job) -> Result<Vec<f64>> {
        let blocks = job.map_blocks(
            self.members.len(),
            BLOCK,
            || vec![0.0; self.scope.width()],
            |row, block| {
                let score = |set| {
                    write_row(self, set, row);
                    let mut sums = [0.0; 4];
                    for (values, weights) in row.as_chunks::<4>().0.iter().zip(weights.as_chunks::<4>().0) {
                        (0..4).for_each(|lane| sums[lane] += f64::from(values[lane]) * weights[lane]);
                    }
                    sums.iter().sum()
                };
                Ok(block.map(score).collect::<Vec<f64>>())
            },
        )?;
        Ok(blocks.concat())
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn write_row(description: &Description, set: usize, row: &mut [f32]) {
    let (members, pairs) = (&description.members[set], &description.pairs[set]);
    for (value, product) in row.iter_mut().zip(description.features.kernel_product(members, pairs)) {
        *value = mean_log(product, members.len()) as f32;
    }
    if description.scope == Scope::Full {
        row[table::WIDTH..][..SET].copy_from_slice(&description.set_values[set]);
    }
    let mut write = |column: usize, values: Register| row[column..][..values.len()].copy_from_slice(&values);
    description.features.summarise(members, pairs, &mut write);
    if description.scope == Scope::Full {
        let values = |subset: u32| &description.subset_values[subset as usize];
        summarise(&description.subsets[set], values, table::WIDTH + SET, &mut write);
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
