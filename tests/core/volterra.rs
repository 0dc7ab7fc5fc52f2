use std::collections::BTreeMap;

use triadic::job::Shard;
use triadic::solver::{Logistic, Loss, Newton, Penalty, Squared, Stop};
use triadic::volterra::{Design, Problem};

use crate::{Case, Set, case};

const PENALTY: Penalty = Penalty { l1: 0.05, ridge: 0.1 };

fn designs(case: &Case, order: usize, mut check: impl FnMut(u32, Design)) {
    let weights = [case.projection.group_weights(f64::INFINITY, None)];
    let problem = Problem::new(&case.projection, order, &weights, PENALTY, Shard::WHOLE).unwrap();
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
                assert_eq!(expected[&members], (design.trials[0][row], design.hits[0][row]));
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
            for ((row, trials), hits) in design.pattern.rows().zip(&design.trials[0]).zip(&design.hits[0]) {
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
            assert!((loss.expand(&theta, &mut found[0]) - value).abs() < 1e-9);
            loss.hessian_diagonal(&mut found[1]);
            loss.hessian_times(&vector, &mut found[2]);
            assert!(
                found.iter().flatten().zip(expected.iter().flatten()).all(|(a, b)| (a - b).abs() < 1e-10)
            );
        });
    }
}

fn assert_optimal(loss: &mut impl Loss, n: usize, penalty: Penalty, case: &Case) {
    let (mut theta, mut gradient) = (vec![0.0; n], vec![0.0; n]);
    let stop = Stop { tolerance: 1e-7, max_steps: 500 };
    assert!(Newton::default().minimize(loss, penalty, stop, &mut theta, &case.job).unwrap().is_some());
    loss.gradient(&theta, &mut gradient);
    for (theta, gradient) in theta.into_iter().zip(gradient) {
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
                design.pattern.gram_times(&design.trials[0], &unit, row);
            }
            design.pattern.transposed_times(&design.hits[0], &mut correlations);
            assert_optimal(&mut Squared::new(&gram, &correlations).unwrap(), n, PENALTY, &case);
        });
    }
}
