//! Walk scores: entries of (I - N)⁻¹, summed over a set's pairs.

use multiversion::multiversion;
use ndarray::Array2;

use crate::data::graph::Graph;
use crate::data::sets::{Sets, pairs};
use crate::ensure;
use crate::error::Result;
use crate::job::Job;
use crate::lists::Lists;
use crate::scorer::Scorer;

/// A value for pairs of nodes.
#[derive(Debug)]
pub enum Pairs {
    /// For each edge, and then for "no edge".
    Edges(Vec<f64>),
    /// For all pairs, below the diagonal. `rows` gives each rank's row.
    Matrix { values: Array2<f32>, rows: Vec<usize> },
}

#[derive(Debug)]
pub struct PairSum(Pairs);

impl PairSum {
    pub fn new(graph: &Graph, values: Pairs) -> Result<Self> {
        let complete = match &values {
            Pairs::Edges(values) => values.len() == graph.n_edges() + 1,
            Pairs::Matrix { values, rows } => {
                values.is_square()
                    && rows.len() == graph.n_nodes()
                    && rows.iter().all(|&row| row < values.nrows())
            }
        };
        ensure!(complete, "every pair needs a value");
        Ok(Self(values))
    }
}

impl Scorer for PairSum {
    fn width(&self) -> usize {
        1
    }

    fn write(&self, sets: &Sets, scores: &mut [f64]) {
        for ((nodes, edges), score) in sets.iter().zip(scores) {
            *score = match &self.0 {
                Pairs::Edges(values) => edges.iter().map(|&edge| values[edge as usize]).sum(),
                Pairs::Matrix { values, rows } => pairs(nodes.len())
                    .map(|(a, b)| (rows[nodes[a] as usize], rows[nodes[b] as usize]))
                    .map(|(a, b)| f64::from(values[(a.max(b), a.min(b))]))
                    .sum(),
            };
        }
    }
}

/// Columns solved together: one cache line for each node.
const LANES: usize = 16;
type Lanes = [f32; LANES];

/// (I - N)⁻¹ for a sparse symmetric N whose eigenvalues lie within ±`radius`.
#[derive(Debug)]
pub struct Resolvent {
    rows: Lists<(u32, f32)>,
    radius: f64,
}

impl Resolvent {
    pub fn new(rows: Lists<(u32, f32)>, radius: f64) -> Result<Self> {
        ensure!(rows.items().iter().all(|entry| (entry.0 as usize) < rows.len()), "the matrix is not square");
        ensure!((0.0..1.0).contains(&radius), "the walks do not converge");
        Ok(Self { rows, radius })
    }

    /// The entries at `[row, column]` pairs, by `n_steps` of Chebyshev iteration on each column.
    pub fn entries(&self, wanted: &[[u32; 2]], n_steps: usize, job: &Job) -> Result<Vec<f64>> {
        let n = self.rows.len();
        ensure!(
            wanted.as_flattened().iter().all(|&index| (index as usize) < n),
            "an entry is outside the matrix"
        );
        let by_column: Lists<usize> =
            Lists::grouped(n, wanted.iter().map(|entry| entry[1] as usize).zip(0..));
        let columns: Vec<usize> = (0..n).filter(|&column| !by_column[column].is_empty()).collect();
        let scratch = || (vec![[0.0; LANES]; n], vec![[0.0; LANES]; n]);
        let solved = job.map_blocks(columns.len(), LANES, scratch, |(current, previous), block| {
            let columns = &columns[block];
            current.fill([0.0; LANES]);
            previous.fill([0.0; LANES]);
            let mut momentum = 1.0;
            for step in 0..n_steps {
                job.check()?;
                advance(&self.rows, momentum as f32, current, previous);
                for (lane, &column) in columns.iter().enumerate() {
                    previous[column][lane] += momentum as f32;
                }
                std::mem::swap(current, previous);
                momentum = 1.0 / (1.0 - self.radius.powi(2) * if step == 0 { 0.5 } else { momentum / 4.0 });
            }
            let in_lane =
                |(lane, &column): (usize, &usize)| by_column[column].iter().map(move |&at| (at, lane));
            let entries = columns.iter().enumerate().flat_map(in_lane);
            Ok(entries.map(|(at, lane)| (at, current[wanted[at][0] as usize][lane])).collect::<Vec<_>>())
        })?;
        let mut entries = vec![0.0; wanted.len()];
        for (at, value) in solved.into_iter().flatten() {
            entries[at] = f64::from(value);
        }
        Ok(entries)
    }
}

/// `previous += momentum * (N current - previous)`.
#[multiversion(targets("x86_64+avx2"))]
fn advance(rows: &Lists<(u32, f32)>, momentum: f32, current: &[Lanes], previous: &mut [Lanes]) {
    for (row, previous) in rows.iter().zip(previous) {
        let mut sum = [0.0; LANES];
        for &(column, value) in row {
            for (sum, x) in sum.iter_mut().zip(&current[column as usize]) {
                *sum += value * x;
            }
        }
        for (previous, sum) in previous.iter_mut().zip(sum) {
            *previous += momentum * (sum - *previous);
        }
    }
}
