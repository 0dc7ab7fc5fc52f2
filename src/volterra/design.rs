//! One node's design, with all events that look alike from that node merged into one row.
//!
//! Only an event's intersection with the node's neighbours matters. Taking the neighbours in turn
//! moves each of their groups one step down a trie of intersections, so that groups end on the same
//! trie node exactly when their intersections are equal: nothing is hashed, and groups that miss
//! the neighbourhood are never visited. Terms are numbered in the same sweep.

use super::Term;
use crate::NONE;
use crate::data::projection::Projection;
use crate::error::Result;
use crate::job::Job;
use crate::lists::Lists;
use crate::solver::Pattern;

#[derive(Debug)]
pub struct Design {
    /// What each column stands for; the first is the intercept.
    pub terms: Vec<Term>,
    pub pattern: Pattern,
    /// For each weighting and row, the weight of the row's events.
    pub trials: Vec<Vec<f64>>,
    /// The same, for the events that hold the node.
    pub hits: Vec<Vec<f64>>,
}

/// The child that a trie node or a term got in the sweep of one neighbour.
#[derive(Clone, Copy)]
struct Child {
    neighbor: u32,
    index: u32,
}

const NO_CHILD: Child = Child { neighbor: NONE, index: 0 };

/// A distinct intersection, or the start of one.
#[derive(Clone, Copy)]
struct Prefix {
    parent: u32,
    depth: u32,
    /// The columns that the last member adds; those below the highest order come first.
    columns: (u32, u32),
    n_extendable: u32,
}

/// One worker's buffers.
pub struct Designer<'a> {
    projection: &'a Projection,
    order: usize,
    /// The weight of each group, for each weighting.
    weights: &'a [Vec<f64>],
    totals: Vec<f64>,
    prefix_of_group: Vec<u32>,
    touched: Vec<u32>,
    prefixes: Vec<Prefix>,
    prefix_children: Vec<Child>,
    columns: Vec<u32>,
    terms: Vec<Term>,
    term_children: Vec<Child>,
    highest: Vec<u32>,
}

impl<'a> Designer<'a> {
    pub fn new(projection: &'a Projection, order: usize, weights: &'a [Vec<f64>]) -> Self {
        Self {
            projection,
            order,
            weights,
            totals: weights.iter().map(|weights| weights.iter().sum()).collect(),
            prefix_of_group: vec![0; projection.groups.len()],
            touched: vec![0; projection.groups.len() + 1],
            prefixes: Vec::new(),
            prefix_children: Vec::new(),
            columns: Vec::new(),
            terms: Vec::new(),
            term_children: Vec::new(),
            highest: Vec::new(),
        }
    }

    /// `neighbors` must ascend.
    pub fn build(&mut self, node: u32, neighbors: impl Iterator<Item = u32>, job: &Job) -> Result<Design> {
        self.prefixes.clear();
        self.prefixes.push(Prefix { parent: NONE, depth: 0, columns: (0, 1), n_extendable: 1 });
        self.prefix_children.clear();
        self.prefix_children.push(NO_CHILD);
        self.columns.clear();
        self.columns.push(0);
        self.terms = vec![Term::INTERCEPT];
        self.term_children.clear();
        self.term_children.push(NO_CHILD);

        let mut n_touched = 0;
        for neighbor in neighbors {
            job.check()?;
            for &group in &self.projection.memberships[neighbor as usize] {
                let prefix = self.prefix_of_group[group as usize];
                self.touched[n_touched] = group;
                n_touched += usize::from(prefix == 0);
                if self.prefix_children[prefix as usize].neighbor != neighbor {
                    self.extend(prefix, neighbor);
                }
                self.prefix_of_group[group as usize] = self.prefix_children[prefix as usize].index;
            }
        }
        let (pattern, row_of_prefix) = self.rows(n_touched);
        let row_of = |group: u32| row_of_prefix[self.prefix_of_group[group as usize] as usize] as usize;
        let sum_by_row = |groups: &[u32]| -> Vec<Vec<f64>> {
            let rows: Vec<usize> = groups.iter().map(|&group| row_of(group)).collect();
            let sum = |weights: &Vec<f64>| {
                let mut sums = vec![0.0; pattern.n_rows()];
                for (&row, &group) in rows.iter().zip(groups) {
                    sums[row] += weights[group as usize];
                }
                sums
            };
            self.weights.iter().map(sum).collect()
        };
        let hits = sum_by_row(&self.projection.memberships[node as usize]);
        let mut trials = sum_by_row(&self.touched[..n_touched]);
        for ((trials, hits), total) in trials.iter_mut().zip(&hits).zip(&self.totals) {
            // Row 0 holds the groups that were never visited.
            trials[0] = (total - trials.iter().sum::<f64>()).max(hits[0]);
        }
        for &group in &self.touched[..n_touched] {
            self.prefix_of_group[group as usize] = 0;
        }
        Ok(Design { terms: std::mem::take(&mut self.terms), pattern, trials, hits })
    }

    /// Gives a prefix its child for `neighbor`, and that child the columns which it adds.
    fn extend(&mut self, parent: u32, neighbor: u32) {
        let start = self.columns.len() as u32;
        let mut ancestor = parent;
        while let Some(&prefix) = self.prefixes.get(ancestor as usize) {
            for position in prefix.columns.0..prefix.columns.0 + prefix.n_extendable {
                let shorter = self.columns[position as usize] as usize;
                if self.term_children[shorter].neighbor != neighbor {
                    self.term_children[shorter] = Child { neighbor, index: self.terms.len() as u32 };
                    self.terms.push(self.terms[shorter].with(neighbor));
                    self.term_children.push(NO_CHILD);
                }
                let is_highest = self.terms[shorter].order() + 1 == self.order;
                if is_highest { &mut self.highest } else { &mut self.columns }
                    .push(self.term_children[shorter].index);
            }
            ancestor = prefix.parent;
        }
        let n_extendable = self.columns.len() as u32 - start;
        self.columns.append(&mut self.highest);
        self.prefix_children[parent as usize] = Child { neighbor, index: self.prefixes.len() as u32 };
        self.prefix_children.push(NO_CHILD);
        let depth = self.prefixes[parent as usize].depth + 1;
        self.prefixes.push(Prefix {
            parent,
            depth,
            columns: (start, self.columns.len() as u32),
            n_extendable,
        });
    }

    /// One row for each prefix that some group ended on, shortest first.
    fn rows(&self, n_touched: usize) -> (Pattern, Vec<u32>) {
        let mut row_of_prefix = vec![NONE; self.prefixes.len()];
        row_of_prefix[0] = 0;
        for &group in &self.touched[..n_touched] {
            row_of_prefix[self.prefix_of_group[group as usize] as usize] = 0;
        }
        let depths = self.prefixes.iter().map(|prefix| prefix.depth as usize);
        let used = depths.clone().zip(0..).filter(|&(_, prefix)| row_of_prefix[prefix as usize] != NONE);
        let by_depth: Lists<u32> = Lists::grouped(depths.max().unwrap_or(0) + 1, used);

        let mut pattern = Pattern::default();
        let mut columns = Vec::new();
        for (row, &last) in (0..).zip(by_depth.iter().flat_map(interleaved)) {
            row_of_prefix[last as usize] = row;
            columns.clear();
            let mut prefix = self.prefixes[last as usize];
            while prefix.depth > 0 {
                columns.extend(
                    (prefix.columns.0..prefix.columns.1).map(|position| self.columns[position as usize]),
                );
                prefix = self.prefixes[prefix.parent as usize];
            }
            pattern.push(&columns);
        }
        (pattern, row_of_prefix)
    }
}

/// Rows that were made one after the other share a column. Apart, their updates of it overlap.
fn interleaved(rows: &[u32]) -> impl Iterator<Item = &u32> {
    let stride = rows.len().div_ceil(4);
    (0..stride).flat_map(move |first| rows[first..].iter().step_by(stride))
}
