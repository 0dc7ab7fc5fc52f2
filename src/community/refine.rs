//! Moves nodes to the group that best predicts their partners' groups, under a degree-corrected
//! block model of ties and triangles.

use super::block_model::{Partition, Rates, ZERO, add_likelihoods};
use super::triangles::TriangleTable;
use super::{Random, Ties, Triangles};
use crate::ensure;
use crate::error::Result;
use crate::job::Job;

/// The settings of [`refine`].
#[derive(Clone, Copy, Debug)]
pub struct Refinement {
    /// Whether the triangles, if any are given, take part in deciding the moves.
    pub by_triangles: bool,
    /// The most passes over the nodes. With 0, the partition is only scored.
    pub max_sweeps: usize,
    /// Sweeps end once at most this share of the nodes move.
    pub tolerance: f64,
}

/// A partition, with the log-likelihood that each part of the model gains over a single group.
#[derive(Debug)]
pub struct Fit {
    pub labels: Vec<u32>,
    pub edge_gain: f64,
    /// 0 if no triangles were given.
    pub triangle_gain: f64,
    /// The weight of the ties inside each group, and what chance would give there.
    pub inside: Vec<[f64; 2]>,
}

/// A partition with the counts of its triangles, if those take part in the moves.
struct State<'a> {
    partition: Partition<'a>,
    table: Option<TriangleTable<'a>>,
}

/// The model, as estimated at the start of a sweep.
struct Model {
    rates: Rates,
    triangles: Vec<f32>,
    priors: Vec<f32>,
}

impl<'a> State<'a> {
    fn new(
        ties: &'a Ties,
        triangles: Option<&'a Triangles>,
        labels: Vec<u32>,
        k: usize,
        job: &Job,
    ) -> Result<Self> {
        ensure!(
            k > 0 && triangles.is_none_or(|own| own.len() == labels.len()),
            "the triangles are another graph's"
        );
        let partition = Partition::new(ties, labels, k, job)?;
        let table = triangles.map(|own| TriangleTable::new(own, &partition.labels, k, job)).transpose()?;
        Ok(Self { partition, table })
    }

    fn model(&self) -> Model {
        let rates = Rates::new(&self.partition);
        let triangles = self.table.as_ref().map(|table| table.log_chances(&rates.shares)).unwrap_or_default();
        let prior = |&size: &usize| (size as f32).ln();
        Model { priors: self.partition.sizes.iter().map(prior).collect(), rates, triangles }
    }

    /// Sets `weights` to the node's ties to each group, and `scores` to each group's log-probability
    /// up to a constant.
    fn score(&self, model: &Model, node: usize, weights: &mut [f32], scores: &mut [f32]) {
        self.partition.weigh(node, weights);
        scores.copy_from_slice(&model.priors);
        add_likelihoods(&model.rates, &self.partition, node, weights, scores);
        if let Some(table) = &self.table {
            table.add_likelihoods(&model.triangles, &self.partition.labels, node, scores);
        }
    }

    /// Returns the number of nodes that moved.
    fn sweep(&mut self, order: &[u32], job: &Job) -> Result<usize> {
        let (model, k, mut moved) = (self.model(), self.partition.k, 0);
        let (mut weights, mut scores) = (vec![0.0; k], vec![0.0; k]);
        for node in order.iter().map(|&node| node as usize) {
            job.check()?;
            self.score(&model, node, &mut weights, &mut scores);
            let own = self.partition.labels[node] as usize;
            let best =
                (0..k).fold(own, |best, group| if scores[group] > scores[best] { group } else { best });
            if best != own && self.partition.sizes[own] > 1 {
                if let Some(table) = &mut self.table {
                    table.assign(&self.partition.labels, node, best);
                }
                self.partition.assign(node, best, &weights);
                moved += 1;
            }
        }
        Ok(moved)
    }
}

/// Improves a partition into `k` groups by iterated conditional modes.
///
/// A sweep estimates the model from the labels, and then gives each node in turn its most probable
/// group, given its partners' groups and the groups' sizes. The last node of a group stays, so
/// that `k` groups remain. A sweep takes time in `k` times the ties and sampled triangles, at most.
pub fn refine(
    ties: &Ties,
    triangles: Option<&Triangles>,
    labels: Vec<u32>,
    k: usize,
    settings: Refinement,
    job: &Job,
) -> Result<Fit> {
    let mut state = State::new(ties, triangles.filter(|_| settings.by_triangles), labels, k, job)?;
    // In their own order, the nodes of a chain would each follow the one before, and a single sweep
    // would push a boundary to the chain's end.
    let order = if settings.max_sweeps > 0 { Random(0).order(ties.n_nodes()) } else { Vec::new() };
    for _ in 0..settings.max_sweeps {
        if state.sweep(&order, job)? as f64 <= settings.tolerance * order.len() as f64 {
            break;
        }
    }
    let State { partition, table, .. } = state;
    let table = match (table, triangles) {
        (None, Some(own)) => Some(TriangleTable::new(own, &partition.labels, k, job)?),
        (table, _) => table,
    };
    let (observed, expected) = (&partition.observed, partition.expected().1);
    let deviance = |(&seen, &chance): (&f64, &f64)| {
        chance - seen + if seen > ZERO && chance > 0.0 { seen * (seen / chance).ln() } else { 0.0 }
    };
    let inside = |cell: usize| [observed[cell].max(0.0) / 2.0, expected[cell] / 2.0];
    Ok(Fit {
        edge_gain: observed.iter().zip(&expected).map(deviance).sum::<f64>() / 2.0,
        triangle_gain: table.map_or(0.0, |table| table.gain()),
        inside: (0..k * k).step_by(k + 1).map(inside).collect(),
        labels: partition.labels,
    })
}

/// Returns each node's probability of being in its group, given all other nodes' groups.
/// Log-likelihoods are divided by the `dispersion`.
pub fn posteriors(
    ties: &Ties,
    triangles: Option<&Triangles>,
    labels: Vec<u32>,
    k: usize,
    dispersion: f32,
    job: &Job,
) -> Result<Vec<f32>> {
    let state = State::new(ties, triangles, labels, k, job)?;
    let (model, scratch) = (state.model(), || (vec![0.0; k], vec![0.0; k]));
    let blocks = job.map_blocks(ties.n_nodes(), 4096, scratch, |(weights, scores), nodes| {
        let of_node = |node: usize| {
            state.score(&model, node, weights, scores);
            for (score, prior) in scores.iter_mut().zip(&model.priors).filter(|entry| entry.1.is_finite()) {
                *score = prior + (*score - prior) / dispersion;
            }
            let own = scores[state.partition.labels[node] as usize];
            // Odds below e^-16 vanish in single precision.
            scores
                .iter()
                .filter(|&score| score - own > -16.0)
                .map(|score| (score - own).exp())
                .sum::<f32>()
                .recip()
        };
        Ok(nodes.map(of_node).collect::<Vec<_>>())
    })?;
    Ok(blocks.concat())
}
