"""The ranker learns, obeys its arguments, and claims no more than the data shows."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

import triadic as td
from triadic.closure import HEURISTICS
from triadic.predict.learning.logistic import fit_logistic


def expected_closures(events, **options):
    return td.ClosureRanker(**options).fit(events).decision_function(td.triangles(events, "open")).sum()


def test_the_learner_matches_scikit_learn():
    rng = np.random.default_rng(0)
    design, weights = rng.standard_normal((500, 6)), rng.random(500)
    labels = rng.random(500) < expit(design @ np.arange(6))
    theirs = LogisticRegression(C=0.5, fit_intercept=False, tol=1e-10).fit(design, labels, weights)
    ours = fit_logistic(design, labels, weights, np.zeros(6), np.full(6, 2.0))
    assert ours == pytest.approx(theirs.coef_[0], abs=1e-3)


def test_the_features_match_their_definitions(groups):
    events = td.Events(groups)
    ages = np.arange(len(groups))[::-1] / len(groups)
    joined = pd.DataFrame(events.to_graph().adjacency.toarray() > 0, events.nodes, events.nodes)
    ranker = td.ClosureRanker().fit(events)
    for members in td.triangles(events, "open"):
        values = ranker.explain(members).features.set_index(["subject", "feature", "statistic"]).sort_index()
        pairs = list(combinations(members, 2))
        held = [np.array([set(pair) <= group for group in groups]) for pair in pairs]
        common = [joined[a] & joined[b] for a, b in pairs]
        naive = {
            ("pairs", "age of last meeting"): [ages[own].min() + 0.004 for own in held],
            ("pairs", "common neighbours"): [own.sum() + 1 for own in common],
            ("members", "events"): [sum(node in group for group in groups) + 0.25 for node in members],
            ("members", "degree"): [joined[node].sum() + 1 for node in members],
        }
        for statistic, summarise in (("mean", np.mean), ("least", np.min), ("greatest", np.max)):
            for feature, own in naive.items():
                found = values.loc[[(*feature, statistic)]].value.iloc[0]
                assert found == pytest.approx(summarise(np.log(own)), abs=1e-5)


def test_it_wins_and_is_calibrated_on_simulated_events():
    events = td.simulate.group_events(300, 20_000, rng=3)
    result = td.backtest(events, ["ranker", *HEURISTICS[:8]])
    assert result.table.index[0] == "ranker"
    assert expected_closures(events.split(0.8)[0]) == pytest.approx(result.n_closures, rel=0.35)


def test_it_learns_a_rule_that_its_prior_contradicts():
    """Only the triangles whose pairs met once close; those whose pairs met often never do."""
    rng, groups, times = np.random.default_rng(0), [], []
    for trio in np.arange(9000).reshape(-1, 3):
        start, is_weak = rng.random(), rng.random() < 0.5
        own = [*combinations(trio, 2)] * (1 if is_weak else 4)
        groups += [*own, *[trio] * is_weak]
        times += [start] * len(own) + [start + rng.exponential(0.2)] * is_weak
    events = td.Events(groups, times).split(at=1)[0]
    table = td.backtest(events, ["ranker", "geometric_mean"]).table
    assert (table.roc_auc["ranker"] > 0.9, table.roc_auc["geometric_mean"] < 0.1) == (True, True)


@pytest.mark.parametrize("horizon", [0.05, 0.5])
def test_the_horizon_sets_the_probabilities(horizon):
    events = td.simulate.group_events(200, 15_000, rng=1)
    past, whole = events.split(at=9999)[0], events.split(at=9999 + 10_000 * horizon)[0]
    happened = td.backtest(whole, "jaccard", at=9999).n_closures
    assert expected_closures(past, horizon=horizon) == pytest.approx(happened, rel=0.35)


def test_the_volterra_kernels_can_be_left_out(events):
    fits = [td.ClosureRanker(volterra=volterra).fit(events) for volterra in (True, False)]
    weights = [fit.weights_.query("feature == 'Volterra kernels'").weight for fit in fits]
    assert (weights[0].sum() > 0, weights[1].any()) == (True, False)


@pytest.mark.parametrize("n_times", [1, 2, 5])
def test_coarse_times_do_not_inflate_the_probabilities(n_times):
    events = td.simulate.group_events(200, 8000, rng=2)
    coarse = td.Events(list(events), np.arange(8000) * n_times // 8000)
    assert 0.7 < expected_closures(coarse) / expected_closures(events) < 1.5


def test_coarse_times_on_real_logs(data, enron):
    two_years = td.Events(list(enron)[:8000], 2000 + np.arange(8000) // 4000)
    assert expected_closures(two_years) < 2 * 109
    threads = list(td.read_events(data / "events" / "threads-ask-ubuntu"))[:40_000]
    assert td.ClosureRanker().fit(td.Events(threads, [2011] * 40_000)).top(100).score.mean() < 0.2
    commits = td.read_events(data / "logs" / "commits-igraph.csv.gz", ignore_case=False, max_size=25)
    assert expected_closures(td.Events(list(commits), [0] * len(commits))) < 3 * expected_closures(commits)


def test_with_tied_times_labels_change_no_score(events):
    times, sets = np.arange(1500) // 700, np.array(list(td.triangles(events, "open")))
    scores = [
        td.ClosureRanker()
        .fit(td.Events([[sign * i for i in own] for own in events], times))
        .decision_function(sign * sets)
        for sign in (1, -1)
    ]
    assert scores[0] == pytest.approx(scores[1], rel=1e-3)


@pytest.mark.parametrize("size", [1, 30])
def test_with_no_closure_in_the_past_none_is_promised(size):
    a, b, c = np.arange(3 * size).reshape(3, -1).tolist()
    events = td.Events([a + b, b + c, a + c])
    ranker = td.ClosureRanker().fit(events)
    assert (ranker.evidence_, expected_closures(events) <= 0.5) == (0, True)
    assert "no sign" in ranker.describe()
    assert "%" not in repr(ranker.explain([a[0], b[0], c[0]]))


def test_on_random_events_it_finds_nothing():
    rng = np.random.default_rng(0)
    events = td.Events([rng.choice(150, rng.integers(2, 4), replace=False) for _ in range(4000)])
    result = td.backtest(events, ["ranker", "volterra"])
    assert not result.table.beats_chance.any()
    best = td.ClosureRanker().fit(events.split(0.8)[0]).top(100).score.mean()
    assert best < 4 * result.n_closures / result.n_candidates


def test_an_explanation_adds_up_to_the_probability(events):
    ranker = td.ClosureRanker().fit(events)
    *members, score = ranker.top(1).to_dict("split")["data"][0]
    why = ranker.explain(members)
    assert why.probability == score
    assert score == pytest.approx(why.ceiling * expit(why.baseline + why.contributions.sum()), rel=1e-4)
    assert why.pairs.events.tolist() == [
        sum({a, b} <= set(group) for group in events) for a, b in combinations(members, 2)
    ]
    assert "to meet within the next 375 events" in repr(why)


def test_a_set_that_is_no_candidate_gets_facts_and_no_probability(events):
    ranker = td.ClosureRanker().fit([*events, *[(1, 2, 99)] * 538, (3, 100)])
    met, strangers = ranker.explain([1, 2, 99]), ranker.explain([3, 99, 100])
    assert (len(met.met_at), "already met" in repr(met), "538 times" in repr(met)) == (538, True, True)
    assert "99 and 100 have never met" in repr(strangers)
    for why in (met, strangers):
        assert (np.isnan(why.probability), "%" in repr(why), len(why.contributions)) == (True, False, 0)


def test_an_explanation_sends_no_escape_code():
    names = ["\x1b[2Ja", "b\x9b\r", "c\n\x07"]
    text = repr(td.ClosureRanker().fit(list(combinations(names, 2))).explain(names))
    assert (text.replace("\n- ", "").isprintable(), r"\x1b[2Ja" in text) == (True, True)
