"""The picture of communities over time."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .._checks import plural
from .._extras import require
from ..community import Tracking
from ..data.times import spell_time
from .style import GREY, Axes, colours, prepare

#: Only this many communities, the largest, get a band of their own, and only this many periods a tick.
MAX_BANDS = 20
MAX_TICKS = 10
#: Half the width of a period's bar, and the room between two bands as a share of the tallest column.
BAR, GAP = 0.12, 0.025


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


def _ribbons(flows: pd.DataFrame, tops: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return a polygon for each flow. They leave and reach a bar in the order of their other ends."""
    ends = []
    for own, other, shift in (("before", "after", 1), ("after", "before", 0)):
        ordered = flows.sort_values(["at", own, other])
        offsets = (ordered.groupby(["at", own])["nodes"].cumsum() - ordered["nodes"]).sort_index()
        ends.append((tops[flows["at"] - shift, flows[own]] + offsets.to_numpy())[:, None])
    steps = np.linspace(0, 1, 16)
    x = flows[["at"]].to_numpy() - 1 + BAR + (1 - 2 * BAR) * steps
    y = ends[0] + (ends[1] - ends[0]) * steps**2 * (3 - 2 * steps)
    return np.stack([np.c_[x, x[:, ::-1]], np.c_[y, y[:, ::-1] + flows[["nodes"]].to_numpy()]], axis=2)


def flows(tracking: Tracking, *, ax: Axes | None = None) -> Axes:
    """Draw each community as a band through time, as thick as it has nodes, and the flows between them.

    A flow has the colour of the community that it leaves.
    """
    if not isinstance(tracking, Tracking):
        raise TypeError(f"flows draws the result of track, not {type(tracking).__name__}")
    all_sizes, periods = tracking.sizes.to_numpy(), tracking.periods
    order = _order(tracking, np.argsort(-all_sizes.sum(axis=0), kind="stable")[:MAX_BANDS].tolist())
    bands = np.full(all_sizes.shape[1], len(order))
    bands[order] = np.arange(len(order))
    sizes = np.c_[all_sizes[:, order], all_sizes[:, bands == len(order)].sum(axis=1)]
    heights = sizes + GAP * sizes.sum(axis=1).max() * (sizes > 0)
    tops = np.cumsum(heights, axis=1) - heights - heights.sum(axis=1, keepdims=True) / 2
    table = tracking.flows
    table = pd.DataFrame(
        {
            "at": periods.get_indexer(table["period"]),
            "before": bands[table["before"]],
            "after": bands[table["after"]],
            "nodes": table["nodes"],
        }
    )
    table = table.groupby(["at", "before", "after"], as_index=False).sum()

    ax = prepare(ax, (8, 4.8))
    palette = np.array(
        [
            *np.array(colours(len(order)))[np.argsort(np.argsort(order))],
            require("matplotlib.colors", "plot", "plotting").to_rgb(GREY),
        ]
    )
    polygons = require("matplotlib.collections", "plot", "plotting").PolyCollection
    ax.add_collection(
        polygons(_ribbons(table, tops), facecolors=palette[table["before"]], alpha=0.45, linewidths=0)
    )
    at, band = np.nonzero(sizes)
    corners = np.stack(
        [
            at[:, None] + BAR * np.array([-1, 1, 1, -1]),
            tops[at, band, None] + np.outer(sizes[at, band], [0, 0, 1, 1]),
        ],
        axis=2,
    )
    ax.add_collection(polygons(corners, facecolors=palette[band], linewidths=0))
    for own, number in enumerate(order):
        # The number goes where the band first has half of its greatest thickness.
        first = int(np.argmax(2 * sizes[:, own] >= sizes[:, own].max()))
        box = {"boxstyle": "round,pad=0.15", "facecolor": "white", "edgecolor": palette[own], "alpha": 0.9}
        ax.text(
            first,
            tops[first, own] + sizes[first, own] / 2,
            str(number),
            ha="center",
            va="center",
            fontsize=8,
            bbox=box,
        )

    ticks = np.arange(0, len(periods), -(-len(periods) // MAX_TICKS))
    scale = (periods[1:] - periods[:-1]).min() if len(periods) > 1 else None
    names = [spell_time(period, scale) for period in periods[ticks]]
    ax.set_xticks(ticks, names, **{"rotation": 30, "ha": "right"} if max(map(len, names)) > 7 else {})
    reach, others = 0.52 * heights.sum(axis=1).max(), all_sizes.shape[1] - len(order)
    grey = f"\nThe last band holds {others:,} smaller {'ones' if others > 1 else 'one'}" if others else ""
    ax.set(xlim=(-0.4, len(periods) - 0.6), ylim=(reach, -reach), yticks=[], title="Communities over time")
    ax.set(
        xlabel=f"Start of the period{grey}",
        ylabel=f"The tallest column has {plural(int(sizes.sum(axis=1).max()), 'node')}",
    )
    ax.spines["left"].set_visible(False)
    return ax
