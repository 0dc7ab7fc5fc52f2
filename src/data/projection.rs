//! The graph of the pairs that met, with the distinct groups behind it.

use crate::NONE;
use crate::data::events::Events;
use crate::data::graph::Graph;
use crate::data::groups::Groups;
use crate::data::large_groups::{LARGE, LargeGroups};
use crate::error::{Error, Result};
use crate::job::Job;
use crate::lists::{Lists, PREFETCHED, sort_short};

/// The most subsets of one size that the distinct groups may hold: minutes, just to walk through.
const MAX_SUBSETS: f64 = 1e10;
/// Triples are counted by words of bits, and so may be more, while the pairs fit in memory. A forecast
/// needs about 300 bytes for each. The limit is the pairs of one group of this many members.
pub const MAX_MEMBERS: u32 = 7_000;
const MAX_PAIRS: f64 = (MAX_MEMBERS * (MAX_MEMBERS - 1) / 2) as f64;

#[derive(Debug)]
pub struct Projection {
    pub graph: Graph,
    /// Distinct groups, as ascending ranks, in the order in which they first met.
    pub groups: Lists<u32>,
    pub large_groups: LargeGroups,
    /// Each rank's groups, ascending.
    pub memberships: Lists<u32>,
    pub group_of_event: Vec<u32>,
    /// For each event, the share of events that came later.
    pub ages: Vec<f64>,
}

impl Projection {
    /// Projects the first `n_events`; nothing in the result depends on the later ones.
    pub fn new(events: &Events, n_events: usize, job: &Job) -> Result<Self> {
        let Groups { members: mut groups, memberships: by_id, of_event: group_of_event, ages } =
            Groups::new(events, n_events, job)?;
        check_subsets(&groups, 3)?;
        let graph = Graph::new(&neighbors(&groups, &by_id, job)?, job)?;
        groups.update(job, |_, members| {
            for member in members.iter_mut() {
                *member = graph.rank(*member);
            }
            sort_short(members);
        })?;
        let memberships = by_id.gathered(graph.ids(), job)?;
        Ok(Self { graph, large_groups: LargeGroups::new(&groups), groups, memberships, group_of_event, ages })
    }

    /// A plain graph: nothing ever met, so that every clique is open.
    pub fn of_graph(graph: Graph) -> Self {
        let memberships = Lists::grouped(graph.n_nodes(), std::iter::empty());
        Self {
            graph,
            groups: Lists::default(),
            large_groups: LargeGroups::default(),
            memberships,
            group_of_event: Vec::new(),
            ages: Vec::new(),
        }
    }

    /// The number of groups among the first events. Groups are numbered as they first meet.
    pub fn n_groups_before(&self, n_events: usize) -> u32 {
        self.group_of_event[..n_events].iter().max().map_or(0, |last| last + 1)
    }

    /// Visits the groups of `u` that have `at_least` members of higher rank, earliest first, with
    /// those members.
    #[inline]
    pub fn for_each_tail<'a>(&'a self, u: u32, at_least: usize, mut visit: impl FnMut(u32, &'a [u32])) {
        const CHUNK: usize = 64;
        for groups in self.memberships[u as usize].chunks(CHUNK) {
            // Without a branch, since they pass at random; this also overlaps their cache misses.
            let (mut kept, mut count) = ([0; CHUNK], 0);
            for &group in groups {
                let members = &self.groups[group as usize];
                kept[count % CHUNK] = group;
                count += usize::from(members[members.len().saturating_sub(at_least)] > u);
            }
            for &group in &kept[..count] {
                let members = &self.groups[group as usize];
                visit(group, &members[count_up_to(members, u)..]);
            }
        }
    }

    /// Each group's sum of 0.5^(age / half-life) over its events, times their weights if given.
    pub fn group_weights(&self, half_life: f64, event_weights: Option<&[f64]>) -> Vec<f64> {
        let mut sums = vec![0.0; self.groups.len()];
        for (event, (&group, age)) in self.group_of_event.iter().zip(&self.ages).enumerate() {
            sums[group as usize] +=
                (-age / half_life).exp2() * event_weights.map_or(1.0, |weights| weights[event]);
        }
        sums
    }

    /// For each rank, the sum of its groups' weights.
    pub fn node_sums(&self, weights: &[f64]) -> Vec<f64> {
        self.memberships
            .iter()
            .map(|groups| groups.iter().map(|&group| weights[group as usize]).sum())
            .collect()
    }

    /// For each edge, the sum of the weights of the groups that hold it; 0 for "no edge".
    pub fn edge_sums(&self, weights: &[f64], job: &Job) -> Result<Vec<f64>> {
        let mut sums = self.fold_edges(job, |sum: &mut f64, group| *sum += weights[group])?;
        sums.push(0.0);
        Ok(sums)
    }

    /// Folds each edge's groups, earliest first.
    pub fn fold_edges<S: Clone + Default + Send>(
        &self,
        job: &Job,
        add: impl Fn(&mut S, usize) + Sync,
    ) -> Result<Vec<S>> {
        const BLOCK: usize = 16;
        let (graph, n) = (&self.graph, self.graph.n_nodes() as u32);
        let mut states = job.repeat(S::default(), graph.n_edges())?;
        let mut rest = states.as_mut_slice();
        let blocks = (0..n).step_by(BLOCK).map(|first| {
            let nodes = first..n.min(first + BLOCK as u32);
            let n_edges: usize = nodes.clone().map(|u| graph.later(u).len()).sum();
            (nodes, rest.split_off_mut(..n_edges).unwrap_or_default())
        });
        job.fill(
            blocks,
            || vec![0; n as usize],
            |positions, _, (nodes, states)| {
                let first_edge = graph.later_edges(nodes.start).start;
                for u in nodes {
                    for (edge, &v) in graph.later_edges(u).zip(graph.later(u)) {
                        positions[v as usize] = edge - first_edge;
                    }
                    self.for_each_tail(u, 1, |group, tail| {
                        for &v in tail {
                            add(&mut states[positions[v as usize] as usize], group as usize);
                        }
                    });
                }
                Ok(())
            },
        )?;
        Ok(states)
    }
}

#[inline(always)]
fn count_up_to(members: &[u32], u: u32) -> usize {
    if members.len() < LARGE {
        members.iter().filter(|&&v| v <= u).count()
    } else {
        members.partition_point(|&v| v <= u)
    }
}

#[inline]
pub fn choose(n: usize, k: usize) -> f64 {
    (0..k).map(|i| n.saturating_sub(i) as f64).product::<f64>() / (1..=k).product::<usize>() as f64
}

/// Refuses groups that hold too many subsets of `size` members.
pub fn check_subsets(groups: &Lists<u32>, size: usize) -> Result<()> {
    let subsets = |size: usize| -> f64 {
        groups.iter().filter(|group| group.len() >= size).map(|group| choose(group.len(), size)).sum()
    };
    let count = subsets(size);
    if count <= MAX_SUBSETS {
        return Ok(());
    }
    let excess = if size == 3 {
        let n_nodes = groups.items().iter().max().map_or(0, |&last| last as usize + 1);
        let pairs = subsets(2).min(choose(n_nodes, 2));
        if pairs <= MAX_PAIRS {
            return Ok(());
        }
        format!("up to {pairs:.2e} pairs, past the limit of {MAX_PAIRS:.2e}")
    } else {
        format!("{count:.1e} sets of {size} members, past the limit of {MAX_SUBSETS:.0e}")
    };
    let largest = groups.iter().map(<[u32]>::len).max().unwrap_or(0);
    Err(Error::EventsTooLarge(format!("the events hold {excess}, and the largest has {largest} members")))
}

fn neighbors(groups: &Lists<u32>, memberships: &Lists<u32>, job: &Job) -> Result<Lists<u32>> {
    let n = memberships.len();
    let scratch = || (vec![NONE; n], vec![0; n + 1]);
    let blocks = job.map_blocks(n, n.div_ceil(1024).max(1), scratch, |(seen_by, found), block| {
        let mut lists = Lists::default();
        for u in block {
            seen_by[u] = u as u32;
            let mut count = 0;
            let own = &memberships[u];
            for (at, &group) in own.iter().enumerate() {
                if at.is_multiple_of(PREFETCHED) && own.len() > 8 {
                    groups.prefetch(&own[at..]);
                }
                for &v in &groups[group as usize] {
                    found[count] = v;
                    count += usize::from(seen_by[v as usize] != u as u32);
                    seen_by[v as usize] = u as u32;
                }
            }
            lists.push(found[..count].iter().copied());
        }
        Ok(lists)
    })?;
    Ok(Lists::concat(blocks))
}
