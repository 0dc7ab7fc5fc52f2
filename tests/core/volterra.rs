use std::collections::BTreeMap;

use triadic::job::Shard;
use triadic::solver::{Logistic, Loss, Newton, Penalty, Squared, Stop};
use triadic::volterra::{Design, Method, Problem, Settings, fit};

use crate::{Case, Set, case};

const PENALTY: Penalty = Penalty { l1: 0.05, ridge: 0.1 };

const STOP: Stop = Stop { tolerance: 1e-7, max_steps: 500 };

fn settings(order: usize, penalty: Penalty) -> Settings {
    Settings { order, penalty, method: Method::Newton, stop: STOP, shard: Shard::WHOLE }
}

fn designs(case: &Case, order: usize, mut check: impl FnMut(u32, Design<1>)) {
    let weights = [case.projection.group_weights(f64::INFINITY, None)];
    let problem = Problem::new(&case.projection, &weights, settings(order, PENALTY), &case.job).unwrap();
    let mut designer = problem.designer();
    for id in 0..case.n {
        if let Some(design) =
            problem.design(&mut designer, case.projection.graph.rank(id) as usize, &case.job).unwrap()
        {
            check(id, design);
        }
    }
}

#[test]
fn a_design_has_one_row_for_each_distinct_intersection() {
    for (case, order) in (0..90).map(|seed| (case(seed, 12, 40), 1 + seed as usize % 3)) {
        let neighbors = case.neighbors();
        designs(&case, order, |id, design| {
            let mut expected = BTreeMap::from([(Set::new(), (0.0, 0.0))]);
            for group in &case.groups {
                let row = expected.entry(group & &neighbors[id as usize]).or_default();
                *row = (row.0 + 1.0, row.1 + f64::from(group.contains(&id)));
            }
            assert_eq!(design.pattern.n_rows(), expected.len());
            let ids = |column: &u32| {
                design.terms[*column as usize].nodes().map(|u| case.projection.graph.id(u)).collect::<Set>()
            };
            for (row, columns) in design.pattern.rows().enumerate() {
                let members: Set = columns.iter().flat_map(ids).collect();
                assert_eq!(expected[&members], (design.trials[0][row][0], design.hits[0][row][0]));
                let subsets =
                    (1..1_u32 << members.len()).filter(|bits| bits.count_ones() as usize <= order).count();
                assert_eq!(
                    (columns.len(), columns.iter().map(ids).collect::<std::collections::BTreeSet<_>>().len()),
                    (subsets, subsets)
                );
            }
        });
    }
}

#[test]
fn the_loss_and_its_derivatives_match_a_plain_sum() {
    let mut rng = fastrand::Rng::with_seed(0);
    for case in (0..30).map(|seed| case(seed, 12, 40)) {
        designs(&case, 2, |_, design| {
            let n = design.terms.len();
            let [theta, vector] = [(); 2].map(|()| (0..n).map(|_| 4.0 * rng.f64() - 2.0).collect::<Vec<_>>());
            let (mut value, mut expected) = (0.0, [vec![0.0; n], vec![0.0; n], vec![0.0; n]]);
            for ((row, [trials]), [hits]) in design.pattern.rows().zip(&design.trials[0]).zip(&design.hits[0])
            {
                let columns = || row.iter().map(|&column| column as usize).chain([0]);
                let z: f64 = columns().map(|column| theta[column]).sum();
                let p = 1.0 / (1.0 + (-z).exp());
                value += trials * z.exp().ln_1p() - hits * z;
                for column in columns() {
                    expected[0][column] += trials * p - hits;
                    expected[1][column] += trials * p * (1.0 - p);
                    expected[2][column] +=
                        trials * p * (1.0 - p) * columns().map(|other| vector[other]).sum::<f64>();
                }
            }
            let mut loss = Logistic::new(&design.pattern, &design.trials[0], &design.hits[0]);
            let mut found = [vec![0.0; n], vec![0.0; n], vec![0.0; n]];
            assert!((loss.expand(theta.as_chunks().0, found[0].as_chunks_mut().0)[0] - value).abs() < 1e-9);
            loss.hessian_outline(found[1].as_chunks_mut().0, &mut vec![[0.0]; n]);
            loss.hessian_times(vector.as_chunks().0, found[2].as_chunks_mut().0);
            assert!(
                found.iter().flatten().zip(expected.iter().flatten()).all(|(a, b)| (a - b).abs() < 1e-10)
            );
        });
    }
}

fn assert_optimal(loss: &mut impl Loss<1, Rough = f64>, n: usize, penalty: Penalty, case: &Case) {
    let (mut theta, mut gradient) = (vec![[0.0]; n], vec![[0.0]; n]);
    assert!(Newton::default().minimize(loss, penalty, STOP, &mut theta, &case.job).unwrap().is_some());
    loss.gradient(&theta, &mut gradient);
    for ([theta], [gradient]) in theta.into_iter().zip(gradient) {
        let smooth = gradient + penalty.ridge * theta;
        let violation = if theta == 0.0 {
            smooth.abs() - penalty.l1
        } else {
            (smooth + penalty.l1 * theta.signum()).abs()
        };
        assert!(violation < 1e-6);
    }
}

#[test]
fn newton_meets_the_optimality_conditions_of_both_losses() {
    for case in (0..30).map(|seed| case(seed, 12, 60)) {
        designs(&case, 2, |_, design| {
            let n = design.terms.len();
            let mut loss = Logistic::new(&design.pattern, &design.trials[0], &design.hits[0]);
            for penalty in [PENALTY, Penalty { l1: 0.0, ridge: 1.0 }, Penalty { l1: 0.3, ridge: 0.0 }] {
                assert_optimal(&mut loss, n, penalty, &case);
            }
            let (mut gram, mut correlations) = (vec![0.0; n * n], vec![0.0; n]);
            for (column, row) in gram.chunks_mut(n).enumerate() {
                let unit: Vec<f64> = (0..n).map(|other| f64::from(other == column)).collect();
                design.pattern.gram_times(&design.trials[0], unit.as_chunks().0, row.as_chunks_mut().0);
            }
            design.pattern.transposed_times(&design.hits[0], correlations.as_chunks_mut().0);
            assert_optimal(&mut Squared::new(&gram, &correlations).unwrap(), n, PENALTY, &case);
        });
    }
}

#[test]
fn weightings_fitted_together_get_the_kernels_that_each_gets_alone() {
    for (case, seed) in (0..24).map(|seed| (case(seed, 12, 60), seed as usize)) {
        let (projection, job) = (&case.projection, &case.job);
        let half_lives = &[f64::INFINITY, 0.3, 0.002, 0.1, 1.0][..2 + seed % 4];
        let weights: Vec<_> = half_lives.iter().map(|&own| projection.group_weights(own, None)).collect();
        let settings = settings(2 + seed / 12, [PENALTY, Penalty { l1: 0.0, ridge: 1.0 }][seed / 4 % 2]);
        let together = fit(projection, &weights, settings, job).unwrap();
        assert!(together.converged);
        for (weighting, own) in weights.chunks(1).enumerate() {
            let alone = fit(projection, own, settings, job).unwrap();
            for order in 0..=settings.order {
                let (terms, values) = together.table(&projection.graph, order, weighting, job).unwrap();
                let expected = alone.table(&projection.graph, order, 0, job).unwrap();
                assert_eq!(terms, expected.0);
                assert!(values.iter().zip(expected.1).all(|(a, b)| (a - b).abs() < 1e-4));
            }
        }
    }
}
