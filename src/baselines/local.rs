//! The baselines that look only at a set's own pairs, members and neighbours.

use std::cell::{OnceCell, RefCell};
use std::sync::Arc;

use thread_local::ThreadLocal;

use super::commons::{Common, Commons};
use super::neighborhoods::Neighborhoods;
use crate::data::graph::triangles_by_edge;
use crate::data::projection::Projection;
use crate::data::sets::{MAX_SIZE, Sets, n_pairs, pairs};
use crate::error::Result;
use crate::job::Job;
use crate::scorer::Scorer;
use crate::solver::ln;

/// Adamic-Adar weights are summed as whole multiples of the inverse of this.
const FIXED_POINT: f64 = (1 << 25) as f64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    HarmonicMean,
    GeometricMean,
    ArithmeticMean,
    CommonNeighbors,
    Jaccard,
    AdamicAdar,
    PreferentialAttachment,
    EventAttachment,
    /// The inputs of the logistic baseline, for sets of this size: pair weights, degrees, event
    /// counts, the common neighbours of each pair and of all, and then the logarithms of those.
    Profile(usize),
}

impl Measure {
    fn width(self) -> usize {
        match self {
            Self::Profile(size) => 2 * (2 * n_pairs(size) + 2 * size + 1),
            _ => 1,
        }
    }

    fn needs_neighbors(self) -> bool {
        matches!(self, Self::CommonNeighbors | Self::Jaccard | Self::AdamicAdar | Self::Profile(_))
    }
}

struct Shared {
    neighborhoods: Neighborhoods,
    /// These two are empty unless a measure needs them.
    edge_triangles: Vec<u32>,
    rarity: Vec<u32>,
    views: ThreadLocal<RefCell<Commons>>,
}

impl Shared {
    fn new(projection: &Projection, measures: &[Measure], job: &Job) -> Result<Self> {
        let (mut edge_triangles, mut rarity) = (Vec::new(), Vec::new());
        if measures.iter().any(|measure| matches!(measure, Measure::Jaccard | Measure::Profile(_))) {
            edge_triangles = triangles_by_edge(&projection.graph, job)?;
        }
        if measures.contains(&Measure::AdamicAdar) {
            let of_degree = |&degree: &u32| (FIXED_POINT / f64::from(degree.max(2)).ln()).round() as u32;
            rarity.extend(projection.graph.degrees().iter().map(of_degree));
        }
        let neighborhoods = Neighborhoods::new(&projection.graph, job)?;
        Ok(Self { neighborhoods, edge_triangles, rarity, views: ThreadLocal::new() })
    }
}

pub struct Local {
    projection: Arc<Projection>,
    measures: Vec<Measure>,
    edge_counts: Vec<f64>,
    event_counts: Vec<f64>,
    shared: Option<Shared>,
}

impl Local {
    pub fn new(projection: Arc<Projection>, measures: Vec<Measure>, job: &Job) -> Result<Self> {
        let counts = projection.group_weights(f64::INFINITY, None);
        let needs_neighbors = measures.iter().any(|measure| measure.needs_neighbors());
        let shared = needs_neighbors.then(|| Shared::new(&projection, &measures, job)).transpose()?;
        let (edge_counts, event_counts) =
            (projection.edge_sums(&counts, job)?, projection.node_sums(&counts));
        Ok(Self { projection, measures, edge_counts, event_counts, shared })
    }

    fn degree(&self, u: u32) -> f64 {
        f64::from(self.projection.graph.degrees()[u as usize])
    }

    #[inline(always)]
    fn plain(&self, measure: Measure, nodes: &[u32], edges: &[u32]) -> f64 {
        let (n, weight) = (edges.len() as f64, |edge: u32| self.edge_counts[edge as usize]);
        let product = |a, b| a * b;
        match measure {
            Measure::HarmonicMean => n / fold_sorted(edges, |edge| weight(edge).recip(), |a, b| a + b),
            Measure::GeometricMean => fold_sorted(edges, weight, product).powf(n.recip()),
            Measure::ArithmeticMean => edges.iter().map(|&edge| weight(edge)).sum::<f64>() / n,
            Measure::PreferentialAttachment => nodes.iter().map(|&u| self.degree(u)).product(),
            _ => fold_sorted(nodes, |u| self.event_counts[u as usize], product),
        }
    }

    /// The common neighbours of each of a set's pairs.
    fn pair_commons<'a>(
        &'a self,
        shared: &'a Shared,
        nodes: &'a [u32],
        edges: &'a [u32],
    ) -> impl Iterator<Item = f64> + 'a {
        let no_edge = self.projection.graph.no_edge();
        edges.iter().enumerate().map(move |(pair, &edge)| {
            match (edge == no_edge).then(|| pairs(nodes.len()).nth(pair)).flatten() {
                Some((a, b)) => f64::from(shared.neighborhoods.count_common(nodes[a], nodes[b])),
                None => f64::from(shared.edge_triangles[edge as usize]),
            }
        })
    }

    fn write_jaccard(&self, shared: &Shared, sets: &Sets, commons: &[Common], column: &mut [f64]) {
        for (((nodes, edges), common), score) in sets.iter().zip(commons).zip(column) {
            let common = f64::from(common.count);
            let union = if nodes.len() == 3 {
                let degrees: f64 = nodes.iter().map(|&u| self.degree(u)).sum();
                degrees - self.pair_commons(shared, nodes, edges).sum::<f64>() + common
            } else {
                f64::from(shared.neighborhoods.count_union(nodes))
            };
            *score = common / union.max(1.0);
        }
    }

    fn write_profile(&self, shared: &Shared, sets: &Sets, commons: &[Common], columns: &mut [f64]) {
        let n = sets.len();
        let (raw, logs) = columns.split_at_mut(columns.len() / 2);
        for (row, ((nodes, edges), &common)) in sets.iter().zip(commons).enumerate() {
            // Members go in an order that their own values give, so that labels cannot matter.
            let mut members = [([0.0; 4], 0); MAX_SIZE];
            let mut of_pair = [[[0.0; 2]; MAX_SIZE]; MAX_SIZE];
            let members = &mut members[..nodes.len()];
            for (position, (member, &u)) in members.iter_mut().zip(nodes).enumerate() {
                *member = ([self.degree(u), self.event_counts[u as usize], 0.0, 0.0], position);
            }
            for (((a, b), &edge), common) in
                pairs(nodes.len()).zip(edges).zip(self.pair_commons(shared, nodes, edges))
            {
                for (own, other) in [(a, b), (b, a)] {
                    of_pair[own][other] = [self.edge_counts[edge as usize], common];
                    members[own].0[2] += self.edge_counts[edge as usize];
                    members[own].0[3] += common;
                }
            }
            members.sort_unstable_by_key(|member| member.0.map(f64::to_bits));
            let (members, of_pair) = (&*members, &of_pair);
            let by_pair = |field: usize| {
                pairs(nodes.len()).map(move |(a, b)| of_pair[members[a].1][members[b].1][field])
            };
            let by_member = |field: usize| members.iter().map(move |member| member.0[field]);
            let values = by_pair(0).chain(by_member(0)).chain(by_member(1)).chain(by_pair(1));
            let mut at = row;
            values.chain([f64::from(common.count)]).for_each(|value| {
                raw[at] = value;
                at += n;
            });
        }
        let n_counts = n * (n_pairs(sets.size()) + 2 * sets.size());
        for (at, (log, &value)) in logs.iter_mut().zip(&*raw).enumerate() {
            // A pair that never met counts as half a meeting, to keep its logarithm finite.
            *log = ln(if at < n_counts { value.max(0.5) } else { value + 1.0 });
        }
    }
}

/// Combines values in ascending order, so that sets with equal values tie exactly.
#[inline(always)]
fn fold_sorted(items: &[u32], value: impl Fn(u32) -> f64, combine: impl Fn(f64, f64) -> f64) -> f64 {
    if let &[a, b, c] = items {
        let (a, b, c) = (value(a), value(b), value(c));
        let (low, high) = (a.min(b), a.max(b));
        return combine(combine(low.min(c), low.max(high.min(c))), high.max(c));
    }
    let mut values = [0.0; n_pairs(MAX_SIZE)];
    let values = &mut values[..items.len()];
    for (slot, &item) in values.iter_mut().zip(items) {
        *slot = value(item);
    }
    values.sort_unstable_by(f64::total_cmp);
    values[1..].iter().fold(values[0], |total, &value| combine(total, value))
}

impl Scorer for Local {
    fn width(&self) -> usize {
        self.measures.iter().map(|measure| measure.width()).sum()
    }

    fn accepts(&self, size: usize) -> bool {
        self.measures.iter().all(|&measure| !matches!(measure, Measure::Profile(own) if own != size))
    }

    fn write(&self, sets: &Sets, mut columns: &mut [f64]) {
        let commons = OnceCell::new();
        for &measure in &self.measures {
            let own;
            (own, columns) = columns.split_at_mut(measure.width() * sets.len());
            let Some(shared) = self.shared.as_ref().filter(|_| measure.needs_neighbors()) else {
                sets.fill(
                    own,
                    #[inline(always)]
                    |nodes, edges| self.plain(measure, nodes, edges),
                );
                continue;
            };
            let commons = commons.get_or_init(|| {
                let view = shared.views.get_or(|| Commons::new(self.projection.graph.n_nodes()).into());
                view.borrow_mut().measure(&shared.neighborhoods, &shared.rarity, sets)
            });
            let mut fill = |value: fn(&Common) -> f64| {
                own.iter_mut().zip(commons).for_each(|(score, common)| *score = value(common));
            };
            match measure {
                Measure::AdamicAdar => fill(|common| common.weight as f64 / FIXED_POINT),
                Measure::Jaccard => self.write_jaccard(shared, sets, commons, own),
                Measure::Profile(_) => self.write_profile(shared, sets, commons, own),
                _ => fill(|common| f64::from(common.count)),
            }
        }
    }
}
