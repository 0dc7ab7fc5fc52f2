"""Pictures of back-tests."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from ..predict import Backtest, CompletionBacktest
from ..predict.backtesting.results import Cut
from .style import BLUE, DARK, GREY, ORANGE, PLAIN, Axes, colours, legend, percent_axis, prepare, short

#: Curves are thinned to this many points.
MAX_POINTS = 2000
#: The methods that are shown apart from the baselines.
OWN = {"ranker", "ranker_wedges", "forecaster", "completer"}


def _curves(result: Backtest, names: Iterable[str] | None) -> tuple[dict[str, pd.DataFrame], Cut]:
    """Return the curves, by default of the four best methods, and the cut that they are of."""
    if not result.n_closures:
        raise ValueError(" ".join(result.notes))
    cut, curves = [cut for cut in result.cuts if cut.n_closures][-1], {}
    for name in result.table.index[:4] if names is None else names:
        curve = result.curve(name)
        # The last step is that of all sets which the method did not list.
        curve = curve[:-1] if cut.rankings[name].n_missed else curve
        curves[name] = curve[:: -(1 + len(curve) // MAX_POINTS)][::-1]
    return curves, cut


def precision_recall(
    result: Backtest, methods: Iterable[str] | None = None, *, ax: Axes | None = None
) -> Axes:
    """Draw, for the best methods, the share of picks that met against the share of meetings found.

    In a back-test over all sets, a curve ends with the last set that its method listed.
    """
    (curves, cut), ax = _curves(result, methods), prepare(ax)
    lines = []
    for curve, colour in zip(curves.values(), colours(len(curves)), strict=True):
        heights = [*curve.precision[:1], *curve.precision] or [0]
        lines += ax.step([0, *curve.recall], heights, where="pre", color=colour)
    lines.append(ax.axhline(cut.n_closures / cut.n_candidates, color=GREY, linestyle="--"))
    ax.set(
        title="Precision and recall",
        xlabel=f"Found, of the {cut.n_closures:,} that met (recall)",
        ylabel="Picks that met (precision)",
        xlim=(0, min(1, ax.get_xlim()[1])),
        ylim=(0, None),
    )
    percent_axis(ax.xaxis)
    percent_axis(ax.yaxis)
    legend(ax, lines, [*map(short, curves), "chance"], loc="upper right")
    return ax


def roc(result: Backtest, methods: Iterable[str] | None = None, *, ax: Axes | None = None) -> Axes:
    """Draw, for the best methods, the share of meetings found against the share of false alarms.

    In a back-test over all sets, that share is tiny, and has a logarithmic axis.
    """
    (curves, cut), ax = _curves(result, methods), prepare(ax)
    lines, end = [], [] if cut.over_all_sets else [1]
    for curve, colour in zip(curves.values(), colours(len(curves)), strict=True):
        lines += ax.plot([0, *curve.false_positive_rate, *end], [0, *curve.recall, *end], color=colour)
    chance = np.linspace(0, ax.dataLim.x1, 100)
    lines += ax.plot(chance, chance, color=GREY, linestyle="--")
    ax.set(title="ROC curves", xlabel="Picked, of those that did not meet", ylabel="Found, of those that met")
    if cut.over_all_sets:
        ax.set(xscale="log", xlim=(0.5 / cut.n_candidates, None), ylim=(0, None))
    else:
        ax.set(xlim=(0, 1), ylim=(0, 1.02))
        percent_axis(ax.xaxis)
    percent_axis(ax.yaxis)
    legend(
        ax, lines, [*map(short, curves), "chance"], loc="upper left" if cut.over_all_sets else "lower right"
    )
    return ax


def methods(result: Backtest | CompletionBacktest, *, ax: Axes | None = None) -> Axes:
    """Compare the methods, with 95% intervals: by lift, or for completion by mean reciprocal rank."""
    table = result.table[::-1]
    if isinstance(result, CompletionBacktest):
        value, low, high = (table.mrr + 1.96 * side * table.error for side in (0, -1, 1))
    elif result.n_closures:
        value, low, high = table.lift, table.lift_low, table.lift_high
    else:
        raise ValueError(" ".join(result.notes))
    ax, rows = prepare(ax, (6, 1.3 + 0.27 * len(table))), np.arange(len(table))
    tints = [ORANGE if name in OWN else BLUE for name in table.index]
    ax.hlines(rows, low, high, color=tints, alpha=0.45, linewidth=3)
    ax.scatter(value, rows, color=tints, zorder=3)
    ax.set_yticks(rows, [short(name) for name in table.index], **PLAIN)
    for row, own in enumerate(value):
        text = f"{own:,.0f}" if own >= 100 else f"{own:#.3g}"
        ax.text(1.02, row, text, transform=ax.get_yaxis_transform(), va="center", color=DARK)
    ax.set(title="Methods compared, with 95% intervals", ylim=(-0.6, len(table) - 0.4))
    if isinstance(result, CompletionBacktest):
        ax.set(xlabel="Mean reciprocal rank of the hidden member", xlim=(0, None))
        return ax
    ax.axvline(1, color=GREY, linestyle="--")
    ax.set_xlabel("Lift: times as good as chance (dashed)")
    # Few closures leave upper bounds that would squeeze all else against the axis.
    ax.set(**{"xscale": "log"} if high.max() > 100 else {"xlim": (0, None)})
    if high.max() < 1e5:
        ax.xaxis.set_major_formatter("{x:,g}")
    return ax
