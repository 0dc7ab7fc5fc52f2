"""`triadic cluster` and `triadic track` show what the library finds."""

import numpy as np
import pandas as pd
import pytest

import triadic as td
from triadic.cli import main
from triadic.simulate import membership_events


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def call(*arguments):
        status = main([*map(str, arguments)])
        return status, "".join(capsys.readouterr())

    return call


def test_cluster_shows_bridges_and_attributes(run):
    shares = np.eye(2)[np.arange(60) // 30]
    shares[7] = 0.5
    td.write(membership_events(shares, 4000, rng=0), "a.csv")
    pd.DataFrame({"id": range(60), "team": np.repeat(["red", "blue\x1b"], 30)}).to_csv(
        "teams.csv", index=False
    )
    status, text = run("cluster", "a.csv", "--attributes", "teams.csv", "-o", "out.csv")
    assert (status, "commonest team" in text, "blue\\x1b" in text, "the same): team " in text) == (
        0,
        True,
        True,
        True,
    )
    assert text.split("Nodes that join communities:")[1].split()[5] == "7"
    assert list(pd.read_csv("out.csv")) == ["node", "community", "confidence"]


def test_cluster_names_the_flag_for_eras_and_takes_it(run):
    rng = np.random.default_rng(0)
    times = np.sort(rng.integers(40, size=6000))
    members = 2 * (times[:, None] + rng.integers(12, size=(6000, 3))) + (
        rng.random((6000, 3)) < rng.choice([0.2, 0.8], (6000, 1))
    )
    td.write(td.Events(members, times), "a.csv")
    assert "use --period 2." in run("cluster", "a.csv", "-k", 2)[1]
    assert "eras" not in run("cluster", "a.csv", "-k", 2, "--period", 2, "-o", "out.csv")[1]
    assert pd.read_csv("out.csv").eval("(node + community) % 2").nunique() == 1
    assert run("cluster", "a.csv", "-k", 2, "--period", 2, "--method", "nsc")[0] == 1


def test_cluster_takes_a_group_whose_pairs_would_be_too_many(run):
    td.write(td.Events([range(5000), range(4990, 10_000)]), "a.csv")
    status, text = run("cluster", "a.csv", "-k", 2)
    assert (status, "10,000 nodes were put into 2" in text) == (0, True)


def test_cluster_reads_weighted_edges_and_arcs_as_such(run, tmp_path):
    (tmp_path / "a.txt").write_text("1 2 5\n2 3 5\n1 3 5\n3 4 1\n4 6 5\n6 7 5\n4 7 5\n")
    for options in ((), ("--motif", "feed_forward")):
        assert run("cluster", "a.txt", "-k", 2, "-o", "out.csv", *options)[0] == 0
        assert pd.read_csv("out.csv").node.tolist() == [1, 2, 3, 4, 6, 7]


def test_cluster_does_not_guess_between_contacts_and_weighted_edges(run, data):
    assert "could be" in run("cluster", data / "files" / "workplace.dat")[1]


def test_track_shows_saves_and_draws(run, tmp_path):
    labels = np.tile(np.arange(80) // 40, (4, 1))
    labels[2:, :20], labels[1:, 50] = 2, 0
    events = membership_events(np.eye(3)[labels], 1000, rng=0)
    td.write(events, "a.csv")
    status, text = run("track", "a.csv", "--period", 1, "-o", "out.parquet", "--plot", "flows.png")
    assert (status, "1 split and 1 move of 1 node" in text) == (0, True)
    assert pd.read_parquet("out.parquet").equals(td.track(events, 1).to_frame())
    assert (tmp_path / "flows.png").read_bytes().startswith(b"\x89PNG")
    for options, message in (
        (("--period", "1y"), "must be a number"),
        (("--period", 1, "--plot", "a.csv"), "must end in"),
        (("--period", 1, "--plot", "nowhere/a.png"), "does not exist"),
    ):
        status, text = run("track", "a.csv", *options)
        assert (status, message in text) == (1, True)
