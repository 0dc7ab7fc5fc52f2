"""Where the bands of communities lie through time, for the picture and for the report."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..community import Tracking

#: The room between two bands, as a share of the tallest column.
GAP = 0.025


class Bands(NamedTuple):
    """Lengths count nodes, downwards from the middle of each column."""

    #: The community of each band, from the top. One more band holds all other communities.
    order: list[int]
    #: Periods × bands.
    sizes: NDArray[np.intp]
    tops: NDArray[np.float64]
    #: The `nodes` that leave band `before` at height `start`, and in period `at` reach `after` at `end`.
    flows: pd.DataFrame
    #: The tallest column, with its gaps.
    height: float


def lay_out(tracking: Tracking, max_bands: int, with_rest: bool = True) -> Bands:
    """Give the largest communities a band each. Unless it is `with_rest`, the last band is empty."""
    all_sizes = tracking.sizes.to_numpy()
    order = _order(tracking, np.argsort(-all_sizes.sum(axis=0), kind="stable")[:max_bands].tolist())
    bands = np.full(all_sizes.shape[1], len(order))
    bands[order] = np.arange(len(order))
    sizes = np.c_[all_sizes[:, order], all_sizes[:, bands == len(order)].sum(axis=1) * with_rest]
    heights = sizes + GAP * sizes.sum(axis=1).max() * (sizes > 0)
    tops = np.cumsum(heights, axis=1) - heights - heights.sum(axis=1, keepdims=True) / 2
    flows = pd.DataFrame(
        {
            "at": tracking.periods.get_indexer(tracking.flows["period"]),
            "before": bands[tracking.flows["before"]],
            "after": bands[tracking.flows["after"]],
            "nodes": tracking.flows["nodes"],
        }
    )
    flows = flows[with_rest | (flows[["before", "after"]].max(axis=1) < len(order))]
    flows = flows.groupby(["at", "before", "after"], as_index=False).sum()
    # Flows leave and reach a bar in the order of their other ends.
    for end, own, other, shift in (("start", "before", "after", 1), ("end", "after", "before", 0)):
        ordered = flows.sort_values(["at", own, other])
        offsets = (ordered.groupby(["at", own])["nodes"].cumsum() - ordered["nodes"]).sort_index()
        flows[end] = tops[flows["at"] - shift, flows[own]] + offsets.to_numpy()
    return Bands(order, sizes, tops, flows, float(heights.sum(axis=1).max()))


def _order(tracking: Tracking, shown: list[int]) -> list[int]:
    """Put each community beside the one that it split from or merges into, so that few flows cross."""
    order = sorted(shown)
    for change in tracking.changes.itertuples():
        if change.kind in {"split", "merge"}:
            (whole,), parts = (
                (change.before, change.after) if change.kind == "split" else (change.after, change.before)
            )
            for part in parts:
                if part != whole and part in order and whole in order:
                    order.remove(part)
                    order.insert(order.index(whole) + 1, part)
    return order
