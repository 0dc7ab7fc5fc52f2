//! Second-order kernels estimated from pair weights alone, so that nothing is stored by triangle.
//!
//! The fit is taken one order at a time, each in closed form. h0 comes from node i's share of all
//! weight, and h1(j) from its share of j's weight. The weight W of the pair (j, k) then expects i
//! x = W sigmoid(h0 + h1(j) + h1(k)) times, in vain. With a ridge of 1 the kernel's magnitude h
//! solves h exp(h) = x, which is taken to first order: h (1 + h) = x.

use crate::cliques::pairs;
use crate::error::Result;
use crate::job::Job;
use crate::projection::Projection;

/// The ridge acts on a share as pseudo-events do: this many on h0, and this many on h1.
const PRIOR_EVENTS: f32 = 5.0;
const PRIOR_MEETINGS: f32 = 0.5;

#[derive(Clone, Copy, Debug)]
pub struct Activity<const L: usize> {
    /// The weight of the node's groups, under each of `L` weightings.
    pub weight: [f32; L],
    /// The odds against its taking part in an event: exp(-h0).
    odds_against: [f32; L],
}

impl<const L: usize> Activity<L> {
    pub fn new(weight: [f32; L], total: [f32; L]) -> Self {
        let odds = |lane: usize| {
            ((total[lane] - weight[lane]).max(0.0) + PRIOR_EVENTS) / (weight[lane] + PRIOR_EVENTS)
        };
        Self { weight, odds_against: std::array::from_fn(odds) }
    }
}

/// |h2| of node `i` for the pair `(j, k)`, from the weights of the pairs jk, ij and ik.
#[inline(always)]
pub fn magnitude<const L: usize>([i, j, k]: [&Activity<L>; 3], [jk, ij, ik]: [&[f32; L]; 3]) -> [f32; L] {
    let mut magnitudes = [0.0; L];
    for lane in 0..L {
        let against = i.odds_against[lane];
        let without =
            |other: &Activity<L>, with: f32| (other.weight[lane] - with).max(0.0) + PRIOR_MEETINGS * against;
        let present = (ij[lane] + PRIOR_MEETINGS) * (ik[lane] + PRIOR_MEETINGS) * against;
        let expected = jk[lane] * present / (present + without(j, ij[lane]) * without(k, ik[lane]));
        magnitudes[lane] = expected / (0.5 + (0.25 + expected).sqrt());
    }
    magnitudes
}

/// Visits each member of a set with each pair of the others: the positions of `[i, j, k]` among
/// the set's nodes, and of `[jk, ij, ik]` among its edges.
#[inline(always)]
pub fn for_each_kernel(size: usize, mut visit: impl FnMut([usize; 3], [usize; 3])) {
    if size == 3 {
        visit([0, 1, 2], [2, 0, 1]);
        visit([1, 0, 2], [1, 0, 2]);
        return visit([2, 0, 1], [0, 1, 2]);
    }
    let edge = |a: usize, b: usize| a.max(b) * (a.max(b) - 1) / 2 + a.min(b);
    for i in 0..size {
        for (j, k) in pairs(size).filter(|&(j, k)| i != j && i != k) {
            visit([i, j, k], [edge(j, k), edge(i, j), edge(i, k)]);
        }
    }
}

/// What the estimate needs, for one weighting of the groups.
#[derive(Debug)]
pub struct Pairwise {
    nodes: Vec<Activity<1>>,
    edges: Vec<[f32; 1]>,
}

impl Pairwise {
    pub fn new(projection: &Projection, weights: &[f64], job: &Job) -> Result<Self> {
        let total = weights.iter().sum::<f64>() as f32;
        Ok(Self {
            nodes: projection
                .node_sums(weights)
                .into_iter()
                .map(|weight| Activity::new([weight as f32], [total]))
                .collect(),
            edges: projection.edge_sums(weights, job)?.into_iter().map(|weight| [weight as f32]).collect(),
        })
    }

    #[inline]
    pub fn magnitude(&self, nodes: [u32; 3], edges: [u32; 3]) -> f64 {
        f64::from(
            magnitude(nodes.map(|u| &self.nodes[u as usize]), edges.map(|edge| &self.edges[edge as usize]))
                [0],
        )
    }
}
