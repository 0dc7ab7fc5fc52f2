//! What one shard knows of the history.

use crate::error::Result;
use crate::features::{Findings, Outline, Scope};
use crate::history::{
    Decay, Incidence, Moments, Node, Nodes, Sums, Ties, Timeline, Totals, sum_groups, sum_of, tie_weights,
};
use crate::job::Job;
use crate::lists::{Lists, PREFETCHED};
use crate::propose::{Beam, Growth, Rates, Request, Restriction, Shares, strongest};

/// Nodes are in any one numbering: ids until their degrees are known, and ranks after.
#[derive(Debug)]
pub struct ShardHistory {
    groups: Lists<u32>,
    memberships: Lists<u32>,
    sums: Vec<Sums>,
    own: Vec<bool>,
    decay: Decay,
}

impl ShardHistory {
    /// `groups` are all distinct groups of the `own` nodes, with ascending members.
    pub(super) fn new(
        groups: Lists<u32>,
        of_event: &[u32],
        timeline: &Timeline,
        own: Vec<bool>,
        job: &Job,
    ) -> Result<Self> {
        let sums = sum_groups(&groups, of_event, timeline, job)?;
        Ok(Self { memberships: groups.transposed(own.len()), groups, sums, own, decay: timeline.decay })
    }

    fn incidence(&self) -> Incidence<'_> {
        Incidence::new(&self.groups, &self.memberships).owning(&self.own)
    }

    /// Reads the first groups ahead, so that their cache misses overlap.
    fn prefetch(&self, groups: &[u32]) {
        self.groups.prefetch(groups);
        let sums = groups.iter().take(PREFETCHED).map(|&group| &self.sums[group as usize]);
        std::hint::black_box(sums.map(|sums| sums.meetings.count[0] + sums.third_members).sum::<f32>());
    }

    /// Visits each own node, with those of its partners that are `wanted` and the sums of their pairs.
    fn for_each_node(
        &self,
        wanted: impl Fn(u32, u32) -> bool,
        job: &Job,
        mut visit: impl FnMut(u32, &[(u32, Sums)]),
    ) -> Result<()> {
        let (mut places, mut partners) = (vec![0; self.own.len()], Vec::<(u32, Sums)>::new());
        for w in (0..self.own.len() as u32).filter(|&w| self.own[w as usize]) {
            job.check()?;
            let own = &self.memberships[w as usize];
            for (at, &group) in own.iter().enumerate() {
                if at.is_multiple_of(PREFETCHED) {
                    self.prefetch(&own[at..]);
                }
                for &u in self.groups[group as usize].iter().filter(|&&u| u != w && wanted(w, u)) {
                    let place = &mut places[u as usize];
                    if partners.get(*place).is_none_or(|partner| partner.0 != u) {
                        *place = partners.len();
                        partners.push((u, Sums::NEVER));
                    }
                    partners[*place].1 += &self.sums[group as usize];
                }
            }
            visit(w, &partners);
            partners.clear();
        }
        Ok(())
    }

    /// The own nodes, and the totals of the groups whose first member is one of them.
    pub fn nodes(&self, job: &Job) -> Result<(Vec<Node>, Totals)> {
        let mut nodes = Vec::new();
        self.for_each_node(
            |_, _| true,
            job,
            |w, partners| {
                nodes.push(Node {
                    sums: sum_of(&self.memberships[w as usize], &self.sums),
                    ties: Moments::of(partners.iter().map(|partner| (tie_weights(&partner.1), 1.0))),
                    degree: partners.len() as f32,
                });
            },
        )?;
        let counted = self
            .groups
            .iter()
            .zip(&self.sums)
            .filter(|group| group.0.first().is_none_or(|&u| self.own[u as usize]));
        Ok((nodes, Totals::of(counted, &self.decay)))
    }

    /// The pairs whose lower end is an own node, and their sums.
    pub fn pairs(&self, job: &Job) -> Result<(Vec<[u32; 2]>, Vec<Sums>)> {
        let mut pairs = (Vec::new(), Vec::new());
        self.for_each_node(
            |w, u| w < u,
            job,
            |w, partners| {
                pairs.extend(partners.iter().map(|&(u, sums)| ([w, u], sums)));
            },
        )?;
        Ok(pairs)
    }

    /// The own nodes, each with its strongest partners and their shares in it.
    pub fn strongest(&self, nodes: &Nodes, job: &Job) -> Result<(Vec<[u32; 2]>, Vec<f32>)> {
        let (rates, mut found) = (Rates::new(nodes), (Vec::new(), Vec::new()));
        self.for_each_node(
            |_, _| true,
            job,
            |w, partners| {
                let mut shares: Vec<_> =
                    partners.iter().map(|(u, sums)| (*u, rates.share(w, sums))).collect();
                found.extend(strongest(&mut shares).iter().map(|&(u, share)| ([w, u], share)));
            },
        )?;
        Ok(found)
    }

    /// A value for each pair of one of the `chosen` nodes, first, with an own node.
    fn pairs_of<T>(&self, chosen: &[u32], job: &Job, value: impl Fn(u32, u32, &Sums) -> T) -> Result<Vec<T>> {
        let (mut is_chosen, mut values) = (vec![false; self.own.len()], Vec::new());
        for &u in chosen {
            is_chosen[u as usize] = true;
        }
        self.for_each_node(
            |_, u| is_chosen[u as usize],
            job,
            |w, partners| {
                values.extend(partners.iter().map(|(u, sums)| value(*u, w, sums)));
            },
        )?;
        Ok(values)
    }

    /// The best sets among those that this shard answers for: where a set grows, by one of its nodes.
    pub fn answer(
        &self,
        (request, limit, restriction): &(Request, usize, Restriction),
        nodes: &Nodes,
        strongest: Lists<(u32, f32)>,
        job: &Job,
    ) -> Result<Beam> {
        let rates = Rates::new(nodes);
        let seeds = request.seeds().unwrap_or_default();
        let partners = self.pairs_of(seeds, job, |u, w, sums| (u as usize, (w, rates.share(u, sums))))?;
        let shares =
            &Shares::new(rates, &self.sums, Lists::grouped(self.own.len(), partners.into_iter()), strongest);
        Growth { incidence: self.incidence(), groups: &self.sums, shares, restriction }
            .answer(request, *limit, job)
    }

    /// This shard's term of the findings.
    pub fn look_up(&self, outline: &Outline, nodes: &Nodes, job: &Job) -> Result<Findings> {
        let ties = Ties::towards(
            nodes,
            &self.pairs_of(&outline.nodes, job, |u, w, sums| (u, w, tie_weights(sums)))?,
        );
        let (incidence, pairs) = (self.incidence(), outline.pairs.iter().map(|&(u, v)| [u, v]).collect());
        let sums = incidence.map(&pairs, job, |_, holders| sum_of(holders, &self.sums))?;
        let findings = Findings::of_pairs(sums, ties.overlaps(&outline.pairs, job)?);
        match outline.scope {
            Scope::Streamed => Ok(findings),
            Scope::Full => outline.with_wholes(findings, &incidence, &self.sums, &self.decay, job),
        }
    }
}
