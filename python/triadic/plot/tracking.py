"""The picture of communities over time."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .._checks import plural
from .._extras import require
from ..community import Tracking
from ..data.times import spell_time
from .bands import lay_out
from .style import GREY, Axes, colours, prepare

#: Only this many communities, the largest, get a band of their own, and only this many periods a tick.
MAX_BANDS = 20
MAX_TICKS = 10
#: Half the width of a period's bar.
BAR = 0.12


def _ribbons(flows: pd.DataFrame) -> NDArray[np.float64]:
    """Return a polygon for each flow."""
    ends = flows[["start"]].to_numpy(), flows[["end"]].to_numpy()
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
    order, sizes, tops, table, height = lay_out(tracking, MAX_BANDS)

    ax = prepare(ax, (8, 4.8))
    palette = np.array(
        [
            *np.array(colours(len(order)))[np.argsort(np.argsort(order))],
            require("matplotlib.colors", "plot", "plotting").to_rgb(GREY),
        ]
    )
    polygons = require("matplotlib.collections", "plot", "plotting").PolyCollection
    ax.add_collection(
        polygons(_ribbons(table), facecolors=palette[table["before"]], alpha=0.45, linewidths=0)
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
    reach, others = 0.52 * height, all_sizes.shape[1] - len(order)
    grey = f"\nThe last band holds {others:,} smaller {'ones' if others > 1 else 'one'}" if others else ""
    ax.set(xlim=(-0.4, len(periods) - 0.6), ylim=(reach, -reach), yticks=[], title="Communities over time")
    ax.set(
        xlabel=f"Start of the period{grey}",
        ylabel=f"The tallest column has {plural(int(sizes.sum(axis=1).max()), 'node')}",
    )
    ax.spines["left"].set_visible(False)
    return ax
