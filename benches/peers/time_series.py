"""GraphVolterra on signals in time: false links among unrelated ones, and forecasts of real ones."""

import warnings

import numpy as np
import pandas as pd
from statsmodels import datasets
from statsmodels.tsa.api import VAR, AutoReg

import triadic as td
from benches.common import geometric_mean, show
from tests.test_signals_in_time import UNRELATED, autoregression, rmse

N_SEEDS = 100
CUTS = (0.5, 0.6, 0.7, 0.8, 0.9)
STEPS = 40


def false_links() -> None:
    rows = []
    for kind, simulate in ({"independent rows": lambda rng: autoregression(rng, 0)} | UNRELATED).items():
        tables = (simulate(np.random.default_rng(seed)) for seed in range(N_SEEDS))
        counts = np.array([td.GraphVolterra().fit(X).graph_.n_edges for X in tables])
        rows.append(
            {
                "signals": kind,
                "mean arcs": counts.mean(),
                "fits with over 2": int((counts > 2).sum()),
                "most": int(counts.max()),
            }
        )
    show(f"False arcs of 90, among ten unrelated signals of 250 rows, in {N_SEEDS} fits", rows)


def real_series() -> dict[str, pd.DataFrame]:
    macro = datasets.macrodata.load_pandas().data.iloc[:, 2:]
    return {
        "US macro, 12 series": macro,
        "its first 7, as growth rates": np.log(macro.iloc[:, :7]).diff().dropna(),
        "its 4 rates": macro[["tbilrate", "unemp", "infl", "realint"]],
        "Danish money demand": datasets.danish_data.load_pandas().data,
        "Pacific temperature, monthly": pd.DataFrame(
            datasets.elnino.load_pandas().data.iloc[:, 1:].to_numpy().ravel()
        ),
        "sunspots": datasets.sunspots.load_pandas().data.iloc[:, 1:],
        "Nile": datasets.nile.load_pandas().data.iloc[:, 1:],
    }


def linear_forecast(past: np.ndarray, steps: int) -> np.ndarray:
    if past.shape[1] == 1:
        return AutoReg(past[:, 0], 2).fit().forecast(steps)[:, None]
    return VAR(past).fit(2).forecast(past, steps)


def forecasts() -> None:
    rows = []
    for name, table in real_series().items():
        ratios, inside = [], []
        for cut in (int(share * len(table)) for share in CUTS):
            past, future = table.to_numpy()[:cut], table.to_numpy()[cut : cut + STEPS]
            model, steps = td.GraphVolterra(lags=2).fit(past), len(future)
            rivals = model.forecast(past, steps), linear_forecast(past, steps), past[-1], past.mean(axis=0)
            errors = np.array([rmse((forecast - future) / past.std(axis=0)) for forecast in rivals])
            ratios.append(errors[:-1] / errors[-1])
            low, high = model.forecast_interval(past, steps)
            inside.append(((low <= future) & (future <= high)).mean())
        ours, linear, last = np.transpose(ratios)
        rows.append(
            {
                "series": name,
                "Triadic": geometric_mean(ours),
                "its worst cut": ours.max(),
                "VAR(2)": geometric_mean(linear),
                "last value": geometric_mean(last),
                "coverage": np.mean(inside),
            }
        )
    show(f"Error over up to {STEPS} steps, as a share of the mean's; coverage of 95% intervals", rows)


def main() -> None:
    warnings.simplefilter("ignore")
    false_links()
    forecasts()


if __name__ == "__main__":
    main()
