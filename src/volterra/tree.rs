//! The groups as a prefix tree, with their members from the highest rank down.
//!
//! This is the FP-tree of Han, Pei and Yin (2000). A hub is a neighbour of most nodes and a member of
//! most groups, but has only a few branches, each of which stands for all groups that start alike.

use std::array::from_fn;
use std::ops::Range;

use crate::NONE;
use crate::data::projection::Projection;
use crate::error::Result;
use crate::job::Job;
use crate::solver::lanes::plus;

/// Ancestors that are looked at together, without a branch for each.
const ANCESTORS: usize = 3;

#[derive(Clone, Copy, Debug)]
pub struct Branch {
    /// The nearest first. The root is branch 0, and its own ancestor.
    ancestors: [u32; ANCESTORS],
    /// The groups that pass through it.
    pub n_groups: u32,
}

/// `N` weightings. A branch weighs as much as the groups that pass through it.
#[derive(Debug)]
pub struct Weights<const N: usize> {
    pub of_group: Vec<[f64; N]>,
    pub of_branch: Vec<[f64; N]>,
}

#[derive(Debug)]
pub struct GroupTree<'a, const N: usize> {
    pub projection: &'a Projection,
    /// Those of one member lie together, after those of all higher ranks.
    pub branches: Vec<Branch>,
    /// Where the branches of each rank end; the last entry is where they all start.
    ends: Vec<usize>,
    /// For each group, the branch of its lowest member.
    pub last_branches: Vec<u32>,
    pub weights: Vec<Weights<N>>,
}

impl<'a, const N: usize> GroupTree<'a, N> {
    /// `weights` holds the groups' weights under each weighting. Lanes that are left over weigh nothing.
    pub fn new(projection: &'a Projection, weights: &[Vec<f64>], job: &Job) -> Result<Self> {
        let (n, n_groups) = (projection.graph.n_nodes(), projection.groups.len());
        let mut branches = vec![Branch { ancestors: [0; ANCESTORS], n_groups: n_groups as u32 }];
        // For each branch, the rank that last extended it, and the branch which that made.
        let mut children = vec![(NONE, 0)];
        let (mut ends, mut last_branches) = (vec![1; n + 1], vec![0; n_groups]);
        for u in (0..n).rev() {
            job.check()?;
            for &group in &projection.memberships[u] {
                let parent = last_branches[group as usize];
                if children[parent as usize].0 != u as u32 {
                    children[parent as usize] = (u as u32, branches.len() as u32);
                    children.push((NONE, 0));
                    let [second, third, _] = branches[parent as usize].ancestors;
                    branches.push(Branch { ancestors: [parent, second, third], n_groups: 0 });
                }
                let child = children[parent as usize].1;
                branches[child as usize].n_groups += 1;
                last_branches[group as usize] = child;
            }
            ends[u] = branches.len();
        }
        let weigh = |weights: &[Vec<f64>]| {
            let lanes = |group| from_fn(|lane| weights.get(lane).map_or(0.0, |own: &Vec<f64>| own[group]));
            let of_group: Vec<[f64; N]> = (0..n_groups).map(lanes).collect();
            let mut of_branch = vec![[0.0; N]; branches.len()];
            for (&last, &weight) in last_branches.iter().zip(&of_group) {
                of_branch[last as usize] = plus(of_branch[last as usize], weight);
            }
            for (child, branch) in branches.iter().enumerate().skip(1).rev() {
                let parent = branch.ancestors[0] as usize;
                of_branch[parent] = plus(of_branch[parent], of_branch[child]);
            }
            Weights { of_group, of_branch }
        };
        let weights = weights.chunks(N).map(weigh).collect();
        Ok(Self { projection, branches, ends, last_branches, weights })
    }

    #[inline]
    pub fn branches_of(&self, u: u32) -> Range<usize> {
        self.ends[u as usize + 1]..self.ends[u as usize]
    }

    /// The mark of the nearest ancestor that has one, or zero. Marks must rise from the root down.
    #[inline]
    pub fn nearest_above(&self, mut branch: usize, marks: &[u32]) -> u32 {
        loop {
            let ancestors = self.branches[branch].ancestors;
            let mark = ancestors.iter().fold(0, |mark, &ancestor| marks[ancestor as usize].max(mark));
            branch = ancestors[ANCESTORS - 1] as usize;
            if mark as usize | usize::from(branch == 0) != 0 {
                return mark;
            }
        }
    }
}
