"""The Volterra paper's own experiment: 100 nodes, and the first 10% of Enron or 1% of the school."""

import matplotlib.pyplot as plt
import pandas as pd

import triadic as td
from benches.common import load, save_figure, show


def main() -> None:
    figure, axes = plt.subplots(1, 2, figsize=(11, 4.5), layout="constrained")
    columns = {}
    for ax, (name, fraction) in zip(
        axes, {"email-Enron": 0.1, "contact-primary-school": 0.01}.items(), strict=True
    ):
        members = load(name).to_frame()
        result = td.backtest(members[members.node.isin(load(name).nodes[:100])], fraction=fraction)
        label = f"{name}: {result.n_closures} of {result.n_candidates} close"
        columns[label] = result.table.roc_auc
        td.plot.roc(result, ["volterra_paper", "volterra", "ranker", "harmonic_mean"], ax=ax).set_title(label)
    show("ROC-AUC", pd.DataFrame(columns).rename_axis("method"))
    save_figure(figure, "volterra_paper")


if __name__ == "__main__":
    main()
