//! Fits every node, with one design in memory for each worker.

use std::array::from_fn;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::kernels::{Kernels, NodeKernels};
use super::tree::GroupTree;
use super::{Design, Designer, Term};
use crate::data::projection::{Projection, choose};
use crate::ensure;
use crate::error::{Error, Result};
use crate::job::{Job, Shard};
use crate::lists::Lists;
use crate::solver::lanes::{Real, sum};
use crate::solver::{Logistic, Newton, Penalty, Stop, proximal_gradient};

/// The most kernels that one fit may hold: 9 GB with three weightings.
const MAX_KERNELS: usize = 250_000_000;
/// The most entries that one node's design could need.
const MAX_DESIGN: f64 = 1e9;
/// The condition number up to which seven digits find a step to within a few percent.
const MAX_SINGLE_CONDITION: f64 = 1e5;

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

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub order: usize,
    pub penalty: Penalty,
    pub method: Method,
    pub stop: Stop,
    pub shard: Shard,
}

/// Fits one model for each weighting, which holds the groups' weights.
///
/// Several are solved four at a time, with Newton steps in single precision, if the ridge keeps them
/// well conditioned. A node's curvature is about the weight of its events at most.
pub fn fit(projection: &Projection, weights: &[Vec<f64>], settings: Settings, job: &Job) -> Result<Kernels> {
    ensure!(
        !weights.is_empty() && weights.iter().all(|weights| weights.len() == projection.groups.len()),
        "each weighting needs one weight for each group"
    );
    let is_light = |weight: f64| weight < MAX_SINGLE_CONDITION * settings.penalty.ridge;
    if weights.len() > 1 && weights.iter().flat_map(|weights| projection.node_sums(weights)).all(is_light) {
        Problem::<4>::new(projection, weights, settings, job)?.fit::<f32>(job)
    } else {
        Problem::<1>::new(projection, weights, settings, job)?.fit::<f64>(job)
    }
}

#[derive(Debug)]
pub struct Problem<'a, const N: usize> {
    tree: GroupTree<'a, N>,
    incident: Lists<(u32, u32)>,
    n_weightings: usize,
    settings: Settings,
    n_kernels: AtomicUsize,
}

impl<'a, const N: usize> Problem<'a, N> {
    pub fn new(
        projection: &'a Projection,
        weights: &[Vec<f64>],
        settings: Settings,
        job: &Job,
    ) -> Result<Self> {
        let order = settings.order;
        ensure!((1..=Term::MAX_ORDER).contains(&order), "the order must be 1 to {}", Term::MAX_ORDER);
        // The largest group alone gives each of its members this many kernels.
        let largest = projection.groups.iter().map(<[u32]>::len).max().unwrap_or(0);
        let longest_design: f64 = projection.groups.iter().map(|group| choose(group.len(), order)).sum();
        check_size(
            largest as f64 * choose(largest, order) <= MAX_KERNELS as f64 && longest_design <= MAX_DESIGN,
        )?;
        Ok(Self {
            tree: GroupTree::new(projection, weights, job)?,
            incident: projection.graph.incident(),
            n_weightings: weights.len(),
            settings,
            n_kernels: AtomicUsize::new(0),
        })
    }

    pub fn designer(&self) -> Designer<'_, N> {
        Designer::new(&self.tree, self.settings.order)
    }

    /// A node in no event has no design, so that merely declaring it changes nothing.
    pub fn design(&self, designer: &mut Designer<N>, node: usize, job: &Job) -> Result<Option<Design<N>>> {
        if self.tree.projection.memberships[node].is_empty() || !self.settings.shard.contains(node) {
            return Ok(None);
        }
        let design = designer.build(node as u32, self.incident[node].iter().rev().map(|edge| edge.0), job)?;
        check_size(self.n_kernels.fetch_add(design.terms.len(), Relaxed) <= MAX_KERNELS)?;
        Ok(Some(design))
    }

    fn fit<T: Real>(&self, job: &Job) -> Result<Kernels> {
        match self.settings.method {
            Method::Newton => self.converge::<T>(job),
            Method::Gradient { step } => self.descend(step, job),
        }
    }

    /// Ranks in descending order: the largest designs go first, so that workers finish together.
    fn node(&self, item: usize) -> usize {
        self.incident.len() - 1 - item
    }

    fn converge<T: Real>(&self, job: &Job) -> Result<Kernels> {
        let Settings { penalty, stop, .. } = self.settings;
        let scratch = || (self.designer(), Newton::<T, N>::default());
        let fits = job.map(self.incident.len(), scratch, |(designer, newton), item| {
            let Some(design) = self.design(designer, self.node(item), job)? else {
                return Ok((NodeKernels::default(), Vec::new()));
            };
            let (mut thetas, mut steps) = (Vec::new(), Vec::new());
            for (trials, hits) in design.trials.iter().zip(&design.hits) {
                let mut theta = vec![[0.0; N]; design.terms.len()];
                theta[0] = first_intercept(trials, hits, penalty);
                let mut loss = Logistic::new(&design.pattern, trials, hits);
                steps.push(newton.minimize(&mut loss, penalty, stop, &mut theta, job)?);
                thetas.push(theta);
            }
            Ok((NodeKernels::new(&design.terms, &thetas, self.n_weightings), steps))
        })?;
        let steps = || fits.iter().flat_map(|fit| &fit.1);
        Ok(Kernels {
            order: self.settings.order,
            n_weightings: self.n_weightings,
            n_steps: steps().map(|steps| steps.unwrap_or(stop.max_steps)).max().unwrap_or(0),
            converged: steps().all(Option::is_some),
            nodes: fits.into_iter().rev().map(|fit| fit.0).collect(),
        })
    }

    /// The stopping rule couples the nodes, but their steps do not. So each node runs ahead on its
    /// own, and if the summed moves show that the rule fired earlier, the run is repeated to there.
    fn descend(&self, step: f64, job: &Job) -> Result<Kernels> {
        const FIRST_TRY: usize = 512;
        let stop = self.settings.stop;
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
                    order: self.settings.order,
                    n_weightings: self.n_weightings,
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
                    let mut thetas = vec![vec![[0.0; N]; design.terms.len()]; design.trials.len()];
                    for ((theta, trials), hits) in thetas.iter_mut().zip(&design.trials).zip(&design.hits) {
                        let mut loss = Logistic::<f64, N>::new(&design.pattern, trials, hits);
                        proximal_gradient(&mut loss, self.settings.penalty, step, theta, &mut moves, job)?;
                    }
                    nodes.push(NodeKernels::new(&design.terms, &thetas, self.n_weightings));
                }
                Ok((nodes, moves))
            },
        )?;
        let moves = (0..n_steps).map(|index| blocks.iter().map(|block| block.1[index]).sum()).collect();
        Ok((blocks.into_iter().flat_map(|block| block.0).rev().collect(), moves))
    }
}

/// The log-odds of the node's share of all weight. The ridge holds it back about as five events of each kind would.
fn first_intercept<const N: usize>(trials: &[[f64; N]], hits: &[[f64; N]], penalty: Penalty) -> [f64; N] {
    let (prior, all, present) = (0.5 + 5.0 * penalty.ridge.min(1.0), sum(trials), sum(hits));
    from_fn(|lane| ((present[lane] + prior) / ((all[lane] - present[lane]).max(0.0) + prior)).ln())
}
