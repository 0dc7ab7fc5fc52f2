import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit, logsumexp
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

import triadic as td
from triadic.cli import main
from triadic.predict.completion.backtesting import Trial
from triadic.predict.completion.baselines import BASELINES
from triadic.predict.completion.training import Questions, learn_weights
from triadic.predict.learning.logistic import fit_softmax

BASKETS = [["tea", "milk", "scone"], ["coffee", "milk"], ["tea", "lemon"], ["tea", "milk"], ["jam"]] * 20


@pytest.fixture(scope="module")
def completer(events):
    return td.Completer().fit(events)


@pytest.fixture(scope="module")
def shop():
    return td.Completer().fit(BASKETS)


def noise(n_nodes, n_events, seed=0):
    rng = np.random.default_rng(seed)
    return td.Events([rng.choice(n_nodes, rng.integers(2, 5), replace=False) for _ in range(n_events)])


def test_suggestions_come_with_true_reasons(shop):
    found = shop.suggest(["tea", "milk"]).set_index("node")
    assert (found.index[0], found.score.sum()) == ("scone", pytest.approx(1))
    assert found.reason.to_dict() == {
        "scone": "in 20 of the 40 events that held both",
        "coffee": "in 20 of the 60 events that held milk",
        "lemon": "in 20 of the 60 events that held tea",
        "jam": "in 20 of the 100 events, but never with a member",
    }
    assert shop.suggest("coffee", 1).reason[0] == "in all 20 events that held coffee"


def test_a_group_may_be_new_empty_repeated_or_everyone(shop):
    assert set(shop.suggest(["lemon", "coffee"], 2).node) == {"tea", "milk"}
    assert shop.suggest([], 2).reason.tolist() == ["in 60 of the 100 events"] * 2
    pd.testing.assert_frame_equal(shop.suggest(["tea", "tea"]), shop.suggest("tea"))
    assert shop.suggest(shop.events_.nodes).empty
    assert list(shop.suggest("tea", 0)) == ["node", "score", "reason"]


def test_a_huge_group_is_completed():
    everyone = list(range(8000))
    completer = td.Completer().fit([everyone, [8000, 8001], [1, 8001]] * 5)
    best = completer.suggest(everyone[:-1], 1).iloc[0]
    assert (best.node, best.reason) == (7999, "in all 5 events that held all 7,999")


def test_among_keeps_the_scores(completer):
    every = completer.suggest([1, 2], 100)
    found = completer.suggest([1, 2], 3, among=[2, 50, 51, 52, 53, 999])
    pd.testing.assert_frame_equal(found, every[every.node.between(50, 53)].head(3).reset_index(drop=True))
    assert completer.suggest([1, 2], among=[]).empty
    with pytest.raises(ValueError, match="unknown node '50'; did you mean 50"):
        completer.suggest([1, 2], among=["50"])


def test_an_unknown_member_is_an_error_alone_and_a_mark_in_a_batch(shop, tmp_path):
    with pytest.raises(ValueError, match="unknown node 'cofee'; did you mean 'coffee'"):
        shop.suggest(["tea", "cofee"])
    found = shop.suggest_many([["tea"], ["tea", "cofee"], ["cake", None], []], k=2)
    assert found.groupby("group").unknown.first().tolist() == [(), ("cofee",), ("cake", None), ()]
    for group, members in enumerate([["tea"], ["tea"], [], []]):
        rows = found[found.group == group].reset_index()[["node", "score", "reason"]]
        pd.testing.assert_frame_equal(rows, shop.suggest(members, 2))
    assert shop.suggest_many([]).empty
    td.write(found, tmp_path / "found.csv")
    assert pd.read_csv(tmp_path / "found.csv").unknown[2] == "cofee"


def test_tuples_may_be_labels():
    completer = td.Completer().fit([[(1, 2), (3, 4)], [(1, 2), (5, 6), (7, 8)]] * 5)
    assert completer.suggest((3, 4), 1).node[0] == (1, 2)
    assert completer.suggest(((1, 2), (5, 6)), 1).node[0] == (7, 8)


def test_threads_pickles_and_names_change_nothing(completer, events):
    groups = list(events)[:200]
    expected = completer.suggest_many(groups)
    for twin in (clone(completer).set_params(n_jobs=1).fit(events), pickle.loads(pickle.dumps(completer))):
        pd.testing.assert_frame_equal(twin.suggest_many(groups), expected)
    renamed = td.Completer().fit([[-node for node in group] for group in events])
    found = renamed.suggest_many([[-node for node in group] for group in groups])
    assert found.score.to_numpy() == pytest.approx(expected.score.to_numpy(), rel=0.05)


def test_bad_input(shop):
    with pytest.raises(NotFittedError):
        td.Completer().suggest(["tea"])
    for groups in ([], [["tea"], ["milk"]]):
        with pytest.raises(ValueError, match="no event has two members"):
            td.Completer().fit(groups)
    with pytest.raises(ValueError, match="k must be at least 0"):
        shop.suggest("tea", -1)
    with pytest.raises(TypeError, match="collection of nodes"):
        shop.suggest_many(["tea", "milk"])
    with pytest.raises(ValueError, match="one of the members already"):
        shop.explain(["tea"], "tea")
    with pytest.raises(ValueError, match="more than 20,000,000 rows"):
        td.Completer().fit([range(5000)]).suggest_many([[]] * 5000, 5000)


def test_one_event_is_enough():
    found = td.Completer().fit([["a", "b", "c"]]).suggest("a")
    assert found.score.tolist() == pytest.approx([0.5, 0.5])


def test_features_agree_with_their_definitions(groups):
    completer, members = td.Completer().fit(groups), {0, 1, 2} & set().union(*groups)
    counts = pd.Series(map(frozenset, groups)).value_counts()
    weights = {group: np.log1p(count) for group, count in counts.items()}

    def vote(kind, group):
        shared, others, size = len(group & members), len(group - members), len(members)
        return {
            "exactly this group": shared == size and others == 1,
            "with all members": (shared == size) / others,
            "with pairs of members": shared * (shared - 1) / (size * (size - 1)) / others,
            "with any member": shared / size,
        }[kind]

    popularity = completer.suggest([], 99).set_index("node").score
    for node in set(popularity.index) - members:
        features = completer.explain(members, node).features
        values = features[features.half_life != features.half_life.clip(upper=1)].groupby("statistic")
        lifts = values.get_group("lift").set_index("feature").value
        for kind in ("exactly this group", "with all members", "with pairs of members", "with any member"):
            votes = {g: weight * vote(kind, g) for g, weight in weights.items() if g - members}
            total = sum(value * len(g - members) for g, value in votes.items()) + 1.25
            share = sum(value for g, value in votes.items() if node in g) / total
            assert lifts[kind] == pytest.approx(np.log1p(share / popularity[node]), abs=1e-4)
        ties = [
            (sum(w / (len(g) - 1) for g, w in weights.items() if {u, node} <= g) + 0.02)
            / (sum(w for g, w in weights.items() if u in g and len(g) > 1) + 1)
            for u in members
        ]
        assert values.get_group("mean").value.item() == pytest.approx(np.log(ties).mean(), abs=1e-4)
        assert values.get_group("greatest").value.item() == pytest.approx(np.log(max(ties)), abs=1e-4)
        shares = [sum({u, node} <= g for g in groups) / sum(u in g for g in groups) for u in members]
        assert features.iloc[-1].feature == "conditional share"
        assert features.value.iloc[-1] == pytest.approx(np.log(np.mean(shares) + 0.01), abs=1e-4)


def test_an_explanation_adds_up_to_the_score():
    completer = td.Completer().fit(td.simulate.group_events(200, 2000, 4, rng=0))
    found = completer.suggest([1, 2], 200)
    best, worst = (completer.explain([1, 2], node) for node in found.node.iloc[[0, -1]])
    assert (best.probability, worst.probability) == tuple(found.score.iloc[[0, -1]])
    assert best.ceiling * expit(best.baseline + best.contributions.sum()) == pytest.approx(
        best.probability, 1e-4
    )
    assert best.reasons[0] == f"{found.node[0]} was {found.reason[0]}."
    assert worst.contributions.empty
    assert "to be the missing member" in repr(completer.explain([], 1))


def test_softmax_regression_finds_the_optimum():
    rng = np.random.default_rng(0)
    design, offered, weights = rng.normal(size=(40, 5, 3)), rng.random((40, 5)) < 0.8, rng.random(40)
    design[:, 0], offered[:, 0] = 0, True

    def loss(theta):
        return weights @ logsumexp(design @ theta, b=offered, axis=1) + np.square(theta - 1).sum()

    found = fit_softmax(design, offered, weights, np.ones(3), np.full(3, 2.0), 1e-10)
    assert found == pytest.approx(minimize(loss, np.ones(3)).x, abs=1e-4)


def test_a_prior_is_trusted_as_far_as_it_holds_and_the_hedge_tilts_the_weights():
    rng = np.random.default_rng(0)
    features = rng.normal(size=(300, 10, 3))
    chosen = np.argmax(features @ [0.3, 0.3, 0] + rng.gumbel(size=(300, 10)), axis=1)
    features -= features[np.arange(300), chosen][:, None]
    windows = [Questions(features, np.ones((300, 10), bool), None, None, None, 1, 300)]
    prior = np.array([2.0, 2.0, 0])
    assert learn_weights(windows, prior, 1e6) == pytest.approx([0.3, 0.3, 0], abs=0.08)
    hedged = learn_weights(windows, prior, 1e6, hedge=0.15)
    assert hedged[2] / hedged[0] == pytest.approx(0.5, abs=0.15)


@pytest.mark.parametrize(("n_nodes", "n_events"), [(30, 300), (200, 3000), (2000, 30_000)])
def test_noise_gets_no_confident_suggestion(n_nodes, n_events):
    found = td.Completer().fit(noise(n_nodes, n_events)).suggest_many(noise(n_nodes, 200, seed=1), 1)
    assert found.score.mean() < 2.2 / n_nodes


def test_it_unlearns_recency_where_that_says_nothing():
    """Five partners take turns. The pooled weights would favour the latest."""
    groups = [[team, 100 + 5 * team + turn % 5] for turn in range(100) for team in range(10)]
    completer = td.Completer().fit(groups)
    found = completer.suggest_many([[team] for team in range(10)], 5)
    assert found.score.between(0.1, 0.3).all()


def test_it_follows_a_change_and_is_calibrated():
    rng = np.random.default_rng(0)
    # Each team keeps its first two members, and replaces the third now and then.
    teams = rng.integers(40, size=4000)
    groups = [
        [team, 100 + team, 1000 + 10 * team + (time + 90 * team) // 1500] for time, team in enumerate(teams)
    ]
    result = td.backtest_completion(groups, fraction=0.95)
    assert result.table.index[0] == "completer"
    assert result.table.mrr.completer > 0.97 > 0.93 > result.table.mrr.conditional_share
    bands = result.calibration
    assert bands.suggestions @ np.abs(bands.score - bands.right) < 0.15 * result.n_questions


def test_a_backtest_uses_only_the_past(events):
    trial = Trial.of(events, 1000, 100, 0)
    assert list(trial.past) == list(events)[:1000]
    later = set(list(events)[1000:])
    asked = zip(trial.queries.to_tuples(trial.past._nodes), trial.past.nodes[trial.hidden], strict=True)
    assert all(tuple(sorted((*query, hidden))) in later for query, hidden in asked)


def test_no_method_beats_chance_on_noise():
    table = td.backtest_completion(noise(50, 4000)).table
    chance = sum(1 / rank for rank in range(1, 11)) / 48
    assert len(table) == 8
    assert (np.abs(table.mrr - chance) < 3 * table.error).all()


def test_baselines_agree_with_their_definitions():
    rng = np.random.default_rng(0)
    past, queries = (rng.random((400, 8)) < 0.4).astype(float), np.eye(8)[:3] + np.eye(8)[3:6]
    gram, counts = past.T @ past, past.sum(axis=0)
    ease = np.zeros((8, 8))
    for node in range(8):
        rest = np.arange(8) != node
        ease[rest, node] = np.linalg.solve(gram[rest][:, rest] + 10 * np.eye(7), gram[rest, node])
    cosines = queries @ past.T * np.maximum(past.sum(axis=1), 1) ** -0.5
    np.put_along_axis(cosines, np.argsort(cosines, kind="stable")[:, :-100], 0, axis=1)
    expected = {
        "popularity": np.tile(counts, (3, 1)),
        "cooccurrence": queries @ gram,
        "conditional_share": queries @ (gram / counts[:, None]),
        "cosine": queries @ (gram / np.sqrt(np.outer(counts, counts))),
        "ease_10": queries @ ease,
        "nearest_events": cosines @ past,
    }
    for name, scores in expected.items():
        found = BASELINES[name](sparse.csr_array(past))(sparse.csr_array(queries))
        assert found[queries == 0] == pytest.approx(scores[queries == 0], rel=1e-3), name


def test_a_backtest_says_what_it_cannot_do():
    with pytest.raises(ValueError, match="nothing to test"):
        td.backtest_completion([[1, 2], [3, 4], [5, 6]])
    with pytest.raises(ValueError, match="method must be one of"):
        td.backtest_completion(BASKETS, ["als"])
    result = td.backtest_completion([[node, node + 1] for node in range(7000)] * 2)
    assert "EASE is left out" in repr(result)


def test_the_command_gives_what_the_library_does(shop, tmp_path, capsys):
    td.write(shop.events_, path := tmp_path / "baskets.csv")
    assert main(["suggest", str(path), "--top", "2", "Tea", "milk", "-o", str(tmp_path / "out.csv")]) == 0
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "out.csv"), shop.suggest(["tea", "milk"], 2))
    for arguments, shown in [
        ([], "in 60 of the 100"),
        (["tea", "--among", "jam"], "1  jam"),
        (["--backtest"], "mrr"),
    ]:
        assert main(["suggest", str(path), *arguments]) == 0
        assert shown in capsys.readouterr().out
    assert main(["suggest", str(path), "cofee"]) == 1
    assert "did you mean 'coffee'" in capsys.readouterr().err


def test_files_that_are_gone_are_not_suggested(project, monkeypatch, capsys):
    monkeypatch.chdir(project.path)
    completer = td.Completer().fit(td.read_git("."))
    assert completer.suggest("src/lib.rs", among=td.io.tracked_files(".")).node[0] == "tests/lib.rs"
    assert "src/old.rs" in completer.suggest("src/lib.rs").node.tolist()
    monkeypatch.chdir("src")
    assert main(["suggest", "..", "lib.rs"]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert "tests/lib.rs" in lines[1]
    assert [line for line in lines if "old.rs" in line] == []
