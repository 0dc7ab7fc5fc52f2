//! Turns pairwise contacts into groups: the maximal cliques at each moment.

use crate::ensure;
use crate::error::Result;
use crate::job::Job;
use crate::lists::Lists;

/// Cliques can outnumber contacts exponentially; real contact data has fewer than one for each.
/// Each member of a clique that is found counts as a step too, which bounds the memory.
const MAX_STEPS_PER_CONTACT: usize = 250;
/// Bounds the recursion. It is above the largest event that can be projected.
const MAX_CLIQUE: usize = 4000;

/// Takes `[moment, i, j]` rows, and returns the groups and each one's moment.
///
/// ```
/// use triadic::{data::contacts::contact_groups, job::Job};
/// let (groups, _) = contact_groups(&[[0, 1, 2], [0, 2, 3]], &Job::new(1)).unwrap();
/// assert_eq!(groups.len(), 2);
/// ```
pub fn contact_groups(contacts: &[[u32; 3]], job: &Job) -> Result<(Lists<u32>, Vec<u32>)> {
    let n_moments = contacts.iter().map(|contact| contact[0] as usize + 1).max().unwrap_or(0);
    let pairs = contacts.iter().filter(|[_, i, j]| i != j);
    let arcs =
        Lists::grouped(n_moments, pairs.flat_map(|&[t, i, j]| [(t as usize, (i, j)), (t as usize, (j, i))]));
    let found = job.map(n_moments, Vec::new, |sorted, moment| {
        arcs[moment].clone_into(sorted);
        sorted.sort_unstable();
        sorted.dedup();
        let mut nodes: Vec<u32> = sorted.iter().map(|arc| arc.0).collect();
        nodes.dedup();
        let mut search = BronKerbosch {
            arcs: sorted,
            steps_left: MAX_STEPS_PER_CONTACT * sorted.len(),
            clique: Vec::new(),
            found: Lists::default(),
        };
        for node in nodes {
            let (earlier, later) =
                search.neighbors(node).iter().map(|arc| arc.1).partition(|&other| other < node);
            search.add(node, later, earlier, job)?;
        }
        Ok(search.found)
    })?;
    let moments =
        (0..).zip(&found).flat_map(|(moment, groups)| std::iter::repeat_n(moment, groups.len())).collect();
    Ok((Lists::concat(found), moments))
}

struct BronKerbosch<'a> {
    arcs: &'a [(u32, u32)],
    steps_left: usize,
    clique: Vec<u32>,
    found: Lists<u32>,
}

impl<'a> BronKerbosch<'a> {
    fn neighbors(&self, node: u32) -> &'a [(u32, u32)] {
        &self.arcs
            [self.arcs.partition_point(|arc| arc.0 < node)..self.arcs.partition_point(|arc| arc.0 <= node)]
    }

    fn joined(&self, node: u32, others: &[u32]) -> Vec<u32> {
        let neighbors = self.neighbors(node);
        others.iter().copied().filter(|&other| neighbors.binary_search(&(node, other)).is_ok()).collect()
    }

    /// Adds `node` to the clique. `open` nodes may extend it; `done` nodes already have.
    fn add(&mut self, node: u32, mut open: Vec<u32>, mut done: Vec<u32>, job: &Job) -> Result<()> {
        job.check()?;
        ensure!(
            self.steps_left > 0 && self.clique.len() < MAX_CLIQUE,
            "the contacts of one moment form too many groups; use a shorter window, or format='edges'"
        );
        self.steps_left -= 1;
        self.clique.push(node);
        // The pivot is the first node that is as good as any can be, or else the best.
        let mut pivot = None;
        for &candidate in done.iter().chain(&open) {
            let joined = self.joined(candidate, &open);
            let is_ideal = joined.len() + 1 >= open.len();
            if pivot.as_ref().is_none_or(|best: &Vec<u32>| joined.len() > best.len()) {
                pivot = Some(joined);
            }
            if is_ideal {
                break;
            }
        }
        match pivot {
            None => {
                self.steps_left = self.steps_left.saturating_sub(self.clique.len());
                self.found.push(self.clique.iter().copied());
            }
            Some(covered) => {
                for next in open.clone().into_iter().filter(|next| covered.binary_search(next).is_err()) {
                    self.add(next, self.joined(next, &open), self.joined(next, &done), job)?;
                    open.retain(|&other| other != next);
                    done.push(next);
                }
            }
        }
        self.clique.pop();
        Ok(())
    }
}
