//! Second-order kernels estimated from pair weights alone, so that nothing is stored by triangle.
//!
//! The fit is taken one order at a time, each in closed form. h0 comes from node i's share of all
//! weight, and h1(j) from its share of j's weight. The weight W of the pair (j, k) then expects i
//! x = W sigmoid(h0 + h1(j) + h1(k)) times, in vain. With a ridge of 1 the kernel's magnitude h
//! solves h exp(h) = x, which is taken to first order: h (1 + h) = x.

use crate::data::projection::Projection;
use crate::data::sets::pairs;
use crate::error::Result;
use crate::history::{LANES, Lanes};
use crate::job::Job;

/// The ridge acts on a share as pseudo-events do: this many on h0, and this many on h1.
const PRIOR_EVENTS: f32 = 5.0;
const PRIOR_MEETINGS: f32 = 0.5;

#[derive(Clone, Copy, Debug)]
pub struct Activity {
    /// The weight of the node's groups, under each weighting.
    pub weight: Lanes,
    /// The odds against its taking part in an event: exp(-h0).
    odds_against: Lanes,
}

impl Activity {
    pub fn new(weight: Lanes, total: Lanes) -> Self {
        let odds = |lane: usize| {
            ((total[lane] - weight[lane]).max(0.0) + PRIOR_EVENTS) / (weight[lane] + PRIOR_EVENTS)
        };
        Self { weight, odds_against: std::array::from_fn(odds) }
    }
}

/// |h2| of node `i` for the pair `(j, k)`, from the weights of the pairs jk, ij and ik.
#[inline(always)]
pub fn magnitude([i, j, k]: [&Activity; 3], [jk, ij, ik]: [&Lanes; 3]) -> Lanes {
    let mut magnitudes = [0.0; LANES];
    for lane in 0..LANES {
        let against = i.odds_against[lane];
        let without =
            |other: &Activity, with: f32| (other.weight[lane] - with).max(0.0) + PRIOR_MEETINGS * against;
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

/// What the estimate needs, for up to [`LANES`] weightings of the groups.
#[derive(Debug)]
pub struct Pairwise {
    nodes: Vec<Activity>,
    edges: Vec<Lanes>,
}

impl Pairwise {
    pub fn new(projection: &Projection, weights: &[Vec<f64>], job: &Job) -> Result<Self> {
        let add = |sums: &mut [f64; LANES], group: usize| {
            for (sum, weights) in sums.iter_mut().zip(weights) {
                *sum += weights[group];
            }
        };
        let narrow = |sums: [f64; LANES]| sums.map(|sum| sum as f32);
        let sum = |groups: &mut dyn Iterator<Item = usize>| {
            let mut sums = [0.0; LANES];
            groups.for_each(|group| add(&mut sums, group));
            narrow(sums)
        };
        let total = sum(&mut (0..projection.groups.len()));
        let of_node = |(): &mut (), u: usize| {
            Ok(Activity::new(sum(&mut projection.memberships[u].iter().map(|&group| group as usize)), total))
        };
        let edges = projection.fold_edges(job, add)?.into_iter().chain([[0.0; LANES]]).map(narrow).collect();
        Ok(Self { nodes: job.map(projection.graph.n_nodes(), || (), of_node)?, edges })
    }

    #[inline(always)]
    pub fn magnitude(&self, [i, j, k]: [u32; 3], [jk, ij, ik]: [u32; 3]) -> Lanes {
        let (node, edge) = (|u: u32| &self.nodes[u as usize], |edge: u32| &self.edges[edge as usize]);
        magnitude([node(i), node(j), node(k)], [edge(jk), edge(ij), edge(ik)])
    }
}
