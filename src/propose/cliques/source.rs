//! The enumeration as a source of candidates, checked against its limits.

use std::ops::Range;
use std::sync::Arc;

use super::walk::Walker;
use super::{Kind, Query};
use crate::data::graph::Graph;
use crate::data::projection::{Projection, check_subsets, choose};
use crate::data::sets::{MAX_SIZE, pairs};
use crate::ensure;
use crate::error::Result;
use crate::hash::mix;
use crate::job::Job;
use crate::lists::Lists;
use crate::propose::{Restriction, Source, Visit};

/// The most wedges or larger cliques that may be examined: about an hour of ranking.
const MAX_CANDIDATES: f64 = 1e11;

/// The cliques, and perhaps the wedges, that a query selects from one projection.
#[derive(Debug)]
pub struct Cliques<'a> {
    pub projection: &'a Projection,
    pub(super) query: Query,
    pub(super) restriction: Restriction,
    /// If given, the edges by which a clique's pivot may be joined to its other members.
    pub(super) pivot_edges: Option<Arc<[bool]>>,
    /// Whether a triangle needs only one of them.
    pub(super) spares_one: bool,
    /// Only wedges need the neighbours of lower rank.
    pub(super) incident: Option<Lists<(u32, u32)>>,
}

impl<'a> Cliques<'a> {
    pub fn new(projection: &'a Projection, query: Query) -> Result<Self> {
        let (graph, size) = (&projection.graph, query.size);
        ensure!((3..=MAX_SIZE).contains(&size), "size must be 3 to {MAX_SIZE}, not {size}");
        if size > 3 {
            check_subsets(&projection.groups, size)?;
        }
        if size > 3 && !matches!(query.kind, Kind::ClosedSince(_)) {
            let count = estimate_cliques(graph, size);
            ensure!(
                count <= MAX_CANDIDATES,
                "there are about {count:.1e} {size}-cliques, past the limit of {MAX_CANDIDATES:.0e}"
            );
        }
        let wedges = query.kind == Kind::OpenAndWedges;
        if wedges {
            ensure!(size == 3, "wedges are triples, so they need size=3");
            let count: f64 = graph.degrees().iter().map(|&degree| choose(degree as usize, 2)).sum();
            ensure!(
                count <= MAX_CANDIDATES,
                "there are up to {count:.1e} wedges, past the limit of {MAX_CANDIDATES:.0e}"
            );
        }
        let restriction = Restriction::default();
        Ok(Self {
            projection,
            query,
            restriction,
            pivot_edges: None,
            spares_one: false,
            incident: wedges.then(|| graph.incident()),
        })
    }

    /// Visits only the sets that the restriction admits.
    #[must_use]
    pub fn restricted(self, restriction: Restriction) -> Self {
        Self { restriction, ..self }
    }

    /// May pass over cliques that have an edge which is not `usable`; or with `spares_one`, two.
    #[must_use]
    pub fn mostly_on(self, usable: Arc<[bool]>, spares_one: bool) -> Self {
        Self { pivot_edges: Some(usable), spares_one, ..self }
    }

    pub(super) fn is_restricted(&self) -> bool {
        !self.restriction.is_empty() || self.pivot_edges.is_some()
    }
}

impl Source for Cliques<'_> {
    fn graph(&self) -> &Graph {
        &self.projection.graph
    }

    fn size(&self) -> usize {
        self.query.size
    }

    fn n_parts(&self) -> usize {
        self.query.shard.len(self.projection.graph.n_nodes())
    }

    fn streamer(&self) -> impl FnMut(Range<usize>, &Job, &mut Visit) -> Result<()> + Send {
        let mut walker = Walker::new(self);
        move |parts, job, visit| walker.walk(parts, job, visit)
    }
}

/// Tests a few subsets of each node's later neighbours; zero if even all subsets would be few.
fn estimate_cliques(graph: &Graph, size: usize) -> f64 {
    const DRAWS: u64 = 32;
    let subsets = |u: u32| choose(graph.later(u).len(), size - 1);
    let nodes = (0..graph.n_nodes() as u32).filter(|&u| subsets(u) > 0.0);
    if nodes.clone().map(subsets).sum::<f64>() <= MAX_CANDIDATES {
        return 0.0;
    }
    let of_node = |u: u32| {
        let later = graph.later(u);
        let is_clique = |draw: &u64| {
            let seed = mix(u64::from(u) * DRAWS + draw);
            let member = |position: usize| later[mix(seed ^ position as u64) as usize % later.len()];
            pairs(size - 1).all(|(a, b)| graph.edge(member(a), member(b)) != graph.no_edge())
        };
        subsets(u) * (0..DRAWS).filter(is_clique).count() as f64 / DRAWS as f64
    };
    nodes.map(of_node).sum()
}
