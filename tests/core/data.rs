use std::collections::HashMap;

use fastrand::Rng;
use triadic::data::events::Events;
use triadic::distinct::{Key, distinct};
use triadic::job::Job;

use crate::Set;

fn check_numbers<K: Key + Copy + Sync>(keys: &[K], job: &Job) {
    let (mut numbers, mut firsts) = (HashMap::new(), Vec::new());
    let number = |(index, &key): (u32, &K)| {
        *numbers.entry(key).or_insert_with(|| {
            firsts.push(index);
            firsts.len() as u32 - 1
        })
    };
    let codes: Vec<u32> = (0..).zip(keys).map(number).collect();
    let found = distinct(keys.len(), |index| keys[index], job).unwrap();
    assert!(found.codes == codes && found.firsts == firsts);
}

#[test]
fn equal_keys_and_no_others_share_a_number() {
    for (seed, n) in [(0, 0), (1, 50), (2, 100_000), (3, 200_000)] {
        let (mut rng, job) = (Rng::with_seed(seed), Job::new(1 + seed as usize % 3));
        // Keys that differ in one place or only in length, on both sides of what can be packed.
        let text = |_| (0..rng.usize(..20)).map(|_| u8::from(rng.u8(..6) == 0) * 255).collect();
        let texts: Vec<Vec<u8>> = (0..n).map(text).collect();
        check_numbers(&texts.iter().map(Vec::as_slice).collect::<Vec<_>>(), &job);
        let group = |_| (0..rng.usize(..9)).map(|_| [0, 1, (1 << 21) - 1, 1 << 21][rng.usize(..4)]).collect();
        let groups: Vec<Vec<u32>> = (0..n).map(group).collect();
        check_numbers(&groups.iter().map(Vec::as_slice).collect::<Vec<_>>(), &job);
    }
}

#[test]
fn more_keys_than_a_worker_remembers() {
    let mut rng = Rng::with_seed(0);
    for repeats in [1, 2] {
        let keys: Vec<u32> = (0..600_000).flat_map(|_| vec![rng.u32(..1 << 21); repeats]).collect();
        check_numbers(&keys.chunks(1).collect::<Vec<_>>(), &Job::new(1));
    }
}

#[test]
fn events_are_sorted_by_time_and_then_by_their_distinct_members() {
    for seed in 0..30 {
        let mut rng = Rng::with_seed(seed);
        let (n, n_times) = (rng.usize(..10_000) >> (seed % 10), 1 << rng.u32(..30));
        let groups: Vec<Vec<u32>> =
            (0..n).map(|_| (0..rng.usize(..8)).map(|_| rng.u32(..9)).collect()).collect();
        let times: Vec<i64> = (0..n).map(|_| rng.i64(-n_times..n_times)).collect();
        let members = |event: u32| groups[event as usize].iter().copied().collect::<Set>();
        let mut expected: Vec<u32> = (0..n as u32).collect();
        expected.sort_by_cached_key(|&event| (times[event as usize], members(event)));

        let job = Job::new(1 + seed as usize % 3);
        let (events, order) = Events::new(9, &groups.iter().cloned().collect(), &times, &job).unwrap();
        assert_eq!(order, expected);
        assert_eq!(events.groups(), &expected.into_iter().map(members).collect());
    }
}
