//! One partition from many runs: the one that comes closest to how often each pair is together.
//!
//! This is k-means on the nodes' concatenated labels, each as a unit vector (Topchy, Jain and Punch,
//! 2005, "Clustering ensembles: models of consensus and weak partitions"). No pair is formed. Nodes
//! that are together in every run count as one weighted point, so that a step takes time in their
//! number, the runs, and the few groups that each group of a run is spread over.

use super::check_labels;
use super::totals::Totals;
use crate::distinct::{Distinct, distinct};
use crate::ensure;
use crate::error::Result;
use crate::job::Job;
use crate::lists::Lists;

struct Ensemble {
    k: usize,
    /// Each node's point.
    codes: Vec<u32>,
    /// Each point's groups, one for each run. Run r's groups are numbered from r × k.
    groups: Lists<u32>,
    /// Each of those groups' points.
    points: Lists<u32>,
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
        Ok(Self { k, codes, points: groups.transposed(runs.len() * k), groups, weights })
    }

    fn labels_of(&self, run: usize) -> Vec<u32> {
        self.groups.iter().map(|groups| groups[run] % self.k as u32).collect()
    }

    /// Returns the centres, as each cluster's share in each group of a run; their squared norms; and
    /// the sum of those over the nodes, which k-means raises.
    fn centres(&self, labels: &[u32]) -> (Lists<(u32, f32)>, Vec<f32>, f32) {
        let (mut sizes, mut norms) = (vec![0.0; self.k], vec![0.0; self.k]);
        labels.iter().zip(&self.weights).for_each(|(&label, weight)| sizes[label as usize] += weight);
        let (mut totals, mut shares) = (Totals::new(self.k), Lists::default());
        for points in self.points.iter() {
            totals.add(points.iter().map(|&point| (labels[point as usize], self.weights[point as usize])));
            let own =
                shares.push(totals.drain().map(|(label, count)| (label, count / sizes[label as usize])));
            for &(label, share) in &*own {
                norms[label as usize] += share * share;
            }
        }
        let objective = norms.iter().zip(&sizes).map(|(norm, size)| norm * size).sum();
        (shares, norms, objective)
    }

    /// Lloyd's iteration from a run. The last point of a cluster stays. Returns the labels, and their objective.
    fn improve(&self, run: usize, max_steps: usize, job: &Job) -> Result<(Vec<u32>, f32)> {
        let (mut labels, mut totals, mut counts) =
            (self.labels_of(run), Totals::new(self.k), vec![0; self.k]);
        for &label in &labels {
            counts[label as usize] += 1;
        }
        for _ in 0..max_steps {
            let ((shares, norms, objective), mut moved) = (self.centres(&labels), false);
            for (own, groups) in labels.iter_mut().zip(self.groups.iter()) {
                job.check()?;
                for &group in groups {
                    totals.add(shares[group as usize].iter().copied());
                }
                let closeness = |(label, sum): (u32, f32)| (label, 2.0 * sum - norms[label as usize]);
                let stay = closeness((*own, totals.get(*own)));
                let best = totals.drain().map(closeness).fold(stay, |a, b| if b.1 > a.1 { b } else { a }).0;
                if best != *own && counts[*own as usize] > 1 {
                    counts[*own as usize] -= 1;
                    counts[best as usize] += 1;
                    (*own, moved) = (best, true);
                }
            }
            if !moved {
                return Ok((labels, objective));
            }
        }
        let objective = self.centres(&labels).2;
        Ok((labels, objective))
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
