//! Grows sets by one node, and keeps the most promising results.
//!
//! The promise of a set is a rough rate of meeting, which needs no training. For a seed P and a
//! node w it is what the two have together, plus the promise of P times the geometric mean over
//! u in P of share(w | u): the part of u's strength that goes to w, with a little for every active
//! node. For a single node the shares also pass through its strongest partners, which finds new pairs.

use super::Restriction;
use super::tuning::{STRONGEST, TO_ANYONE};
use crate::best::Best;
use crate::distinct;
use crate::error::Result;
use crate::history::{History, Incidence, LANES, Lanes};
use crate::job::Job;
use crate::lists::{Lists, sort_short};

/// Which results are wanted, by whether one event has held them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Novelty {
    Any,
    Met,
    NeverMet,
    /// Never as a whole group, though perhaps with others.
    NeverAlone,
}

/// Distinct sets of one size, as ascending ranks, the most promising first.
#[derive(Clone, Debug, Default)]
pub struct Beam {
    pub sets: Lists<u32>,
    pub promises: Vec<f64>,
}

pub struct Growth<'a> {
    pub history: &'a History,
    incidence: Incidence<'a>,
    /// Each group's and each node's recent strength.
    pub group_rates: Vec<f32>,
    node_rates: Vec<f32>,
    /// For each node, its share in any other, and its partners' shares in it, the largest first.
    base_shares: Vec<f32>,
    shares: Lists<(u32, f32)>,
    by_activity: Vec<u32>,
}

impl<'a> Growth<'a> {
    pub fn new(history: &'a History, job: &Job) -> Result<Self> {
        let (projection, total) = (&history.projection, history.total.strength);
        // Each half-life counts alike.
        let rate =
            |strength: Lanes| (0..LANES).map(|lane| strength[lane] / (total[lane] + 1e-9)).sum::<f32>();
        let node_rates: Vec<f32> = history.nodes.iter().map(|sums| rate(sums.strength) + 1e-12).collect();
        let all: f64 = node_rates.iter().copied().map(f64::from).sum();
        let mut by_activity: Vec<u32> = (0..node_rates.len() as u32).collect();
        by_activity.sort_by(|&u, &v| node_rates[v as usize].total_cmp(&node_rates[u as usize]));

        let both_ways = projection.graph.ends().zip(&history.edges).flat_map(|((u, v), sums)| {
            let tie = rate(sums.strength);
            [(u, v), (v, u)].map(|(u, v)| (u as usize, (v, tie / node_rates[u as usize])))
        });
        let mut shares = Lists::grouped(node_rates.len(), both_ways);
        shares.update(job, |_, shares| {
            if shares.len() > STRONGEST {
                shares.select_nth_unstable_by(STRONGEST, |a, b| b.1.total_cmp(&a.1));
            }
        })?;
        Ok(Self {
            history,
            incidence: Incidence::new(&projection.groups, &projection.memberships),
            group_rates: history.groups.iter().map(|sums| rate(sums.strength)).collect(),
            base_shares: node_rates.iter().map(|rate| TO_ANYONE * rate / all as f32).collect(),
            node_rates,
            shares,
            by_activity,
        })
    }

    pub fn incidence(&self) -> &Incidence<'a> {
        &self.incidence
    }

    /// The most active nodes that are allowed, as sets of one.
    pub fn nodes(&self, restriction: &Restriction, limit: usize) -> Beam {
        let nodes = self.by_activity.iter().copied().filter(|&u| restriction.allows(u)).take(limit);
        let promises = nodes.clone().map(|u| f64::from(self.node_rates[u as usize])).collect();
        Beam { sets: nodes.map(|u| [u]).collect(), promises }
    }

    /// Up to `limit` sets of one more node that pass `keep`.
    pub fn grow(
        &self,
        seeds: &Beam,
        novelty: Novelty,
        keep: impl Fn(&[u32]) -> bool + Sync,
        limit: usize,
        job: &Job,
    ) -> Result<Beam> {
        let Some(size) = seeds.sets.iter().next().map(|seed| seed.len() + 1) else {
            return Ok(Beam::default());
        };
        // A set can be reached from each of its subsets, but most come from one or two.
        let n_kept = limit.saturating_mul(2);
        let scratch = || {
            (
                Best::new(n_kept, size),
                self.incidence.cursor(),
                Partners::new(self.node_rates.len()),
                Vec::new(),
            )
        };
        let states = job.fold(seeds.sets.len(), scratch, |(best, cursor, partners, set), index| {
            let (seed, promise) = (&seeds.sets[index], seeds.promises[index]);
            partners.gather(self, seed, cursor.holders(seed), novelty);
            let (root, power) = ((seed.len() as f64).recip(), (seed.len() as u32).cast_signed());
            let mut offer = |best: &mut Best, w: u32, score: f64| -> Result<()> {
                if score >= best.threshold() && !seed.contains(&w) {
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
                let product = ratio * f64::from(self.base_shares[w as usize]).powi(power);
                if is_wanted && (together > 0.0 || product >= least) {
                    offer(best, w, f64::from(together) + promise * product.powf(root))?;
                }
            }
            for &w in if novelty == Novelty::Met { &[][..] } else { &self.by_activity } {
                let score = promise * f64::from(self.base_shares[w as usize]);
                if score < best.threshold() {
                    break;
                } else if !partners.entries[w as usize].is_touched {
                    offer(best, w, score)?;
                }
            }
            Ok(())
        })?;
        let (promises, rows) = Best::merge(states.into_iter().map(|state| state.0))?;
        let sets: Lists<u32> = rows.chunks(size).map(|row| row.iter().copied()).collect();
        let mut firsts = distinct::firsts(&sets, job)?;
        firsts.truncate(limit);
        Ok(Beam {
            promises: firsts.iter().map(|&set| promises[set as usize]).collect(),
            sets: sets.gathered(&firsts, job)?,
        })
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
        // A single node's ties already say what its groups would, unless their sizes matter.
        let by_ties = seed.len() == 1 && novelty != Novelty::NeverAlone;
        for &group in if by_ties { &[] } else { holders } {
            let (members, rate) =
                (&growth.incidence.groups[group as usize], growth.group_rates[group as usize]);
            for &w in members {
                let partner = self.touch(w);
                partner.together += rate;
                partner.alone |= members.len() == seed.len() + 1;
            }
        }
        let over_base = |w: u32, share: f32| f64::from(share / growth.base_shares[w as usize]);
        for &u in seed {
            for &(w, share) in &growth.shares[u as usize] {
                let partner = self.touch(w);
                partner.ratio *= 1.0 + over_base(w, share);
                if by_ties {
                    partner.together = share * growth.node_rates[u as usize];
                }
            }
        }
        if let (&[u], false) = (seed, novelty == Novelty::Met) {
            let strongest = |u: u32| growth.shares[u as usize].iter().take(STRONGEST);
            for &(between, first) in strongest(u) {
                for &(w, second) in strongest(between) {
                    self.touch(w).ratio += over_base(w, first * second);
                }
            }
        }
    }
}
