import re
from html import unescape

import pytest

import triadic as td

MARKUP = "<img src=x>$"


@pytest.fixture(scope="module")
def named(events):
    return td.Events([[f"{MARKUP}{node}" for node in group] for group in events])


@pytest.fixture
def table(file):
    return file(f"event,node,{MARKUP} date\n1,a,2020-01-01\n1,b,2020-01-01\n")


RESULTS = {
    "events": lambda _, table: td.read_events(table),
    "graph": lambda _, table: td.read_graph(table),
    "description": lambda _, table: td.io.describe(table),
    "triangles": lambda events, _: td.triangles(events),
    "explanation": lambda events, _: td.Forecaster().fit(events).explain(events.nodes[:3]),
    "backtest": lambda events, _: td.backtest(events, {MARKUP: "jaccard"}),
    "communities": lambda events, _: td.SynSD(3).fit(events),
    "tracking": lambda events, _: td.track(events, 500),
}


@pytest.mark.parametrize("kind", RESULTS)
def test_users_text_is_shown_as_text(named, table, kind):
    page = RESULTS[kind](named, table)._repr_html_()
    assert ("<img" in page, MARKUP in unescape(page)) == (False, True)
    assert re.match(r'<div class="[^"]*mathjax_ignore', page)


def test_a_completion_backtest_shows_its_methods(events):
    assert "<th>completer</th>" in td.backtest_completion(events)._repr_html_()


def test_a_clusterer_shows_as_plain_text_until_it_is_fitted():
    assert td.SynSD(3)._repr_html_() is None
