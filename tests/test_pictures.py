import shutil
import subprocess
from itertools import combinations

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

import triadic as td
from triadic.cli import main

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


@pytest.mark.parametrize(
    "data", [[], [[1]], [[1, 2]], list(combinations(range(3), 2)), td.Graph([(1, 2), (2, 3)])]
)
def test_the_report_copes_with_tiny_inputs(data):
    assert "<h2>Communities</h2>" in td.report.render(data)


def test_the_report_opens_in_a_browser(named, tmp_path):
    browser = (
        shutil.which("chromium") or shutil.which("google-chrome") or pytest.skip("Chromium is not installed")
    )
    td.write(named, tmp_path / "events.hif")
    assert main(["report", str(tmp_path / "events.hif"), "-o", str(tmp_path / "page.html")]) == 0
    options = [
        "--headless",
        "--no-sandbox",
        "--disable-background-networking",
        "--host-resolver-rules=MAP * ~NOTFOUND",
    ]
    command = [
        browser,
        *options,
        f"--user-data-dir={tmp_path / 'profile'}",
        "--dump-dom",
        (tmp_path / "page.html").as_uri(),
    ]
    page = subprocess.run(command, capture_output=True, encoding="utf-8", check=True, timeout=120).stdout
    assert "<title>events.hif</title>" in page
    assert (page.count("<h2>"), page.count('src="data:image'), page.count("src=")) == (4, 7, 7)
    assert ("&lt;b&gt;" in page, "<b>" in page, "<script" in page) == (True, False, False)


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
