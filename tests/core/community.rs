use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use triadic::community::{
    Balance, Factor, KMeans, Louvain, Padded, Refinement, Stack, Ties, Weighted, average_linkage, components,
    compositions, consensus, dendrograms, k_means, memberships, pair_sums, posteriors, refine,
    sample_triangles, slice_sums, support, times_block,
};
use triadic::data::graph::triangles_by_edge;
use triadic::job::Job;
use triadic::lists::Lists;

use crate::{case, dense_case};

#[test]
fn slice_sums_count_common_neighbours_by_group() {
    let mut rng = Rng::with_seed(0);
    let small = (0..60).map(|seed| (case(seed, 40, 80), 1 + seed as u32 % 11));
    for (case, k) in small.chain([(dense_case(0, 300), 1), (dense_case(1, 300), 3)]) {
        let (graph, neighbors) = (&case.projection.graph, case.neighbors());
        let labels: Vec<u32> = (0..case.n).map(|_| rng.u32(..k)).collect();
        let triangles = triangles_by_edge(graph, &case.job).unwrap();
        let sums = slice_sums(graph, &labels, k as usize, &case.job).unwrap();
        for (((u, v), sums), count) in graph.ends().zip(sums.iter()).zip(triangles) {
            let mut expected = BTreeMap::new();
            for &w in neighbors[graph.id(u) as usize].intersection(&neighbors[graph.id(v) as usize]) {
                *expected.entry(labels[w as usize]).or_default() += 1;
            }
            assert_eq!(count, expected.values().sum::<u32>());
            assert_eq!(sums, expected.into_iter().collect::<Vec<(u32, u32)>>());
        }
    }
}

#[test]
fn groups_are_summed_by_pair_and_by_composition() {
    for (case, mut rng) in (0..40).map(|seed| (case(seed, 30, 60), Rng::with_seed(seed))) {
        let groups: Lists<u32> = case.groups.iter().map(|group| group.iter().copied()).collect();
        let weights: Vec<f64> = groups.iter().map(|_| rng.u8(1..9).into()).collect();
        let periods: Vec<u32> = groups.iter().map(|_| rng.u32(..3)).collect();
        let labels: Vec<u32> = (0..case.n).map(|_| rng.u32(..4)).collect();
        let (mut pairs, mut cells) = (BTreeMap::new(), BTreeMap::new());
        for ((group, weight), &period) in groups.iter().zip(&weights).zip(&periods) {
            for (&u, &v) in
                group.iter().flat_map(|u| group.iter().map(move |v| (u, v))).filter(|(u, v)| u != v)
            {
                *pairs.entry((u, v)).or_default() += weight;
            }
            for label in 0..4 {
                let count = group.iter().filter(|&&u| labels[u as usize] == label).count() as u32;
                *cells.entry([period, label, count]).or_default() += weight;
            }
        }
        let found = pair_sums(&groups, &weights, case.n as usize, &case.job).unwrap();
        let by_pair =
            (0..).zip(found.iter()).flat_map(|(u, own)| own.iter().map(move |&(v, sum)| ((u, v), sum)));
        assert_eq!((found.items().len(), by_pair.collect::<BTreeMap<_, f64>>()), (pairs.len(), pairs));
        let cells: Vec<([u32; 3], f64)> = cells.into_iter().filter(|cell| cell.0[2] > 0).collect();
        assert_eq!(compositions(&groups, &weights, &periods, &labels, 4, &case.job).unwrap(), cells);
    }
}

#[test]
fn components_are_what_the_groups_connect() {
    for case in (0..60).map(|seed| case(seed, 40, 20)) {
        let groups = case.groups.iter().filter(|group| !group.is_empty());
        let anchors: Vec<u32> = groups.clone().filter_map(|group| group.last().copied()).collect();
        let found =
            components(&groups.map(|group| group.iter().copied()).collect(), &anchors, case.n as usize)
                .unwrap();
        let mut least: Vec<u32> = (0..case.n).collect();
        for group in (0..case.n).flat_map(|_| &case.groups) {
            let own = group.iter().map(|&u| least[u as usize]).min().unwrap_or(0);
            for &u in group {
                least[u as usize] = own;
            }
        }
        let firsts: BTreeSet<u32> = least.iter().copied().collect();
        assert!(
            found.iter().zip(least).all(|(&label, least)| label as usize == firsts.range(..least).count())
        );
    }
}

#[test]
fn the_stack_multiplies_every_slice() {
    for seed in 0..40 {
        let (case, mut rng) = (case(seed, 30, 40), Rng::with_seed(seed));
        let (n, width) = (case.n as usize, rng.usize(1..120));
        let ends: Vec<[u32; 2]> = case.projection.graph.ends().map(Into::into).collect();
        let slice = |_| {
            (0..ends.len() as u32)
                .map(|edge| (edge, rng.f64()))
                .filter(|entry| entry.1 > 0.5)
                .collect::<Vec<_>>()
        };
        let slices: Lists<(u32, f64)> = (0..3).map(slice).collect();
        let block: Vec<f64> = (0..n * width).map(|_| rng.f64()).collect();
        let stack = Stack::new(n, &ends, &slices, &case.job).unwrap();
        let product = times_block(&stack.rows, &Padded::new(&block), width, &case.job).unwrap();
        for (slice, entries) in slices.iter().enumerate() {
            let mut expected = vec![0.0; n * width];
            for (&(edge, value), column) in
                entries.iter().flat_map(|entry| (0..width).map(move |column| (entry, column)))
            {
                let [i, j] = ends[edge as usize].map(|end| end as usize * width + column);
                expected[i] += value * block[j];
                expected[j] += value * block[i];
            }
            for (row, &node) in stack.nodes.range(slice).zip(&stack.nodes[slice]) {
                for column in 0..width {
                    expected[node as usize * width + column] -= product[row * width + column];
                }
            }
            assert!(expected.iter().all(|error| error.abs() < 1e-12));
        }
    }
}

type Dense = Vec<Vec<f64>>;

/// Random ties with some large groups and periods; then the ties and the expected ties, written out.
fn random_ties(rng: &mut Rng) -> (Ties, Dense, Dense) {
    let (n, n_large, n_periods) = (rng.usize(6..30), rng.usize(0..4), rng.usize(1..4));
    let mut listed = vec![vec![0.0; n]; n];
    for (i, j) in (0..n).flat_map(|i| (0..i).map(move |j| (i, j))) {
        let weight = if i == j + 1 || rng.u8(..4) == 0 { f64::from(rng.u8(1..9)) / 4.0 } else { 0.0 };
        (listed[i][j], listed[j][i]) = (weight, weight);
    }
    let large: Dense =
        (0..n).map(|_| (1..=n_large).map(|g| f64::from(rng.bool()) / g as f64).collect()).collect();
    let activity: Dense = (0..n).map(|_| (0..n_periods).map(|_| 0.1 + rng.f64()).collect()).collect();
    let sparse = |matrix: &Dense| -> Lists<(u32, f32)> {
        matrix
            .iter()
            .map(|row| (0..).zip(row).filter(|entry| *entry.1 > 0.0).map(|(j, &x)| (j, x as f32)))
            .collect()
    };
    let product = |factor: &Dense, i: usize, j: usize| {
        factor[i].iter().zip(&factor[j]).map(|(x, y)| x * y * f64::from(i != j)).sum::<f64>()
    };
    let observed = (0..n).map(|i| (0..n).map(|j| listed[i][j] + product(&large, i, j)).collect()).collect();
    let expected = (0..n).map(|i| (0..n).map(|j| product(&activity, i, j)).collect()).collect();
    let [large, chance] = [(large, n_large), (activity, n_periods)]
        .map(|(own, width)| Factor::new(sparse(&own), width).unwrap());
    (Ties::new(sparse(&listed), large, chance).unwrap(), observed, expected)
}

fn by_groups(matrix: &Dense, labels: &[u32], k: usize) -> Dense {
    let mut table = vec![vec![0.0; k]; k];
    for (row, &a) in matrix.iter().zip(labels) {
        for (weight, &b) in row.iter().zip(labels) {
            table[a as usize][b as usize] += weight;
        }
    }
    table
}

fn is_close(found: f64, wanted: f64) -> bool {
    (found - wanted).abs() <= 1e-3 * wanted.abs().max(1.0)
}

#[test]
fn ties_multiply_as_their_matrix_does() {
    for seed in 0..40 {
        let mut rng = Rng::with_seed(seed);
        let ((ties, observed, expected), width, less_chance) =
            (random_ties(&mut rng), rng.usize(1..20), rng.bool());
        let n = observed.len();
        let [block, scales] = [n * width, n].map(|count| (0..count).map(|_| rng.f32()).collect::<Vec<_>>());
        let product = ties.times(block.clone(), width, &scales, less_chance, &Job::new(1)).unwrap();
        for (at, &found) in product.iter().enumerate() {
            let (i, column) = (at / width, at % width);
            let term = |j: usize| {
                (observed[i][j] - f64::from(less_chance) * expected[i][j])
                    * f64::from(scales[i] * scales[j] * block[j * width + column])
            };
            assert!(is_close(found.into(), (0..n).map(term).sum()));
        }
    }
}

#[test]
fn refinement_keeps_all_groups_and_reports_the_gain_of_its_result() {
    let (mut moved, job) = (0, Job::new(1));
    for seed in 0..60 {
        let (ties, observed, expected) = random_ties(&mut Rng::with_seed(seed));
        let start: Vec<u32> = (0..observed.len() as u32).map(|node| node % 3).collect();
        let settings = Refinement { by_triangles: false, max_sweeps: 20, tolerance: 0.0 };
        let fit = refine(&ties, None, start.clone(), 3, settings, &job).unwrap();
        assert!((0..3).all(|group| fit.labels.contains(&group)));
        moved += usize::from(fit.labels != start);
        let [seen, chance] = [&observed, &expected].map(|matrix| by_groups(matrix, &fit.labels, 3).concat());
        let deviance = |(&x, &y): (&f64, &f64)| y - x + if x > 0.0 { x * (x / y).ln() } else { 0.0 };
        assert!(is_close(fit.edge_gain, seen.iter().zip(&chance).map(deviance).sum::<f64>() / 2.0));
        for (group, [inside, by_chance]) in fit.inside.into_iter().enumerate() {
            assert!(is_close(2.0 * inside, seen[4 * group]) && is_close(2.0 * by_chance, chance[4 * group]));
        }
    }
    assert!(moved > 40);
}

#[test]
fn moves_keep_the_table_of_triangles_right() {
    for seed in 0..40 {
        let case = case(seed, 60, 200);
        let (graph, job) = (&case.projection.graph, &case.job);
        if graph.n_edges() < 5 {
            continue;
        }
        let counts = triangles_by_edge(graph, job).unwrap();
        let triangles =
            sample_triangles(&case.projection, &vec![1.0; counts.len()], &counts, seed, job).unwrap();
        let neighbors = case.neighbors();
        let activity =
            neighbors.iter().map(|own| [(0, own.len() as f32 / (2.0 * counts.len() as f32).sqrt())]);
        let [large, chance] = [(neighbors.iter().map(|_| []).collect(), 0), (activity.collect(), 1)]
            .map(|(rows, width)| Factor::new(rows, width).unwrap());
        let ties =
            Ties::new(neighbors.iter().map(|own| own.iter().map(|&j| (j, 1.0))).collect(), large, chance)
                .unwrap();
        let settings = Refinement { by_triangles: true, max_sweeps: 20, tolerance: 0.0 };
        let fit =
            refine(&ties, Some(&triangles), (0..case.n).map(|node| node % 3).collect(), 3, settings, job)
                .unwrap();
        let scoring = Refinement { by_triangles: false, max_sweeps: 0, ..settings };
        let recounted = refine(&ties, Some(&triangles), fit.labels, 3, scoring, job).unwrap();
        assert!((fit.triangle_gain - recounted.triangle_gain).abs() < 1e-6);
    }
}

#[test]
fn posteriors_and_memberships_follow_the_block_model() {
    for seed in 0..40 {
        let ((ties, observed, expected), job) = (random_ties(&mut Rng::with_seed(seed)), Job::new(1));
        let (n, k) = (observed.len(), 3);
        let labels: Vec<u32> = (0..n as u32).map(|node| node % 4 % 3).collect();
        let [seen, chance] = [&observed, &expected].map(|matrix| by_groups(matrix, &labels, k));
        let share = |b: usize| seen[b].iter().sum::<f64>() / seen.concat().iter().sum::<f64>();
        let rate = |a: usize, b: usize| (seen[a][b] + share(b)) / (chance[a][b] + share(b));
        let found = posteriors(&ties, None, labels.clone(), k, 2.0, &job).unwrap();
        let mixtures = memberships(&ties, labels.clone(), k, &vec![1.0; n], &job).unwrap();
        for (i, own) in labels.iter().map(|&label| label as usize).enumerate() {
            let to = |matrix: &Dense, b: usize| {
                (0..n).filter(|&j| labels[j] as usize == b).map(|j| matrix[i][j]).sum::<f64>()
            };
            let exposure = |a: usize| (0..k).map(|b| to(&expected, b) * rate(a, b)).sum::<f64>();
            let odds = |a: usize| {
                let likelihood =
                    (0..k).map(|b| to(&observed, b) * rate(a, b).ln()).sum::<f64>() - exposure(a);
                labels.iter().filter(|&&label| label as usize == a).count() as f64 * (likelihood / 2.0).exp()
            };
            assert!(is_close(found[i].into(), odds(own) / (0..k).map(odds).sum::<f64>()));
            assert_eq!(mixtures[i][0].group as usize, own);
            assert!(is_close(mixtures[i].iter().map(|entry| f64::from(entry.share)).sum(), 1.0));
            for entry in &mixtures[i] {
                let (b, degree) = (entry.group as usize, observed[i].iter().sum::<f64>());
                assert!(is_close(entry.observed.into(), to(&observed, b)));
                assert!(is_close(
                    entry.expected.into(),
                    degree * to(&expected, b) * rate(own, b) / exposure(own)
                ));
            }
        }
    }
}

#[test]
fn dendrograms_give_nested_partitions_of_any_size() {
    for seed in 0..40 {
        let (ties, ..) = random_ties(&mut Rng::with_seed(seed));
        let settings = Louvain { runs: 3, resolution: 1.0, growth: 1.4, max_sweeps: 20, partners: 4, seed };
        for (run, min_size) in
            dendrograms(&ties, 5, settings, &Job::new(2)).unwrap().iter().zip([0.0, 2.0, 5.0])
        {
            let cut = |k| run.cut(k, Balance { ward: true, min_size }, &Job::new(1)).unwrap();
            for k in 2..=5 {
                let pairs: BTreeSet<_> = cut(k).into_iter().zip(cut(k - 1)).collect();
                assert!(pairs.iter().map(|pair| pair.0).eq(0..k as u32));
            }
        }
    }
}

#[test]
fn average_linkage_always_merges_the_closest_pair() {
    for seed in 0..60 {
        let mut rng = Rng::with_seed(seed);
        let (n, balance) = (rng.usize(1..25), Balance { ward: rng.bool(), min_size: rng.u8(..4).into() });
        let pairs = (0..n).flat_map(|i| (0..i).map(move |j| (i, j)));
        let edges: Vec<_> = pairs.map(|(i, j)| (i, j, rng.f32())).filter(|edge| edge.2 > 0.85).collect();
        let arcs = edges.iter().flat_map(|&(i, j, w)| [(i, (j as u32, w)), (j, (i as u32, w))]);
        let activity: Vec<[f32; 2]> = (0..n).map(|_| [0.1 + rng.f32(), rng.f32()]).collect();
        let graph = Weighted {
            edges: Cow::Owned(Lists::grouped(n, arcs)),
            activity: Cow::Owned(activity.iter().map(|&own| (0..).zip(own)).collect()),
            n_periods: 2,
        };
        let mut labels: Vec<usize> = (0..n).collect();
        for [gone, kept] in average_linkage(&graph, &vec![1.0; n], balance, &Job::new(1)).unwrap() {
            let members = |a: usize| (0..n).filter(|&i| labels[i] == a).collect::<Vec<_>>();
            let closeness = |a: usize, b: usize| {
                let between =
                    edges.iter().filter(|edge| [[a, b], [b, a]].contains(&[labels[edge.0], labels[edge.1]]));
                let volume =
                    |a: usize, t: usize| members(a).iter().map(|&i| f64::from(activity[i][t])).sum::<f64>();
                between.map(|edge| f64::from(edge.2)).sum::<f64>()
                    * balance.factor(members(a).len() as f64, members(b).len() as f64)
                    / (volume(a, 0) * volume(b, 0) + volume(a, 1) * volume(b, 1))
            };
            let (gone, kept) = (gone as usize, kept as usize);
            let mut joined =
                edges.iter().map(|edge| (labels[edge.0], labels[edge.1])).filter(|pair| pair.0 != pair.1);
            assert!(joined.all(|(a, b)| closeness(a, b) <= closeness(gone, kept) * (1.0 + 1e-9)));
            labels.iter_mut().filter(|label| **label == gone).for_each(|label| *label = kept);
        }
        assert!(labels.iter().all(|&label| label == labels[0]));
    }
}

#[test]
fn k_means_ends_with_each_point_at_its_nearest_centre_and_the_best_run_first() {
    for seed in 0..40 {
        let mut rng = Rng::with_seed(seed);
        let (n, width, k) = (rng.usize(20..200), rng.usize(1..12), rng.usize(1..7));
        let rows: Vec<f32> = (0..n * width).map(|_| rng.f32()).collect();
        let settings = KMeans { runs: 3, sample: 30, tolerance: 0.0, max_steps: 500, seed };
        let mut last = 0.0;
        for labels in k_means(rows.clone(), width, k, settings, &Job::new(2)).unwrap() {
            let distance = |i: usize, group: u32| {
                let members: Vec<_> = (0..n).filter(|&j| labels[j] == group).collect();
                let mean = |c: usize| {
                    members.iter().map(|j| rows[j * width + c]).sum::<f32>() / members.len() as f32
                };
                (0..width).map(|c| (rows[i * width + c] - mean(c)).powi(2)).sum::<f32>()
            };
            assert!(
                (0..n)
                    .all(|i| (0..k as u32).all(|group| distance(i, labels[i]) <= distance(i, group) + 1e-4))
            );
            let squares: f32 = (0..n).map(|i| distance(i, labels[i])).sum();
            assert!(squares >= std::mem::replace(&mut last, squares) - 1e-3);
        }
        let alike = k_means(vec![1.0; n * width], width, k, settings, &Job::new(1)).unwrap();
        assert!((0..k as u32).all(|group| alike[0].contains(&group)));
    }
}

#[test]
fn the_consensus_mends_the_errors_of_each_run_and_counts_the_votes() {
    for seed in 0..20 {
        let mut rng = Rng::with_seed(seed);
        let (k, n) = (rng.u32(2..20), 300);
        let truth: Vec<u32> = (0..n).map(|node| node % k).collect();
        let errors: Vec<Vec<u32>> =
            (0..15).map(|_| (0..n).map(|_| u32::from(rng.u8(..10) == 0)).collect()).collect();
        let renamed = |(shift, errors): (u32, &Vec<u32>)| {
            truth.iter().zip(errors).map(|(a, b)| (a + b + shift) % k).collect()
        };
        let runs: Vec<Vec<u32>> = (0..).zip(&errors).map(renamed).collect();
        let labels = consensus(&runs, k as usize, 2, 20, &Job::new(2)).unwrap();
        let pairs: BTreeSet<_> = labels.iter().zip(&truth).collect();
        assert!(pairs.iter().map(|pair| *pair.0).eq(0..k));
        for (node, share) in support(&runs, &labels, k as usize).unwrap().into_iter().enumerate() {
            assert_eq!(share, errors.iter().filter(|own| own[node] == 0).count() as f32 / 15.0);
        }
    }
}
