//! Describes a list of sets, of any sizes. Only their own pairs and members are looked at.

use multiversion::multiversion;

use super::table::{self, Features, describe_pairs, mean_log};
use super::whole::{SET, SUBSET};
use super::{Findings, Outline, Register, Scope, summarise};
use crate::error::Result;
use crate::history::{Nodes, Sums};
use crate::job::Job;
use crate::lists::Lists;

/// Sets that a worker describes at a time.
const BLOCK: usize = 256;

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
    pub fn new(outline: Outline, findings: Findings, nodes: &Nodes, job: &Job) -> Result<Self> {
        let rows = describe_pairs(nodes, &outline.pairs, &findings.pairs, &findings.overlaps, job)?;
        let is_own = |row: u32| outline.scope == Scope::Full || findings.pairs[row as usize] != Sums::NEVER;
        Ok(Self {
            scope: outline.scope,
            pairs: outline.pair_rows.mapped(|row| if is_own(row) { row } else { rows.len() as u32 }),
            features: Features::new(nodes, &outline.nodes, rows, job)?,
            members: outline.node_rows,
            set_values: findings.sets,
            subsets: outline.subset_rows,
            subset_values: findings.subsets,
        })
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
