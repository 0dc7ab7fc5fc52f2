//! The Louvain method, which maximises modularity: nodes move to the best neighbouring group, groups
//! become nodes, and so on. Unlike k-means, it does not favour groups of equal size.
//!
//! Blondel, Guillaume, Lambiotte and Lefebvre (2008), "Fast unfolding of communities in large networks".

use std::collections::VecDeque;

use super::shuffled;
use crate::error::Result;
use crate::hash::mix;
use crate::job::Job;
use crate::lists::Lists;
use crate::{NONE, ensure};

/// The settings of [`louvain_groups`].
#[derive(Clone, Copy, Debug)]
pub struct Louvain {
    /// The number of runs in the consensus; 1 is the plain method.
    pub runs: usize,
    /// The least factor by which the resolution rises while there are too few groups.
    pub growth: f64,
    /// A level ends after this many visits for each node, even if some would still move.
    pub max_sweeps: usize,
    pub seed: u64,
}

/// Sums weights by group, in time that follows the groups which it meets.
struct Totals {
    weights: Vec<f32>,
    groups: Vec<u32>,
}

impl Totals {
    #[inline]
    fn add(&mut self, group: u32, weight: f32) {
        if self.weights[group as usize] == 0.0 {
            self.groups.push(group);
        }
        self.weights[group as usize] += weight;
    }

    fn drain(&mut self) -> impl Iterator<Item = (u32, f32)> {
        self.groups.drain(..).map(|group| (group, std::mem::take(&mut self.weights[group as usize])))
    }
}

struct Level<'a> {
    edges: &'a Lists<(u32, f32)>,
    strengths: &'a [f64],
    /// The resolution, over the total strength.
    cost: f64,
    max_sweeps: usize,
    seed: u64,
}

impl Level<'_> {
    /// Visits nodes in random order, and again whenever a neighbour has moved.
    fn move_nodes(&self, labels: &mut [u32], totals: &mut Totals, job: &Job) -> Result<()> {
        let n = labels.len();
        let mut volumes = vec![0.0; n];
        for (&label, strength) in labels.iter().zip(self.strengths) {
            volumes[label as usize] += strength;
        }
        let (mut queue, mut waiting) = (VecDeque::from(shuffled(n, self.seed)), vec![true; n]);
        for _ in 0..self.max_sweeps.saturating_mul(n) {
            job.check()?;
            let Some(node) = queue.pop_front().map(|node| node as usize) else { break };
            waiting[node] = false;
            let (own, strength) = (labels[node], self.strengths[node]);
            volumes[own as usize] -= strength;
            for &(other, weight) in &self.edges[node] {
                totals.add(labels[other as usize], weight);
            }
            let gain =
                |group: u32, weight: f32| f64::from(weight) - self.cost * strength * volumes[group as usize];
            let stay = (own, gain(own, totals.weights[own as usize]) + 1e-9);
            let moves = totals.drain().map(|(group, weight)| (group, gain(group, weight)));
            let best = moves.fold(stay, |best, other| if other.1 > best.1 { other } else { best }).0;
            volumes[best as usize] += strength;
            labels[node] = best;
            if best != own {
                for &(other, _) in &self.edges[node] {
                    if labels[other as usize] != best
                        && !std::mem::replace(&mut waiting[other as usize], true)
                    {
                        queue.push_back(other);
                    }
                }
            }
        }
        Ok(())
    }

    /// Returns each node's group, after this level and all coarser ones.
    fn cluster(&self, totals: &mut Totals, job: &Job) -> Result<Vec<u32>> {
        let n = self.edges.len();
        let mut labels: Vec<u32> = (0..n as u32).collect();
        self.move_nodes(&mut labels, totals, job)?;
        let n_groups = renumber(&mut labels);
        if n_groups == n {
            return Ok(labels);
        }
        let members: Lists<usize> =
            Lists::grouped(n_groups, labels.iter().map(|&label| label as usize).zip(0..));
        let mut edges = Lists::default();
        for (group, nodes) in (0..).zip(members.iter()) {
            job.check()?;
            for &(other, weight) in nodes.iter().flat_map(|&node| &self.edges[node]) {
                totals.add(labels[other as usize], weight);
            }
            edges.push(totals.drain().filter(|edge| edge.0 != group));
        }
        let strengths: Vec<f64> =
            members.iter().map(|nodes| nodes.iter().map(|&node| self.strengths[node]).sum()).collect();
        let coarse = Level { edges: &edges, strengths: &strengths, seed: mix(self.seed), ..*self }
            .cluster(totals, job)?;
        for label in &mut labels {
            *label = coarse[*label as usize];
        }
        // Moving nodes again on the way back mends what was merged too early.
        self.move_nodes(&mut labels, totals, job)?;
        renumber(&mut labels);
        Ok(labels)
    }
}

fn renumber(labels: &mut [u32]) -> usize {
    let (mut numbers, mut count) = (vec![NONE; labels.len()], 0);
    for label in labels {
        if numbers[*label as usize] == NONE {
            numbers[*label as usize] = count;
            count += 1;
        }
        *label = numbers[*label as usize];
    }
    count as usize
}

fn louvain(edges: &Lists<(u32, f32)>, resolution: f64, settings: Louvain, job: &Job) -> Result<Vec<u32>> {
    let strengths: Vec<f64> =
        edges.iter().map(|edges| edges.iter().map(|edge| f64::from(edge.1)).sum()).collect();
    let cost = resolution / strengths.iter().sum::<f64>();
    let mut totals = Totals { weights: vec![0.0; edges.len()], groups: Vec::new() };
    Level { edges, strengths: &strengths, cost, max_sweeps: settings.max_sweeps, seed: mix(settings.seed) }
        .cluster(&mut totals, job)
}

/// Returns each node's group. The resolution starts at 1, and rises until there are `at_least`
/// groups or every node is alone.
///
/// One run depends on the order of its moves. So edges are weighted by how many runs keep them
/// inside a group, and a last run on those weights gives the result: one round of the consensus
/// clustering of Lancichinetti and Fortunato (2012).
pub fn louvain_groups(
    edges: &Lists<(u32, f32)>,
    at_least: usize,
    settings: Louvain,
    job: &Job,
) -> Result<Vec<u32>> {
    ensure!(settings.growth > 1.0, "the resolution must grow");
    let mut resolution = 1.0_f64;
    let mut search = |edges: &Lists<(u32, f32)>| loop {
        let labels = louvain(edges, resolution, settings, job)?;
        let found = labels.iter().max().map_or(0, |&last| last as usize + 1);
        if found >= at_least.min(labels.len()) || resolution.is_infinite() {
            return Result::Ok((labels, resolution));
        }
        resolution *= (at_least as f64 / found as f64).max(settings.growth);
    };
    let (first, found_at) = search(edges)?;
    if settings.runs <= 1 {
        return Ok(first);
    }
    let rerun = |run: usize| Louvain { seed: mix(settings.seed) ^ run as u64, ..settings };
    let mut runs = job.map(settings.runs - 1, || (), |(), run| louvain(edges, found_at, rerun(run), job))?;
    runs.push(first);
    let runs = &runs;
    let agreed = edges.iter().enumerate().map(|(node, edges)| {
        edges.iter().map(move |&(other, weight)| {
            let together = runs.iter().filter(|labels| labels[node] == labels[other as usize]).count();
            (other, weight * (1 + together).pow(2) as f32)
        })
    });
    Ok(search(&agreed.collect())?.0)
}
