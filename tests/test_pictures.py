from itertools import combinations

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

import triadic as td

HOSTILE = ["<script>document.title='ran'</script>", r"$\undefined$", "=1+1", "名前"]


@pytest.fixture
def named(events):
    names = [*HOSTILE, *(f"<b>{i}</b>" for i in range(56))]
    return td.Events(
        [[names[i] for i in group] for group in events], pd.date_range("2020-01-01", periods=len(events))
    )


@pytest.mark.filterwarnings("ignore:Glyph")
def test_every_picture_draws_on_the_given_axes(named):
    result = td.backtest(named, ["ranker", "jaccard"])
    ranker = td.ClosureRanker().fit(named)
    model = td.SynSD(3).fit(named)
    subjects = {"history": ranker.explain(HOSTILE[1:]), "predictions": ranker}
    subjects |= dict.fromkeys(["precision_recall", "roc", "methods"], result)
    subjects["flows"] = td.track(named, "1y")
    for name in td.plot.__all__:
        figure, ax = plt.subplots()
        assert getattr(td.plot, name)(subjects.get(name, model), ax=ax) is ax
        figure.canvas.draw()
        assert ax.has_data()
    assert (
        td.plot.methods(result).collections[1].get_offsets()[:, 0].tolist()
        == result.table.lift[::-1].tolist()
    )
    plt.close("all")
    assert "<script>" not in ranker.explain(HOSTILE[:3])._repr_html_()
    assert "ranker" in result._repr_html_()


@pytest.mark.parametrize("picture", ["roc", "precision_recall"])
def test_every_method_is_in_the_legend(events, picture):
    result = td.backtest(events, {"_mine": td.Heuristic("katz"), "jaccard": "jaccard"})
    ax = getattr(td.plot, picture)(result, ["_mine", "jaccard"])
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["_mine", "jaccard", "chance"]
    plt.close("all")


def test_a_prediction_is_drawn_apart_from_those_that_share_no_member():
    pairs = [pair for start in (0, 3, 6) for pair in combinations(range(start, start + 3), 2)]
    ax = td.plot.predictions(td.Heuristic("jaccard").fit(pairs))
    places = np.array([text.get_position() for text in ax.texts[3:]])
    nearest = np.linalg.norm(places[:, None] - places, axis=2).argsort(axis=1)[:, :3]
    assert (nearest // 3 == np.arange(9)[:, None] // 3).all()
    plt.close("all")
