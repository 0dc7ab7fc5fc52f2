from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm
from sklearn.metrics import average_precision_score, roc_auc_score

import triadic as td
from triadic.predict.backtesting import METHODS, make_predictor
from triadic.predict.backtesting.intervals import resample
from triadic.predict.backtesting.metrics import Ranking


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
    monkeypatch.setattr("triadic.predict.backtesting.open_cliques.CHUNK", 700)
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


@pytest.mark.parametrize("n_years", [2, 3, 4])
def test_with_few_distinct_times_the_cut_leaves_a_future(events, n_years):
    result = td.backtest(td.Events(list(events), 2000 + np.arange(1500) * n_years // 1500), "ranker")
    assert (result.cuts[0].time, result.n_closures > 0) == (2000 + n_years - 2, True)


def simulated_intervals(n_closures, separation, n_runs, event_size=1):
    """Scores are normal, and the log-odds of closing rise with them. Returns the true lift too."""
    rng, n = np.random.default_rng(0), 4000
    odds = np.exp(separation * norm.isf((np.arange(n) + 0.5) / n))
    chances = np.minimum(odds * n_closures / odds.sum(), 0.9)
    truth = chances @ (np.cumsum(chances) / np.arange(1, n + 1)) * n / chances.sum() ** 2
    intervals = []
    while len(intervals) < n_runs:
        if len(ranks := np.flatnonzero(rng.random(n) < chances)) >= 3:
            # Each event closes `event_size` candidates that all score alike.
            gaps = np.diff(ranks, prepend=-1, append=n) - 1
            counts = event_size * np.insert(gaps, np.arange(1, len(gaps)), 1)[::-1]
            places = np.arange(len(ranks))[::-1].repeat(event_size)
            ranking = Ranking.from_tally(places, counts, places, np.ones(len(places)))
            intervals.append(resample(ranking, len(intervals)).interval(ranking.lift))
    return truth, *np.transpose(intervals)


@pytest.mark.parametrize(("n_closures", "event_size"), [(5, 1), (10, 1), (10, 20), (40, 1)])
def test_noise_seldom_beats_chance(n_closures, event_size):
    _, low, _ = simulated_intervals(n_closures, 0, 200, event_size)
    assert (low > 1).mean() <= 0.05


@pytest.mark.parametrize("n_closures", [5, 10, 100])
@pytest.mark.parametrize("separation", [1, 2])
def test_intervals_cover_the_truth_and_are_no_wider_than_they_need_be(n_closures, separation):
    truth, low, high = simulated_intervals(n_closures, separation, 150)
    assert ((low <= truth) & (truth <= high)).mean() >= 0.9
    assert n_closures < 100 or (np.median(high / low) < 3.5 and (low > 1).all())


def test_the_table_says_which_methods_beat_chance(events):
    class Noise(Constant):
        def decision_function(self, sets):
            return np.random.default_rng(0).random(len(sets))

    result = td.backtest(events, {"ranker": "ranker", "noise": Noise(), "constant": Constant()})
    assert result.table.beats_chance.to_dict() == {"ranker": True, "noise": False, "constant": False}
    assert "beats_chance" in repr(result)


def test_a_short_list_beats_chance_where_millions_of_sets_meet():
    """Large baskets, in which 150 of the 600 items are more common."""
    rng = np.random.default_rng(0)
    baskets = [[*rng.choice(150, 12).tolist(), *rng.choice(600, 30).tolist()] for _ in range(2000)]

    class Among(Constant):
        def __init__(self, nodes):
            self.nodes = nodes

        def top(self, k):
            return pd.DataFrame(combinations(self.nodes, 3), columns=list("abc")).assign(score=1)

    methods = {"busiest": Among(range(20)), "others": Among(range(580, 600))}
    result = td.backtest(baskets, methods, 0.5, candidates="all", repeats=True)
    assert result.table.recall.max() < 0.001
    assert result.table.beats_chance.to_dict() == {"busiest": True, "others": False}


def test_a_sample_stands_for_very_many_closures(monkeypatch):
    events = td.simulate.group_events(150, 10_000, rng=0)
    exact = td.backtest(events, "geometric_mean", 0.5)
    monkeypatch.setattr("triadic.predict.backtesting.open_cliques.MAX_CLOSURES", exact.n_closures // 2)
    sampled = td.backtest(events, "geometric_mean", 0.5)
    assert (sampled.n_closures, sampled.table.precision_at_k.isna().all()) == (exact.n_closures, True)
    assert sampled.table.lift.iloc[0] == pytest.approx(exact.table.lift.iloc[0], rel=0.25)


def test_a_subclass_is_judged_by_its_own_scores(events):
    class Contrary(td.ClosureRanker):
        def decision_function(self, sets):
            return -super().decision_function(sets)

    table = td.backtest(events, {"ranker": "ranker", "contrary": Contrary()}).table
    assert table.roc_auc.sum() == pytest.approx(1)


def test_very_many_candidates_get_two_methods_unless_more_are_named(monkeypatch):
    monkeypatch.setattr("triadic.predict.backtesting.methods.MAX_COMPARED", 10)
    events = td.simulate.group_events(40, 300, rng=0)
    result = td.backtest(events)
    assert set(result.table.index) == {"ranker", "geometric_mean"}
    assert "jaccard" in result.notes[-1]
    assert list(td.backtest(events, "jaccard").table.index) == ["jaccard"]
