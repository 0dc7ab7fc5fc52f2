//! Fits every node, with one design in memory for each worker.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::kernels::{Kernels, NodeKernels};
use super::{Design, Designer, Term};
use crate::data::projection::{Projection, choose};
use crate::ensure;
use crate::error::{Error, Result};
use crate::job::Job;
use crate::job::Shard;
use crate::lists::Lists;
use crate::solver::{Logistic, Newton, Penalty, Stop, proximal_gradient};

/// The most kernels that one fit may hold: 9 GB with three weightings.
const MAX_KERNELS: usize = 250_000_000;
/// The most entries that one node's design could need.
const MAX_DESIGN: f64 = 1e9;

fn check_size(fits: bool) -> Result<()> {
    fits.then_some(()).ok_or_else(|| {
        Error::EventsTooLarge(format!(
            "unlike solver='pairwise', an exact fit is limited to {MAX_KERNELS} kernels and to designs of \
             {MAX_DESIGN:.0e} entries"
        ))
    })
}

/// A bound on the entries of all designs: a subset of a group is a term only for nodes that
/// neighbour its member of least degree.
pub fn design_entries(projection: &Projection, order: usize) -> f64 {
    let degrees = projection.graph.degrees();
    let of_group = |group: &[u32]| -> f64 {
        let subsets_from = |later: usize| (0..order).map(|more| choose(later, more)).sum::<f64>();
        group
            .iter()
            .rev()
            .enumerate()
            .map(|(later, &u)| f64::from(degrees[u as usize]) * subsets_from(later))
            .sum()
    };
    projection.groups.iter().map(of_group).sum()
}

#[derive(Clone, Copy, Debug)]
pub enum Method {
    /// Solves each node to optimality.
    Newton,
    /// Algorithm 1: fixed steps from zero, until all nodes together move less than the tolerance.
    Gradient { step: f64 },
}

#[derive(Debug)]
pub struct Problem<'a> {
    projection: &'a Projection,
    incident: Lists<(u32, u32)>,
    order: usize,
    weights: &'a [Vec<f64>],
    penalty: Penalty,
    shard: Shard,
    n_kernels: AtomicUsize,
}

impl<'a> Problem<'a> {
    /// `weights` holds the groups' weights, once for each model to be fitted on the same designs.
    pub fn new(
        projection: &'a Projection,
        order: usize,
        weights: &'a [Vec<f64>],
        penalty: Penalty,
        shard: Shard,
    ) -> Result<Self> {
        ensure!((1..=Term::MAX_ORDER).contains(&order), "the order must be 1 to {}", Term::MAX_ORDER);
        ensure!(
            !weights.is_empty() && weights.iter().all(|weights| weights.len() == projection.groups.len()),
            "each weighting needs one weight for each group"
        );
        // The largest group alone gives each of its members this many kernels.
        let largest = projection.groups.iter().map(<[u32]>::len).max().unwrap_or(0);
        let longest_design: f64 = projection.groups.iter().map(|group| choose(group.len(), order)).sum();
        check_size(
            largest as f64 * choose(largest, order) <= MAX_KERNELS as f64 && longest_design <= MAX_DESIGN,
        )?;
        Ok(Self {
            projection,
            incident: projection.graph.incident(),
            order,
            weights,
            penalty,
            shard,
            n_kernels: AtomicUsize::new(0),
        })
    }

    pub fn designer(&self) -> Designer<'a> {
        Designer::new(self.projection, self.order, self.weights)
    }

    /// A node in no event has no design, so that merely declaring it changes nothing.
    pub fn design(&self, designer: &mut Designer, node: usize, job: &Job) -> Result<Option<Design>> {
        if self.projection.memberships[node].is_empty() || !self.shard.contains(node) {
            return Ok(None);
        }
        let design = designer.build(node as u32, self.incident[node].iter().map(|edge| edge.0), job)?;
        check_size(self.n_kernels.fetch_add(design.terms.len(), Relaxed) <= MAX_KERNELS)?;
        Ok(Some(design))
    }

    pub fn fit(&self, method: Method, stop: Stop, job: &Job) -> Result<Kernels> {
        match method {
            Method::Newton => self.converge(stop, job),
            Method::Gradient { step } => self.descend(step, stop, job),
        }
    }

    /// Ranks in descending order: the largest designs go first, so that workers finish together.
    fn node(&self, item: usize) -> usize {
        self.incident.len() - 1 - item
    }

    fn converge(&self, stop: Stop, job: &Job) -> Result<Kernels> {
        let scratch = || (self.designer(), Newton::default());
        let fits = job.map(self.incident.len(), scratch, |(designer, newton), item| {
            let Some(design) = self.design(designer, self.node(item), job)? else {
                return Ok((NodeKernels::default(), Vec::new()));
            };
            let (mut thetas, mut steps) = (Vec::new(), Vec::new());
            for (trials, hits) in design.trials.iter().zip(&design.hits) {
                let mut theta = vec![0.0; design.terms.len()];
                let (all, present) = (trials.iter().sum::<f64>(), hits.iter().sum::<f64>());
                // The ridge holds an intercept back about as five events of each kind would.
                let prior = 0.5 + 5.0 * self.penalty.ridge.min(1.0);
                theta[0] = ((present + prior) / ((all - present).max(0.0) + prior)).ln();
                let mut loss = Logistic::new(&design.pattern, trials, hits);
                steps.push(newton.minimize(&mut loss, self.penalty, stop, &mut theta, job)?);
                thetas.push(theta);
            }
            Ok((NodeKernels::new(&design.terms, &thetas), steps))
        })?;
        let steps = || fits.iter().flat_map(|fit| &fit.1);
        Ok(Kernels {
            order: self.order,
            n_weightings: self.weights.len(),
            n_steps: steps().map(|steps| steps.unwrap_or(stop.max_steps)).max().unwrap_or(0),
            converged: steps().all(Option::is_some),
            nodes: fits.into_iter().rev().map(|fit| fit.0).collect(),
        })
    }

    /// The stopping rule couples the nodes, but their steps do not. So each node runs ahead on its
    /// own, and if the summed moves show that the rule fired earlier, the run is repeated to there.
    fn descend(&self, step: f64, stop: Stop, job: &Job) -> Result<Kernels> {
        const FIRST_TRY: usize = 512;
        let mut n_steps = stop.max_steps.min(FIRST_TRY);
        loop {
            let (nodes, moves) = self.take_steps(step, n_steps, job)?;
            ensure!(
                moves.iter().all(|squared| squared.is_finite()),
                "the iteration overflowed; use a smaller step"
            );
            let needed =
                moves.iter().position(|squared| squared.sqrt() <= stop.tolerance).map(|last| last + 1);
            if needed == Some(n_steps) || (needed.is_none() && n_steps == stop.max_steps) {
                return Ok(Kernels {
                    order: self.order,
                    n_weightings: self.weights.len(),
                    nodes,
                    n_steps,
                    converged: needed.is_some(),
                });
            }
            n_steps = needed.unwrap_or(stop.max_steps.min(n_steps * 4));
        }
    }

    fn take_steps(&self, step: f64, n_steps: usize, job: &Job) -> Result<(Vec<NodeKernels>, Vec<f64>)> {
        let n = self.incident.len();
        self.n_kernels.store(0, Relaxed);
        let blocks = job.map_blocks(
            n,
            n.div_ceil(1024).max(1),
            || self.designer(),
            |designer, block| {
                let mut moves = vec![0.0; n_steps];
                let mut nodes = Vec::new();
                for item in block {
                    let Some(design) = self.design(designer, self.node(item), job)? else {
                        nodes.push(NodeKernels::default());
                        continue;
                    };
                    let mut thetas = vec![vec![0.0; design.terms.len()]; self.weights.len()];
                    for ((theta, trials), hits) in thetas.iter_mut().zip(&design.trials).zip(&design.hits) {
                        let mut loss = Logistic::new(&design.pattern, trials, hits);
                        proximal_gradient(&mut loss, self.penalty, step, theta, &mut moves, job)?;
                    }
                    nodes.push(NodeKernels::new(&design.terms, &thetas));
                }
                Ok((nodes, moves))
            },
        )?;
        let moves = (0..n_steps).map(|index| blocks.iter().map(|block| block.1[index]).sum()).collect();
        Ok((blocks.into_iter().flat_map(|block| block.0).rev().collect(), moves))
    }
}
