//! Gives every node its probability of being the missing member, and keeps the best.
//!
//! A logistic function says whether that member is on the shortlist. A softmax shares that chance
//! out there, and the rest of it goes to the other nodes in proportion to their proposals.

use super::evidence::{self, Evidence};
use super::search::{Completion, Search};
use crate::error::Result;
use crate::job::Job;
use crate::lists::Lists;

#[derive(Clone, Debug)]
pub struct Model {
    pub weights: Vec<f32>,
    pub on_shortlist: Vec<f32>,
    /// Off the shortlist: what the votes count for, against popularity.
    pub vote_weight: f32,
}

#[derive(Clone, Copy, Debug)]
pub struct Suggestion {
    pub node: u32,
    pub probability: f64,
    pub evidence: Evidence,
}

impl Completion {
    /// Each query's `k` likeliest nodes, of those that were in an event and are `among` the allowed.
    pub fn suggest(
        &self,
        queries: &Lists<u32>,
        model: &Model,
        k: usize,
        among: Option<&[bool]>,
        job: &Job,
    ) -> Result<Vec<Vec<Suggestion>>> {
        let (index, allowed) = (&self.index, |u: u32| among.is_none_or(|among| among[u as usize]));
        let fewer: Option<Vec<u32>> =
            among.map(|_| index.popular.iter().copied().filter(|&u| allowed(u)).collect());
        let popular = fewer.as_ref().unwrap_or(&index.popular);
        self.map(queries, job, |_, search| {
            let (on_shortlist, elsewhere) = model.probabilities(search);
            let rest = search.best_unlisted(index, k, model.vote_weight, popular, allowed).into_iter();
            let scale = elsewhere / f64::from(search.rest.total(model.vote_weight));
            let rest =
                rest.map(|u| (u, scale * f64::from(search.proposal(index, u).total(model.vote_weight))));
            let mut best: Vec<(u32, f64)> = search.shortlist.iter().copied().zip(on_shortlist).collect();
            best.retain(|entry| allowed(entry.0));
            best.extend(rest);
            best.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
            best.truncate(k);
            let evidence =
                evidence::count(search, index, &best.iter().map(|entry| entry.0).collect::<Vec<_>>());
            let suggestion = |((node, probability), evidence)| Suggestion { node, probability, evidence };
            best.into_iter().zip(evidence).map(suggestion).collect()
        })
    }
}

impl Model {
    /// The probability of each node on the shortlist, and of all others together.
    fn probabilities(&self, search: &Search) -> (Vec<f64>, f64) {
        let elsewhere = match (search.shortlist.is_empty(), search.rest.popularity > 0.0) {
            (true, _) => 1.0,
            (false, true) => (1.0 + dot(&search.context, &self.on_shortlist).exp()).recip(),
            (false, false) => 0.0,
        };
        let mut scores: Vec<f64> = search.rows.iter().map(|row| dot(row, &self.weights)).collect();
        let best = scores.iter().copied().fold(f64::MIN, f64::max);
        for score in &mut scores {
            *score = (*score - best).exp();
        }
        let scale = (1.0 - elsewhere) / scores.iter().sum::<f64>();
        (scores.into_iter().map(|score| score * scale).collect(), elsewhere)
    }
}

fn dot(values: &[f32], weights: &[f32]) -> f64 {
    values.iter().zip(weights).map(|(&value, &weight)| f64::from(value * weight)).sum()
}
