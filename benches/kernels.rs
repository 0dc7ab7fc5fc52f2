//! Times the hot kernels on one thread. Throughput is in triangles or in design entries.

use std::hint::black_box;
use std::sync::Arc;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use triadic::cliques::{self, Kind, Query, Search, Sets, Shard};
use triadic::events::Events;
use triadic::job::Job;
use triadic::projection::Projection;
use triadic::scores::{Features, Linear, Scorer};
use triadic::solver::{Logistic, Loss, Newton, Penalty, Stop};
use triadic::volterra::Problem;

/// Like tags: a few hubs, a long tail, and groups of two to five.
fn tags() -> Projection {
    let (mut rng, job, n) = (fastrand::Rng::with_seed(0), Job::new(1), 2000);
    let mut group =
        |_| (0..rng.usize(2..6)).map(|_| (rng.f64().powi(4) * f64::from(n)) as u32).collect::<Vec<_>>();
    let times: Vec<i64> = (0..60_000).collect();
    let (events, _) = Events::new(n as usize, &times.iter().map(&mut group).collect(), &times, &job).unwrap();
    Projection::new(&events, times.len(), &job).unwrap()
}

fn enumeration(criterion: &mut Criterion) {
    let (projection, job) = (tags(), Job::new(1));
    let count = || cliques::count(&projection, Shard::WHOLE, &job).unwrap();
    let search = Search::new(&projection, Query::new(3, Kind::All)).unwrap();
    let features = Arc::new(Features::new(&projection, &job).unwrap());
    let ranker = Linear::new(features.clone(), vec![1.0; features.width()], 0.0).unwrap();

    let add = |count: &mut usize, sets: &Sets| {
        *count += sets.len();
        Ok(())
    };

    let mut group = criterion.benchmark_group("enumeration");
    group.sample_size(20).throughput(Throughput::Elements(count().total));
    group.bench_function("count", |bencher| bencher.iter(count));
    group.bench_function("stream", |bencher| {
        bencher.iter(|| search.fold(&job, || 0, add).unwrap());
    });
    group.bench_function("rank", |bencher| {
        bencher.iter(|| cliques::top(&search, &ranker, 100, &job).unwrap());
    });
    group.finish();
}

fn volterra(criterion: &mut Criterion) {
    let (projection, job, penalty) = (tags(), Job::new(1), Penalty { l1: 0.0, ridge: 1.0 });
    let weights = [projection.group_weights(f64::INFINITY, None)];
    let problem = Problem::new(&projection, 2, &weights, penalty, Shard::WHOLE).unwrap();
    let (mut designer, node, incident) = (problem.designer(), 1500, projection.graph.incident());
    let mut build = || designer.build(node, incident[node as usize].iter().map(|edge| edge.0), &job).unwrap();
    let design = build();
    let mut loss = Logistic::new(&design.pattern, &design.trials[0], &design.hits[0]);
    let (zeros, mut gradient) = (vec![0.0; design.terms.len()], vec![0.0; design.terms.len()]);
    let (mut newton, stop) = (Newton::default(), Stop { tolerance: 1e-4, max_steps: 100 });

    let mut group = criterion.benchmark_group("volterra");
    group.throughput(Throughput::Elements(design.pattern.rows().map(|row| row.len() as u64).sum()));
    group.bench_function("design", |bencher| bencher.iter(&mut build));
    group.bench_function("gradient", |bencher| {
        bencher.iter(|| loss.gradient(black_box(&zeros), &mut gradient));
    });
    group.bench_function("solver", |bencher| {
        bencher.iter(|| newton.minimize(&mut loss, penalty, stop, &mut zeros.clone(), &job).unwrap());
    });
    group.finish();
}

criterion_group!(benches, enumeration, volterra);
criterion_main!(benches);
