"""Counting and listing triangles, against igraph and NetworKit. The peers' graphs are built beforehand."""

from functools import partial

import networkit
import numpy as np
from scipy import sparse

import triadic as td
from benches.common import fresh, load, show, timed, to_igraph


def sparse_graph() -> td.Graph:
    """Five million edges among a million shuffled nodes with unequal degrees."""
    graph = td.simulate.group_events(10**6, 2_320_000, 1000, rng=0).to_graph()
    order = np.random.default_rng(0).permutation(len(graph))
    return td.as_graph(graph.adjacency[order][:, order])


def counting(name: str, graph: td.Graph) -> dict[str, object]:
    adjacency = graph.adjacency
    other = networkit.Graph(len(graph))
    other.addEdges(tuple(np.array(sparse.triu(adjacency).nonzero(), np.uint64)))
    other.indexEdges()
    ours, counts = timed(partial(td.count_triangles, n_jobs=1), lambda: fresh(graph))
    kit, scores = timed(lambda: networkit.sparsification.TriangleEdgeScore(other).run())
    assert sum(scores.scores()) == 3 * counts.total
    igraph = timed(to_igraph(adjacency).transitivity_undirected)[0]
    times = {"Triadic": ours, "igraph": igraph, "NetworKit": kit, "ratio": min(igraph, kit) / ours}
    return {"graph": name, "edges": graph.n_edges, "triangles": counts.total, **times}


def main() -> None:
    networkit.setNumberOfThreads(1)
    graphs = {name: load(name).to_graph() for name in ("tags-ask-ubuntu", "congress-bills")} | {
        "sparse": sparse_graph()
    }
    show("Counting, one thread (seconds)", [counting(name, graph) for name, graph in graphs.items()])

    igraph, rows = timed(to_igraph(graphs["tags-ask-ubuntu"].adjacency).list_triangles)[0], []
    for n_jobs in (1, None):
        ours = timed(
            partial(td.triangles, kind="open", n_jobs=n_jobs), lambda: fresh(load("tags-ask-ubuntu"))
        )[0]
        rows.append({"threads": n_jobs or "all", "Triadic": ours, "igraph": igraph, "ratio": igraph / ours})
    # Events keep their projection, as igraph keeps its graph.
    ours = timed(partial(td.triangles, load("tags-ask-ubuntu"), kind="open"))[0]
    rows.append({"threads": "all, graph built", "Triadic": ours, "igraph": igraph, "ratio": igraph / ours})
    show("Listing the open triangles of tags-ask-ubuntu, from events (seconds)", rows)


if __name__ == "__main__":
    main()
