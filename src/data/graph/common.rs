//! The common neighbours of each edge's ends, counted 64 at a time and never visited.
//!
//! The neighbours of the end with more of them are marked in a bitset, and the other end's are read
//! as its non-zero words. An edge thus costs at most its smaller degree, and one inside a large event
//! about a 64th of that.

use multiversion::multiversion;

use super::Graph;
use crate::error::Result;
use crate::job::Job;
use crate::lists::Lists;

/// A non-zero word of a bitset: its index and its bits.
pub type Block = (u32, u64);

/// Each rank's neighbours as ascending blocks, with a neighbour at the bit that `place` gives it.
pub fn neighbor_blocks(
    incident: &Lists<(u32, u32)>,
    place: impl Fn(u32) -> usize + Sync,
    job: &Job,
) -> Result<Lists<Block>> {
    let n_words = (0..incident.len() as u32).map(&place).max().unwrap_or(0) / 64 + 1;
    let scratch = || (vec![0_u64; n_words], vec![0; n_words + 1]);
    let parts = job.map_blocks(incident.len(), 256, scratch, |(words, used), nodes| {
        let mut blocks = Lists::default();
        for u in nodes {
            let mut count = 0;
            for bit in incident[u].iter().map(|edge| place(edge.0)) {
                used[count] = (bit / 64) as u32;
                count += usize::from(words[bit / 64] == 0);
                words[bit / 64] |= 1 << (bit % 64);
            }
            used[..count].sort_unstable();
            blocks
                .push(used[..count].iter().map(|&index| (index, std::mem::take(&mut words[index as usize]))));
        }
        Ok(blocks)
    })?;
    Ok(Lists::concat(parts))
}

/// Adds each edge to one of some states, with the blocks of its lower end and the words of its higher one.
/// Also returns each edge's turn among all.
fn fold_edges<S: Default + Send>(
    graph: &Graph,
    place: impl Fn(u32) -> usize + Sync,
    job: &Job,
    add: impl Fn(&mut S, &[Block], &[u64]) + Sync,
) -> Result<(Vec<S>, Vec<u32>)> {
    let (n, incident) = (graph.n_nodes(), graph.incident());
    let blocks = neighbor_blocks(&incident, &place, job)?;
    let n_words = (0..n as u32).map(place).max().unwrap_or(0) / 64 + 1;
    let earlier = |v: usize| &incident[v][..incident[v].len() - graph.later(v as u32).len()];
    let states = job.map_blocks(
        n,
        n.div_ceil(1024).max(16),
        || vec![0; n_words],
        |words, nodes| {
            let mut state = S::default();
            for v in nodes {
                job.check()?;
                blocks[v].iter().for_each(|&(index, bits)| words[index as usize] = bits);
                for &(u, _) in earlier(v) {
                    add(&mut state, &blocks[u as usize], words);
                }
                blocks[v].iter().for_each(|&(index, _)| words[index as usize] = 0);
            }
            Ok(state)
        },
    )?;
    let mut turns = vec![0; graph.n_edges()];
    (0..n).flat_map(earlier).zip(0..).for_each(|(&(_, edge), turn)| turns[edge as usize] = turn);
    Ok((states, turns))
}

/// For each edge, the number of its triangles.
pub fn triangles_by_edge(graph: &Graph, job: &Job) -> Result<Vec<u32>> {
    let add = |counts: &mut Vec<u32>, blocks: &[Block], words: &[u64]| counts.push(count(blocks, words));
    let (counts, turns) = fold_edges(graph, |u| u as usize, job, add)?;
    let counts = counts.concat();
    Ok(turns.into_iter().map(|turn| counts[turn as usize]).collect())
}

/// For each edge, the labels of its triangles' third nodes, ascending, and how often each occurs.
/// `labels` are by rank, and below `n_labels`.
pub fn triangles_by_edge_and_label(
    graph: &Graph,
    labels: &[u32],
    n_labels: usize,
    job: &Job,
) -> Result<Lists<(u32, u32)>> {
    // Each label gets words of its own.
    let members = Lists::grouped(n_labels, labels.iter().map(|&label| label as usize).zip(0_usize..));
    let (mut places, mut label_of_word) = (vec![0; labels.len()], Vec::new());
    for (label, members) in (0..).zip(members.iter()) {
        members.iter().zip(64 * label_of_word.len()..).for_each(|(&u, place)| places[u] = place);
        label_of_word.resize(label_of_word.len() + members.len().div_ceil(64), label);
    }
    let add = |(lists, sums): &mut (Lists<_>, Vec<_>), blocks: &[Block], words: &[u64]| {
        sums.resize(sums.len().max(blocks.len()), (0, 0));
        let count = count_by_label(blocks, words, &label_of_word, sums);
        lists.push(sums[..count].iter().copied());
    };
    let (parts, turns) = fold_edges(graph, |u| places[u as usize], job, add)?;
    Lists::concat(parts.into_iter().map(|part| part.0).collect()).gathered(&turns, job)
}

#[multiversion(targets("x86_64+popcnt"))]
fn count(blocks: &[Block], words: &[u64]) -> u32 {
    blocks.iter().map(|&(index, bits)| (bits & words[index as usize]).count_ones()).sum()
}

/// Writes the positive sums to the start of `sums`, without a branch, and returns their number.
#[multiversion(targets("x86_64+popcnt"))]
fn count_by_label(blocks: &[Block], words: &[u64], label_of_word: &[u32], sums: &mut [(u32, u32)]) -> usize {
    let (mut at, mut last, mut sum) = (0, 0, 0);
    for &(index, bits) in blocks {
        let label = label_of_word[index as usize];
        at += usize::from(label != last) * usize::from(sum > 0);
        sum = sum * u32::from(label == last) + (bits & words[index as usize]).count_ones();
        (sums[at], last) = ((label, sum), label);
    }
    at + usize::from(sum > 0)
}
