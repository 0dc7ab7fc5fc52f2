"""Forecasts of any set: what they list, what they promise, and what they never see."""

import pickle
from itertools import combinations
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

import triadic as td
from triadic.predict.learning.settings import SETTINGS

TASKS = [(2, False), (3, False), (3, True), (5, False), (None, False), (None, True)]
every_task = pytest.mark.parametrize(("size", "repeats"), TASKS)


def sets_of(top):
    if "members" in top:
        return top.members.tolist()
    return list(top[[name for name in "abcdef" if name in top]].itertuples(index=False, name=None))


def holds(group, members, size):
    return set(members) <= set(group) if size else set(members) == set(group)


def dated(events, per_day=10):
    return td.Events(
        list(events), pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(len(events)) / per_day, "D")
    )


@pytest.fixture(scope="module", params=TASKS, ids=str)
def fitted(request, events):
    return td.Forecaster(*request.param).fit(events)


def test_it_lists_distinct_sets_of_the_right_kind(fitted, events):
    top, groups = fitted.top(200), list(events)
    sets = sets_of(top)
    assert (len(set(sets)), top.score.is_monotonic_decreasing, top.score.between(0, 1).all()) == (
        200,
        True,
        True,
    )
    met = [[row for row, group in enumerate(groups) if holds(group, own, fitted.size)] for own in sets]
    if fitted.repeats:
        assert top.times_met.tolist() == list(map(len, met))
        assert top.last_met.fillna(-1).tolist() == [max(own, default=-1) for own in met]
    assert any(met) == fitted.repeats
    assert fitted.decision_function(top) == pytest.approx(top.score.to_numpy())
    assert fitted.top(5).equals(top.head(5))


def test_threads_pickling_and_cloning_change_nothing(fitted, events):
    top = fitted.top(100)
    for n_jobs in (1, 3):
        assert clone(fitted).set_params(n_jobs=n_jobs).fit(events).top(100).equals(top)
    assert pickle.loads(pickle.dumps(fitted)).set_params(size=4, repeats=True).top(100).equals(top)
    with pytest.raises(NotFittedError):
        clone(fitted).top()


def test_an_explanation_adds_up_to_the_probability(fitted):
    top = fitted.top(1)
    why = fitted.explain(sets_of(top)[0])
    assert why.probability == pytest.approx(top.score[0])
    assert why.probability == pytest.approx(
        why.ceiling * expit(why.baseline + why.contributions.sum()), rel=1e-4
    )
    assert len(why.met_at) == (top.times_met[0] if fitted.repeats else 0)


@pytest.mark.parametrize(("size", "n_nodes"), [(2, 300), (3, 80), (4, 35), (6, 20), (None, 18)])
def test_the_search_finds_what_scoring_every_set_does(size, n_nodes, monkeypatch):
    # A short list, so that these few nodes make many more sets than are proposed.
    monkeypatch.setitem(vars(SETTINGS), "shortlist", 4000)
    events = td.simulate.group_events(n_nodes, 12 * n_nodes, 2, mean_size=3, rng=1)
    model = td.Forecaster(size).fit(events)
    sets = [own for count in ([size] if size else range(2, 8)) for own in combinations(range(n_nodes), count)]
    best = {sets[row] for row in np.argsort(-model.decision_function(sets))[:100]}
    assert len(best.intersection(sets_of(model.top(100)))) >= 95


@pytest.mark.parametrize(("size", "repeats"), [(2, False), (3, True), (4, False), (None, True)])
def test_restrictions_give_the_best_of_the_sets_that_they_admit(size, repeats):
    model = td.Forecaster(size, repeats).fit(td.simulate.group_events(14, 60, 2, rng=0))
    sets = [own for count in ([size] if size else range(2, 7)) for own in combinations(range(14), count)]
    scores, teams = model.decision_function(sets), {node: node // 7 for node in range(12)}
    restrictions = [
        ({"containing": 3}, lambda own: 3 in own),
        ({"containing": [3, 12]}, lambda own: {3, 12} <= own),
        ({"containing": 9, "among": range(6)}, lambda own: 9 in own and own <= {9, *range(6)}),
        ({"among": range(4, 12)}, lambda own: own <= {*range(4, 12)}),
        ({"across": teams}, lambda own: {0, 1} <= {teams.get(node) for node in own}),
    ]
    for restriction, admits in restrictions:
        best = sorted(
            (score for score, own in zip(scores, sets, strict=True) if score and admits(set(own))),
            reverse=True,
        )
        top = model.top(6, **restriction)
        assert all(admits(set(own)) for own in sets_of(top))
        assert top.score.tolist() == pytest.approx(best[:6])


@pytest.mark.parametrize(("size", "repeats"), [(2, False), (3, True), (None, True)])
def test_nothing_after_the_cut_reaches_a_score(events, size, repeats):
    seen, groups = [], list(events)

    class Spy:
        def fit(self, past):
            self.model = td.Forecaster(size, repeats, "7d").fit(past)

        def top(self, k):
            seen.append(self.model.top(100))
            return seen[-1]

    changed = groups[:1200] + [(*group, -1) for group in groups[:1299:-1]] + groups[1200:1300]
    for own in (groups, changed):
        td.backtest(dated(own), {"spy": Spy()}, size=size, repeats=repeats, candidates="all")
    assert seen[0].equals(seen[1])


@pytest.mark.parametrize(("size", "repeats"), [(2, False), (3, False), (3, True), (None, True)])
def test_it_is_calibrated_and_no_worse_than_the_baselines(size, repeats):
    events = td.simulate.group_events(300, 10_000, rng=3)
    table = td.backtest(events, size=size, repeats=repeats, candidates="all", k=1000).table
    promised = td.Forecaster(size, repeats).fit(events.split(0.8)[0]).top(1000).score.mean()
    assert promised == pytest.approx(table.precision_at_k["forecaster"], rel=0.2)
    assert table.precision_at_k["forecaster"] >= 0.95 * table.precision_at_k.max()


@pytest.mark.parametrize("repeats", [False, True])
def test_on_random_events_it_finds_nothing(repeats):
    rng = np.random.default_rng(0)
    events = td.Events([rng.choice(200, 2, replace=False) for _ in range(8000)])
    result = td.backtest(events, "forecaster", size=2, repeats=repeats, candidates="all")
    best = td.Forecaster(2, repeats).fit(events.split(0.8)[0]).top(100).score.mean()
    assert (result.table.beats_chance.any(), best < 1.6 * result.n_closures / result.n_candidates) == (
        False,
        True,
    )


@pytest.mark.parametrize("make", [td.Forecaster, td.ClosureRanker])
def test_the_pace_of_events_sets_what_a_week_brings(make):
    events = td.simulate.group_events(200, 6000, rng=0)
    slow, fast = (make(horizon="7d").fit(dated(events, per_day)) for per_day in (10, 50))
    assert (slow.horizon_, fast.horizon_) == (70, 350)
    assert 2.5 < fast.top(100).score.sum() / slow.top(100).score.sum() < 8
    assert (f"{fast.until_:%F}", "by 2024-05-06" in fast.describe()) == ("2024-05-06", True)
    in_days = make(horizon_time=7).fit(td.Events(list(events), np.arange(6000) / 50))
    assert in_days.top(100).score.sum() == pytest.approx(fast.top(100).score.sum(), rel=0.05)


def test_by_the_calendar_a_pause_ages_what_came_before_it():
    groups, times = [("a", "b"), *[("c", "d")] * 99], [*range(90), *range(900, 910)]
    groups[89] = ("a", "b")
    ages = [
        td.Forecaster(2, True, **horizon)
        .fit(td.Events(groups, times))
        .explain(["a", "b"])
        .features.query("subject == 'set' and feature == 'age of last meeting'")
        .value.item()
        for horizon in ({}, {"horizon_time": 5})
    ]
    assert np.exp(ages) == pytest.approx([0.1, (0.1 + 820 / 909) / 2], abs=0.005)


def test_a_day_is_forecast_from_the_same_day_of_earlier_weeks(events):
    weekdays = pd.bdate_range("2024-01-01 17:00", periods=30, normalize=False).repeat(50)
    office = td.Events(list(events), weekdays)
    friday, saturday = (
        td.Forecaster(2, True, "1d").fit(office.filter(until=day)).top(100).score.sum()
        for day in ("2024-02-08", "2024-02-09")
    )
    assert (friday > 10, saturday < 1) == (True, True)


def test_a_node_that_has_left_sinks(events):
    groups = list(events)
    (busiest,) = events.to_frame().query("event < 1350").node.mode()
    renamed = groups[:1350] + [["new" if node == busiest else node for node in own] for own in groups[1350:]]
    stays, left = (td.Forecaster(repeats=True).fit(own).top(30) for own in (groups, renamed))
    counts = [sum(busiest in own for own in sets_of(top)) for top in (stays, left)]
    assert counts[0] >= 10
    assert counts[1] <= counts[0] // 4


def test_an_explanation_reads_as_sentences(events):
    groups = [*events, *[("ann", "bo", "cy")] * 12]
    model = td.Forecaster(repeats=True, horizon="30d").fit(dated(groups))
    why = model.explain(["ann", "bo", "cy"])
    assert why.headline.endswith("to meet again by 2024-06-30")
    assert why.reasons[:2] == (
        "They have met 12 times, all of them since 2024-05-01, most recently on 2024-05-31.",
        "All three are new: all their events are since 2024-05-01.",
    )
    first_only = td.Forecaster().fit(groups)
    assert first_only.decision_function([("ann", "bo", "cy")]).tolist() == [0]
    assert "already met" in repr(first_only.explain(["ann", "bo", "cy"]))


def test_a_whole_group_may_be_large():
    crowd = tuple(range(100, 400))
    groups = [own for row in range(60) for own in (crowd, (row % 7, 7 + row % 5))]
    model = td.Forecaster(None, True).fit(groups)
    assert (model.top(1).members[0], model.top(1).times_met[0]) == (crowd, 60)
    assert "as exactly this group 60 times" in repr(model.explain(crowd))


@every_task
@pytest.mark.parametrize("groups", [[], [[]], [[1]], [[1, 2, 3]], [[1, 2], [2, 3], [1, 3]], [[1], [2], [3]]])
def test_the_smallest_inputs(size, repeats, groups):
    top = td.Forecaster(size, repeats).fit(groups).top()
    assert (len(top) <= 4, top.score.between(0, 1).all()) == (True, True)


@pytest.mark.parametrize(
    ("times", "options", "message"),
    [
        ("numbers", {"horizon": "30d"}, "plain numbers.*horizon_time"),
        (None, {"horizon": "30d"}, "no times"),
        ("dates", {"horizon": "20y"}, "span only"),
        ("numbers", {"horizon_time": 1e6}, "span only"),
        ("dates", {"horizon": 30}, "30d"),
        ("dates", {"horizon": "3m"}, "minutes or months"),
        ("dates", {"horizon": "1s"}, "no two times are closer"),
        ("dates", {"horizon": "soon"}, "must be a duration"),
        ("dates", {"horizon": "7d", "horizon_time": 7}, "not both"),
        ("dates", {"size": 7}, "at most 6"),
    ],
)
def test_a_bad_question_names_its_cause(events, times, options, message):
    data = {"numbers": events, None: list(events), "dates": dated(events)}[times]
    with pytest.raises(ValueError, match=message):
        td.Forecaster(**options).fit(data)


def test_an_unknown_node_gets_near_names():
    model = td.Forecaster(2).fit([["Ann Lee", "Bo Chen"], ["Bo Chen", "src/lib.rs"]])
    for wrong, right in (("Anne Lee", "Ann Lee"), ("chen", "Bo Chen"), ("lib.rs", "src/lib.rs")):
        with pytest.raises(ValueError, match=f"unknown node '{wrong}'; did you mean '{right}'"):
            model.top(containing=wrong)
    with pytest.raises(ValueError, match="sets of 2 nodes, not 3"):
        model.decision_function([("Ann Lee", "Bo Chen", "src/lib.rs")])


@every_task
def test_a_back_test_over_all_sets_matches_brute_force(size, repeats):
    groups = [*td.simulate.group_events(45, 300, 2, mean_size=4, rng=0)]
    groups[-20:] = [(*group, 99) for group in groups[-20:]]

    def sets_in(part):
        if size is None:
            return {group for group in part if len(group) > 1 and 99 not in group}
        return {own for group in part for own in combinations(sorted({*group} - {99}), size)}

    truth = sets_in(groups[240:]) - (set() if repeats else sets_in(groups[:240]))
    top = td.Forecaster(size, repeats).fit(groups[:240]).top(150)
    short = SimpleNamespace(fit=lambda past: None, top=lambda k: top)
    result = td.backtest(groups, {"short": short}, size=size, repeats=repeats, candidates="all", k=50)
    hits, row = np.array([own in truth for own in sets_of(top)]), result.table.iloc[0]
    assert (result.n_closures, 0 < hits.sum() < len(truth)) == (len(truth), True)
    assert [row.precision_at_k, row.recall] == pytest.approx([hits[:50].mean(), hits.sum() / len(truth)])
    listed = (np.cumsum(hits) / np.arange(1, 151))[hits].sum() / len(truth)
    missed = (1 - row.recall) * len(truth) / result.n_candidates
    assert row.average_precision == pytest.approx(listed + missed)


def test_the_baselines_match_their_formulas(groups):
    from triadic.predict.backtesting.methods import make_forecaster

    events = td.Events(groups)
    joined = events.to_graph().adjacency.toarray() > 0
    degrees = np.maximum(joined.sum(axis=0), 2)
    for name, weights in (
        ("common_neighbors", 1),
        ("adamic_adar", 1 / np.log(degrees)),
        ("resource_allocation", 1 / degrees),
    ):
        naive = np.triu((joined * weights) @ joined.T.astype(float) * ~joined, 1)
        top = make_forecaster(name, 2, False, 1).fit(events).top(1000)
        assert top.score.tolist() == pytest.approx(sorted(naive[naive > 0], reverse=True))
        assert naive[tuple(np.searchsorted(events.nodes, top[["a", "b"]].T))] == pytest.approx(
            top.score.to_numpy()
        )
    for size in (2, None):
        top = make_forecaster("frequency", size, True, 1).fit(events).top(1000)
        counts = [sum(holds(group, own, size) for group in groups) for own in top.members]
        assert np.exp(top.score.to_numpy()) == pytest.approx(np.add(counts, SETTINGS.floor))


def test_a_back_tests_future_ends_at_the_horizon(events):
    days = dated(events)
    for options in ({}, {"candidates": "all"}):
        week = td.backtest(days, "ranker", at="2024-04-01", horizon="7d", **options)
        cut_short = td.backtest(days.split(at="2024-04-08")[0], "ranker", at="2024-04-01", **options)
        assert week.n_closures == cut_short.n_closures > 0
    assert "ends within the horizon" in repr(td.backtest(days, "ranker", horizon="60d"))
