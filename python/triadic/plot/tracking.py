"""The picture of communities over time."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .._checks import plural
from ..community import Tracking
from ..data.times import spell_time
from .bands import lay_out
from .style import BESIDE, GREY, Axes, colours, legend, matplotlib, prepare, short

#: Only this many communities, the largest, get a band of their own, and only this many periods a tick.
MAX_BANDS = 20
MAX_TICKS = 10
#: Half the width of a period's bar.
BAR = 0.12
#: A band that never has this share of the height has no room for its number.
MIN_NUMBERED = 0.035


def _ribbons(flows: pd.DataFrame) -> NDArray[np.float64]:
    """Return a polygon for each flow."""
    ends = flows[["start"]].to_numpy(), flows[["end"]].to_numpy()
    steps = np.linspace(0, 1, 16)
    x = flows[["at"]].to_numpy() - 1 + BAR + (1 - 2 * BAR) * steps
    y = ends[0] + (ends[1] - ends[0]) * steps**2 * (3 - 2 * steps)
    return np.stack([np.c_[x, x[:, ::-1]], np.c_[y, y[:, ::-1] + flows[["nodes"]].to_numpy()]], axis=2)


def _period_names(periods: pd.Index) -> pd.Index:
    """Periods that follow the calendar are named by their year or month."""
    if (
        isinstance(periods, pd.DatetimeIndex)
        and (periods.is_month_start & (periods == periods.normalize())).all()
    ):
        return periods.strftime("%Y" if periods.is_year_start.all() else "%b %Y")
    scale = (periods[1:] - periods[:-1]).min() if len(periods) > 1 else None
    return pd.Index([spell_time(period, scale) for period in periods])


def _first_members(names: str) -> str:
    separator = "; " if "; " in names else ", "
    return separator.join(short(name, 20) for name in names.split(separator)[:2])


def flows(tracking: Tracking, *, ax: Axes | None = None) -> Axes:
    """Draw each community as a band through time, as thick as it has nodes, and the flows between them.

    A flow has the colour of the community that it leaves. The part of a bar without one is nodes that
    are new, or not seen again. The legend names each community's main members.
    """
    if not isinstance(tracking, Tracking):
        raise TypeError(f"flows draws the result of track, not {type(tracking).__name__}")
    all_sizes, periods = tracking.sizes.to_numpy(), tracking.periods
    order, sizes, tops, table, height = lay_out(tracking, MAX_BANDS)

    ax = prepare(ax, (9, 4.8))
    palette = np.array(
        [
            *np.array(colours(len(order)))[np.argsort(np.argsort(order))],
            matplotlib("colors").to_rgb(GREY),
        ]
    )
    polygons = matplotlib("collections").PolyCollection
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
    for own in np.flatnonzero(sizes[:, :-1].max(axis=0) >= MIN_NUMBERED * height):
        # The number goes where the band first has half of its greatest thickness.
        first = int(np.argmax(2 * sizes[:, own] >= sizes[:, own].max()))
        box = {"boxstyle": "round,pad=0.15", "facecolor": "white", "edgecolor": palette[own], "alpha": 0.9}
        ax.text(
            first,
            tops[first, own] + sizes[first, own] / 2,
            str(order[own]),
            ha="center",
            va="center",
            fontsize=8,
            bbox=box,
        )

    ticks = np.arange(0, len(periods), -(-len(periods) // MAX_TICKS))
    names = _period_names(periods)[ticks]
    ax.set_xticks(ticks, names, **{"rotation": 30, "ha": "right"} if max(map(len, names)) > 5 else {})
    reach, others = 0.52 * height, all_sizes.shape[1] - len(order)
    ax.set(xlim=(-0.4, len(periods) - 0.6), ylim=(reach, -reach), yticks=[], title="Communities over time")
    ax.set(
        xlabel="Start of the period",
        ylabel=f"The tallest column has {plural(int(sizes.sum(axis=1).max()), 'node')}",
    )
    ax.spines["left"].set_visible(False)
    main = tracking.summary()["main members"]
    entries = [f"{number}: {_first_members(main[number])}" for number in order]
    entries += [f"{others:,} smaller"] * bool(others)
    patches = [matplotlib("patches").Patch(color=colour) for colour in palette[: len(entries)]]
    legend(ax, patches, entries, title="Main members", title_fontsize=9, alignment="left", **BESIDE)
    return ax
