//! The features of a piece's pairs, which depend on all other colours too.

use bytemuck::Zeroable;

use crate::data::graph::Graph;
use crate::error::Result;
use crate::features::{Features, Pair};
use crate::history::{Nodes, Overlap, Sums, Ties, tie_weights};
use crate::job::{Job, Shard};

/// The part of the pairs' overlaps that runs through the nodes of one colour. `ties` must hold every
/// pair of one of their ends with such a node.
pub fn overlaps_through(
    nodes: &Nodes,
    pairs: &[[u32; 2]],
    ties: (&[[u32; 2]], &[Sums]),
    colour: Shard,
    job: &Job,
) -> Result<Vec<Overlap>> {
    let both_ways = ties.0.iter().zip(ties.1).flat_map(|(&[u, v], sums)| [(u, v, sums), (v, u, sums)]);
    let towards = both_ways.filter(|tie| colour.contains(tie.1 as usize));
    let ties: Vec<_> = towards.map(|(u, w, sums)| (u, w, tie_weights(sums))).collect();
    let key = |u: u32| (nodes.each[u as usize].degree, u);
    let by_rank: Vec<_> = pairs.iter().map(|&[u, v]| if key(u) < key(v) { (u, v) } else { (v, u) }).collect();
    Ties::towards(nodes, &ties).overlaps(&by_rank, job)
}

/// Puts the rows of pairs of ids in the order of a graph's edges.
pub fn piece_features(
    graph: &Graph,
    nodes: &Nodes,
    blocks: &[(Vec<[u32; 2]>, Vec<Pair>)],
    job: &Job,
) -> Result<Features> {
    let mut by_edge = vec![Pair::zeroed(); graph.n_edges() + 1];
    for (ends, rows) in blocks {
        job.check()?;
        for (&[u, v], &row) in ends.iter().zip(rows) {
            by_edge[graph.edge(graph.rank(u), graph.rank(v)) as usize] = row;
        }
    }
    by_edge.pop();
    Features::new(nodes, graph.ids(), by_edge, job)
}
