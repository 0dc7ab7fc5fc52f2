//! A short list of the most promising sets of one kind, wherever they lie.
//!
//! A beam search: the best nodes are grown to pairs, the best pairs to triples, and so on. Its cost
//! follows the length of the list, and not the number of sets that there are.

use super::Restriction;
use super::growth::{Beam, Growth, Novelty};
use super::tuning::{MAX_NEW_GROUP, NEIGHBORS, ROUNDS, SETS_PER_SEED};
use crate::distinct;
use crate::error::Result;
use crate::job::Job;
use crate::lists::{Lists, without_each};

/// What is forecast.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    /// Sets of this size that one event will hold; or, if none, whole groups of two or more.
    pub size: Option<usize>,
    /// Those that have happened before, or those that have not.
    pub repeated: bool,
}

impl Target {
    fn novelty(self) -> Novelty {
        match (self.repeated, self.size) {
            (true, _) => Novelty::Met,
            (false, Some(_)) => Novelty::NeverMet,
            (false, None) => Novelty::NeverAlone,
        }
    }
}

pub struct Shortlist<'a> {
    pub growth: &'a Growth<'a>,
    pub target: Target,
    pub restriction: &'a Restriction,
}

impl Shortlist<'_> {
    /// Up to about `limit` sets of ascending ranks, the most promising first.
    pub fn propose(&self, limit: usize, job: &Job) -> Result<Lists<u32>> {
        let quotas = match self.target {
            Target { size: Some(size), .. } => vec![(size, limit)],
            Target { size: None, repeated: false } => self.quotas_by_size(limit),
            Target { size: None, repeated: true } => return self.past_groups(limit, job),
        };
        let (required, width) = (self.restriction.required(), limit.div_ceil(SETS_PER_SEED));
        let mut beam = match required.len() {
            0 => self.growth.nodes(self.restriction, width),
            _ => Beam { sets: [required.iter().copied()].into_iter().collect(), promises: vec![1.0] },
        };
        let (mut beam_size, mut found) = (required.len().max(1), Vec::new());
        for (size, quota) in quotas.into_iter().filter(|quota| quota.0 > required.len()) {
            while beam_size + 1 < size {
                let novelty = if self.target.repeated { Novelty::Met } else { Novelty::Any };
                let is_allowed = |set: &[u32]| set.iter().all(|&u| self.restriction.allows(u));
                beam = self.growth.grow(&beam, novelty, is_allowed, width.min(quota), job)?;
                beam_size += 1;
            }
            found.push(self.finish(&beam, quota, job)?);
        }
        // The sizes are interleaved, so that each keeps its own order.
        let places = found
            .iter()
            .flat_map(|beam| (0..beam.sets.len()).map(|at| ((at << 20) / beam.sets.len(), &beam.sets[at])));
        let mut places: Vec<_> = places.collect();
        places.sort_by_key(|place| place.0);
        let itself = self.is_wanted(required).then_some(required);
        Ok(itself
            .into_iter()
            .chain(places.iter().map(|place| place.1))
            .map(|set| set.iter().copied())
            .collect())
    }

    /// The best `k` sets under `score`, with their scores. After the proposals it tries the sets
    /// that differ from the best ones by a member, since the score may like what promise does not.
    pub fn search(
        &self,
        k: usize,
        limit: usize,
        score: impl Fn(&Lists<u32>) -> Result<Vec<f64>>,
        job: &Job,
    ) -> Result<(Lists<u32>, Vec<f64>)> {
        let mut sets = self.propose(limit, job)?;
        let mut scores = score(&sets)?;
        let best = |sets: &Lists<u32>, scores: &[f64], count: usize| {
            let mut order: Vec<u32> = (0..sets.len() as u32).collect();
            order.sort_by(|&a, &b| scores[b as usize].total_cmp(&scores[a as usize]));
            order.truncate(count);
            order
        };
        let mut first_unexplored = 0;
        for _ in 0..if self.target.repeated && self.target.size.is_none() { 0 } else { ROUNDS } {
            let mut centres = best(&sets, &scores, limit / NEIGHBORS / 2);
            centres.retain(|&set| set >= first_unexplored);
            first_unexplored = sets.len() as u32;
            let all = Lists::concat(vec![sets.clone(), self.neighbors(&sets.gathered(&centres, job)?, job)?]);
            let firsts = distinct::firsts(&all, job)?;
            scores.extend(score(&all.gathered(&firsts[sets.len()..], job)?)?);
            sets = all.gathered(&firsts, job)?;
        }
        let order = best(&sets, &scores, k);
        Ok((sets.gathered(&order, job)?, order.iter().map(|&set| scores[set as usize]).collect()))
    }

    fn finish(&self, seeds: &Beam, limit: usize, job: &Job) -> Result<Beam> {
        self.growth.grow(seeds, self.target.novelty(), |set| self.restriction.admits(set), limit, job)
    }

    /// Sets in which one member of a centre is replaced.
    fn neighbors(&self, centres: &Lists<u32>, job: &Job) -> Result<Lists<u32>> {
        let mut found = Vec::new();
        for size in 2..=MAX_NEW_GROUP {
            let centres = centres.iter().filter(|set| set.len() == size);
            let seeds: Lists<u32> = centres.clone().flat_map(without_each).collect();
            let seeds = seeds.gathered(&distinct::firsts(&seeds, job)?, job)?;
            let seeds = Beam { promises: vec![1.0; seeds.len()], sets: seeds };
            found.push(self.finish(&seeds, NEIGHBORS * centres.count(), job)?.sets);
        }
        Ok(Lists::concat(found))
    }

    /// Shares the list out among the sizes, as the recent new groups were.
    fn quotas_by_size(&self, limit: usize) -> Vec<(usize, usize)> {
        let history = self.growth.history;
        let mut weights = [0.0; MAX_NEW_GROUP + 1];
        for (members, sums) in history.projection.groups.iter().zip(&history.groups) {
            if (2..=MAX_NEW_GROUP).contains(&members.len()) {
                // Each further member makes a group much harder to name exactly.
                weights[members.len()] +=
                    f64::from(history.timeline.weights(sums.meetings.first)[1]) / members.len() as f64;
            }
        }
        let total: f64 = weights.iter().sum();
        let quotas = weights.iter().map(|weight| (limit as f64 * weight / total) as usize).enumerate();
        quotas.filter(|quota| quota.1 > 0).collect()
    }

    fn past_groups(&self, limit: usize, job: &Job) -> Result<Lists<u32>> {
        let history = self.growth.history;
        let groups = &history.projection.groups;
        let is_wanted = |set: &[u32]| set.len() > 1 && self.restriction.admits(set);
        let mut wanted: Vec<u32> =
            (0..groups.len() as u32).filter(|&group| is_wanted(&groups[group as usize])).collect();
        let recent = |group: u32| history.groups[group as usize].meetings.count[1];
        wanted.sort_by(|&a, &b| recent(b).total_cmp(&recent(a)));
        groups.gathered(&wanted[..limit.min(wanted.len())], job)
    }

    /// Whether a set is one of the kind that is forecast.
    fn is_wanted(&self, set: &[u32]) -> bool {
        let incidence = self.growth.incidence();
        self.target.size.map_or(set.len() > 1, |size| set.len() == size)
            && self.restriction.admits(set)
            && incidence
                .first_meeting(set, incidence.cursor().holders(set), self.target.size.is_none())
                .is_some()
                == self.target.repeated
    }
}
