"""Shards on a Dask cluster give the local results."""

import os

import pandas as pd
import pytest
from distributed import Client, LocalCluster, WorkerPlugin

import triadic as td
from triadic.cli import main

pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.fixture(scope="module")
def client():
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**options, silence_logs=50) as cluster, Client(cluster) as client:
        yield client


@pytest.mark.parametrize("make", [td.ClosureRanker, td.VolterraClosure, td.VolterraClosure.paper])
def test_fits_and_rankings(client, events, make):
    assert make().fit(events, client=client).top(200, client=client).equals(make().fit(events).top(200))


def test_a_forecaster_trains_on_the_cluster(client, events):
    model = td.Forecaster(2, True)
    assert model.fit(events, client=client).top(50).equals(model.fit(events).top(50))


def test_counts_and_the_command(client, events, tmp_path):
    for data in (events, events.to_graph()):
        assert td.count_triangles(data, client=client) == td.count_triangles(data)
    td.write(events, tmp_path / "a.csv")
    arguments = [
        "--method",
        "jaccard",
        "--scheduler",
        client.scheduler.address,
        "-o",
        str(tmp_path / "top.parquet"),
    ]
    assert main(["predict", str(tmp_path / "a.csv"), *arguments]) == 0
    assert pd.read_parquet(tmp_path / "top.parquet").equals(td.Heuristic("jaccard").fit(events).top())


def test_a_worker_that_dies_in_mid_run_changes_nothing(client, events, tmp_path):
    class DieOnce(WorkerPlugin):
        finished = 0

        def transition(self, key, start, finish, **_):
            self.finished += (start, finish) == ("executing", "memory") and "fit_shard" in key
            if self.finished == 2 and not (tmp_path / "died").exists():
                (tmp_path / "died").touch()
                os._exit(1)

    client.register_plugin(DieOnce())
    assert (
        td.VolterraClosure()
        .fit(events, client=client)
        .kernels(2)
        .equals(td.VolterraClosure().fit(events).kernels(2))
    )
    assert (tmp_path / "died").exists()
