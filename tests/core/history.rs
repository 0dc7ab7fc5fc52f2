use fastrand::Rng;
use triadic::NONE;
use triadic::data::events::Events;
use triadic::history::{Clock, Meetings, Sums, Timeline, Totals, meetings, sum_of};
use triadic::job::Job;
use triadic::lists::Lists;

use crate::{DECAY, Set, case};

fn assert_close(found: &[f32], expected: &[f32]) {
    assert!(
        found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= 1e-4 * b.abs() + 1e-9),
        "{found:?} {expected:?}"
    );
}

#[test]
fn sums_match_their_definitions() {
    for case in (0..40).map(|seed| case(seed, 12, 60)) {
        let (history, graph, n) = (case.history(), &case.projection.graph, case.groups.len());
        let decayed = |holds: &dyn Fn(&Set) -> bool| {
            let ages = (0..n)
                .filter(|&event| holds(&case.groups[event]))
                .map(|event| (n - 1 - event) as f32 / n as f32);
            DECAY
                .half_lives
                .map(|half_life| ages.clone().map(|age| 0.5_f32.powf(age / half_life)).sum::<f32>())
        };
        let nodes = (0..case.n).map(|u| (vec![graph.id(u)], &history.nodes.each[u as usize].sums));
        let pairs = graph.ends().map(|(u, v)| vec![graph.id(u), graph.id(v)]).zip(&history.edges);
        for (set, sums) in nodes.chain(pairs) {
            let holds = |group: &Set| set.iter().all(|id| group.contains(id));
            assert_close(&sums.meetings.count, &decayed(&holds));
            let events = [case.groups.iter().rposition(holds), case.first_event(&set)];
            let age = |event: usize| (n - 1 - event) as f32 / n as f32;
            assert_close(&sums.meetings.ages(), &events.map(|event| event.map_or(1.0, age)));
            let distinct: std::collections::BTreeSet<_> =
                case.groups.iter().filter(|own| own.len() > 1 && holds(own)).collect();
            let share =
                |group: &&Set| decayed(&|other| other == *group)[1].ln_1p() / (group.len() - 1) as f32;
            assert_close(&sums.strength[1..2], &[distinct.iter().map(share).sum()]);
        }
    }
}

#[test]
fn sums_of_parts_add_up_to_the_whole() {
    for seed in 0..40 {
        let (case, mut rng) = (case(seed, 8, 80), Rng::with_seed(seed));
        let history = case.history();
        let mut parts = vec![[Meetings::NEVER; 2]; history.groups.len()];
        for (&group, &age) in case.projection.group_of_event.iter().zip(&case.projection.ages) {
            parts[group as usize][rng.usize(..2)] += &Meetings::of_event(age as f32, &DECAY);
        }
        for ([mut joined, other], whole) in parts.into_iter().zip(&history.groups) {
            joined += &other;
            assert_close(&joined.count, &whole.meetings.count);
            assert_eq!(joined.ages(), whole.meetings.ages());
        }
        let (some, rest): (Vec<&Sums>, _) = history.groups.iter().partition(|_| rng.bool());
        let mut joined: Sums = some.into_iter().sum();
        joined += &rest.into_iter().sum();
        assert_close(&joined.weight, &history.nodes.totals.weight.map(|total| total as f32));
    }
}

#[test]
fn sums_of_millions_of_groups_keep_growing() {
    let (n, group) = (20_000_000, Sums::of_group(Meetings::of_event(0.0, &DECAY), 2, &DECAY));
    let expected = [(f64::from(n) * 2.0_f64.ln()) as f32];
    let totals = Totals::of((0..n).map(|_| (&[][..], &group)), &DECAY);
    assert_close(&[totals.weight[0] as f32], &expected);
    assert_close(&sum_of(&vec![0; n as usize], &[group]).weight[..1], &expected);
}

#[test]
fn a_pause_ages_what_came_before_it() {
    let (by_order, clock) = ([0.75, 0.5, 0.25, 0.0], Clock { times: vec![0.0, 1.0, 2.0, 10.0], now: 10.0 });
    let ages = |clock| Timeline::new(&by_order, clock, DECAY).map(|own| own.ages).unwrap();
    assert_close(&ages(None), &[0.75, 0.5, 0.25, 0.0]);
    assert_close(&ages(Some(&clock)), &[0.875, 0.7, 0.525, 0.0]);
}

#[test]
fn overlaps_match_dense_products() {
    for case in (0..30).map(|seed| case(seed, 25, 60)).chain((0..40).map(|seed| case(seed, 20, 5))) {
        let (history, graph) = (case.history(), &case.projection.graph);
        let tie = |u: u32, w: u32, lane: usize| match history.edges[graph.edge(u, w) as usize] {
            sums if lane == 0 => f32::from(sums != Sums::NEVER),
            sums => sums.strength[lane - 1].ln_1p(),
        };
        let pairs: Vec<_> = (0..case.n).flat_map(|v| (0..v).map(move |u| (u, v))).collect();
        for (&(u, v), overlap) in pairs.iter().zip(history.ties.overlaps(&pairs, &case.job).unwrap()) {
            for lane in 0..4 {
                let terms =
                    (0..case.n).map(|w| (w, tie(u, w, lane) * tie(v, w, lane))).filter(|term| term.1 > 0.0);
                let shared =
                    terms.clone().map(|(w, term)| term / (0..case.n).map(|x| tie(w, x, lane)).sum::<f32>());
                assert_close(
                    &[overlap.product[lane], overlap.allocation[lane]],
                    &[terms.map(|term| term.1).sum(), shared.sum()],
                );
            }
        }
    }
}

#[test]
fn meetings_match_a_scan() {
    for seed in 0..40 {
        let (case, mut rng) = (case(seed, if seed < 30 { 10 } else { 400 }, 3000), Rng::with_seed(seed));
        let range = case.groups.len() / 3..case.groups.len();
        let random: Vec<Set> =
            (0..100).map(|_| (0..rng.usize(1..5)).map(|_| rng.u32(..case.n)).collect()).collect();
        let sets: Vec<&Set> =
            random.iter().chain(case.groups.iter().filter(|set| !set.is_empty()).take(100)).collect();
        let lists: Lists<u32> = sets.iter().map(|set| set.iter().copied()).collect();
        for alone in [false, true] {
            for (set, found) in sets.iter().zip(
                meetings(case.n as usize, case.events.groups(), range.clone(), &lists, alone, &case.job)
                    .unwrap(),
            ) {
                let holds = |&event: &usize| {
                    if alone { **set == case.groups[event] } else { set.is_subset(&case.groups[event]) }
                };
                let events: Vec<u32> = range.clone().filter(holds).map(|event| event as u32).collect();
                assert_eq!(
                    found,
                    [events.len() as u32, *events.first().unwrap_or(&NONE), *events.last().unwrap_or(&NONE)]
                );
            }
        }
    }
}

#[test]
fn shuffling_mixes_each_time_alike_under_any_labels() {
    let (mut rng, job) = (Rng::with_seed(0), Job::new(1));
    let groups: Lists<u32> = (0..2000).map(|_| [rng.u32(..30), rng.u32(..30), rng.u32(..30)]).collect();
    let times: Vec<i64> = (0..2000).map(|event| event / 1000).collect();
    let shuffled = |groups| Events::new(30, groups, &times, &job).unwrap().0.shuffled(&job).unwrap();
    let reversed = groups.renumbered(|id| 29 - id);
    let (events, renamed) = (shuffled(&groups), shuffled(&reversed));
    assert_eq!(*events.groups(), renamed.groups().renumbered(|id| 29 - id));

    let sorted = Events::new(30, &groups, &times, &job).unwrap().0;
    assert_eq!(Events::new(30, events.groups(), &times, &job).unwrap().0.groups(), sorted.groups());
    let with_node_0 =
        |first: usize| events.groups().iter().skip(first).take(500).filter(|group| group[0] == 0).count();
    assert!(with_node_0(0).abs_diff(with_node_0(500)) < 30);
}
