//! Each kernel against a naive version, on seeded random inputs.

mod cliques;
mod community;
mod completion;
mod data;
mod history;
mod scores;
mod volterra;

use std::collections::BTreeSet;
use std::sync::Arc;

use fastrand::Rng;
use triadic::data::events::Events;
use triadic::data::projection::Projection;
use triadic::history::{Decay, History, Timeline};
use triadic::job::Job;

type Set = BTreeSet<u32>;

struct Case {
    n: u32,
    groups: Vec<Set>,
    events: Events,
    projection: Arc<Projection>,
    job: Job,
}

/// Low ids are hubs, so that large cases have both a dense core and a sparse fringe.
fn case(seed: u64, max_nodes: u32, max_events: usize) -> Case {
    let mut rng = Rng::with_seed(seed);
    let (n, max_size) = (rng.u32(1..=max_nodes), rng.usize(2..7));
    let group =
        |rng: &mut Rng| (0..rng.usize(0..=max_size)).map(|_| rng.u32(..n).min(rng.u32(..n))).collect();
    case_of(seed, n, (0..rng.usize(..=max_events)).map(|_| group(&mut rng)).collect())
}

/// Most pairs have met, and so have hundreds of common neighbours.
fn dense_case(seed: u64, n: u32) -> Case {
    let mut rng = Rng::with_seed(seed);
    let pairs = (0..n).flat_map(|i| (0..i).map(move |j| Set::from([i, j])));
    case_of(seed, n, pairs.filter(|_| rng.u8(..20) > 0).collect())
}

/// A few overlapping groups of 33 to 90 among small ones, so that there are twins and rows of bits.
fn large_case(seed: u64) -> Case {
    let (mut rng, n) = (Rng::with_seed(seed), 140);
    let mut group = |position: u64| -> Set {
        if position % 9 == seed % 9 {
            let start = rng.u32(..50);
            (start..start + rng.u32(40..90)).filter(|_| rng.u8(..10) > 0).collect()
        } else {
            (0..rng.usize(2..6)).map(|_| rng.u32(..n)).collect()
        }
    };
    case_of(seed, n, (0..9 * (1 + seed % 4)).map(&mut group).collect())
}

fn case_of(seed: u64, n: u32, groups: Vec<Set>) -> Case {
    let job = Job::new(1 + seed as usize % 3);
    let times: Vec<i64> = (0..).take(groups.len()).collect();
    let lists = groups.iter().map(|group| group.iter().copied()).collect();
    let (events, _) = Events::new(n as usize, &lists, &times, &job).unwrap();
    Case {
        n,
        projection: Arc::new(Projection::new(&events, groups.len(), &job).unwrap()),
        events,
        groups,
        job,
    }
}

const DECAY: Decay = Decay { half_lives: [f32::INFINITY, 0.2, 0.04, 0.008], floors: [0.1; 4] };

impl Case {
    fn history(&self) -> History {
        let timeline = Timeline::new(&self.projection.ages, None, DECAY).unwrap();
        History::new(Arc::clone(&self.projection), &timeline, &self.job).unwrap()
    }

    fn neighbors(&self) -> Vec<Set> {
        let of = |i: u32| {
            self.groups
                .iter()
                .filter(|group| group.contains(&i))
                .flatten()
                .copied()
                .filter(|&j| j != i)
                .collect()
        };
        (0..self.n).map(of).collect()
    }

    fn first_event(&self, set: &[u32]) -> Option<usize> {
        self.groups.iter().position(|group| set.iter().all(|node| group.contains(node)))
    }

    /// Ascending sets of `size` ids with at most `missing` pairs that never met.
    fn sets(&self, size: usize, missing: usize) -> BTreeSet<Vec<u32>> {
        let neighbors = self.neighbors();
        let mut sets = vec![(Vec::new(), 0)];
        for _ in 0..size {
            let grow = |(set, gaps): (Vec<u32>, usize)| {
                let neighbors = &neighbors;
                (set.last().map_or(0, |last| last + 1)..self.n).map(move |next| {
                    let new_gaps = set.iter().filter(|node| !neighbors[next as usize].contains(node)).count();
                    ([&set[..], &[next]].concat(), gaps + new_gaps)
                })
            };
            sets = sets.into_iter().flat_map(grow).filter(|set| set.1 <= missing).collect();
        }
        sets.into_iter().map(|set| set.0).collect()
    }
}
