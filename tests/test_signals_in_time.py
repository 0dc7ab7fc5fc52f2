"""Autocorrelated signals: no structure gives none, planted structure is found, and forecasts hold."""

import numpy as np
import pandas as pd
import pytest
from scipy.linalg import toeplitz
from scipy.signal import lfilter

import triadic as td
from triadic.signals.noise import Autoregression


def autoregression(rng, *coefficients, shape=(250, 10)):
    shocks = rng.standard_normal((shape[0] + 200, shape[1]))
    return lfilter([1], [1, *-np.array(coefficients)], shocks, axis=0)[200:]


def arcs(model):
    return set(map(tuple, model.graph_.to_frame().to_numpy()[:, :2].tolist()))


def rmse(errors):
    return np.sqrt(np.mean(np.square(np.asarray(errors))))


TIME = np.arange(250)[:, None]
UNRELATED = {
    "AR(1) 0.8": lambda rng: autoregression(rng, 0.8),
    "AR(1) 0.95": lambda rng: autoregression(rng, 0.95),
    "AR(2)": lambda rng: autoregression(rng, 1.5, -0.8),
    "random walks": lambda rng: autoregression(rng, 1),
    "sine waves": lambda rng: 3 * np.sin(TIME * np.pi / 6 + rng.uniform(0, 7, 10)) + autoregression(rng, 0),
    "52 seasons": lambda rng: 3 * rng.standard_normal((52, 10))[TIME[:, 0] % 52] + autoregression(rng, 0),
    "trends": lambda rng: TIME * rng.uniform(0.02, 0.1, 10) + autoregression(rng, 0),
    "growth": lambda rng: np.exp(np.cumsum(0.01 + 0.02 * autoregression(rng, 0), axis=0)),
}


@pytest.mark.parametrize("kind", UNRELATED)
def test_unrelated_signals_give_no_structure(kind):
    models = [td.GraphVolterra().fit(UNRELATED[kind](np.random.default_rng(seed))) for seed in range(10)]
    assert max(model.graph_.n_edges for model in models) <= 2
    assert [len(model.interactions()) for model in models] == [0] * 10


@pytest.mark.parametrize("options", [{"lags": 1}, {"lags": [0, 1]}])
def test_a_season_gives_no_structure_under_other_options(options):
    assert len(arcs(td.GraphVolterra(**options).fit(UNRELATED["52 seasons"](np.random.default_rng(0))))) <= 2


def test_steady_growth_gives_no_structure():
    for seed in range(5):
        X = np.exp(np.cumsum(0.02 + 0.01 * autoregression(np.random.default_rng(seed), 0), axis=0))
        assert arcs(td.GraphVolterra().fit(X)) == set()


def test_persistent_noise_under_a_strong_link_gives_no_further_structure():
    rng = np.random.default_rng(0)
    X = autoregression(rng, 0.98, shape=(300, 8))
    X[:, 1] = rng.standard_normal(300)
    X[:, 0] += 30 * X[:, 1]
    assert td.GraphVolterra(1).fit(X).kernels(1).query("node == 0").a.tolist() == [1]


def test_smooth_structure_is_found_among_many_rough_signals():
    rng = np.random.default_rng(0)
    X = rng.standard_normal((300, 20))
    X[:, :2] = autoregression(rng, 1, shape=(300, 2))
    X[:, 0] += 0.7 * X[:, 1]
    assert (1, 0) in arcs(td.GraphVolterra().fit(X))


def test_gaps_do_not_join_rows_that_are_apart():
    rng = np.random.default_rng(0)
    X = autoregression(rng, 1, shape=(600, 10))
    X[np.arange(600) % 100 >= 40, 0] = np.nan
    with pytest.warns(UserWarning, match="left out 360 rows"):
        assert arcs(td.GraphVolterra().fit(X)) == set()


def test_the_whitener_makes_its_noise_independent():
    # The autocorrelations of an AR(2) follow from its partial autocorrelations.
    noise, correlations = Autoregression((0.8, -0.5)), [1, 0.8]
    assert noise.coefficients == pytest.approx([1.2, -0.5])
    for _ in range(6):
        correlations.append(1.2 * correlations[-1] - 0.5 * correlations[-2])
    whitener = noise.whitener(np.arange(8)).toarray()
    assert whitener @ toeplitz(correlations) @ whitener.T == pytest.approx(np.eye(8))


def test_independent_rows_get_plain_least_squares():
    X, exog, _ = td.simulate.volterra_signals(rng=0)
    model, order = td.GraphVolterra().fit(X, exog), np.random.default_rng(0).permutation(len(X))
    assert model.noise_weights().empty
    pd.testing.assert_frame_equal(td.GraphVolterra().fit(X[order], exog[order]).kernels(2), model.kernels(2))


@pytest.mark.parametrize("persistence", [0.8, 0.95, 1])
def test_structure_among_autocorrelated_signals_is_found(persistence):
    X = autoregression(np.random.default_rng(1), persistence, shape=(500, 8))
    X[:, 0] += 0.5 * X[:, 1] * X[:, 2]
    X[:, 3] += 0.7 * X[:, 4]
    model = td.GraphVolterra().fit(X)
    assert model.kernels(2).query("node == 0").to_numpy().tolist() == [
        [0, 1, 2, pytest.approx(0.5, abs=0.05)]
    ]
    assert model.kernels(1).query("node == 3").to_numpy().tolist() == [[3, 4, pytest.approx(0.7, abs=0.15)]]
    assert {node for arc in arcs(model) for node in arc} == {0, 1, 2, 3, 4}
    own = model.noise_weights().groupby("node").value.sum()
    assert own[[0, 3, 7]].tolist() == pytest.approx([persistence] * 3, abs=0.15)


def test_predictions_add_the_noise_that_the_past_foretells():
    X = autoregression(np.random.default_rng(0), 0.9, shape=(2000, 3))
    model = td.GraphVolterra().fit(X[:1000])
    weights, constant = model.noise_weights().query("node == 0"), model.kernels(0).value[0]
    by_hand = constant + weights.value @ (X[-1 - weights.lag, 0] - constant)
    assert model.predict(X)[-1, 0] == pytest.approx(by_hand)
    assert np.isfinite(model.predict(X)).all()
    assert model.score(X[1000:]) == pytest.approx(0.81, abs=0.04)
    assert model.score(np.random.default_rng(0).permutation(X[1000:])) < 0


def economy(seed, n_rows=160):
    """Levels that grow, beside rates that return to their means."""
    rng = np.random.default_rng(seed)
    rates = autoregression(rng, 0.9, shape=(n_rows, 4))
    growth = 0.008 + 0.002 * np.tile(rates, 2) + 0.008 * rng.standard_normal((n_rows, 8))
    return np.hstack([np.exp(growth.cumsum(axis=0)), rates])


@pytest.mark.parametrize("seed", range(5))
def test_forecasts_of_growing_signals_beat_the_mean(seed):
    past, future = np.split(economy(seed), [120])
    forecast = td.GraphVolterra(lags=2).fit(past).forecast(past, 40)
    assert rmse((forecast - future) / past.std(axis=0)) < rmse(
        (past.mean(axis=0) - future) / past.std(axis=0)
    )


@pytest.mark.parametrize("cut", [100, 120, 160])
def test_forecasts_of_the_macro_data_beat_the_mean(cut):
    X = pytest.importorskip("statsmodels.datasets.macrodata").load_pandas().data.iloc[:, 2:]
    past, future = X[:cut], X[cut : cut + 40]
    model = td.GraphVolterra(lags=2).fit(past)
    forecast, (low, high) = model.forecast(past, 40), model.forecast_interval(past, 40)
    assert rmse((forecast - future) / past.std()) < 0.5 * rmse((past.mean() - future) / past.std())
    assert ((low <= future) & (future <= high)).to_numpy().mean() > 0.85
    assert forecast.cpi.min() >= past.cpi.iloc[-1]


def test_a_link_that_has_ended_is_not_used_to_forecast():
    X = np.random.default_rng(0).standard_normal((300, 3))
    X[1:150, 0] += 2 * X[:149, 1]
    assert arcs(td.GraphVolterra(lags=1, alpha=0.2).fit(X)) == {(1, 0)}
    assert arcs(td.GraphVolterra(lags=1).fit(X)) == set()


def test_persistence_that_has_ended_is_shrunk_away():
    rng = np.random.default_rng(0)
    early = autoregression(rng, 0.95, shape=(150, 1))
    X = np.vstack([early - early.mean(), rng.standard_normal((150, 1)), [[5]]])
    model = td.GraphVolterra(lags=1).fit(X[:-1])
    unshrunk = model.predict(np.vstack([X, [[0]]]))[-1, 0]
    assert abs(model.forecast(X)[0, 0] - X[:-1].mean()) < 0.5 * abs(unshrunk - X[:-1].mean())


def test_a_square_does_not_explode_outside_the_fitted_range():
    X = np.full((300, 1), 0.3)
    for t in range(1, 300):
        X[t] = 3.9 * X[t - 1] * (1 - X[t - 1])
    model = td.GraphVolterra(lags=1).fit(X[:-3])
    assert model.forecast(X[:-3], 3) == pytest.approx(X[-3:], abs=1e-3)
    assert np.abs(model.forecast([[1.5]], 30)).max() < 2


@pytest.mark.parametrize(("persistence", "level"), [(0, 0.95), (0.8, 0.95), (0.8, 0.5), (1, 0.95)])
def test_intervals_cover_as_often_as_they_say(persistence, level):
    inside = []
    for seed in range(15):
        past, future = np.split(
            autoregression(np.random.default_rng(seed), persistence, shape=(210, 8)), [200]
        )
        low, high = td.GraphVolterra(1, lags=1).fit(past).forecast_interval(past, 10, level=level)
        inside.append((low <= future) & (future <= high))
    assert np.mean(inside) == pytest.approx(level, abs=0.035 if level == 0.95 else 0.08)


def test_forecasts_with_inputs_carry_the_noise_on():
    rng = np.random.default_rng(0)
    weather = rng.standard_normal(400)
    X = 2 * weather[:, None] + autoregression(rng, 0.98, shape=(400, 3))
    model = td.GraphVolterra(lags=1).fit(X[:300], weather[:300])
    assert model.forecast(X[:300], 1, weather[300:301]) == pytest.approx(
        model.forecast(X[:300], 1, weather[300:301], past_exog=weather[:300])
    )
    known, unknown = (
        rmse(
            [
                model.forecast(X[:t], 1, weather[[t]], past_exog=weather[:t] if given else None) - X[t]
                for t in range(310, 400)
            ]
        )
        for given in (True, False)
    )
    assert known < 1.2
    assert known < unknown < rmse(X[310:] - 2 * weather[310:, None] - X[:300].mean(axis=0))


INDEXES = {
    "months": pd.date_range("2000-01-31", periods=43, freq="ME", name="month"),
    "month starts": pd.date_range("2000-01-01", periods=43, freq="QS"),
    "business days": pd.bdate_range("2024-01-01", periods=43),
    "zoned hours": pd.date_range("2024-03-29 09:00", periods=43, freq="h", tz="Europe/Paris"),
    "dates": pd.Index(pd.date_range("2024-01-01", periods=43, freq="7D").date),
    "quarters": pd.period_range("1990Q1", periods=43, freq="Q"),
    "years": pd.Index(np.arange(1800, 2015, 5), name="year"),
    "seconds": pd.Index(np.arange(43) / 4),
    "durations": pd.timedelta_range(0, periods=43, freq="min"),
    "rows": pd.RangeIndex(100, 143),
}


@pytest.mark.parametrize("kind", INDEXES)
@pytest.mark.parametrize("absent", [[], [3, 17]])
def test_the_index_is_kept_and_continued(kind, absent):
    index = INDEXES[kind]
    X = pd.DataFrame(economy(0, 40)[:, :2], index[:40], ["a", "b"]).drop(index[absent])
    model = td.GraphVolterra(lags=1).fit(X)
    assert model.predict(X).index.equals(X.index)
    for frame in (model.forecast(X, 3), *model.forecast_interval(X, 3)):
        assert (list(frame.index), frame.index.name, list(frame)) == (
            list(index[40:]),
            index.name,
            ["a", "b"],
        )


@pytest.mark.parametrize("n_rows", [12, 13, 20, 60])
@pytest.mark.parametrize("lags", [0, 2, [0, 1]])
def test_short_and_degenerate_signals_give_finite_results(n_rows, lags):
    time, noise = np.arange(n_rows), np.random.default_rng(0).standard_normal(n_rows)
    columns = [time, 2 * time, 0 * time, time % 2, time > n_rows - 3, np.sin(time), 1.5**time, noise.cumsum()]
    X = np.column_stack(columns)
    model = td.GraphVolterra(lags=lags).fit(X)
    assert np.isfinite(model.predict(X)[2:]).all()
    assert model.score(X) > 0
    if lags == 2:
        (low, high), forecast = model.forecast_interval(X, 30), model.forecast(X, 30)
        assert (np.isfinite(high - low) & (low <= forecast) & (forecast <= high)).all()
        assert forecast[:, 2] == pytest.approx(0)
