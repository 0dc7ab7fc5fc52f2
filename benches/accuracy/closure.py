"""Every method's lift on every data set, and the ranker against the best baseline in hindsight."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

import triadic as td
from benches.common import DOMAINS, MAX_SIZE, WITH_BASELINES, geometric_mean, load, save_figure, show
from benches.priors import without_domain
from triadic.closure import HEURISTICS
from triadic.predict.baselines.walks import WALKS

MAX_WALK_NODES = 8000
BINS = [0, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1]


def against_baselines(name: str, fraction: float) -> dict[str, float]:
    """Return the ranker's lift over the best baseline's: as it is, its domain unseen, and without kernels."""
    events = load(name, MAX_SIZE)
    baselines = [own for own in HEURISTICS if own not in WALKS or len(events.nodes) <= MAX_WALK_NODES]
    methods = {own: own for own in ("ranker", *baselines)} | {"no Volterra": td.ClosureRanker(volterra=False)}
    lifts = td.backtest(events, methods, fraction).table.lift
    with without_domain(DOMAINS[name]):
        lifts["domain unseen"] = td.backtest(events, "ranker", fraction).table.lift.iloc[0]
    return (lifts[["ranker", "domain unseen", "no Volterra"]] / lifts[baselines].max()).to_dict()


def all_logs() -> None:
    cells = pd.DataFrame(
        {(name, cut): against_baselines(name, cut) for name in DOMAINS for cut in (0.8, 0.7, 0.6)}
    )
    table = cells.loc["domain unseen"].unstack().loc[list(DOMAINS)].rename(columns="{:.0%}".format)
    table.loc["geometric mean"] = table.apply(geometric_mean)
    show(
        "The ranker's lift over that of the best baseline, its domain unseen",
        table.round(2).rename_axis("data"),
    )
    print("\nOver all cells:", cells.apply(geometric_mean, axis=1).round(3).to_dict())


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
    all_logs()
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
