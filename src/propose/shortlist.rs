//! A short list of the most promising sets of one kind, wherever they lie.
//!
//! A beam search: the best nodes are grown to pairs, the best pairs to triples, and so on. Its cost
//! follows the length of the list, and not the number of sets that there are.

use super::request::Novelty;
use super::tuning::{NEIGHBORS, ROUNDS, SETS_PER_SEED};
use super::{Beam, Rates, Request, Restriction, Target};
use crate::distinct;
use crate::error::Result;
use crate::history::{MAX_NEW_GROUP, Nodes};
use crate::job::Job;
use crate::lists::{Lists, without_each};

pub struct Shortlist<'a> {
    /// Gives the best so many sets for a request, under the same restriction.
    pub ask: &'a dyn Fn(&Request, usize) -> Result<Beam>,
    pub nodes: &'a Nodes,
    pub target: Target,
    pub restriction: &'a Restriction,
}

impl Shortlist<'_> {
    /// Up to about `limit` sets of ascending ranks, the most promising first.
    pub fn propose(&self, limit: usize, job: &Job) -> Result<Lists<u32>> {
        let quotas = match self.target {
            Target { size: Some(size), .. } => vec![(size, limit)],
            Target { size: None, repeated: false } => self.quotas_by_size(limit),
            Target { size: None, repeated: true } => return Ok((self.ask)(&Request::PastGroups, limit)?.sets),
        };
        let (required, width) = (self.restriction.required(), limit.div_ceil(SETS_PER_SEED));
        let mut beam = match required.len() {
            0 => Rates::new(self.nodes).most_active(self.restriction, width),
            _ => Beam::of_one(required),
        };
        let (mut beam_size, mut found) = (required.len().max(1), Vec::new());
        for (size, quota) in quotas.into_iter().filter(|quota| quota.0 > required.len()) {
            while beam_size + 1 < size {
                let novelty = if self.target.repeated { Novelty::Met } else { Novelty::Any };
                beam = self.grow(beam, novelty, false, width.min(quota), job)?;
                beam_size += 1;
            }
            found.push(self.finish(beam.clone(), quota, job)?);
        }
        // The sizes are interleaved, so that each keeps its own order.
        let places = found
            .iter()
            .flat_map(|beam| (0..beam.sets.len()).map(|at| ((at << 20) / beam.sets.len(), &beam.sets[at])));
        let mut places: Vec<_> = places.collect();
        places.sort_by_key(|place| place.0);
        let may_be_wanted = self.target.size.map_or(required.len() > 1, |size| required.len() == size);
        let itself =
            if may_be_wanted { (self.ask)(&Request::Required(self.target), 1)? } else { Beam::default() };
        Ok(itself
            .sets
            .iter()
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

    /// Up to `limit` distinct sets of one more node.
    fn grow(&self, seeds: Beam, novelty: Novelty, finished: bool, limit: usize, job: &Job) -> Result<Beam> {
        if seeds.sets.is_empty() {
            return Ok(seeds);
        }
        // A set can be reached from each of its subsets, but most come from one or two.
        let found = (self.ask)(&Request::Grow { seeds, novelty, finished }, limit.saturating_mul(2))?;
        let mut firsts = distinct::firsts(&found.sets, job)?;
        firsts.truncate(limit);
        let promises = firsts.iter().map(|&set| found.promises[set as usize]).collect();
        Ok(Beam { sets: found.sets.gathered(&firsts, job)?, promises })
    }

    fn finish(&self, seeds: Beam, limit: usize, job: &Job) -> Result<Beam> {
        self.grow(seeds, self.target.novelty(), true, limit, job)
    }

    /// Sets in which one member of a centre is replaced.
    fn neighbors(&self, centres: &Lists<u32>, job: &Job) -> Result<Lists<u32>> {
        let mut found = Vec::new();
        for size in 2..=MAX_NEW_GROUP {
            let centres = centres.iter().filter(|set| set.len() == size);
            let seeds: Lists<u32> = centres.clone().flat_map(without_each).collect();
            let seeds = seeds.gathered(&distinct::firsts(&seeds, job)?, job)?;
            let seeds = Beam { promises: vec![1.0; seeds.len()], sets: seeds };
            found.push(self.finish(seeds, NEIGHBORS * centres.count(), job)?.sets);
        }
        Ok(Lists::concat(found))
    }

    /// Shares the list out among the sizes, as the recent new groups were.
    fn quotas_by_size(&self, limit: usize) -> Vec<(usize, usize)> {
        // Each further member makes a group much harder to name exactly.
        let weights =
            (2..=MAX_NEW_GROUP).map(|size| (size, self.nodes.totals.new_groups[size] / size as f64));
        let total: f64 = weights.clone().map(|entry| entry.1).sum();
        let quotas = weights.map(|(size, weight)| (size, (limit as f64 * weight / total) as usize));
        quotas.filter(|quota| quota.1 > 0).collect()
    }
}
