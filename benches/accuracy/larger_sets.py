"""Back-tests on 4-cliques and on wedges, for the three smallest data sets."""

import triadic as td
from benches.common import geometric_mean, load, show
from triadic.closure import HEURISTICS


def main() -> None:
    for options in ({"size": 4}, {"candidates": "wedges"}):
        rows = []
        for name in ("email-Enron", "NDC-classes", "contact-primary-school"):
            result = td.backtest(load(name), ["ranker", "volterra", *HEURISTICS], **options)
            lifts = result.table.lift
            best = lifts[list(HEURISTICS)].idxmax()
            counts = {
                "candidates": result.n_candidates,
                "closures": result.n_closures,
                "coverage": f"{result.coverage:.0%}",
            }
            own = {
                "ranker": lifts.ranker,
                "volterra": lifts.volterra,
                "best baseline": f"{lifts[best]:.3g} ({best})",
            }
            rows.append({"data": name, **counts, **own, "ratio": lifts.ranker / lifts[best]})
        show(
            f"Lift with {options}; geometric mean of the ratio: "
            f"{geometric_mean([row['ratio'] for row in rows]):.2f}",
            rows,
        )


if __name__ == "__main__":
    main()
