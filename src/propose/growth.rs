//! Grows sets by one node, and keeps the most promising results.
//!
//! The promise of a set is a rough rate of meeting, which needs no training. For a seed P and a
//! node w it is what the two have together, plus the promise of P times the geometric mean over
//! u in P of share(w | u): the part of u's strength that goes to w, with a little for every active
//! node. For a single node the shares also pass through its strongest partners, which finds new pairs.

use super::request::Novelty;
use super::{Beam, Request, Restriction, Shares};
use crate::best::Best;
use crate::error::Result;
use crate::history::{Incidence, Sums};
use crate::job::Job;
use crate::lists::sort_short;

pub struct Growth<'a> {
    pub incidence: Incidence<'a>,
    /// The sums of the groups in `incidence`.
    pub groups: &'a [Sums],
    pub shares: &'a Shares,
    pub restriction: &'a Restriction,
}

impl Growth<'_> {
    /// The best `limit` sets.
    pub fn answer(&self, request: &Request, limit: usize, job: &Job) -> Result<Beam> {
        let (incidence, restriction) = (&self.incidence, self.restriction);
        let is_admitted = |set: &[u32]| set.len() > 1 && incidence.owns(set[0]) && restriction.admits(set);
        match *request {
            Request::Grow { ref seeds, novelty, finished } => {
                let keep = |set: &[u32]| {
                    if finished {
                        restriction.admits(set)
                    } else {
                        set.iter().all(|&u| restriction.allows(u))
                    }
                };
                self.grow(seeds, novelty, keep, limit, job)
            }
            Request::PastGroups => {
                let recent = self.groups.iter().map(|sums| f64::from(sums.meetings.count[1]));
                let wanted =
                    recent.zip(0..).filter(|&(_, group)| is_admitted(&incidence.groups[group as usize]));
                Beam::best(incidence.groups, wanted.collect(), limit, job)
            }
            Request::Required(target) => {
                let (set, mut cursor) = (restriction.required(), incidence.cursor());
                let is_wanted = is_admitted(set)
                    && incidence.first_meeting(set, cursor.holders(set), target.size.is_none()).is_some()
                        == target.repeated;
                Ok(if is_wanted { Beam::of_one(set) } else { Beam::default() })
            }
        }
    }

    fn grow(
        &self,
        seeds: &Beam,
        novelty: Novelty,
        keep: impl Fn(&[u32]) -> bool + Sync,
        limit: usize,
        job: &Job,
    ) -> Result<Beam> {
        let (rates, size) = (&self.shares.rates, seeds.sets.iter().next().map_or(0, <[u32]>::len) + 1);
        let by_activity: Vec<u32> = rates
            .by_activity
            .iter()
            .copied()
            .filter(|&w| novelty != Novelty::Met && self.incidence.owns(w))
            .collect();
        let scratch = || {
            (Best::new(limit, size), self.incidence.cursor(), Partners::new(rates.nodes.len()), Vec::new())
        };
        let states = job.fold(seeds.sets.len(), scratch, |(best, cursor, partners, set), index| {
            let (seed, promise) = (&seeds.sets[index], seeds.promises[index]);
            partners.gather(self, seed, cursor.holders(seed), novelty);
            let power = (seed.len() as u32).cast_signed();
            let mut offer = |best: &mut Best, w: u32, score: f64| -> Result<()> {
                if score >= best.threshold() && self.incidence.owns(w) && !seed.contains(&w) {
                    set.clear();
                    set.extend(seed.iter().copied().chain([w]));
                    sort_short(set);
                    if keep(set) {
                        best.push(score)?.copy_from_slice(set);
                    }
                }
                Ok(())
            };
            // Most partners fall short, which shows without taking a root.
            let mut least = 0.0;
            for (visited, &w) in partners.touched.iter().enumerate() {
                if visited % 64 == 0 {
                    least = (best.threshold().max(0.0) / promise * 0.999).powi(power);
                }
                let Partner { together, ratio, alone, .. } = partners.entries[w as usize];
                let is_wanted = match novelty {
                    Novelty::Any => true,
                    Novelty::Met => together > 0.0,
                    Novelty::NeverMet => together == 0.0,
                    Novelty::NeverAlone => !alone,
                };
                let product = ratio * f64::from(rates.base_shares[w as usize]).powi(power);
                if is_wanted && (together > 0.0 || product >= least) {
                    offer(best, w, f64::from(together) + promise * root(product, power))?;
                }
            }
            for &w in &by_activity {
                let score = promise * f64::from(rates.base_shares[w as usize]);
                if score < best.threshold() {
                    break;
                } else if !partners.entries[w as usize].is_touched {
                    offer(best, w, score)?;
                }
            }
            Ok(())
        })?;
        let (promises, rows) = Best::merge(states.into_iter().map(|state| state.0))?;
        Ok(Beam { sets: rows.chunks(size).map(|row| row.iter().copied()).collect(), promises })
    }
}

/// Inside a large event every partner needs one, so the common roots avoid the slow general power.
#[inline(always)]
fn root(value: f64, degree: i32) -> f64 {
    match degree {
        1 => value,
        2 => value.sqrt(),
        _ => value.powf(f64::from(degree).recip()),
    }
}

/// How one node stands to a seed.
#[derive(Clone, Copy)]
struct Partner {
    /// The product, over the seed, of its share over its base share.
    ratio: f64,
    /// The rate of the groups that hold both.
    together: f32,
    /// Whether the two have met with nobody else.
    alone: bool,
    is_touched: bool,
}

const STRANGER: Partner = Partner { ratio: 1.0, together: 0.0, alone: false, is_touched: false };

/// One worker's table of all nodes, of which only those near the seed are touched.
struct Partners {
    entries: Vec<Partner>,
    touched: Vec<u32>,
}

impl Partners {
    fn new(n_nodes: usize) -> Self {
        Self { entries: vec![STRANGER; n_nodes], touched: Vec::new() }
    }

    #[inline(always)]
    fn touch(&mut self, w: u32) -> &mut Partner {
        let entry = &mut self.entries[w as usize];
        if !std::mem::replace(&mut entry.is_touched, true) {
            self.touched.push(w);
        }
        entry
    }

    fn gather(&mut self, growth: &Growth, seed: &[u32], holders: &[u32], novelty: Novelty) {
        self.touched.drain(..).for_each(|w| self.entries[w as usize] = STRANGER);
        let shares = growth.shares;
        // A single node's ties already say what its groups would, unless their sizes matter.
        let by_ties = seed.len() == 1 && novelty != Novelty::NeverAlone;
        for &group in if by_ties { &[] } else { holders } {
            let (members, rate) = (&growth.incidence.groups[group as usize], shares.groups[group as usize]);
            for &w in members {
                let partner = self.touch(w);
                partner.together += rate;
                partner.alone |= members.len() == seed.len() + 1;
            }
        }
        let over_base = |w: u32, share: f32| f64::from(share / shares.rates.base_shares[w as usize]);
        for &u in seed {
            for &(w, share) in &shares.partners[u as usize] {
                let partner = self.touch(w);
                partner.ratio *= 1.0 + over_base(w, share);
                if by_ties {
                    partner.together = share * shares.rates.nodes[u as usize];
                }
            }
        }
        if let (&[u], false) = (seed, novelty == Novelty::Met) {
            for &(between, first) in &shares.strongest[u as usize] {
                for &(w, second) in &shares.strongest[between as usize] {
                    self.touch(w).ratio += over_base(w, first * second);
                }
            }
        }
    }
}
