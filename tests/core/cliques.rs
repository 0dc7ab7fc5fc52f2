use std::collections::BTreeSet;

use fastrand::Rng;
use triadic::data::contacts::contact_groups;
use triadic::data::graph::Graph;
use triadic::data::sets::{Sets, pairs};
use triadic::error::Error;
use triadic::job::{Job, Shard};
use triadic::propose::{Cliques, Closures, Kind, Query, Restriction, Source, count_triangles};
use triadic::select::sample;

use crate::{Case, Set, case, case_of, large_case};

fn listed(case: &Case, query: Query) -> Vec<Vec<u32>> {
    restricted(case, query, Restriction::default())
}

fn restricted(case: &Case, query: Query, restriction: Restriction) -> Vec<Vec<u32>> {
    let search = Cliques::new(&case.projection, query).unwrap().restricted(restriction);
    let ids = search.list(&case.job).unwrap();
    assert_eq!(search.count(usize::MAX, &case.job).unwrap() * query.size, ids.len());
    let mut sets: Vec<_> = ids.chunks(query.size).map(<[u32]>::to_vec).collect();
    sets.sort();
    sets
}

fn cases() -> impl Iterator<Item = Case> {
    (0..60).map(|seed| case(seed, 14, 25)).chain((0..8).map(|seed| case(seed, 300, 500)))
}

#[test]
fn open_and_closed_cliques_match_brute_force() {
    for case in cases() {
        for size in 3..=6 {
            let (closed, open): (Vec<_>, Vec<_>) =
                case.sets(size, 0).into_iter().partition(|set| case.first_event(set).is_some());
            assert_eq!(listed(&case, Query::new(size, Kind::Open)), open);
            assert_eq!(listed(&case, Query::new(size, Kind::ClosedSince(0))), closed);
            if size == 3 {
                let counts = count_triangles(&case.projection, Shard::WHOLE, &case.job).unwrap();
                assert_eq!(
                    (counts.total, counts.closed),
                    ((open.len() + closed.len()) as u64, closed.len() as u64)
                );
            }
        }
    }
}

#[test]
fn what_lies_inside_large_groups_is_counted_and_passed_over() {
    for case in (0..6).map(large_case) {
        let (closed, open): (Vec<_>, Vec<_>) =
            case.sets(3, 0).into_iter().partition(|set| case.first_event(set).is_some());
        let counts = count_triangles(&case.projection, Shard::WHOLE, &case.job).unwrap();
        assert_eq!((counts.total - counts.closed, counts.closed), (open.len() as u64, closed.len() as u64));
        assert_eq!(listed(&case, Query::new(3, Kind::Open)), open);
        assert_eq!(listed(&case, Query::new(3, Kind::ClosedSince(0))), closed);
        let restriction = Restriction::new(&case.projection.graph, &[60], None, None).unwrap();
        let with_one: Vec<_> = open.into_iter().filter(|set| set.contains(&60)).collect();
        assert_eq!(restricted(&case, Query::new(3, Kind::Open), restriction), with_one);
    }
}

#[test]
fn open_sets_of_four_pass_over_large_groups() {
    let groups = [
        (0..45).collect(),
        (5..48).collect(),
        Set::from([0, 46]),
        Set::from([1, 47, 48]),
        Set::from([9, 48]),
    ];
    let case = case_of(0, 49, groups.into());
    let open: Vec<_> = case.sets(4, 0).into_iter().filter(|set| case.first_event(set).is_none()).collect();
    assert!(open.len() > 1000);
    assert_eq!(listed(&case, Query::new(4, Kind::Open)), open);
}

#[test]
fn wedges_and_shards_select_the_right_sets() {
    for case in (0..60).map(|seed| case(seed, 25, 30)) {
        let query = Query::new(3, Kind::OpenAndWedges);
        let expected: Vec<_> =
            case.sets(3, 1).into_iter().filter(|set| case.first_event(set).is_none()).collect();
        let mut sharded: Vec<_> = (0..3)
            .flat_map(|index| listed(&case, Query { shard: Shard::new(index, 3).unwrap(), ..query }))
            .collect();
        sharded.sort();
        assert_eq!(sharded, expected);
    }
}

#[test]
fn a_restriction_selects_what_filtering_would() {
    let mut n_found = 0;
    for seed in 0..150 {
        let (case, mut rng) = (case(seed, 12, 40), Rng::with_seed(seed));
        let containing: Vec<u32> = (0..rng.usize(..3)).map(|_| rng.u32(..case.n)).collect();
        let among: Vec<u32> = (0..case.n).filter(|_| rng.u8(..5) > 0).collect();
        let labels: Vec<u32> = (0..case.n).map(|id| id % 2).collect();
        let (among, labels) = (rng.bool().then_some(&among[..]), rng.bool().then_some(&labels[..]));
        let restriction = Restriction::new(&case.projection.graph, &containing, among, labels).unwrap();
        for (size, kind) in
            [(3, Kind::OpenAndWedges), (3, Kind::Open), (4, Kind::Open), (5, Kind::ClosedSince(0))]
        {
            let mut expected = listed(&case, Query::new(size, kind));
            expected.retain(|set| {
                containing.iter().all(|id| set.contains(id))
                    && among.is_none_or(|among| {
                        set.iter().all(|id| among.contains(id) || containing.contains(id))
                    })
                    && (labels.is_none() || set.iter().any(|id| id % 2 != set[0] % 2))
            });
            assert_eq!(restricted(&case, Query::new(size, kind), restriction.clone()), expected);
            n_found += expected.len();
        }
    }
    assert!(n_found > 1000);
}

#[test]
fn every_set_carries_its_own_edges() {
    for case in cases() {
        let graph = &case.projection.graph;
        let ends: Vec<_> = graph.ends().collect();
        for query in [Query::new(3, Kind::OpenAndWedges), Query::new(4, Kind::All), Query::new(6, Kind::All)]
        {
            let check = |(): &mut (), sets: &Sets| {
                for (nodes, edges) in sets.iter() {
                    for ((a, b), &edge) in pairs(query.size).zip(edges) {
                        let position = ends.binary_search(&(nodes[a], nodes[b])).unwrap_or(ends.len());
                        assert_eq!((edge, graph.edge(nodes[b], nodes[a])), (position as u32, edge));
                    }
                }
                Ok(())
            };
            Cliques::new(&case.projection, query).unwrap().fold(&case.job, || (), check).unwrap();
        }
    }
}

#[test]
fn closures_are_the_new_sets_whose_pairs_had_met() {
    for case in (0..60).map(|seed| case(seed, 12, 30)).chain((2..4).map(large_case)) {
        let cut = case.groups.len() / 2;
        let kinds = [(3, Kind::Open, 0), (3, Kind::OpenAndWedges, 1), (4, Kind::Open, 0)];
        for &(size, kind, missing) in &kinds[..if case.n > 100 { 2 } else { 3 }] {
            let new: Vec<_> =
                case.sets(size, 0).into_iter().filter(|set| case.first_event(set) >= Some(cut)).collect();
            let unmet = |set: &[u32]| {
                pairs(size).filter(|&(a, b)| case.first_event(&[set[a], set[b]]) >= Some(cut)).count()
            };
            let closures = Closures::new(&case.projection, cut, Query::new(size, kind), &case.job).unwrap();
            let since = Query::new(size, Kind::ClosedSince(case.projection.n_groups_before(cut)));
            assert_eq!(
                Cliques::new(&case.projection, since).unwrap().count(usize::MAX, &case.job).unwrap(),
                new.len()
            );
            let found = sample(&case.projection, &closures, usize::MAX, &case.job).unwrap().rows;
            let expected: BTreeSet<_> = new.into_iter().filter(|set| unmet(set) <= missing).collect();
            assert_eq!(
                found.chunks(size + 1).map(|row| row[..size].to_vec()).collect::<BTreeSet<_>>(),
                expected
            );
            for (&group, set) in found.chunks(size + 1).filter_map(<[u32]>::split_last) {
                assert_eq!(case.projection.group_of_event[case.first_event(set).unwrap()], group);
            }
        }
    }
}

#[test]
fn contacts_become_maximal_cliques() {
    for seed in 0..100 {
        let mut rng = Rng::with_seed(seed);
        let contacts: Vec<[u32; 3]> = (0..rng.usize(..40)).map(|_| [0, rng.u32(..8), rng.u32(..8)]).collect();
        let met = |i, j| i == j || contacts.contains(&[0, i, j]) || contacts.contains(&[0, j, i]);
        let members = |bits: u32| (0..8).filter(move |node| bits >> node & 1 == 1);
        let is_clique = |bits: u32| members(bits).all(|i| members(bits).all(|j| met(i, j)));
        let is_maximal = |bits: u32| members(!bits).all(|node| !is_clique(bits | 1 << node));
        let expected: Vec<u32> = (0..256_u32)
            .filter(|&bits| bits.count_ones() > 1 && is_clique(bits) && is_maximal(bits))
            .collect();
        let (groups, _) = contact_groups(&contacts, &Job::new(1)).unwrap();
        let mut found: Vec<u32> =
            groups.iter().map(|group| group.iter().map(|node| 1 << node).sum()).collect();
        found.sort_unstable();
        assert_eq!(found, expected);
    }
}

#[test]
fn malformed_graphs_and_stopped_jobs_give_errors() {
    let job = Job::new(1);
    for lists in [vec![vec![5]], vec![vec![1, 1], vec![0, 0]]] {
        assert!(matches!(Graph::new(&lists.into_iter().collect(), &job), Err(Error::Invalid(_))));
    }
    job.stop();
    assert!(matches!(
        count_triangles(&case(1, 20, 20).projection, Shard::WHOLE, &job),
        Err(Error::Interrupted)
    ));
}
