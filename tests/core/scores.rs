use std::sync::Arc;

use fastrand::Rng;
use triadic::baselines::{Local, Measure};
use triadic::features::{Description, Features, Outline, Scope};
use triadic::lists::Lists;
use triadic::propose::{Cliques, Kind, Query};
use triadic::scorer::{Linear, Scorer, score_ids};
use triadic::select::{sample, tally, top};

use crate::{Set, case, case_of, dense_case};

#[test]
fn neighbour_scores_match_set_operations() {
    for seed in 0..14 {
        let case = if seed < 12 { case(seed, 3000, 2500) } else { dense_case(seed, 150) };
        let (neighbors, mut rng) = (case.neighbors(), Rng::with_seed(seed));
        let projection = &case.projection;
        let measures = vec![Measure::CommonNeighbors, Measure::Jaccard, Measure::AdamicAdar];
        let scorer = Local::new(Arc::clone(projection), measures, &case.job).unwrap();
        for size in [3, 4] {
            let group = |_| {
                case.groups[rng.usize(..case.groups.len())]
                    .iter()
                    .copied()
                    .chain([0, 1, 2, 3])
                    .take(size)
                    .collect::<Set>()
            };
            let mut sets: Vec<Set> = (0..200).map(group).filter(|set| set.len() == size).collect();
            // A run of sets with one pivot, as an enumeration gives them.
            let ranks = |last: u32| (0..size as u32 - 1).chain([last]).map(|rank| projection.graph.id(rank));
            sets.extend((size as u32..case.n.min(150)).map(|last| ranks(last).collect()));
            let ids: Vec<u32> = sets.iter().flatten().copied().collect();
            let scores = score_ids(&scorer, &projection.graph, &ids, size, &case.job).unwrap();
            for (set, scores) in sets.iter().zip(scores.rows()) {
                let union: Set = set.iter().flat_map(|&i| &neighbors[i as usize]).copied().collect();
                let common: Vec<_> =
                    union.iter().filter(|j| set.iter().all(|&i| neighbors[i as usize].contains(j))).collect();
                let rarity: f64 =
                    common.iter().map(|&&j| (neighbors[j as usize].len() as f64).ln().recip()).sum();
                assert_eq!(
                    (scores[0], scores[1]),
                    (common.len() as f64, common.len() as f64 / union.len().max(1) as f64)
                );
                assert!((scores[2] - rarity).abs() <= 1e-6 * rarity);
            }
        }
    }
}

#[test]
fn streaming_agrees_with_scoring_a_list() {
    for seed in 0..40 {
        let (case, mut rng) = (case(seed, 40, 120), Rng::with_seed(seed));
        let (graph, size) = (&case.projection.graph, 3 + seed as usize % 2);
        let features = Arc::new(Features::of_graph(&case.history(), &case.job).unwrap());
        let weights: Vec<f64> = (0..features.width()).map(|_| rng.f64() - 0.5).collect();
        let scorer = Linear::new(features.clone(), weights.clone(), 1.0).unwrap();
        let search = Cliques::new(&case.projection, Query::new(size, Kind::Open)).unwrap();
        let ids = search.list(&case.job).unwrap();
        let mut scores = score_ids(&scorer, graph, &ids, size, &case.job).unwrap().column(0).to_vec();
        for (row, score) in
            score_ids(&*features, graph, &ids, size, &case.job).unwrap().rows().into_iter().zip(&scores)
        {
            assert!((1.0 + row.iter().zip(&weights).map(|(x, w)| x * w).sum::<f64>() - score).abs() < 1e-4);
        }

        scores.sort_by(|a, b| b.total_cmp(a));
        assert_eq!(top(&search, &scorer, 7, &case.job).unwrap().scores, scores[..scores.len().min(7)]);
        let mut levels: Vec<f64> = scores.iter().rev().step_by(5).copied().collect();
        levels.dedup();
        let mut expected = vec![0; 2 * levels.len() + 1];
        for score in &scores {
            expected[levels
                .iter()
                .map(|level| usize::from(level < score) + usize::from(level <= score))
                .sum::<usize>()] += 1;
        }
        assert_eq!(tally(&search, &scorer, &levels, &case.job).unwrap(), expected);
    }
}

#[test]
fn a_list_is_described_as_the_enumeration_is() {
    for case in (0..30).map(|seed| case(seed, 30, 60)) {
        let (history, graph) = (case.history(), &case.projection.graph);
        let ids = Cliques::new(&case.projection, Query::new(3, Kind::OpenAndWedges))
            .unwrap()
            .list(&case.job)
            .unwrap();
        let streamed =
            score_ids(&Features::of_graph(&history, &case.job).unwrap(), graph, &ids, 3, &case.job).unwrap();
        let sets = ids
            .chunks(3)
            .map(|set| set.iter().copied())
            .collect::<Lists<u32>>()
            .renumbered(|id| graph.rank(id));
        let outline = Outline::new(&sets, Scope::Streamed, &case.job).unwrap();
        let findings = outline.look_up(&history, &case.job).unwrap();
        let listed = Description::new(outline, findings, &history.nodes, &case.job)
            .unwrap()
            .matrix(&case.job)
            .unwrap();
        assert_eq!(streamed.iter().map(|&value| value as f32).collect::<Vec<_>>(), listed);
    }
}

#[test]
fn a_sample_is_uniform_even_where_nodes_look_alike() {
    // 34,220 triangles in one group, and 4,060 in another.
    let case = case_of(0, 90, vec![(0..60).collect(), (60..90).collect()]);
    let source = Cliques::new(&case.projection, Query::new(3, Kind::All)).unwrap();
    let drawn = sample(&case.projection, &source, 2000, &case.job).unwrap();
    assert_eq!(drawn.n_sets, 38_280);
    assert!((170..255).contains(&drawn.rows.chunks(4).filter(|row| row[0] >= 60).count()));
}
