import ast
import os
import subprocess
import sys
from itertools import combinations
from pathlib import Path

import pandas as pd
import pytest

import triadic as td
from triadic.cli import main


@pytest.fixture
def path(events, tmp_path):
    td.write(events, tmp_path / "events.csv")
    return tmp_path / "events.csv"


@pytest.fixture
def run(capsys):
    def call(*arguments):
        return main(list(map(str, arguments))), *capsys.readouterr()

    return call


def test_info_says_how_the_file_was_read(run, file):
    status, out, _ = run("info", file("My list\nmembers,year\na;b;c,2020\n,2021\na;d,2022\nb;d,2022\n"))
    facts = [
        "skipped 1 title row",
        "1 row without members",
        "members = members; time = year",
        "last time 2022",
        "open triangles 1",
        "first events 2020 'a', 'b', 'c' 2022 'a', 'd'",
    ]
    assert (status, [fact for fact in facts if fact not in " ".join(out.split())]) == (0, [])


def test_each_command_saves_what_the_library_gives(run, path, events, tmp_path):
    calls = {
        ("predict", "--top", 7, "--containing", 3): td.Forecaster().fit(events).top(7, containing=3),
        ("predict", "--containing", 3, "--containing", 9): td.Forecaster().fit(events).top(containing=[3, 9]),
        ("predict", "--size", 2, "--repeats", "--among", "1,2,3,30", "--horizon-time", 90): td.Forecaster(
            2, True, horizon_time=90
        )
        .fit(events)
        .top(among=[1, 2, 3, 30]),
        ("predict", "--candidates", "open", "--horizon", 0.1): td.ClosureRanker(horizon=0.1)
        .fit(events)
        .top(),
        ("predict", "--method", "ranker", "--containing", 3): td.ClosureRanker()
        .fit(events)
        .top(containing=3),
        ("backtest", "--size", 2): td.backtest(events, size=2, candidates="all").table.reset_index(),
        ("predict", "--method", "katz", "--size", 4): td.Heuristic("katz", size=4).fit(events).top(),
        ("backtest", "--methods", "jaccard,katz", "--at", 1000): td.backtest(
            events, ["jaccard", "katz"], at=1000
        ).table.reset_index(),
        ("cluster", "-k", 3): td.SynSD(3).fit(events).to_frame(),
        ("cluster", "-k", 3, "--method", "paper"): td.SynSD.paper(3).fit(events).to_frame(),
        ("cluster",): td.SynSD().fit(events).to_frame(),
    }
    for (command, *options), frame in calls.items():
        assert run(command, path, *options, "-o", tmp_path / "out.parquet")[0] == 0
        assert (
            pd.read_parquet(tmp_path / "out.parquet")
            .drop(columns="seconds", errors="ignore")
            .equals(frame.drop(columns="seconds", errors="ignore"))
        )


def test_no_open_triangles_names_wedges(run, file):
    path = file("a,b,c\nc,d\n", "groups.txt")
    assert "--candidates wedges" in run("predict", path, "--method", "ranker")[1]
    assert len(run("predict", path, "--candidates", "wedges")[1].splitlines()) == 3


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("person,team\n{}", []),
        ("{}", []),
        ("Our teams\n\nPerson;Team;Desk\n{}", ["--across-column", "team"]),
    ],
)
def test_across_reads_a_table_of_teams(run, path, events, file, tmp_path, text, options):
    row = "{};{};7\n" if options else "{},{}\n"
    rows = "".join(row.format(node, ["Red", "red", "Blue"][node // 20]) for node in range(70) if node < 60)
    assert (
        run("predict", path, "--across", file(text.format(rows)), *options, "-o", tmp_path / "top.parquet")[0]
        == 0
    )
    expected = td.Forecaster().fit(events).top(across={node: node >= 40 for node in range(60)})
    assert pd.read_parquet(tmp_path / "top.parquet").equals(expected)


def test_with_dates_the_horizon_is_a_date_and_whole_groups_are_saved_as_text(run, events, tmp_path):
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta([row // 10 for row in range(1500)], "D")
    td.write(td.Events(list(events), days), path := tmp_path / "dated.csv")
    assert "by 2024-06-28" in run("predict", path, "--horizon", "30d")[2]
    assert "by about 2024-07-0" in run("predict", path)[2]
    assert run("predict", path, "--size", "any", "--repeats", "-o", tmp_path / "top.csv")[0] == 0
    saved = pd.read_csv(tmp_path / "top.csv")
    assert saved.members.str.fullmatch(r"\d+(; \d+)+").all()
    assert list(saved) == ["members", "score", "times_met", "last_met"]


def test_errors_are_one_line_that_names_the_file(run, file, path):
    huge, before = file(" ".join(map(str, range(7100))) + "\n1 2\n", "huge.txt"), path.read_bytes()
    cases = {
        ("info", "absent.csv"): "absent.csv: no such file",
        ("predict", file("", "empty.csv")): "empty.csv: it is empty",
        ("predict", huge): "--max-size",
        ("predict", path, "--containing", "x"): "events.csv: unknown node 'x'",
        ("predict", path, "--horizon", "30d"): "with --horizon-time",
        ("predict", path, "--method", "katz", "--repeats"): "--method forecaster",
        ("backtest", path, "--candidates", "open", "--size", 2): "--candidates all",
        ("predict", path, "--across", file("id,team,desk\n1,a,b\n", "teams.csv")): "--across-column",
        ("cluster", path, "-k", 99): "events.csv: n_clusters is 99",
        ("predict", path, "-o", path): "would replace the input",
        ("predict", path, "-o", "top.doc"): "top.doc: the output must end in",
    }
    for arguments, message in cases.items():
        status, out, err = run(*arguments)
        *notes, error = err.splitlines()
        assert (status, out, message in error) == (1, "", True), err
        assert [note for note in notes if not note.startswith("triadic: read as")] == []
    assert path.read_bytes() == before
    assert "left out 1 event" in run("predict", huge, "--max-size", 25)[2]
    status, out, _ = run("info", huge)
    assert (status, "largest group 7,100 triangles not counted" in " ".join(out.split())) == (0, True)


def test_labels_cannot_drive_the_terminal(run, file):
    out = run(
        "predict",
        file("from,to\n" + "".join(f"{a},{b}\n" for a, b in combinations(["a\x1b[2J", "b", "c"], 2))),
    )[1]
    assert (r"a\x1b[2J" in out, "\x1b" in out) == (True, False)


def test_help_imports_nothing_heavy():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "triadic", "--help"],
        capture_output=True,
        text=True,
        check=True,
    )
    assert ("predict" in done.stdout, "numpy" in done.stderr, "sklearn" in done.stderr) == (
        True,
        False,
        False,
    )


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_progress_shows_on_a_terminal_and_ctrl_c_ends_the_command(tmp_path):
    td.write(td.simulate.group_events(2000, 300_000, rng=0), tmp_path / "a.parquet")
    screen, terminal = os.openpty()
    command = [
        sys.executable,
        "-m",
        "triadic",
        "predict",
        tmp_path / "a.parquet",
        "--method",
        "volterra_paper",
    ]
    with subprocess.Popen(command, stderr=terminal) as process:
        os.close(terminal)
        shown = b""
        while b"fitting kernels" not in shown:
            shown += os.read(screen, 1000)
        process.send_signal(2)
        assert process.wait() == 130
    os.close(screen)


def test_names_are_loaded_on_first_use():
    program = (
        "import sys, triadic as td; before = 'numpy' in sys.modules; "
        "print(before, td.io.to_xgi.__name__, td.report.__name__, td.__version__[0].isdigit())"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert done.stdout.split() == ["False", "to_xgi", "triadic.report", "True"]
    stub = ast.parse(Path(td.__file__).with_suffix(".pyi").read_text())
    assert ast.literal_eval(stub.body[-1].value) == td.__all__
    assert all(hasattr(td, name) for name in dir(td))
