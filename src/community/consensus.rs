//! One partition from many runs: the one that comes closest to how often each pair is together.
//!
//! This is k-means on the nodes' concatenated labels, each as a unit vector (Topchy, Jain and Punch,
//! 2005, "Clustering ensembles: models of consensus and weak partitions"). No pair is formed. Nodes
//! that are together in every run count as one weighted point, so that a step takes time in their
//! number times all the runs' groups, eight at a time.

use multiversion::multiversion;

use super::check_labels;
use super::totals::Totals;
use crate::distinct::{Distinct, distinct};
use crate::ensure;
use crate::error::Result;
use crate::job::Job;
use crate::lists::Lists;
use crate::solver::lanes::plus;

const LANES: usize = 8;

struct Ensemble {
    k: usize,
    /// Each node's point.
    codes: Vec<u32>,
    /// Each point's groups, one for each run. Run r's groups are numbered from r × k.
    groups: Lists<u32>,
    n_groups: usize,
    weights: Vec<f32>,
}

impl Ensemble {
    fn new(runs: &[Vec<u32>], k: usize, job: &Job) -> Result<Self> {
        ensure!(!runs.is_empty(), "a consensus needs a run");
        let n = runs[0].len();
        runs.iter().try_for_each(|labels| check_labels(labels, n, k))?;
        let of_node =
            |node| (0..).zip(runs).map(move |(run, labels): (u32, &Vec<u32>)| run * k as u32 + labels[node]);
        let by_node: Lists<u32> = (0..n).map(of_node).collect();
        let Distinct { codes, firsts } = distinct(n, |node| &by_node[node], job)?;
        let (groups, mut weights) = (by_node.gathered(&firsts, job)?, vec![0.0; firsts.len()]);
        for &point in &codes {
            weights[point as usize] += 1.0;
        }
        Ok(Self { k, codes, n_groups: runs.len() * k, groups, weights })
    }

    fn labels_of(&self, run: usize) -> Vec<u32> {
        self.groups.iter().map(|groups| groups[run] % self.k as u32).collect()
    }

    /// Lloyd's iteration from a run. The last point of a cluster stays. Returns the labels, and the sum
    /// over the nodes of their centres' squared norms, which k-means raises.
    fn improve(&self, run: usize, max_steps: usize, job: &Job) -> Result<(Vec<u32>, f32)> {
        let (mut labels, width) = (self.labels_of(run), self.k.next_multiple_of(LANES));
        // For each group of each run, its nodes in each cluster.
        let (mut table, mut sizes) = (vec![0.0; self.n_groups * width], vec![0.0; self.k]);
        let (mut counts, mut sums) = (vec![0; self.k], vec![0.0; width]);
        let mut changes: Vec<(usize, u32, f32)> = Vec::new();
        for (point, &label) in labels.iter().enumerate() {
            counts[label as usize] += 1;
            changes.push((point, label, self.weights[point]));
        }
        let mut steps = 0..max_steps;
        loop {
            for (point, label, weight) in changes.drain(..) {
                sizes[label as usize] += weight;
                for &group in &self.groups[point] {
                    table[group as usize * width + label as usize] += weight;
                }
            }
            let (scales, mut norms): (Vec<f32>, _) =
                (sizes.iter().map(|size: &f32| size.max(1.0).recip()).collect(), vec![0.0; self.k]);
            for row in table.chunks(width) {
                for ((norm, count), scale) in norms.iter_mut().zip(row).zip(&scales) {
                    *norm += (count * scale).powi(2);
                }
            }
            let n_visited = steps.next().map_or(0, |_| labels.len());
            for (point, own) in labels[..n_visited].iter_mut().enumerate() {
                job.check()?;
                sum_rows(&table, &self.groups[point], &mut sums);
                let closeness = |label: usize| (label, 2.0 * sums[label] * scales[label] - norms[label]);
                let others = (0..self.k).filter(|&label| sums[label] > 0.0).map(closeness);
                let best = others.fold(closeness(*own as usize), |a, b| if b.1 > a.1 { b } else { a }).0;
                if best != *own as usize && counts[*own as usize] > 1 {
                    counts[*own as usize] -= 1;
                    counts[best] += 1;
                    changes.extend([
                        (point, *own, -self.weights[point]),
                        (point, best as u32, self.weights[point]),
                    ]);
                    *own = best as u32;
                }
            }
            if changes.is_empty() {
                return Ok((labels, norms.iter().zip(&sizes).map(|(norm, size)| norm * size).sum()));
            }
        }
    }
}

/// Sets `sums` to the sum of some rows of a table that is as wide.
#[multiversion(targets("x86_64+avx2"))]
fn sum_rows(table: &[f32], rows: &[u32], sums: &mut [f32]) {
    let (table, sums) = (table.as_chunks::<LANES>().0, sums.as_chunks_mut::<LANES>().0);
    let width = sums.len();
    for (column, sums) in sums.iter_mut().enumerate() {
        let add = |sums: [f32; LANES], &row: &u32| plus(sums, table[row as usize * width + column]);
        *sums = rows.iter().fold([0.0; LANES], add);
    }
}

/// Returns the consensus of runs with `k` groups each: the best result from so many `starts`, which
/// are typical runs. It has as many groups as its start.
pub fn consensus(
    runs: &[Vec<u32>],
    k: usize,
    starts: usize,
    max_steps: usize,
    job: &Job,
) -> Result<Vec<u32>> {
    let ensemble = Ensemble::new(runs, k, job)?;
    // Judging a run takes a pass over all runs, so only a few candidates for each start are judged.
    let step = runs.len().div_ceil(starts.max(1).saturating_mul(4));
    let judge = |(): &mut (), at: usize| Ok((at * step, ensemble.improve(at * step, 0, job)?.1));
    let mut typical = job.map(runs.len().div_ceil(step), || (), judge)?;
    typical.sort_by(|a, b| b.1.total_cmp(&a.1));
    let improve = |(): &mut (), start: usize| ensemble.improve(typical[start].0, max_steps, job);
    let found = job.map(starts.clamp(1, typical.len()), || (), improve)?;
    let (labels, _) = found.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default();
    Ok(ensemble.codes.iter().map(|&point| labels[point as usize]).collect())
}

/// Returns for each node the share of the runs that agree with its label. A run's group stands for
/// the label that most of its nodes have.
pub fn support(runs: &[Vec<u32>], labels: &[u32], k: usize) -> Result<Vec<f32>> {
    let (n, mut totals) = (labels.len(), Totals::<f32>::new(k));
    check_labels(labels, n, k)?;
    let mut votes = vec![0_u32; n];
    for run in runs {
        check_labels(run, n, k)?;
        let members: Lists<usize> = Lists::grouped(k, run.iter().map(|&group| group as usize).zip(0..));
        for nodes in members.iter() {
            totals.add(nodes.iter().map(|&node| (labels[node], 1.0)));
            let usual = totals.drain().max_by(|a, b| a.1.total_cmp(&b.1)).map(|entry| entry.0);
            for &node in nodes {
                votes[node] += u32::from(Some(labels[node]) == usual);
            }
        }
    }
    Ok(votes.into_iter().map(|count| count as f32 / runs.len() as f32).collect())
}
