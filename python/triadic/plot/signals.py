"""Pictures of a fitted `GraphVolterra`."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import reverse_cuthill_mckee

from .._checks import plural, whole_number
from ..data.internal import nodes_of
from ..predict.sets import to_rows
from ..signals import GraphVolterra
from .style import (
    BLUE,
    DARK,
    GREY,
    ORANGE,
    PLAIN,
    Axes,
    Points,
    caption,
    legend,
    matplotlib,
    prepare,
    short,
    time_axis,
)

#: A forecast is shown after this many times as many rows of the past, and at least `MIN_PAST`.
PAST_PER_STEP, MIN_PAST = 5, 60
_ARROW = {"arrowstyle": "-|>", "connectionstyle": "arc3,rad=0.15", "shrinkA": 5, "shrinkB": 5, "color": BLUE}


def signal_graph(model: GraphVolterra, links: int = 25, triples: int = 3, *, ax: Axes | None = None) -> Axes:
    """Draw the strongest `links` of `graph_` as arrows, and the strongest `triples` of `interactions`."""
    graph = model.graph_
    effects = graph.adjacency.tocoo()
    strongest = np.argsort(-effects.data, kind="stable")[: whole_number("links", links)]
    arcs, corners = np.column_stack(effects.coords)[strongest], np.empty((0, 3), np.uint32)
    if whole_number("triples", triples) and model.order > 1:
        corners = to_rows(model.interactions(3)[:triples], nodes_of(graph))
    shown = np.union1d(arcs, corners).astype(np.intp)
    if not len(shown):
        raise ValueError("no signal explains another, so there are no links to draw")
    pairs = shown.searchsorted(np.concatenate([arcs, corners[:, :2], corners[:, 1:]]))
    joined = sparse.csr_array((np.ones(len(pairs)), tuple(pairs.T)), (len(shown), len(shown)))
    # This order keeps linked signals close, so that few arrows cross the ring.
    shown = shown[reverse_cuthill_mckee(joined)]
    points = np.zeros((len(graph), 2))
    points[shown] = _ring(len(shown))

    ax = prepare(ax, (7, max(4.5, 1.5 + 0.18 * len(shown))))
    for ends, effect in zip(points[arcs], effects.data[strongest], strict=True):
        share = effect / effects.data.max()
        style = {
            "linewidth": 0.6 + 2.4 * share,
            "mutation_scale": 10 + 6 * share,
            "alpha": 0.45 + 0.5 * share,
        }
        ax.add_patch(matplotlib("patches").FancyArrowPatch(*ends, **_ARROW, **style))
    for rank, triple in enumerate(points[corners]):
        # Triples that share members would otherwise have their numbers in one place.
        hub = 0.6 * triple.mean(axis=0) + 0.25 * _ring(len(corners))[rank]
        for corner in triple:
            ax.plot(*np.c_[hub, corner], color=ORANGE, linewidth=1.2, linestyle=":")
        box = {"boxstyle": "circle,pad=0.25", "facecolor": "white", "edgecolor": ORANGE}
        ax.text(*hub, str(rank + 1), ha="center", va="center", fontsize=9, bbox=box)
    ax.scatter(*points[shown].T, s=36, color=DARK, zorder=3)
    for (x, y), name in zip(points[shown], graph.nodes[shown].tolist(), strict=True):
        side = "left" if x > 0 else "right"
        ax.text(x + 0.06 * np.sign(x), y, short(name), ha=side, va="center", fontsize=9, **PLAIN)
    ax.set(xlim=(-1.3, 1.3), ylim=(-1, 1), title="Which signals explain which")
    hidden = plural(effects.nnz - len(arcs), "weaker link"), plural(len(graph) - len(shown), "other signal")
    caption(
        ax,
        "An arrow leads from a signal to one that it helps to explain, which need not be a cause.",
        *["Numbers join the triples that act together most strongly."] * bool(len(corners)),
        *[f"Not shown: {' and '.join(own for own in hidden if own[0] != '0')}."]
        * (effects.nnz > len(arcs) or len(graph) > len(shown)),
    )
    return ax


def _ring(count: int) -> Points:
    """Return points down the right of a circle and up its left, a line of text apart."""
    sides = [(1, -(-count // 2)), (-1, count // 2)]
    y = np.concatenate([side * (1 - (2 * np.arange(own) + 1) / max(own, 1)) for side, own in sides])
    return np.c_[np.repeat([1, -1], [own for _, own in sides]) * np.sqrt(1 - y**2), y]


def signal_forecast(
    model: GraphVolterra,
    X: Any,
    steps: int = 10,
    node: Hashable | None = None,
    *,
    level: float = 0.95,
    exog: Any = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw the end of one signal of `X`, by default the first, and its forecast with an interval.

    `steps`, `level` and `exog` are as for `forecast_interval`.
    """
    column = 0 if node is None else int(nodes_of(model.graph_).find(pd.Index([node]).to_numpy())[0])
    name = model.nodes_[column]
    parts = [X, model.forecast(X, steps, exog), *model.forecast_interval(X, steps, exog, level=level)]
    past, future, low, high = (
        part[name] if isinstance(part, pd.DataFrame) and name in part else pd.DataFrame(part).iloc[:, column]
        for part in parts
    )
    times = past.index.append(future.index)
    times = times.to_timestamp() if isinstance(times, pd.PeriodIndex) else times
    times = pd.DatetimeIndex(times) if times.inferred_type == "date" else times
    if times.dtype.kind not in "iufM" or not times.is_monotonic_increasing or not times.is_unique:
        times = pd.RangeIndex(len(times))

    ax, now = prepare(ax, (7, 3.5)), len(past)
    start = max(0, now - max(PAST_PER_STEP * steps, MIN_PAST))
    last = past.iloc[-1]
    handles = [
        *ax.plot(times[start:now], past.iloc[start:], color=BLUE),
        *ax.plot(times[now - 1 :], [last, *future], color=ORANGE),
        ax.fill_between(times[now - 1 :], [last, *low], [last, *high], color=ORANGE, alpha=0.2, linewidth=0),
    ]
    ax.axvline(times[now - 1], color=GREY, linestyle=":", linewidth=1)
    time_axis(ax, times)
    ax.set_title(
        f"Forecast of {short(name, 40) if isinstance(X, pd.DataFrame) else f'signal {name}'}", **PLAIN
    )
    names = ["observed", "forecast", f"{100 * level:g}% interval"]
    legend(ax, handles, names, loc="upper center", bbox_to_anchor=(0.5, -0.12), ncols=3, fontsize=9)
    return ax
