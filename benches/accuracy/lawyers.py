"""The lawyers' experiment: three embeddings, and SynSD from each attribute."""

import matplotlib.pyplot as plt
import pandas as pd
from sklearn.metrics import adjusted_rand_score

import triadic as td
from benches.common import data_path, save_figure, show


def main() -> None:
    people = pd.read_csv(data_path("graphs", "lazega", "nodes.tsv"), sep="\t", index_col="node").drop(
        columns="label"
    )
    people = people.assign(**{name: people[name] > people[name].median() for name in ("seniority", "age")})
    arcs = td.read_graph(data_path("graphs", "lazega", "edges.tsv"), directed=True)
    models = {
        "NSC-reg": td.RegularizedSpectral(2),
        "HOC": td.HigherOrderSpectral(2),
        "SynSD from HOC": td.SynSD.paper(2),
    }
    models |= {f"SynSD from {name}": td.SynSD.paper(2, init=people[name]) for name in people}
    targets = {"either": ("practice", people.practice), "mutual": ("Hartford", people.office == 2)}
    figure, axes = plt.subplots(4, 5, figsize=(15, 11), layout="constrained")
    columns = {}
    for row, (ties, (name, truth)) in zip(axes.reshape(2, -1), targets.items(), strict=True):
        column = columns[f"{ties} direction, against {name}"] = {}
        for ax, (label, model) in zip(row, models.items(), strict=True):
            column[label] = adjusted_rand_score(truth, model.set_params(undirected=ties).fit_predict(arcs))
            ax.scatter(*model.embedding_.T, c=truth, cmap="coolwarm", s=18)
            ax.set(title=f"{label}\n{ties} ties, coloured by {name}", xticks=[], yticks=[])
    show("ARI with K = 2", pd.DataFrame(columns).round(2).rename_axis("method"))
    save_figure(figure, "lawyers")


if __name__ == "__main__":
    main()
