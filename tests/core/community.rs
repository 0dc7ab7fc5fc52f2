use std::collections::BTreeMap;

use fastrand::Rng;
use triadic::community::{Padded, Stack, Ties, Triangles, dense_groups, refine, slice_sums, times_block};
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
        let ties =
            Ties::new(&case.projection, &vec![1.0; graph.n_edges()], &counts, seed, &case.job).unwrap();
        assert!(dense_groups(&ties, 3, seed, &case.job).unwrap().contains(&2));
        let triangles = Triangles { moving: true, scored: true };
        let fit =
            refine(&ties, (0..case.n).map(|node| node % 3).collect(), 3, triangles, 20, &case.job).unwrap();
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
        assert!((fit.edges - gain).abs() < 1e-6);
        let recounted = refine(&ties, fit.labels.clone(), 3, triangles, 0, &case.job).unwrap();
        assert!((fit.triangles - recounted.triangles).abs() < 1e-6);
    }
}
