//! One node's design, with all events that look alike from that node merged into one row.
//!
//! Only an event's intersection with the node's neighbours matters. Taking the neighbours in turn
//! moves each of their branches of the [`GroupTree`] one step down a trie of intersections, so that
//! groups end on the same trie node exactly when their intersections are equal: nothing is hashed, and
//! groups that miss the neighbourhood are never visited. Terms are numbered in the same sweep.

use std::array::from_fn;

use super::Term;
use super::tree::{GroupTree, Weights};
use crate::NONE;
use crate::data::projection::choose;
use crate::error::Result;
use crate::job::Job;
use crate::lists::Lists;
use crate::solver::Pattern;
use crate::solver::lanes::plus;

#[derive(Debug)]
pub struct Design<const N: usize> {
    /// What each column stands for; the first is the intercept.
    pub terms: Vec<Term>,
    pub pattern: Pattern,
    /// For each `N` weightings and each row, the weight of the row's events.
    pub trials: Vec<Vec<[f64; N]>>,
    /// The same, for the events that hold the node.
    pub hits: Vec<Vec<[f64; N]>>,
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
    /// The groups whose whole intersection this is.
    n_groups: u32,
}

/// One worker's buffers.
pub struct Designer<'a, const N: usize> {
    tree: &'a GroupTree<'a, N>,
    order: usize,
    /// Zero, but for the branches of the current node's neighbours.
    prefix_of_branch: Vec<u32>,
    prefixes: Vec<Prefix>,
    prefix_children: Vec<Child>,
    columns: Vec<u32>,
    terms: Vec<Term>,
    term_children: Vec<Child>,
    highest: Vec<u32>,
}

impl<'a, const N: usize> Designer<'a, N> {
    pub fn new(tree: &'a GroupTree<N>, order: usize) -> Self {
        Self {
            tree,
            order,
            prefix_of_branch: vec![0; tree.branches.len()],
            prefixes: Vec::new(),
            prefix_children: Vec::new(),
            columns: Vec::new(),
            terms: Vec::new(),
            term_children: Vec::new(),
            highest: Vec::new(),
        }
    }

    /// `neighbors` must descend.
    pub fn build(
        &mut self,
        node: u32,
        neighbors: impl Iterator<Item = u32> + Clone,
        job: &Job,
    ) -> Result<Design<N>> {
        let tree = self.tree;
        self.prefixes.clear();
        let n_groups = tree.branches[0].n_groups;
        self.prefixes.push(Prefix { parent: NONE, depth: 0, columns: (0, 1), n_extendable: 1, n_groups });
        self.prefix_children.clear();
        self.prefix_children.push(NO_CHILD);
        self.columns.clear();
        self.columns.push(0);
        self.terms = vec![Term::INTERCEPT];
        self.term_children.clear();
        self.term_children.push(NO_CHILD);

        for neighbor in neighbors.clone() {
            job.check()?;
            for branch in tree.branches_of(neighbor) {
                let prefix = tree.nearest_above(branch, &self.prefix_of_branch);
                if self.prefix_children[prefix as usize].neighbor != neighbor {
                    self.extend(prefix, neighbor);
                }
                let (child, n_groups) =
                    (self.prefix_children[prefix as usize].index, tree.branches[branch].n_groups);
                self.prefixes[prefix as usize].n_groups -= n_groups;
                self.prefixes[child as usize].n_groups += n_groups;
                self.prefix_of_branch[branch] = child;
            }
        }
        let (pattern, prefix_of_row) = self.rows();
        let weigh = |weights| self.weigh(weights, node, neighbors.clone(), &prefix_of_row);
        let (trials, hits) = tree.weights.iter().map(weigh).unzip();
        for neighbor in neighbors {
            self.prefix_of_branch[tree.branches_of(neighbor)].fill(0);
        }
        Ok(Design { terms: std::mem::take(&mut self.terms), pattern, trials, hits })
    }

    /// Each row's trials and hits.
    fn weigh(
        &self,
        weights: &Weights<N>,
        node: u32,
        neighbors: impl Iterator<Item = u32>,
        prefix_of_row: &[u32],
    ) -> (Vec<[f64; N]>, Vec<[f64; N]>) {
        let (tree, mut trials) = (self.tree, vec![[0.0; N]; self.prefixes.len()]);
        let mut hits = trials.clone();
        trials[0] = weights.of_branch[0];
        neighbors.flat_map(|neighbor| tree.branches_of(neighbor)).for_each(|branch| {
            let sum = &mut trials[self.prefix_of_branch[branch] as usize];
            *sum = plus(*sum, weights.of_branch[branch]);
        });
        // A child comes after its parent, so its sum is still whole when the parent gives that up.
        for (child, prefix) in self.prefixes.iter().enumerate().skip(1) {
            let parent = prefix.parent as usize;
            trials[parent] = from_fn(|lane| trials[parent][lane] - trials[child][lane]);
        }
        for &group in &tree.projection.memberships[node as usize] {
            let last = tree.last_branches[group as usize] as usize;
            let prefix = self.prefix_of_branch[last].max(tree.nearest_above(last, &self.prefix_of_branch));
            hits[prefix as usize] = plus(hits[prefix as usize], weights.of_group[group as usize]);
        }
        // The differences above may be off by a rounding error.
        let of_row = |&prefix: &u32| {
            let (trials, hits) = (trials[prefix as usize], hits[prefix as usize]);
            (from_fn(|lane| trials[lane].max(hits[lane])), hits)
        };
        prefix_of_row.iter().map(of_row).unzip()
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
            n_groups: 0,
        });
    }

    /// One row for the empty prefix and for each that some group ended on, shortest first.
    fn rows(&self) -> (Pattern, Vec<u32>) {
        let deepest = self.prefixes.iter().map(|prefix| prefix.depth as usize).max().unwrap_or(0);
        let used = self.prefixes.iter().zip(0..).filter(|entry| entry.0.n_groups > 0 || entry.1 == 0);
        let by_depth =
            Lists::grouped(deepest + 1, used.map(|(prefix, index)| (prefix.depth as usize, index)));
        let (mut pattern, mut prefix_of_row) =
            (Pattern::default(), Vec::with_capacity(by_depth.items().len()));
        for (depth, rows) in by_depth.iter().enumerate().filter(|entry| !entry.1.is_empty()) {
            let width: f64 = (1..=self.order).map(|order| choose(depth, order)).sum();
            let mut columns = vec![0; rows.len() * width as usize];
            let mut slots = columns.iter_mut();
            for &last in interleaved(rows) {
                prefix_of_row.push(last);
                let mut prefix = self.prefixes[last as usize];
                for _ in 0..depth {
                    let own = &self.columns[prefix.columns.0 as usize..prefix.columns.1 as usize];
                    own.iter().zip(&mut slots).for_each(|(&column, slot)| *slot = column);
                    prefix = self.prefixes[prefix.parent as usize];
                }
            }
            pattern.push_rows(rows.len(), columns);
        }
        (pattern, prefix_of_row)
    }
}

/// Rows that were made one after the other share a column. Apart, their updates of it overlap.
fn interleaved(rows: &[u32]) -> impl Iterator<Item = &u32> {
    let stride = rows.len().div_ceil(4);
    (0..stride).flat_map(move |first| rows[first..].iter().step_by(stride))
}
