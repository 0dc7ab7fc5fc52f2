import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score

import triadic as td
from triadic.closure.backtesting import METHODS, make_predictor


class Constant:
    def fit(self, events):
        return self

    def decision_function(self, sets):
        return np.zeros(len(sets))


def spy(predictor, seen):
    class Spy:
        def fit(self, events):
            seen.append((events.nodes.tolist(), list(events)))
            predictor.fit(events)

        def decision_function(self, sets):
            seen.append((list(sets), predictor.decision_function(sets).tolist()))
            return seen[-1][1]

    return Spy()


@pytest.mark.parametrize("name", ["common_neighbors", "ranker"])
def test_metrics_match_scikit_learn(events, name, monkeypatch):
    monkeypatch.setattr("triadic.closure.backtesting.CHUNK", 700)
    past = events.split(0.8)[0]
    sets, later = td.triangles(past, "open"), set(td.triangles(events, "closed"))
    closed = np.array([own in later for own in sets])
    scores = make_predictor(name).fit(past).decision_function(sets)
    result = td.backtest(events, {"streamed": name, "own": spy(make_predictor(name), [])}, k=50)
    assert (result.n_candidates, result.n_closures) == (len(sets), closed.sum())
    assert result.coverage == closed.sum() / (len(later) - td.count_triangles(past).closed)
    edge = np.sort(scores)[-50]
    hits = closed[scores > edge].sum() + (50 - (scores > edge).sum()) * closed[scores == edge].mean()
    precision = average_precision_score(closed, scores)
    x, y = ([0, *result.curve("own")[name], 1] for name in ("false_positive_rate", "recall"))
    assert np.trapezoid(y, x) == pytest.approx(roc_auc_score(closed, scores))
    for _, row in result.table.iterrows():
        found = row[["average_precision", "lift", "roc_auc", "precision_at_k"]].tolist()
        assert found == pytest.approx(
            [precision, precision / closed.mean(), roc_auc_score(closed, scores), hits / 50]
        )
        assert row.lift_low < row.lift < row.lift_high


def test_a_constant_score_is_chance(events):
    result = td.backtest(events, {"constant": Constant()})
    row = result.table.loc["constant"]
    assert [row.lift, row.roc_auc, row.precision_at_k] == pytest.approx(
        [1, 0.5, result.n_closures / result.n_candidates]
    )


@pytest.mark.parametrize("name", METHODS)
def test_nothing_after_the_cut_reaches_a_score(events, name):
    groups, records = list(events), [[], []]
    changed = groups[:1200] + [
        (*group, -1 - row % 7, 1000 + row) for row, group in enumerate(groups[:1199:-1])
    ]
    for own, seen in zip((groups, changed), records, strict=True):
        td.backtest(td.Events(own, range(1500)), {name: spy(make_predictor(name), seen)}, at=1199)
    assert len(records[0]) == 2
    assert records[0] == records[1]


def test_rolling_cuts_by_date_and_the_real_cut_after_ties(events):
    dated = td.Events(list(events), pd.Timestamp("2020-01-01") + pd.to_timedelta(np.arange(1500) // 100, "D"))
    result = td.backtest(dated, ["jaccard"], at=["2020-01-12", "2020-01-09"])
    single = [
        td.backtest(dated.split(at="2020-01-12")[0], ["jaccard"], at="2020-01-09"),
        td.backtest(dated, ["jaccard"], 0.75),
    ]
    assert [cut.fraction for cut in result.cuts] == [0.6, 0.8]
    assert result.n_closures == sum(own.n_closures for own in single)
    assert result.table.lift.iloc[0] == pytest.approx(np.mean([own.table.lift.iloc[0] for own in single]))


def test_closures_of_few_events_widen_the_interval(events):
    past = events.split(0.8)[0]
    future = [tuple(range(start, start + 8)) for start in range(0, 48, 8)]
    apart = sorted(set(td.triangles(future)) & set(td.triangles(past, "open")))
    rows = [
        td.backtest(td.Events([*past, *own]), "geometric_mean", at=1199).table.iloc[0]
        for own in (future, apart)
    ]
    assert rows[0].lift == rows[1].lift
    assert rows[0].lift_high - rows[0].lift_low > rows[1].lift_high - rows[1].lift_low


@pytest.mark.parametrize(
    ("groups", "times", "message"),
    [
        ([[1, 2], [2, 3], [3, 4], [4, 5], [5, 6]], None, "no candidates.*wedges"),
        ([[1, 2], [2, 3], [1, 3], [4, 5], [5, 6]], None, "no closures"),
        ([[1, 2], [2, 3], [1, 3]], [1, 1, 1], "No event comes after"),
    ],
)
def test_nothing_to_measure_is_said_in_words(groups, times, message):
    with pytest.warns(UserWarning, match=message) as caught:
        result = td.backtest(td.Events(groups, times))
    assert str(caught[0].message) in repr(result)
    assert result.table.lift.isna().all()


def test_four_cliques_and_coverage_on_enron(enron):
    result = td.backtest(enron, size=4)
    assert (result.n_candidates, result.n_closures, len(result.table)) == (11_936, 154, len(METHODS))
    assert td.backtest(enron, "jaccard").coverage == pytest.approx(0.11, abs=0.005)
    assert td.backtest(enron, "jaccard", candidates="wedges").coverage > 0.3
