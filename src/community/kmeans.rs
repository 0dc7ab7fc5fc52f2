//! k-means, seeded by greedy k-means++ (Arthur and Vassilvitskii, 2007).
//!
//! A fit runs it dozens of times on few points and columns, where scikit-learn's overhead would be
//! most of the fit. Points are stored by columns, in tiles, so that vector lanes run across points.

use multiversion::multiversion;

use super::Random;
use crate::ensure;
use crate::error::Result;
use crate::hash::mix;
use crate::job::Job;

const TILE: usize = 32;

/// The settings of [`k_means`].
#[derive(Clone, Copy, Debug)]
pub struct KMeans {
    pub runs: usize,
    /// A run is seeded and iterated on this many points, before it goes on with all.
    pub sample: usize,
    /// Steps end once the sum of squares falls by less than this share.
    pub tolerance: f64,
    pub max_steps: usize,
    pub seed: u64,
}

struct Points {
    rows: Vec<f32>,
    width: usize,
    /// For each tile, its columns. The last tile is filled up with zeros.
    tiles: Vec<[f32; TILE]>,
}

impl Points {
    fn new(rows: Vec<f32>, width: usize) -> Self {
        let mut tiles = vec![[0.0; TILE]; (rows.len() / width).div_ceil(TILE) * width];
        for (point, row) in rows.chunks_exact(width).enumerate() {
            for (column, &value) in tiles[point / TILE * width..].iter_mut().zip(row) {
                column[point % TILE] = value;
            }
        }
        Self { rows, width, tiles }
    }

    fn len(&self) -> usize {
        self.rows.len() / self.width
    }

    fn row(&self, point: usize) -> &[f32] {
        &self.rows[point * self.width..][..self.width]
    }

    /// Each new centre is the best of a few points, drawn by their squared distance from the others.
    fn seeds(&self, k: usize, random: &mut Random, job: &Job) -> Result<Vec<f32>> {
        let (n, trials) = (self.len(), 2 + (k as f64).ln() as usize);
        let mut centres = self.row(random.below(n)).to_vec();
        let (mut labels, mut distances) = (vec![0; n], vec![f32::INFINITY; n]);
        approach(self, &centres, &mut labels, &mut distances);
        let (mut trial, mut best, mut running) = (distances.clone(), distances.clone(), vec![0.0; n]);
        for _ in 1..k {
            job.check()?;
            let mut total = 0.0;
            for (sum, &distance) in running.iter_mut().zip(&distances) {
                total += f64::from(distance);
                *sum = total;
            }
            let mut chosen = (0, f64::INFINITY);
            for _ in 0..trials {
                let target = random.unit() * total;
                let point = running.partition_point(|&sum| sum <= target).min(n - 1);
                trial.copy_from_slice(&distances);
                let squares = approach(self, self.row(point), &mut labels, &mut trial);
                if squares < chosen.1 {
                    chosen = (point, squares);
                    std::mem::swap(&mut trial, &mut best);
                }
            }
            centres.extend(self.row(chosen.0));
            std::mem::swap(&mut distances, &mut best);
        }
        Ok(centres)
    }

    /// Lloyd's iteration. Returns the labels, and their sum of squares.
    fn iterate(&self, centres: &mut [f32], settings: KMeans, job: &Job) -> Result<(Vec<u32>, f64)> {
        let (mut labels, mut distances, mut last) = (vec![0; self.len()], vec![0.0; self.len()], f64::MAX);
        for _ in 0..settings.max_steps.max(1) {
            job.check()?;
            distances.fill(f32::INFINITY);
            let squares = approach(self, centres, &mut labels, &mut distances);
            if squares >= (1.0 - settings.tolerance) * std::mem::replace(&mut last, squares) {
                break;
            }
            let (mut sums, mut sizes) = (vec![0.0; centres.len()], vec![0.0; centres.len() / self.width]);
            for (row, &label) in self.rows.chunks_exact(self.width).zip(&labels) {
                sizes[label as usize] += 1.0;
                for (sum, &x) in sums[label as usize * self.width..].iter_mut().zip(row) {
                    *sum += f64::from(x);
                }
            }
            for (at, (centre, sum)) in centres.iter_mut().zip(sums).enumerate() {
                if sizes[at / self.width] > 0.0 {
                    *centre = (sum / sizes[at / self.width]) as f32;
                }
            }
        }
        Ok((labels, last))
    }
}

/// Moves each point to any of the centres that is nearer than its squared distance so far, and
/// returns the sum of those distances.
#[multiversion(targets("x86_64+avx2"))]
fn approach(points: &Points, centres: &[f32], labels: &mut [u32], distances: &mut [f32]) -> f64 {
    let mut total = 0.0;
    let outputs = labels.chunks_mut(TILE).zip(distances.chunks_mut(TILE));
    for (tile, (labels, distances)) in points.tiles.chunks_exact(points.width).zip(outputs) {
        let (mut nearest, mut least) = ([0; TILE], [0.0; TILE]);
        least[..distances.len()].copy_from_slice(distances);
        for (label, centre) in (0..).zip(centres.chunks_exact(points.width)) {
            let mut squares = [0.0; TILE];
            for (column, &x) in tile.iter().zip(centre) {
                for (square, y) in squares.iter_mut().zip(column) {
                    *square += (x - y) * (x - y);
                }
            }
            for lane in 0..TILE {
                let is_nearer = squares[lane] < least[lane];
                nearest[lane] = if is_nearer { label } else { nearest[lane] };
                least[lane] = if is_nearer { squares[lane] } else { least[lane] };
            }
        }
        labels.copy_from_slice(&nearest[..labels.len()]);
        distances.copy_from_slice(&least[..distances.len()]);
        let sums: [f32; 8] = std::array::from_fn(|lane| least[lane..].iter().step_by(8).sum());
        total += f64::from(sums.iter().sum::<f32>());
    }
    total
}

/// Gives each empty group a point of the largest.
fn fill_empty(labels: &mut [u32], k: usize) {
    let mut sizes = vec![0_usize; k];
    for &label in &*labels {
        sizes[label as usize] += 1;
    }
    while let Some(empty) = sizes.iter().position(|&size| size == 0) {
        let largest = (0..k).max_by_key(|&group| sizes[group]).unwrap_or(0);
        let last = labels.iter().rposition(|&label| label as usize == largest).unwrap_or(0);
        (labels[last], sizes[empty]) = (empty as u32, 1);
        sizes[largest] -= 1;
    }
}

/// Returns each run's labels, the least sum of squares first. `rows` is row-major, with `width`
/// columns. A run has exactly `k` groups, even if fewer points than that are distinct.
pub fn k_means(rows: Vec<f32>, width: usize, k: usize, settings: KMeans, job: &Job) -> Result<Vec<Vec<u32>>> {
    ensure!(width > 0 && (1..=rows.len() / width).contains(&k), "k-means needs a point for each group");
    let points = Points::new(rows, width);
    let run = |(): &mut (), run: usize| {
        let mut random = Random(mix(mix(settings.seed) ^ run as u64));
        let mut centres;
        if points.len() > 2 * settings.sample.max(1) {
            let drawn = (0..settings.sample.max(1)).flat_map(|_| points.row(random.below(points.len())));
            let sample = Points::new(drawn.copied().collect(), width);
            centres = sample.seeds(k, &mut random, job)?;
            sample.iterate(&mut centres, settings, job)?;
        } else {
            centres = points.seeds(k, &mut random, job)?;
        }
        let (mut labels, squares) = points.iterate(&mut centres, settings, job)?;
        fill_empty(&mut labels, k);
        Ok((labels, squares))
    };
    let mut runs = job.map(settings.runs, || (), run)?;
    runs.sort_by(|a, b| a.1.total_cmp(&b.1));
    Ok(runs.into_iter().map(|run| run.0).collect())
}
