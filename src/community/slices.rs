//! Slice sums of the triangle tensor: for each edge, its common neighbours in each group.

use foldhash::fast::RandomState;
use hashbrown::HashMap;

use super::check_labels;
use crate::data::graph::{Graph, triangles_by_edge_and_label};
use crate::data::projection::Projection;
use crate::error::Result;
use crate::job::Job;
use crate::lists::Lists;
use crate::propose::{Cliques, Kind, Query, Source};
use crate::{NONE, ensure};

/// Each edge's `(group, count)` pairs, ascending and without zeros.
pub fn slice_sums(graph: &Graph, labels: &[u32], n_groups: usize, job: &Job) -> Result<Lists<(u32, u32)>> {
    check_labels(labels, graph.n_nodes(), n_groups)?;
    triangles_by_edge_and_label(graph, &graph.by_rank(labels).collect::<Vec<_>>(), n_groups, job)
}

/// Counts the feed-forward loops (source → middle → target, and source → target) on each edge.
///
/// `arcs` says for each edge whether its first end points to the second, and the reverse. Returns
/// ascending rows of the edge; the place of the loop's third node, 0 to 2 from source to target; that
/// node's label; and the count.
pub fn feed_forward_sums(
    projection: &Projection,
    arcs: &[[bool; 2]],
    labels: &[u32],
    job: &Job,
) -> Result<Vec<[u32; 4]>> {
    let graph = &projection.graph;
    ensure!(arcs.len() == graph.n_edges() && labels.len() == graph.n_nodes(), "each edge needs its arcs");
    let labels: Vec<u32> = graph.by_rank(labels).collect();
    let search = Cliques::new(projection, Query::new(3, Kind::All))?;
    let tables = search.fold(job, HashMap::<[u32; 3], u32, RandomState>::default, |table, sets| {
        for (nodes, &[uv, uw, vw]) in sets.triangles() {
            let opposite = [vw, uw, uv];
            let points = |from: usize, to: usize| {
                arcs[opposite[3 - from - to] as usize][usize::from(nodes[from] > nodes[to])]
            };
            for [a, b, c] in [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]] {
                if points(a, b) && points(b, c) && points(a, c) {
                    for (place, third) in (0..).zip([a, b, c]) {
                        *table.entry([opposite[third], place, labels[nodes[third] as usize]]).or_default() +=
                            1;
                    }
                }
            }
        }
        Ok(())
    })?;
    let mut cells: Vec<_> = tables.into_iter().flatten().collect();
    job.sort(&mut cells);
    let sum = |same: &[([u32; 3], u32)]| {
        let [edge, place, label] = same[0].0;
        [edge, place, label, same.iter().map(|cell| cell.1).sum()]
    };
    Ok(cells.chunk_by(|a, b| a.0 == b.0).map(sum).collect())
}

/// Symmetric matrices on one graph, stacked into one; those that are mostly empty lose their empty
/// rows. One product with it multiplies them all.
#[derive(Debug)]
pub struct Stack<T> {
    /// For each slice, the nodes of its rows.
    pub nodes: Lists<u32>,
    pub rows: Lists<(u32, T)>,
}

impl<T: Copy + Default + Send + Sync> Stack<T> {
    /// Takes each slice's `(edge, value)` pairs.
    pub fn new(n_nodes: usize, ends: &[[u32; 2]], slices: &Lists<(u32, T)>, job: &Job) -> Result<Self> {
        ensure!(
            ends.as_flattened().iter().all(|&node| (node as usize) < n_nodes),
            "an edge has an unknown end"
        );
        ensure!(
            slices.items().iter().all(|entry| (entry.0 as usize) < ends.len()),
            "a slice has an unknown edge"
        );
        let parts = job.map(
            slices.len(),
            || vec![NONE; n_nodes],
            |row_of, slice| {
                let mut nodes = Vec::new();
                for &node in slices[slice].iter().flat_map(|entry| &ends[entry.0 as usize]) {
                    if std::mem::replace(&mut row_of[node as usize], 0) == NONE {
                        nodes.push(node);
                    }
                }
                // Picking rows out of a product costs more than a few empty ones.
                if 2 * nodes.len() > n_nodes {
                    nodes = (0..n_nodes as u32).collect();
                }
                nodes.sort_unstable();
                for (row, &node) in (0..).zip(&nodes) {
                    row_of[node as usize] = row;
                }
                let entries = slices[slice].iter().flat_map(|&(edge, value)| {
                    let [i, j] = ends[edge as usize];
                    [(row_of[i as usize] as usize, (j, value)), (row_of[j as usize] as usize, (i, value))]
                });
                let rows = Lists::grouped(nodes.len(), entries);
                for &node in &nodes {
                    row_of[node as usize] = NONE;
                }
                Ok((nodes, rows))
            },
        )?;
        let (nodes, rows): (Vec<_>, _) = parts.into_iter().unzip();
        Ok(Self { nodes: nodes.into_iter().collect(), rows: Lists::concat(rows) })
    }
}
