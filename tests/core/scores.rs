use std::sync::Arc;

use fastrand::Rng;
use triadic::cliques::{Kind, Query, Search, list, top};
use triadic::scores::{Features, Linear, Local, Measure, Scorer, score_ids, tally};

use crate::{Set, case, dense_case};

#[test]
fn neighbour_scores_match_set_operations() {
    for seed in 0..14 {
        let case = if seed < 12 { case(seed, 3000, 2500) } else { dense_case(seed, 150) };
        let (neighbors, mut rng) = (case.neighbors(), Rng::with_seed(seed));
        let projection = Arc::new(case.projection);
        let measures = vec![Measure::CommonNeighbors, Measure::Jaccard, Measure::AdamicAdar];
        let scorer = Local::new(Arc::clone(&projection), measures, &case.job).unwrap();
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
        let features = Arc::new(Features::new(&case.projection, &case.job).unwrap());
        let weights: Vec<f64> = (0..features.width()).map(|_| rng.f64() - 0.5).collect();
        let scorer = Linear::new(features.clone(), weights.clone(), 1.0).unwrap();
        let search = Search::new(&case.projection, Query::new(size, Kind::Open)).unwrap();
        let ids = list(&search, &case.job).unwrap();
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
