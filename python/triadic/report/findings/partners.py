"""Each node's likely partners, for the search: those that it has been with, and new ones.

A table has a row for each `node` and `partner`, in the order to show them.
"""

import numpy as np
import pandas as pd
from scipy import sparse

from ...data.internal import nodes_of
from ...predict import Completer
from .activity import Activity, Counts, most_first
from .forecasts import Forecast
from .pairs import entries_of, in_common, ranks_within, strongest

#: A table's rows for one node, and in all; the latter keeps the page small.
PER_NODE = 5
MAX_ROWS = 120_000
#: About this many new pairs are scored, and at most this many for one node.
MAX_SCORED = 300_000
MAX_CANDIDATES = 40
#: New partners are looked for through this many of each node's closest ones.
N_CLOSEST = 8


def _trimmed(table: pd.DataFrame, by: str, weights: Counts) -> pd.DataFrame:
    """If there are too many rows, every node keeps its first before any keeps its second."""
    nodes = table["node"].to_numpy()
    ranks = ranks_within(nodes, table[by].to_numpy())
    kept = np.lexsort((-weights[nodes], ranks))[: min(MAX_ROWS, np.count_nonzero(ranks < PER_NODE))]
    return table.iloc[kept[np.lexsort((ranks[kept], nodes[kept]))]]


def neighbours(adjacency: sparse.csr_array) -> pd.DataFrame:
    """Return the neighbours with the heaviest edges, and of equals those with the most neighbours."""
    degrees = np.diff(adjacency.indptr).astype(np.intp)
    entries = strongest(adjacency, PER_NODE, 1 + 1e-12 * degrees).tocoo()
    table = pd.DataFrame({"node": entries.row, "partner": entries.col, "weight": entries.data})
    return _trimmed(table.iloc[most_first(degrees[entries.col])], "weight", degrees)


def usual_partners(completer: Completer, together: sparse.csr_array, activity: Activity) -> pd.DataFrame:
    """Return who is likeliest to be there too, with the number of events `together`."""
    nodes, asked = nodes_of(completer.events_), np.flatnonzero(np.diff(together.indptr))
    asked = asked[most_first(activity.total[asked])[:MAX_ROWS]]
    count = min(PER_NODE, -(-MAX_ROWS // len(asked)))
    found = completer.suggest_many(nodes.labels[asked, None], count, among=nodes.labels[activity.allowed])
    a, b = asked[found["group"]], nodes.positions(found["node"].to_numpy())
    counts = entries_of(together, a, b).astype(np.intp)
    table = pd.DataFrame({"node": a, "partner": b, "chance": found["score"], "together": counts})
    return _trimmed(table[counts > 0], "chance", activity.total)


def new_partners(pairs: Forecast, together: sparse.csr_array, activity: Activity) -> pd.DataFrame:
    """Return the likeliest first meetings, with `n_common` partners and the `closest` of those."""
    a, b = _candidates(pairs, together, activity)
    chances = pairs.predictor.decision_function(nodes_of(pairs.predictor.events_).frame(np.c_[a, b]))
    table = pd.DataFrame({"node": np.r_[a, b], "partner": np.r_[b, a], "chance": np.tile(chances, 2)})
    table = _trimmed(table, "chance", activity.lately)
    common = in_common(together, table["node"].to_numpy(), table["partner"].to_numpy())
    return table.assign(n_common=common.count, closest=common.closest)


def _candidates(pairs: Forecast, together: sparse.csr_array, activity: Activity) -> tuple[Counts, Counts]:
    """The best of all pairs leave most nodes out. So each gets its partners' partners, and the busiest."""
    n = together.shape[0]
    width = int(np.clip(MAX_SCORED // n, 2, MAX_CANDIDATES))
    recency = activity.lately + 0.25
    closest = (strongest(together, N_CLOSEST, recency) @ sparse.diags_array(recency)).sqrt()
    near = (closest @ closest).tocoo()
    is_new = (near.row != near.col) & (entries_of(together, near.row, near.col) == 0)
    rows, columns = near.row[is_new], near.col[is_new]
    best = ranks_within(rows, near.data[is_new]) < width
    busiest = most_first(activity.lately * activity.allowed)[: width // 2]
    a = np.r_[rows[best], pairs.listed[:, 0], np.repeat(np.arange(n), len(busiest))].astype(np.intp)
    b = np.r_[columns[best], pairs.listed[:, 1], np.tile(busiest, n)].astype(np.intp)
    a, b = np.divmod(pd.unique(np.minimum(a, b) * n + np.maximum(a, b)), n)
    is_new = (a != b) & (entries_of(together, a, b) == 0) & activity.allowed[a] & activity.allowed[b]
    return a[is_new], b[is_new]
