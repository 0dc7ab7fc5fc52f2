use std::collections::BTreeSet;

use fastrand::Rng;
use triadic::cliques::{Kind, Query, Search, Shard, closures, count, list};
use triadic::contacts::contact_groups;
use triadic::error::Error;
use triadic::graph::Graph;
use triadic::job::Job;

use crate::{Case, case};

fn listed(case: &Case, query: Query) -> Vec<Vec<u32>> {
    let ids = list(&Search::new(&case.projection, query).unwrap(), &case.job).unwrap();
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
        for size in [3, 4] {
            let (closed, open): (Vec<_>, Vec<_>) =
                case.sets(size, 0).into_iter().partition(|set| case.first_event(set).is_some());
            assert_eq!(listed(&case, Query::new(size, Kind::Open)), open);
            assert_eq!(listed(&case, Query::new(size, Kind::ClosedSince(0))), closed);
            if size == 3 {
                let counts = count(&case.projection, Shard::WHOLE, &case.job).unwrap();
                assert_eq!(
                    (counts.total, counts.closed),
                    ((open.len() + closed.len()) as u64, closed.len() as u64)
                );
            }
        }
    }
}

#[test]
fn wedges_shards_and_a_required_node_select_the_right_sets() {
    for case in (0..60).map(|seed| case(seed, 25, 30)) {
        let query = Query::new(3, Kind::OpenAndWedges);
        let mut expected: Vec<_> =
            case.sets(3, 1).into_iter().filter(|set| case.first_event(set).is_none()).collect();
        let mut sharded: Vec<_> = (0..3)
            .flat_map(|index| listed(&case, Query { shard: Shard::new(index, 3).unwrap(), ..query }))
            .collect();
        sharded.sort();
        assert_eq!(sharded, expected);
        expected.retain(|set| set.contains(&(case.n / 3)));
        assert_eq!(listed(&case, Query { containing: Some(case.n / 3), ..query }), expected);
    }
}

#[test]
fn every_set_carries_its_own_edges() {
    for case in cases() {
        let graph = &case.projection.graph;
        let ends: Vec<_> = graph.ends().collect();
        for query in [Query::new(3, Kind::OpenAndWedges), Query::new(4, Kind::All)] {
            let check = |(): &mut (), sets: &triadic::cliques::Sets| {
                for (nodes, edges) in sets.iter() {
                    for ((a, b), &edge) in triadic::cliques::pairs(query.size).zip(edges) {
                        let position = ends.binary_search(&(nodes[a], nodes[b])).unwrap_or(ends.len());
                        assert_eq!((edge, graph.edge(nodes[b], nodes[a])), (position as u32, edge));
                    }
                }
                Ok(())
            };
            Search::new(&case.projection, query).unwrap().fold(&case.job, || (), check).unwrap();
        }
    }
}

#[test]
fn closures_are_the_new_sets_whose_pairs_had_met() {
    for case in (0..60).map(|seed| case(seed, 12, 30)) {
        let cut = case.groups.len() / 2;
        for (size, kind, missing) in [(3, Kind::Open, 0), (4, Kind::Open, 0), (3, Kind::OpenAndWedges, 1)] {
            let new: Vec<_> =
                case.sets(size, 0).into_iter().filter(|set| case.first_event(set) >= Some(cut)).collect();
            let unmet = |set: &[u32]| {
                triadic::cliques::pairs(size)
                    .filter(|&(a, b)| case.first_event(&[set[a], set[b]]) >= Some(cut))
                    .count()
            };
            let found = closures(&case.projection, cut, Query::new(size, kind), &case.job).unwrap();
            assert_eq!(found.n_new, new.len());
            let expected: BTreeSet<_> = new.into_iter().filter(|set| unmet(set) <= missing).collect();
            assert_eq!(found.ids.chunks(size).map(<[u32]>::to_vec).collect::<BTreeSet<_>>(), expected);
            for (set, &group) in found.ids.chunks(size).zip(&found.groups) {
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
    assert!(matches!(count(&case(1, 20, 20).projection, Shard::WHOLE, &job), Err(Error::Interrupted)));
}
