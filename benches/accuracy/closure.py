"""Every method's lift on every data set, and the ranker against the best baseline in hindsight."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import triadic as td
from benches.common import WITH_BASELINES, geometric_mean, load, save_figure, show
from triadic.closure import HEURISTICS

BINS = [0, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1]


def against_baselines(result: td.closure.Backtest, events: td.Events, fraction: float) -> dict[str, float]:
    best = result.table.lift[result.table.index.isin(HEURISTICS)].max()
    without = td.backtest(events, {"without": td.ClosureRanker(volterra=False)}, fraction).table.lift.iloc[0]
    return {
        f"{fraction:.0%}": result.table.lift["ranker"] / best,
        f"{fraction:.0%}, no Volterra": without / best,
    }


def calibration(events: td.Events, fraction: float) -> pd.DataFrame:
    """Each candidate's probability, and whether it closed within the ranker's horizon."""
    past = events.split(fraction)[0]
    sets = td.triangles(past, "open")
    later = td.triangles(events.split(min(1, 1.25 * fraction))[0], "closed")
    closed = pd.MultiIndex.from_frame(sets.to_frame()).isin(pd.MultiIndex.from_frame(later.to_frame()))
    return pd.DataFrame({"predicted": td.ClosureRanker().fit(past).decision_function(sets), "closed": closed})


def pairwise() -> None:
    methods = {"volterra, pairwise estimates": td.VolterraClosure(solver="pairwise")}
    lifts = {name: td.backtest(load(name), methods).table.lift for name in WITH_BASELINES}
    show("Lift at the 80% cut, without an exact fit", pd.DataFrame(lifts))


def main() -> None:
    results = {name: td.backtest(load(name)) for name in WITH_BASELINES}
    show(
        "Lift at the 80% cut",
        pd.DataFrame({name: result.table.lift for name, result in results.items()}).rename_axis("method"),
    )
    pairwise()
    rows = {}
    for name, result in results.items():
        rows[name] = against_baselines(result, load(name), 0.8)
        for fraction in (0.7, 0.6):
            rows[name] |= against_baselines(
                td.backtest(load(name), ["ranker", *HEURISTICS], fraction), load(name), fraction
            )
    ratios = pd.DataFrame(rows).T.rename_axis("data")
    ratios.loc["geometric mean"] = ratios.apply(geometric_mean)
    show("The ranker's lift over that of the best baseline", ratios.round(2))
    show(
        "congress-bills, at the 80% cut",
        td.backtest(load("congress-bills")).table[["lift", "lift_low", "lift_high"]].head(4),
    )

    cells = {}
    for name in WITH_BASELINES:
        sets = pd.concat(calibration(load(name), fraction) for fraction in (0.6, 0.7, 0.8))
        bins = sets.groupby(pd.cut(sets.predicted, BINS), observed=True).agg(["mean", "size"])
        bins = bins[bins["closed", "size"] >= 20]
        cells[name] = {
            f"{own.left:.1%}-{own.right:.1%}": f"{row['predicted', 'mean']:.2%} / {row['closed', 'mean']:.2%}"
            for own, row in bins.iterrows()
        }
    show(
        "Mean probability / share that closed, over the three cuts",
        pd.DataFrame(cells)
        .replace(np.nan, "")
        .sort_index(key=lambda bins: bins.str.split("%").str[0].astype(float))
        .rename_axis("probability"),
    )

    figure, axes = plt.subplots(2, 3, figsize=(16, 9), layout="constrained")
    for ax, (name, result) in zip(axes.flat, results.items(), strict=True):
        td.plot.methods(result, ax=ax).set_title(name)
    save_figure(figure, "closure")
    figure, axes = plt.subplots(1, 2, figsize=(12, 4.6), layout="constrained", width_ratios=[4, 3])
    td.plot.predictions(td.ClosureRanker().fit(load("tags-ask-ubuntu")), 6, ax=axes[0])
    td.plot.methods(results["tags-ask-ubuntu"], ax=axes[1])
    save_figure(figure, "tags")


if __name__ == "__main__":
    main()
