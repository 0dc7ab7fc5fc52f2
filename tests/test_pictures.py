from itertools import combinations

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text

import triadic as td

HOSTILE = ["<script>document.title='ran'</script>", r"$\undefined$", "=1+1", "名前"]

pytestmark = pytest.mark.filterwarnings("ignore:Glyph")


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


@pytest.fixture(scope="module")
def named(events):
    names = [*HOSTILE, *(f"<b>{i}</b>" for i in range(56))]
    return td.Events(
        [[names[i] for i in group] for group in events], pd.date_range("2020-01-01", periods=len(events))
    )


@pytest.fixture(scope="module")
def signals():
    """The second follows the first by one month, and the other two are noise."""
    values = np.random.default_rng(0).normal(size=(120, 4))
    values[1:, 1] += 2 * values[:-1, 0]
    return pd.DataFrame(values, pd.period_range("2010-01", periods=120, freq="M"), HOSTILE)


def texts(ax):
    return [text.get_text() for text in ax.texts]


def ticks(ax):
    ax.figure.canvas.draw()
    low, high = ax.get_xlim()
    return [tick.get_text() for tick in ax.get_xticklabels() if low <= tick.get_position()[0] <= high]


def overlapping_texts(ax):
    ax.figure.canvas.draw()
    # An annotation's own extent would include its line.
    boxes = [(text.get_text(), Text.get_window_extent(text)) for text in ax.texts]
    return [(a, b) for (a, first), (b, second) in combinations(boxes, 2) if first.overlaps(second)]


def test_every_picture_draws_on_the_given_axes(named, signals):
    result, ranker = td.backtest(named, ["ranker", "jaccard"]), td.ClosureRanker().fit(named)
    lagged = td.GraphVolterra(lags=1).fit(signals)
    subjects = {
        "history": [ranker.explain(HOSTILE[1:])],
        "predictions": [ranker],
        "flows": [td.track(named, "1y")],
        "signal_graph": [lagged],
        "signal_forecast": [lagged, signals, 3, HOSTILE[1]],
        **dict.fromkeys(["precision_recall", "roc", "methods"], (result,)),
        **dict.fromkeys(["adjacency", "embedding", "triangle_densities"], (td.SynSD(3).fit(named),)),
    }
    for name in td.plot.__all__:
        figure, ax = plt.subplots()
        assert getattr(td.plot, name)(*subjects[name], ax=ax) is ax
        figure.canvas.draw()
        assert ax.has_data()


def test_methods_are_drawn_at_their_measure(events):
    closure, completion = td.backtest(events, ["ranker", "jaccard"]), td.backtest_completion(events)
    for result, values in ((closure, closure.table.lift), (completion, completion.table.mrr)):
        assert td.plot.methods(result).collections[1].get_offsets()[:, 0].tolist() == values[::-1].tolist()


@pytest.mark.parametrize("picture", ["roc", "precision_recall"])
def test_every_method_is_in_the_legend(events, picture):
    result = td.backtest(events, {"_mine": td.Heuristic("katz"), "jaccard": "jaccard"})
    ax = getattr(td.plot, picture)(result, ["_mine", "jaccard"])
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["_mine", "jaccard", "chance"]


def test_a_curve_over_all_sets_ends_with_the_sets_that_were_listed(events):
    result = td.backtest(events, ["forecaster"], candidates="all")
    recall, ax = result.table.recall.item(), td.plot.precision_recall(result)
    assert ax.lines[0].get_xdata()[-1] == pytest.approx(recall)
    assert recall < ax.get_xlim()[1] < 1
    assert td.plot.roc(result).lines[0].get_ydata()[-1] == pytest.approx(recall)


@pytest.mark.parametrize(
    "predictor",
    [td.Forecaster(2), td.Forecaster(), td.Forecaster(6), td.Forecaster(None, True), td.Heuristic("jaccard")],
    ids=repr,
)
def test_each_prediction_has_its_own_cell(events, predictor):
    long = td.Events([[f"src/module_{node}/tests_of_it.py" for node in group] for group in events])
    top, ax = predictor.fit(long).top(7), td.plot.predictions(predictor, 7)
    cells = {}
    for text in ax.texts:
        cells.setdefault(tuple(np.floor(text.get_position())[::-1]), []).append(text.get_text())
    sets = top["members"] if "members" in top else top.drop(columns="score").to_numpy()
    for rank, (cell, members) in enumerate(zip(sorted(cells), sets, strict=True), 1):
        assert cells[cell][0].startswith(f"#{rank} ")
        assert {text.replace("\n", "") for text in cells[cell] if "src" in text} == {*members}
    assert overlapping_texts(ax) == []


def test_a_prediction_shows_how_often_each_pair_has_met():
    groups = [["a", "b"]] * 3 + [["b", "c", "x"]] * 2
    ax = td.plot.predictions(td.Heuristic("jaccard", candidates="wedges").fit(groups), containing=["a", "c"])
    places = {text.get_text(): np.array(text.get_position()) for text in ax.texts}
    for count, pair in (("3", "ab"), ("2", "bc")):
        assert places[count] == pytest.approx((places[pair[0]] + places[pair[1]]) / 2, abs=0.05)
    assert sum(line.is_dashed() for line in ax.lines) == 1


def test_a_large_group_is_shown_by_its_most_active_members():
    groups = [[*range(20)]] * 50 + [[node] for node in range(14, 20)]
    heading, *members = texts(td.plot.predictions(td.Forecaster(None, True).fit(groups), 1))
    assert (heading.endswith("(6 of 20 members)"), sorted(map(int, members))) == (True, [*range(14, 20)])


@pytest.mark.parametrize(
    ("times", "shown"),
    [
        ([2002, 2002, 2003, 2004], ["2002", "2003", "2004"]),
        ([2002.0, 2002.0, 2003.0, 2003.0], ["2002", "2003"]),
        (["2001-03-01", "2001-03-01", "2003-05-01", "2005-06-01"], ["2001", "2002", "2003", "2004", "2005"]),
    ],
)
def test_a_history_has_whole_years_and_the_labels_as_given(times, shown):
    events = td.Events([[1, 2], [1, 2], [2, 3], [2, 3]], times)
    ax = td.plot.history(td.Forecaster().fit(events).explain([1, 2, 3]))
    assert ticks(ax) == shown
    assert [tick.get_text() for tick in ax.get_yticklabels()][:2] == ["1 + 2\n2 events", "1 + 3\nnever"]
    assert "×2" in texts(ax)


def test_a_history_of_strangers_is_empty():
    events = td.Events([[1, 2], [3, 4]], ["2020-01-01", "2020-02-01"])
    assert ticks(td.plot.history(td.Forecaster(2).fit(events).explain([1, 3]))) == []


def test_flows_name_calendar_years_and_main_members(named):
    tracking = td.track(named, "1y")
    ax = td.plot.flows(tracking)
    assert ticks(ax) == ["2020", "2021", "2022", "2023", "2024"]
    entries = [text.get_text() for text in ax.get_legend().get_texts()]
    assert entries[0].startswith(f"0: {tracking.summary()['main members'][0][:5]}")


@pytest.mark.parametrize("k", [1, 2, 6, 14])
def test_the_embedding_names_hubs_and_sets_communities_apart(k):
    events = td.simulate.group_events(20 * k, 500 * k, k, rng=0)
    model = td.SynSD(k).fit(events)
    ax = td.plot.embedding(model)
    assert {hubs.split(", ")[0] for hubs in model.summary()["best connected"][: min(k, 12)]} <= {*texts(ax)}
    assert str(np.bincount(np.concatenate([*events])).argmax()) in texts(td.plot.embedding(model, 3))
    assert overlapping_texts(ax) == []
    points, colours = ax.collections[0].get_offsets().data, ax.collections[0].get_facecolors()
    nearest = np.linalg.norm(points[:, None] - points, axis=2).argsort(axis=1)[:, 2]
    assert (colours[nearest] == colours).all(axis=1).mean() > 0.9


def test_an_arrow_leads_from_the_signal_that_explains(signals):
    ax = td.plot.signal_graph(td.GraphVolterra(1, lags=1).fit(signals.set_axis([*"abcd"], axis=1)))
    places, (arrow,) = {text.get_text(): text.get_position() for text in ax.texts}, ax.patches
    assert np.array(arrow._posA_posB) == pytest.approx(np.array([places["a"], places["b"]]), abs=0.1)
    assert "2 other signals" in ax.get_xlabel().replace("\n", " ")
    with pytest.raises(ValueError, match="no links"):
        td.plot.signal_graph(td.GraphVolterra(1).fit(signals[HOSTILE[2:]]))


def test_a_number_joins_the_members_of_a_triple():
    X, inputs, _ = td.simulate.volterra_signals(rng=0)
    model = td.GraphVolterra().fit(X, inputs)
    ax = td.plot.signal_graph(model, links=0, triples=1)
    assert sorted(map(int, texts(ax)[1:])) == model.interactions(3).loc[0, [*"abc"]].tolist()
    assert len(ax.lines) == 3


@pytest.mark.parametrize("form", [lambda X: X, lambda X: X[X.columns[::-1]], pd.DataFrame.to_numpy])
def test_a_forecast_continues_its_signal(signals, form):
    X = form(signals)
    node = HOSTILE[1] if isinstance(X, pd.DataFrame) else 1
    model = td.GraphVolterra(1, lags=1).fit(signals if node != 1 else X)
    ax = td.plot.signal_forecast(model, X, 4, node)
    past, future = (np.asarray(line.get_ydata()) for line in ax.lines[:2])
    assert past.tolist() == signals.iloc[-60:, 1].tolist()
    assert future[1:].tolist() == pd.DataFrame(model.forecast(X, 4))[node].tolist()
    assert ("2019" if node != 1 else "120") in ticks(ax)


def test_dense_groups_of_a_sparse_network_are_drawn_apart():
    model = td.SynSD(2).fit(td.simulate.group_events(3000, 2500, 30, mixing=0.02, rng=0))
    dots = td.plot.embedding(model).collections[0]
    colours = dots.get_facecolors()
    agreement = ((dots.get_offsets()[:, 0] > 0) == (colours == colours[0]).all(axis=1)).mean()
    assert (model.view_, abs(2 * agreement - 1) > 0.98) == ("dense groups", True)


def test_a_long_path_keeps_the_name_of_its_file():
    files = [f".github/workflows/{name}.yaml" for name in ("lint", "test", "release")]
    ax = td.plot.predictions(td.Heuristic("jaccard").fit(combinations(files, 2)))
    assert {text.rpartition("/")[2].strip() for text in texts(ax) if "/" in text} == {
        file.rpartition("/")[2] for file in files
    }


def test_names_with_commas_stay_apart(events):
    authors = td.Events([[f"Vale, A{node}" for node in group] for group in events])
    tracking = td.track(authors, 500)
    for names in (td.SynSD(3).fit(authors).summary()["best connected"], tracking.summary()["main members"]):
        assert {*names[0].split("; ")} <= {*authors.nodes}
    entry = td.plot.flows(tracking).get_legend().get_texts()[0].get_text()
    assert entry == f"0: {'; '.join(names[0].split('; ')[:2])}"


def test_numbers_of_thin_bands_do_not_cover_each_other():
    events = td.simulate.group_events(800, 8000, 80, mixing=0.01, rng=0)
    assert overlapping_texts(td.plot.flows(td.track(events, 4000, n_clusters=80))) == []
