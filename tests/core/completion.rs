use fastrand::Rng;
use triadic::NONE;
use triadic::completion::{CONTEXT, Completion, Index, Model, Questions, SHORTLIST, WIDTH};
use triadic::lists::Lists;

use crate::{Case, DECAY, Set, case, case_of};

fn completion(case: &Case) -> Completion {
    Completion::new(Index::new(&case.events, case.groups.len(), DECAY, &case.job).unwrap())
}

fn random_model(rng: &mut Rng) -> Model {
    Model {
        weights: (0..WIDTH).map(|_| rng.f32() - 0.5).collect(),
        on_shortlist: vec![0.2; CONTEXT],
        vote_weight: 0.3,
    }
}

fn random_queries(case: &Case, rng: &mut Rng) -> Vec<Set> {
    (0..12).map(|_| (0..rng.usize(..5)).map(|_| rng.u32(..case.n).min(rng.u32(..case.n))).collect()).collect()
}

fn to_lists(sets: &[Set]) -> Lists<u32> {
    sets.iter().map(|set| set.iter().copied()).collect()
}

fn count(case: &Case, members: &[u32]) -> u32 {
    case.groups.iter().filter(|group| members.iter().all(|u| group.contains(u))).count() as u32
}

#[test]
fn every_other_known_node_gets_a_probability_and_true_counts() {
    for seed in 0..40 {
        let (case, mut rng) = (case(seed, 150, 300), Rng::with_seed(seed));
        let (queries, model) = (random_queries(&case, &mut rng), random_model(&mut rng));
        let answers = completion(&case).suggest(&to_lists(&queries), &model, 999, None, &case.job).unwrap();
        for (query, answer) in queries.iter().zip(answers) {
            let known = |u: &u32| count(&case, &[*u]) > 0;
            let members: Vec<u32> = query.iter().copied().filter(known).collect();
            let others: Set = (0..case.n).filter(known).filter(|u| !query.contains(u)).collect();
            assert_eq!(answer.iter().map(|one| one.node).collect::<Set>(), others);
            assert!(answer.is_sorted_by(|a, b| a.probability >= b.probability));
            let total: f64 = answer.iter().map(|one| one.probability).sum();
            assert!(others.is_empty() || (total - 1.0).abs() < 1e-4, "seed {seed}: {total}");
            for one in answer {
                let with = |held: &[u32]| count(&case, &[held, &[one.node]].concat());
                let share = |u: u32| f64::from(with(&[u])) / f64::from(count(&case, &[u]) + 1);
                let best = members.iter().map(|&u| share(u)).fold(0.0, f64::max);
                let held = match (with(&members) > 0, best > 0.0) {
                    (true, _) => members.clone(),
                    (false, true) => vec![one.evidence.member],
                    (false, false) => vec![],
                };
                let found = (one.evidence.with, one.evidence.of, one.evidence.n_held as usize);
                assert_eq!(found, (with(&held), count(&case, &held), held.len()));
                assert!(held.len() != 1 || share(one.evidence.member) >= best);
                assert_eq!(one.evidence.member == NONE, members.is_empty());
            }
        }
    }
}

#[test]
fn the_best_few_among_some_nodes_are_those_of_the_whole_ranking() {
    for seed in 0..40 {
        let (case, mut rng) = (case(seed, 300, 400), Rng::with_seed(seed));
        let (queries, model) = (to_lists(&random_queries(&case, &mut rng)), random_model(&mut rng));
        let (among, k): (Vec<bool>, _) = ((0..case.n).map(|_| rng.u8(..4) == 0).collect(), rng.usize(..30));
        let completion = completion(&case);
        let all = completion.suggest(&queries, &model, 999, None, &case.job).unwrap();
        let few = completion.suggest(&queries, &model, k, Some(&among), &case.job).unwrap();
        for (all, few) in all.iter().zip(few) {
            let wanted = all.iter().filter(|one| among[one.node as usize]).take(k);
            assert!(wanted.map(|one| one.probability).eq(few.iter().map(|one| one.probability)));
        }
    }
}

#[test]
fn a_hub_keeps_its_most_telling_groups() {
    // Node 0 is in far more groups than a query reads. The oldest of all is its one group with node 1.
    let others = (3..20_000).map(|u| Set::from([0, u]));
    let case = case_of(0, 20_000, [Set::from([0, 1, 2])].into_iter().chain(others).collect());
    let described = completion(&case).describe(&to_lists(&[Set::from([0, 1])]), &[2], &case.job).unwrap();
    assert_eq!((described[0].shortlist[0], described[0].shortlist.len()), (2, SHORTLIST));
}

#[test]
fn questions_are_later_events_of_known_nodes_less_one_member() {
    for seed in 0..40 {
        let case = case(seed, 60, 80);
        let (start, end) = (case.groups.len() / 3, case.groups.len());
        let known: Set = case.groups[..start].iter().flatten().copied().collect();
        let mut later: Vec<Set> = case.groups[start..].iter().map(|group| group & &known).collect();
        later.retain(|group| group.len() > 1);
        let questions = Questions::draw(&case.events, start..end, 999, false, seed).unwrap();
        let whole = |(query, hidden): (&[u32], &u32)| {
            assert!(!query.contains(hidden));
            query.iter().chain([hidden]).copied().collect()
        };
        let mut asked: Vec<Set> = questions.queries.iter().zip(&questions.hidden).map(whole).collect();
        asked.sort();
        later.sort();
        assert_eq!(asked, later);
        let few = Questions::draw(&case.events, start..end, 5, true, seed).unwrap();
        assert!(few.hidden.len() <= 5 && few.n_events == later.len().min(5));
    }
}
