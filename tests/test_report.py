"""What the report says is true of the data, and it says no more than the data shows."""

import re
import threading
from collections import Counter
from html import unescape
from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import triadic as td
from triadic.cli import main
from triadic.data.internal import NEVER
from triadic.report.findings import pairs
from triadic.report.findings.activity import Activity
from triadic.report.findings.changes import find_changes
from triadic.report.findings.clock import Clock
from triadic.report.findings.sharing import run_all
from triadic.report.findings.trial import Trial


def text_of(page, part="summary"):
    """The words of one section, or with None of all."""
    start, end = ("<main>", "</main>") if part is None else (f'<section id="{part}"', "</section>")
    html = page[page.index(start) :].partition(end)[0]
    html = re.sub(r"</?(a|b|span|code)\b[^>]*>", "", html)
    return " ".join(unescape(re.sub("<[^>]*>", " ", html)).split())


def rows_of(page, table):
    """Each row's cells, each as the names in it or else its text."""
    body = page[page.index(f'<table id="{table}"') :].partition("</table>")[0].partition("<tbody>")[2]
    return [
        [
            [unescape(name) for name in re.findall('class="name"[^>]*>([^<]*)', cell)]
            if cell.startswith(' class="set"')
            else text_of(f"<main><td{cell}", None)
            for cell in row.split("<td")[1:]
        ]
        for row in body.split("<tr")[1:]
    ]


def render(*arguments, **options):
    """Every page is also checked for slips of the templates."""
    page = td.report.render(*arguments, **options)
    prose = text_of(page, None).partition("Technical figures")[0]
    slips = r"[a-z%)]\.[A-Z]| [.,;:] |\.\. |\bnan\b|\bNone\b|(?<![\d,.#])1 (?:events|members|teams)"
    assert not re.findall(f".{{0,30}}(?:{slips}).{{0,30}}", prose)
    assert not re.findall("(?i)volterra|log-odds|modularity|node|hypergraph|communit", prose)
    return page


def met(groups, size):
    return {frozenset(own) for group in groups for own in combinations(group, size)}


def random_events(seed, n_nodes=150, n_events=1500):
    rng = np.random.default_rng(seed)
    groups = [rng.choice(n_nodes, rng.integers(2, 4), replace=False).tolist() for _ in range(n_events)]
    return td.Events(groups, pd.date_range("2020-01-01", periods=n_events))


@pytest.fixture(scope="module")
def office():
    return td.simulate.office(rng=0)


@pytest.fixture(scope="module")
def page(office):
    return render(office, nouns=("person/people", "meeting"))


def test_the_summary_finds_what_was_planted(page):
    summary = text_of(page)
    assert "2,400 meetings with 80 people in all, from 1 January 2025 to 31 December 2025" in summary
    assert "The people fall into 4 teams" in summary
    assert "The strongest bridge is dee" in summary
    assert re.search(r"Team 1b \(around \w+\) split from Team 1 in Jul 2025", summary)
    assert re.search(r"eli moved from Team \d to Team \d in May 2025", summary)
    assert "zoe first appeared" in summary


@pytest.mark.parametrize("size", [2, 3])
def test_the_forecasts_are_the_forecasters_and_their_reasons_are_true(office, page, size):
    top, rows = td.Forecaster(size).fit(office).top(10), rows_of(page, f"sets-of-{size}")
    assert [row[1] for row in rows] == top.drop(columns="score").to_numpy().tolist()
    assert [row[2] for row in rows] == [f"{score:.0%}" for score in top["score"]]
    groups = list(map(set, office))
    for _, names, _, reasons in rows:
        lately = [sum(name in group for group in office.split(0.8)[1]) for name in names]
        assert re.findall(r"\d+", re.search(r"Lately they were in [^.]*", reasons)[0]) == list(
            map(str, lately)
        )
        if size == 2:
            first, second = (set().union(*(own for own in groups if name in own)) for name in names)
            assert f"They share {len(first & second)} partners" in reasons
        else:
            counts = [sum(set(pair) <= own for own in groups) for pair in combinations(names, 2)]
            said = re.findall(r"\d+", re.search(r"have met [^.]*", reasons)[0])
            assert said == [str(count) for count in counts if count]


@pytest.mark.parametrize("size", [2, 3])
def test_the_test_counts_what_came_true_after_the_cut(office, page, size):
    past, future = office.split(0.8)
    picks = td.Forecaster(size, horizon=len(future) / len(past)).fit(past).top(100).drop(columns="score")
    hits = len(met(future, size) & set(map(frozenset, picks.to_numpy())))
    assert f"Of its top 100 {'pairs' if size == 2 else 'trios'}, {hits} came true" in text_of(page)

    known, before = past.nodes.tolist(), met(past, size)
    new = met([known], size) - before
    by_luck = 100 * len(new & met(future, size)) / len(new)
    said = re.findall(r"Picking at random (under 1|\d+)", text_of(page, "forecasts"))[size - 2]
    assert said == ("under 1" if by_luck < 1 else f"{by_luck:.0f}")


def test_the_examples_of_completion_are_the_completers(office, page):
    completer, rows = td.Completer().fit(office), rows_of(page, "examples")
    assert len(rows) == 8
    for given, (node,), chance, reason in rows:
        best = completer.suggest(given, 1).iloc[0]
        holding = [group for group in office if set(given) <= set(group)]
        count = sum(node in group for group in holding)
        assert (node, chance) == (best["node"], f"{best['score']:.0%}")
        assert reason.startswith(
            f"Was in {count if count < len(holding) else 'all'} of the {len(holding)} meetings"
        )


def test_teams_list_their_members_and_regulars_are_counted(office, page):
    rosters = [set(row[-1].split(", ")) for row in rows_of(page, "team-table")]
    assert rosters == td.SynSD().fit(office).communities_
    counts = Counter(pair for group in office for pair in combinations(sorted(group), 2))
    rows = rows_of(page, "regulars")
    assert [counts[tuple(sorted(pair))] for pair, _ in rows] == [int(count) for _, count in rows]
    assert [int(count) for _, count in rows] == [count for _, count in counts.most_common(5)]


@pytest.mark.parametrize("seed", range(3))
def test_nothing_is_found_in_random_events(seed):
    page = render(random_events(seed))
    summary = text_of(page)
    assert ("New pairs cannot be forecast" in summary, "New trios cannot be forecast" in summary) == (
        True,
        True,
    )
    assert "says little about who is missing" in summary
    assert "No separate teams" in summary
    assert "no member became clearly busier or quieter" in summary
    assert not re.search("likeliest|How far to trust|bridge", summary)
    assert 'data-list="new"' not in page


def test_a_graph_gets_only_teams():
    page = render(nx.ring_of_cliques(3, 10))
    assert "cannot tell who meets next" in text_of(page)
    assert re.findall('<section id="(\\w+)"', page) == ["summary", "teams", "data"]


def test_pairs_only_get_no_trios(office):
    page = render(td.Events([group[:2] for group in office], office.times))
    assert ('id="sets-of-2"' in page, 'id="sets-of-3"' in page) == (True, False)
    assert "No event has had 3 members, so trios are not forecast" in text_of(page, "forecasts")


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        ([], "No two members ever meet"),
        ([[1]], "No two members ever meet"),
        ([[1, 2]], "Only 1 event had two or more members"),
        (list(combinations(range(3), 2)), "Only 3 events"),
        ([[1, 2]] * 40, "There is no new pair to forecast: all have met already"),
        ([[1, 2], [2, 3], [3, 4]] * 20, "no recent event brought a likely pair together"),
        ([[n, n + 1, n + 2] for n in range(0, 120, 3)], "New pairs cannot be forecast"),
        (td.Events([[1, 2], [2, 3]] * 20, [5] * 40), "All events have the same time"),
        (td.Events([[1, 2], [2, 3]] * 20, [5] * 39 + [6]), "from time 5 to time 6"),
        (td.Graph([(1, 2), (2, 3)]), "2 links among 3 members"),
        (nx.empty_graph(3), "No two members ever meet"),
    ],
)
def test_tiny_data_is_told_what_it_lacks(data, expected):
    summary = text_of(render(data))
    assert expected in summary
    assert "chance" not in summary.partition("Teams")[0]


def test_one_event_is_no_evidence():
    """One late event brings hundreds of sets together at once."""
    groups = [[team, team + 10 * other] for _ in range(4) for team in range(10) for other in (1, 2, 3)]
    summary = text_of(render([*groups, list(range(30)), *groups[:10]]))
    assert (
        "only 1 recent event brought a likely pair together for the first time, which is too little"
        in summary
    )


@pytest.mark.parametrize(
    ("events_of_hits", "random_hits", "chance", "has_skill", "bias"),
    [
        (range(30), 10, 0.3, True, None),
        (range(30), 250, 0.8, False, "high"),
        (range(30), 100, 0.1, True, "low"),
        ([0, 1, 2, 3, 4] * 6, 100, 0.3, False, None),
        ([0, 1] * 45, 0, 0.9, False, None),
        ([], 0, 0.01, False, None),
    ],
)
def test_skill_needs_hits_beyond_luck_in_several_events(events_of_hits, random_hits, chance, has_skill, bias):
    met_at = np.array([*events_of_hits, *[NEVER] * (100 - len(events_of_hits))], np.uint32)
    trial = Trial(0, np.zeros((100, 2)), np.full(100, chance), met_at, 1000, random_hits, 0)
    assert (trial.has_skill, trial.bias) == (has_skill, bias)


@pytest.mark.parametrize(
    ("k", "size", "inside", "outside", "said"), [(2, 100, 0.5, 0.3, "faint"), (12, 20, 0.7, 0.08, "loose")]
)
def test_weak_teams_are_called_so(k, size, inside, outside, said):
    summary = text_of(render(nx.planted_partition_graph(k, size, inside, outside, seed=0)))
    assert (re.findall("faint|loose", summary), "bridge" in summary) == ([said], said == "loose")


def test_a_team_that_takes_over_from_another_keeps_the_band_and_no_one_has_moved():
    """The first two teams are one for a while, and then the first leaves."""
    labels = np.tile(np.arange(90) // 30, (6, 1))
    labels[2:, 30:60], labels[4:, :30] = 0, -1
    events = td.simulate.membership_events(np.eye(4, 3)[labels], 1000, rng=0)
    clock = Clock(events)
    changes = find_changes(events, clock, Activity.of(events, clock, None), np.arange(90) // 30, None)
    assert changes.tracking.sizes.iloc[-1].tolist() == [0, 30, 30]
    assert (changes.headline["kind"].tolist(), changes.moves) == (["merge"], [])


def test_an_event_that_is_too_large_stops_only_the_forecast(events):
    page = render([*events, list(range(8000))])
    assert "The largest event has 8,000 members, which makes too many combinations" in text_of(page)
    assert ("max_size=100" in text_of(page), 'id="examples"' in page) == (True, True)


@pytest.mark.parametrize(
    ("times", "span", "ahead"),
    [
        (None, "the order of the events stands in for time", "within the next 375 events"),
        (2001 + np.arange(1500) // 100, "from 2001 to 2015", "by about 2019 (the next 375 events"),
        (np.arange(1500) / 4, "from time 0 to time 374.75", "within the next 375 events"),
        (10**12 + np.arange(1500), "The times are not dates", "within the next 375 events"),
        (
            pd.date_range("2024-03-01", periods=1500, freq="min", tz="Europe/Paris"),
            "from 1 March 2024, 00:00 to 2 March 2024, 00:59",
            "by about 2 March 2024, 07:14",
        ),
    ],
)
def test_times_are_told_in_their_own_terms(events, times, span, ahead):
    summary = text_of(render(td.Events(list(events), times), size=2))
    assert (span in summary, ahead in summary) == (True, True)


def test_the_options_of_a_forecast(office):
    among = [*office.nodes[::2], "nobody"]
    page = render(office, top=4, candidates="open", horizon="30d", among=among, n_clusters=2)
    top = td.ClosureRanker(horizon="30d").fit(office).top(4, among=among[:-1])
    assert [row[1] for row in rows_of(page, "sets-of-3")] == top[["a", "b", "c"]].to_numpy().tolist()
    named = {name for row in rows_of(page, "sets-of-2") + rows_of(page, "examples") for name in row[1]}
    assert named <= set(among)
    assert ("by 30 January 2026" in text_of(page), "were put into 2 teams" in text_of(page)) == (True, True)


def test_a_member_that_has_fallen_silent_is_flagged(office):
    """It is so busy that the forecast still names it."""
    rng, cut = np.random.default_rng(0), int(0.96 * len(office))
    groups = [
        [*group, "boss"] if at < cut and rng.random() < 0.3 and "dot" not in group else group
        for at, group in enumerate(office)
    ]
    last = max(time for time, group in zip(office.times, groups, strict=True) if "boss" in group)
    page = render(td.Events(groups, office.times), size=2, among=["boss", "dot", "ann"])
    assert f"But boss was last seen on {last.day} December 2025." in text_of(page, "forecasts")


def test_trends_name_those_who_changed():
    events = random_events(0, n_nodes=40)
    groups = [
        [*group, "late" if at >= 1200 else "early"] if at % 4 == 0 else group
        for at, group in enumerate(events)
    ]
    page = render(td.Events([list(map(str, group)) for group in groups], events.times), size=2)
    assert "late became much busier, and early much quieter" in text_of(page)
    assert "late 0 75 Quieter members" in text_of(page, "changes")


def test_teams_take_names_from_attributes():
    known = pd.DataFrame({"floor": np.repeat(["<top>", "ground", "ground"], 10), "firm": "same"})
    known.loc[[0, 1], "floor"] = "cellar"
    page = render(nx.ring_of_cliques(3, 10), attributes=known)
    assert "Team 1 (mostly <top>): 10 members" in text_of(page)
    assert ("floor: <top> (80%)" in text_of(page, "teams"), "firm" in text_of(page, None)) == (True, False)


def test_passers_by_do_not_drown_the_teams():
    core = td.simulate.membership_events(np.eye(40)[np.arange(400) // 10], 1500, mixing=0.03, rng=0)
    groups = [[*group, 1000 + at] for at, group in enumerate(core)]
    page = render(td.Events(groups, np.random.default_rng(0).integers(4, size=len(groups))), size=2)
    assert re.search(r"(The|1,89\d of the) members fall into (3\d|40) teams", text_of(page))
    assert "No team was seen to split or merge, and no member to change team" in text_of(page)


def test_stray_bytes_and_control_characters_are_spelt_out(tmp_path):
    td.report.save([["cafe", "a\x00\nb"]], tmp_path / "page.html", "\x1b\udce9")
    text = text_of((tmp_path / "page.html").read_text(encoding="utf-8"), None)
    assert all(own in text for own in (r"a\x00\nb", r"\x1b\udce9"))


@pytest.mark.parametrize(
    "options",
    [{"top": 0}, {"size": 7}, {"candidates": "some"}, {"nouns": "ab"}, {"among": ["x"]}, {"horizon": "3d"}],
)
def test_bad_options_leave_the_old_page(tmp_path, options):
    (path := tmp_path / "page.html").write_text("old")
    with pytest.raises(ValueError, match=f"{next(iter(options))}|unknown node 'x'"):
        td.report.save([[1, 2]], path, **options)
    assert path.read_text() == "old"


def test_a_repository_speaks_of_files_and_names_none_that_is_gone(project, tmp_path):
    for _ in range(10):
        project.commit("src/lib.rs", "src/gone.rs")
        project.commit("README.md", "CHANGELOG.md")
    project.git("rm", "src/gone.rs")
    project.commit("README.md")
    assert main(["report", str(project.path), "-o", str(tmp_path / "page.html")]) == 0
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert "34 commits with 6 files" in text_of(page)
    assert {row[1][0] for row in rows_of(page, "examples")} <= set(td.io.tracked_files(project.path))


def test_the_demo_answers_three_questions_and_writes_their_report(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["demo"]) == 0
    out, err = capsys.readouterr()
    assert all(
        own in out for own in ("1. Who meets next?", "2. Who else belongs?", "3. Which teams", "is dee")
    )
    assert ("Open triadic-demo.html" in out, err) == (True, "")
    assert "80 people" in text_of((tmp_path / "triadic-demo.html").read_text(encoding="utf-8"))


def test_the_page_is_the_same_for_any_number_of_threads(office, page):
    assert td.report.render(office, nouns=("person/people", "meeting"), n_jobs=1) == page


def test_ctrl_c_stops_the_other_thread_too():
    started, ended = threading.Event(), threading.Event()

    def interrupted():
        started.wait()
        raise KeyboardInterrupt

    def long():
        started.set()
        for _ in range(3000):
            ended.wait(0.01)
        ended.set()

    with pytest.raises(KeyboardInterrupt):
        run_all([interrupted, long], None)
    assert not ended.is_set()


def test_an_error_in_the_other_thread_is_raised():
    done = threading.Event()

    def fail():
        done.set()
        raise ValueError("from the other")

    with pytest.raises(ValueError, match="from the other"):
        run_all([done.wait, fail], None)


def test_facts_about_pairs_hold_across_batches(monkeypatch):
    monkeypatch.setattr(pairs, "BATCH", 50)
    rng = np.random.default_rng(0)
    dense = np.triu(rng.integers(1, 9, (30, 30)) * (rng.random((30, 30)) < 0.3), 1).astype(float)
    dense[:, 7] = dense[7] = 0
    dense, factors, (a, b) = dense + dense.T, rng.random(30), rng.integers(30, size=(2, 100))
    both, found = np.minimum(dense[a], dense[b]), pairs.in_common(sparse.csr_array(dense), a, b)
    assert (found.count == (both > 0).sum(axis=1)).all()
    assert (both[np.arange(100), found.closest] == both.max(axis=1)).all()
    assert (found.strength == both.max(axis=1)).all()
    is_kept = dense * factors >= np.sort(dense * factors)[:, [-3]]
    assert (pairs.strongest(sparse.csr_array(dense), 3, factors).toarray() == dense * is_kept).all()


def test_names_with_commas_are_kept_apart(events):
    named = td.Events([[f"Vale, {node}." for node in group] for group in events])
    explanation = td.Forecaster().fit(named).explain(["Vale, 1.", "Vale, 2.", "Vale, 50."])
    assert explanation.headline.startswith("Vale, 1.; Vale, 2.; Vale, 50.: ")
    assert re.search(r": \d+ for Vale, 1\.; \d+ for Vale, 2\. and ", explanation.reasons[-1])
    page = td.report.render(nx.relabel_nodes(nx.ring_of_cliques(3, 5), "Vale, {}".format))
    assert [len(row[-1].split("; ")) for row in rows_of(page, "team-table")] == [5, 5, 5]
