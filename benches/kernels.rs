//! Times the hot kernels on one thread. Throughput is in triangles or in design entries.

use std::hint::black_box;
use std::sync::Arc;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use triadic::data::events::Events;
use triadic::data::projection::Projection;
use triadic::data::sets::Sets;
use triadic::features::Features;
use triadic::history::{Decay, History, Timeline};
use triadic::job::{Job, Shard};
use triadic::propose::{Cliques, Kind, Query, Source, count_triangles};
use triadic::scorer::{Linear, Scorer};
use triadic::select::top;
use triadic::solver::{Logistic, Loss, Newton, Penalty, Stop};
use triadic::volterra::{Method, Problem, Settings};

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
    let (projection, job) = (Arc::new(tags()), Job::new(1));
    let count = || count_triangles(&projection, Shard::WHOLE, &job).unwrap();
    let search = Cliques::new(&projection, Query::new(3, Kind::All)).unwrap();
    let decay = Decay { half_lives: [f32::INFINITY, 0.2, 0.04, 0.008], floors: [0.1; 4] };
    let history =
        History::new(Arc::clone(&projection), &Timeline::new(&projection.ages, None, decay).unwrap(), &job);
    let features = Arc::new(Features::of_graph(&history.unwrap(), &job).unwrap());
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
        bencher.iter(|| top(&search, &ranker, 100, &job).unwrap());
    });
    group.finish();
}

fn volterra(criterion: &mut Criterion) {
    let (projection, job, penalty) = (tags(), Job::new(1), Penalty { l1: 0.0, ridge: 1.0 });
    let weights = [f64::INFINITY, 0.25, 0.06].map(|half_life| projection.group_weights(half_life, None));
    let stop = Stop { tolerance: 1e-4, max_steps: 100 };
    let settings = Settings { order: 2, penalty, method: Method::Newton, stop, shard: Shard::WHOLE };
    let problem = Problem::<4>::new(&projection, &weights, settings, &job).unwrap();
    let (mut designer, node, incident) = (problem.designer(), 1500, projection.graph.incident());
    let mut build =
        || designer.build(node, incident[node as usize].iter().rev().map(|edge| edge.0), &job).unwrap();
    let design = build();
    let mut loss = Logistic::<f32, 4>::new(&design.pattern, &design.trials[0], &design.hits[0]);
    let zeros = vec![[0.0; 4]; design.terms.len()];
    let (mut gradient, mut newton) = (zeros.clone(), Newton::default());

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
