"""Pictures of predicted sets."""

import re
import textwrap
from collections.abc import Hashable
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from .._checks import plural, whole_number
from ..data import Events
from ..data.internal import members_of, nodes_of
from ..data.labels import Codes
from ..predict import Explanation
from ..predict.explanation import percent
from ..predict.predictor import Predictor
from ..predict.sets import to_sets
from .style import (
    BLUE,
    CHARACTER,
    DARK,
    GREY,
    ORANGE,
    PLAIN,
    Axes,
    Points,
    caption,
    inches,
    legend,
    prepare,
    short,
    time_axis,
)

#: A larger group is shown by its most active members; past the second size, its lines bear no counts.
MAX_CORNERS, MAX_NUMBERED = 6, 3
#: The inches that a name is given across, and a set with its names down, at the full size of the font.
NAME_WIDTH, CELL_HEIGHT, FONT = 1.15, 1.9, 8.5
#: Up to this many distinct times, the events of one time are counted in writing.
MAX_COUNTED = 25
_SQUARE = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])


def history(explanation: Explanation, *, ax: Axes | None = None) -> Axes:
    """Draw when each pair of a set met."""
    pairs, meetings = explanation.pairs, explanation.meetings
    ax, marks = prepare(ax, (7, 1.6 + 0.45 * len(pairs))), []
    for alone, colour, shift in ((True, BLUE, -0.16), (False, ORANGE, 0.16)):
        own = meetings[(meetings["size"] == 2) == alone]
        style = {"marker": "|", "s": 90, "color": colour, "rasterized": len(own) > 2000}
        marks.append(ax.scatter(own.time, own.index + shift, **style))
        if meetings.time.nunique() <= MAX_COUNTED:
            for (row, time), count in own.groupby([own.index, "time"]).size().loc[lambda n: n > 1].items():
                place = {"xy": (time, row + shift), "xytext": (3, 0), "textcoords": "offset points"}
                ax.annotate(f"×{count}", **place, va="center", fontsize=8, color=colour)
    names = [
        f"{short(a, 20)} + {short(b, 20)}\n{plural(count, 'event') if count else 'never'}"
        for a, b, count in zip(pairs.a, pairs.b, pairs.events, strict=True)
    ]
    ax.set_yticks(range(len(pairs)), names, fontsize=9, **PLAIN)
    ax.set_yticks(np.arange(len(pairs)) - 0.5, minor=True)
    ax.tick_params(axis="y", which="both", length=0)
    ax.grid(axis="y", which="minor", color="#e5e5e5")
    if len(meetings):
        time_axis(ax, meetings.time)
    else:
        ax.set_xticks([])
    ax.set(ylim=(len(pairs) - 0.5, -1.1), title="When the pairs met")
    if explanation.horizon is not None and explanation.probability > 0:
        forecast = explanation.headline.rpartition(": ")[2]
        ax.set_xlabel(textwrap.fill(f"Forecast: {forecast}", 60), fontsize=9, color=DARK)
    options = {"ncols": 2, "borderaxespad": 0, "handletextpad": 0, "fontsize": 9}
    legend(ax, marks, ["the two alone", "with others"], loc="upper right", **options)
    return ax


def predictions(predictor: Predictor, k: int = 10, *, ax: Axes | None = None, **restrictions: Any) -> Axes:
    """Draw the top `k` sets side by side, each with its rank, its score and how often its pairs have met.

    `containing`, `among` and `across` are passed to `top`.
    """
    top, events = predictor.top(whole_number("k", k, 1, 100), **restrictions), predictor.events_
    if top.empty:
        raise ValueError("there are no candidates to draw")
    sets = to_sets(top, nodes_of(events))
    nodes, members = np.unique(sets.members, return_inverse=True)
    attendance, labels = _attendance(events, nodes), events.nodes[nodes].tolist()

    cell = np.array([NAME_WIDTH * (2 if sets.sizes.max() < 5 else 3), CELL_HEIGHT])
    n_rows = -(-len(top) // int(12 / cell[0]))
    ax = prepare(ax, (max(5, cell[0] * -(-len(top) // n_rows) + 0.2), cell[1] * n_rows + 1))
    ax.set_title(f"The top {plural(len(top), 'prediction')}")
    describe = getattr(predictor, "describe", None)
    caption(
        ax,
        *([describe()] if describe else []),
        "Lines count each pair's past events, and are dashed for none."
        if sets.sizes.max() <= MAX_NUMBERED
        else "A pair's line is thicker the more often it has met, and dashed if never.",
    )
    n_columns, n_rows, scale = _grid(len(top), inches(ax) / cell)
    ax.set(xlim=(0, n_columns), ylim=(n_rows, 0))
    spell = percent if getattr(predictor, "evidence_", 0) else "score {:.3g}".format
    for rank, own in enumerate(np.split(members, sets.offsets[1:-1].astype(np.intp))):
        activity = attendance[:, own].sum(axis=0)
        shown = own[np.sort(np.argsort(-activity, kind="stable")[:MAX_CORNERS])]
        heading = f"#{rank + 1}   {spell(top.score[rank])}"
        heading += f"  ({len(shown)} of {len(own):,} members)" * (len(own) > len(shown))
        origin = np.array([rank % n_columns, rank // n_columns], float)
        ax.fill(*(origin + 0.015 + 0.97 * _SQUARE).T, color="#f5f5f5", linewidth=0, zorder=0)
        ax.text(*(origin + 0.05), heading, va="top", weight="bold", fontsize=1.1 * FONT * scale)
        counts = (attendance[:, shown].T @ attendance[:, shown]).toarray()
        _draw_set(ax, origin, [labels[node] for node in shown], counts, cell[0], FONT * scale)
    return ax


def _attendance(events: Events, nodes: Codes) -> sparse.csc_array:
    """Return events × the given nodes, which ascend."""
    members = members_of(events)
    places = np.flatnonzero(np.isin(members, nodes))
    cells = np.searchsorted(np.cumsum(events.sizes), places, "right"), np.searchsorted(nodes, members[places])
    return sparse.csc_array((np.ones(len(places), np.int64), cells), (len(events), len(nodes)))


def _grid(count: int, room: Points) -> tuple[int, int, float]:
    """Return the columns and rows that leave cells the largest, and their scale. `room` is in cells."""
    rows = np.arange(1, count + 1)
    columns = -(-count // rows)
    scales = np.minimum(room[0] / columns, room[1] / rows)
    best = scales.argmax()
    return int(columns[best]), int(rows[best]), min(float(scales[best]), 1.2)


def _draw_set(
    ax: Axes, origin: Points, names: list[Hashable], counts: NDArray[np.int64], width: float, font: float
) -> None:
    """Draw a polygon in the unit square at `origin`, with half of its corners above and half below."""
    corners = []
    n_above = len(names) // 2
    for own, side in ((names[:n_above], -1), (names[n_above:][::-1], 1)):
        characters = int(0.92 * width / len(own) / (FONT * CHARACTER))
        row = []
        for index, name in enumerate(own):
            x, is_outer = 0.04 + 0.92 * (index + 0.5) / len(own), len(own) == 3 and index != 1
            row.append(origin + np.array([x, 0.565 + side * (0.12 if is_outer else 0.2)]))
            place = x + origin[0], row[-1][1] + side * 0.035
            align = {"ha": "center", "va": "top" if side > 0 else "bottom"}
            ax.text(*place, _two_lines(name, characters), **align, fontsize=font, linespacing=1.05, **PLAIN)
        corners += row[::-side]
    points = np.array(corners)
    ax.fill(*points.T, color=ORANGE, alpha=0.18, linewidth=0)
    for pair in combinations(range(len(names)), 2):
        ends, count = points[list(pair)], counts[pair]
        thickness = min(0.8 + 0.45 * np.log2(max(count, 1)), 4) * font / FONT
        ax.plot(*ends.T, color=GREY, linewidth=thickness, linestyle="-" if count else (0, (3, 3)))
        if count and len(names) <= MAX_NUMBERED:
            box = {"boxstyle": "round,pad=0.15", "facecolor": "white", "linewidth": 0}
            style = {"ha": "center", "va": "center", "fontsize": 0.9 * font, "color": DARK, "bbox": box}
            ax.text(*ends.mean(axis=0), f"{count:,}", **style)
    ax.scatter(*points.T, s=0.4 * font**2, color=BLUE, zorder=3)


def _two_lines(label: Hashable, width: int) -> str:
    """Break a long name, if possible between words or the parts of a path."""
    text = short(label, 2 * width)
    if len(text) <= width:
        return text
    breaks = [match.end() for match in re.finditer(r"[ /@_.,…-]", text)]
    fitting = [at for at in breaks if len(text) - width <= at <= width]
    folder, _, name = str(label).rpartition("/")
    if folder and name and not fitting:
        return f"{short(folder, width - 1)}/\n{short(name, width)}"
    at = max(fitting or [width], key=lambda at: (text[at - 1] in " /@", at))
    return f"{text[:at].rstrip()}\n{text[at:]}"
