use std::collections::BTreeMap;

use fastrand::Rng;
use triadic::community::{
    Louvain, MotifGraph, Padded, Refinement, Stack, average_linkage, louvain_groups, refine, slice_sums,
    times_block,
};
use triadic::lists::Lists;
use triadic::propose::{Cliques, Kind, Query};

use crate::{case, dense_case};

#[test]
fn slice_sums_count_common_neighbours_by_group() {
    let mut rng = Rng::with_seed(0);
    let small = (0..60).map(|seed| (case(seed, 40, 80), 1 + seed as u32 % 11));
    for (case, k) in small.chain([(dense_case(0, 300), 1)]) {
        let (graph, neighbors) = (&case.projection.graph, case.neighbors());
        let labels: Vec<u32> = (0..case.n).map(|_| rng.u32(..k)).collect();
        let search = Cliques::new(&case.projection, Query::new(3, Kind::All)).unwrap();
        let triangles = search.triangles_by_edge(&case.job).unwrap();
        let sums = slice_sums(&case.projection, &triangles, &labels, k as usize, &case.job).unwrap();
        for ((u, v), sums) in graph.ends().zip(sums.iter()) {
            let mut expected = BTreeMap::new();
            for &w in neighbors[graph.id(u) as usize].intersection(&neighbors[graph.id(v) as usize]) {
                *expected.entry(labels[w as usize]).or_default() += 1;
            }
            assert_eq!(sums, expected.into_iter().collect::<Vec<(u32, u32)>>());
        }
    }
}

#[test]
fn the_stack_multiplies_every_slice() {
    for seed in 0..40 {
        let (case, mut rng) = (case(seed, 30, 40), Rng::with_seed(seed));
        let (n, width) = (case.n as usize, rng.usize(1..70));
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

#[test]
fn refinement_keeps_all_groups_and_reports_the_gain_of_its_result() {
    for seed in 0..40 {
        let case = case(seed, 60, 200);
        let graph = &case.projection.graph;
        if graph.n_edges() < 5 {
            continue;
        }
        let counts = Cliques::new(&case.projection, Query::new(3, Kind::All))
            .unwrap()
            .triangles_by_edge(&case.job)
            .unwrap();
        let motifs =
            MotifGraph::new(&case.projection, &vec![1.0; graph.n_edges()], &counts, seed, &case.job).unwrap();
        let louvain = Louvain { runs: 3, growth: 1.4, max_sweeps: 20, seed };
        assert!(louvain_groups(&motifs.edges, 3, louvain, &case.job).unwrap().contains(&2));
        let settings =
            Refinement { move_by_triangles: true, score_triangles: true, max_sweeps: 20, tolerance: 0.0 };
        let fit =
            refine(&motifs, (0..case.n).map(|node| node % 3).collect(), 3, settings, &case.job).unwrap();
        assert!((0..3).all(|group| fit.labels.contains(&group)));

        let mut table = [[0.0_f64; 3]; 3];
        let ends = || {
            graph.ends().map(|ends| <[u32; 2]>::from(ends).map(|u| fit.labels[graph.id(u) as usize] as usize))
        };
        for [a, b] in ends() {
            table[a][b] += 1.0;
            table[b][a] += 1.0;
        }
        let (degree, total) = (table.map(|row| row.iter().sum::<f64>()), 2.0 * graph.n_edges() as f64);
        let gain: f64 = ends().map(|[a, b]| (table[a][b] * total / degree[a] / degree[b]).ln()).sum();
        assert!((fit.edge_gain - gain).abs() < 1e-6);
        let recounted =
            refine(&motifs, fit.labels.clone(), 3, Refinement { max_sweeps: 0, ..settings }, &case.job)
                .unwrap();
        assert!((fit.triangle_gain - recounted.triangle_gain).abs() < 1e-6);
    }
}

#[test]
fn average_linkage_always_merges_the_closest_pair_until_none_is_joined() {
    for seed in 0..60 {
        let (case, mut rng) = (case(seed, 40, 60), Rng::with_seed(seed));
        let (n, k) = (case.n as usize, rng.usize(1..30));
        let edges: Vec<_> = case.projection.graph.ends().map(|(u, v)| (u, v, 0.1 + rng.f32())).collect();
        let arcs = edges.iter().flat_map(|&(u, v, w)| [(u as usize, (v, w)), (v as usize, (u, w))]);
        let mut labels: Vec<u32> = (0..n).map(|_| rng.u32(..k as u32)).collect();
        let (groups, merges) =
            (labels.clone(), average_linkage(&Lists::grouped(n, arcs), &labels, k, &case.job).unwrap());
        let closeness = |labels: &[u32]| {
            let (mut between, mut degrees) = (BTreeMap::new(), vec![0.0; k]);
            for &(u, v, weight) in &edges {
                let [a, b] = [u, v].map(|node| labels[node as usize]);
                degrees[a as usize] += f64::from(weight);
                degrees[b as usize] += f64::from(weight);
                if a != b {
                    *between.entry((a.min(b), a.max(b))).or_insert(0.0) += f64::from(weight);
                }
            }
            for (&(a, b), weight) in &mut between {
                *weight /= degrees[a as usize] * degrees[b as usize];
            }
            between
        };
        for pair in merges {
            let [a, b] = pair.map(|group| labels[groups.iter().position(|&own| own == group).unwrap()]);
            let all = closeness(&labels);
            assert!(all.values().all(|&other| other <= all[&(a.min(b), a.max(b))] * (1.0 + 1e-9)));
            labels.iter_mut().filter(|label| **label == b).for_each(|label| *label = a);
        }
        assert!(closeness(&labels).is_empty());
    }
}
