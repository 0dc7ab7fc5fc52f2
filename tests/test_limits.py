"""Limits, interrupts, forks and threads. Each child process runs under a cap on time and memory."""

import math
import os
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor

import joblib
import pytest
from threadpoolctl import threadpool_info

import triadic as td

posix_only = pytest.mark.skipif(sys.platform != "linux", reason="needs fork, signals and resource limits")


def run_capped(script, folder):
    preamble = "import resource; resource.setrlimit(resource.RLIMIT_DATA, (2**32, 2**32))\n"
    preamble += "import numpy as np, triadic as td\n"
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "2"}
    command = [sys.executable, "-c", preamble + textwrap.dedent(script)]
    done = subprocess.run(
        command, capture_output=True, text=True, timeout=180, cwd=folder, env=environment, check=False
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


@posix_only
def test_input_past_a_limit_is_refused(tmp_path):
    limits = {
        "td.count_triangles([range(7100)])": "max_size",
        "td.ClosureRanker().fit([range(7100)])": "max_size",
        "td.SynSD.paper(2).fit(td.Events([range(7100)]))": "max_size",
        "td.cliques([range(1000)], 4)": "max_size",
        "td.triangles([range(3000)])": "to list",
        "td.cliques(np.ones((3000, 3000)), 4)": "4-cliques",
        "td.VolterraClosure.paper().fit([range(1500)])": "solver='pairwise'",
        "td.Heuristic('jaccard', candidates='wedges').fit(star(10**6)).top()": "wedges",
        "td.slice_sums(star(10**5), np.zeros(10**5), 'wedge')": "share a neighbour",
        "td.SynSD(5000).fit(np.c_[np.arange(10**4), np.arange(10**4) + 1])": "limited to 2,000",
        "td.GraphVolterra(4).fit(np.eye(1000))": "candidate terms",
        "td.simulate.triangle_block_model([10**5], 0.5)": "past the limit",
        r"market(b'coordinate pattern general\n2000000000 2000000000 1\n1 2\n')": "nodes",
        r"market(b'array real general\n100000 100000\n1\n')": "more than it can hold",
        r"read('a.net', b'*Vertices 2000000000\n')": "nodes",
        "read('a.json', b'[' * 10**6)": "recursion",
        "read('a.csv.gz', gzip.compress(b'0' * 2**24) * 200)": "unpacks",
        "contacts((i, j) for i in range(90) for j in range(i // 3 * 3))": "too many groups",
    }
    script = f"""
        import gzip, pathlib
        def read(name, content):
            pathlib.Path(name).write_bytes(content)
            td.read_events(name)
        market = lambda rest: read("a.mtx", b"%%MatrixMarket matrix " + rest)
        contacts = lambda pairs: read("a.csv", b"t,i,j" + b"".join(b"\\n0,%d,%d" % pair for pair in pairs))
        star = lambda n: np.c_[np.zeros(n, int), np.arange(n)]
        for call in {list(limits)!r}:
            try:
                eval(call)
                print("accepted")
            except ValueError as error:
                print(error)
    """
    messages = run_capped(script, tmp_path)
    assert [
        (call, message)
        for (call, word), message in zip(limits.items(), messages, strict=True)
        if word not in message
    ] == []


@posix_only
def test_ctrl_c_stops_each_kind_of_long_work_and_leaves_objects_usable(tmp_path):
    # The signal is sent at a task's first report of progress, and must be seen before a second one.
    script = """
        import signal
        events = td.simulate.group_events(3000, 600_000, 2, mean_size=4, rng=0)
        small = [[1, 2], [2, 3], [1, 3]]
        fitted, counts = td.VolterraClosure().fit(small), td.count_triangles(events)
        calls = {
            "fitting kernels": lambda: fitted.set_params(solver="newton").fit(events),
            "describing pairs": lambda: td.ClosureRanker().fit(events),
            "ranking": lambda: td.Heuristic("adamic_adar").fit(events).top(),
            "back-testing": lambda: td.backtest(events, "jaccard"),
            "listing": lambda: td.triangles(events, "closed"),
            "summing slices": lambda: td.SynSD.paper(3).fit(events),
            "weighing triangles": lambda: td.SynSD(3, init=events.nodes % 2).fit(events),
        }
        for wanted, call in calls.items():
            reports = []
            def interrupt(task, done, total):
                if task == wanted:
                    reports.append(done)
                    signal.raise_signal(signal.SIGINT)
            td._core.set_progress(interrupt)
            try:
                call()
            except KeyboardInterrupt:
                print(len(reports))
        td._core.set_progress(None)
        print(td.count_triangles(events) == counts, len(fitted.top()))
    """
    assert run_capped(script, tmp_path) == ["1"] * 7 + ["True 1"]


@posix_only
def test_calls_work_after_fork(tmp_path):
    script = """
        import multiprocessing
        td.write(td.simulate.group_events(500, 30_000, rng=0), "a.csv")
        def work(_):
            events = td.read_events("a.csv")
            top = td.ClosureRanker(n_jobs=2).fit(events).top()
            return top.to_json(), td.SynSD(5, n_jobs=2).fit_predict(events).tolist()
        first = work(0)
        with multiprocessing.get_context("fork").Pool(2) as pool:
            print(pool.map(work, range(2)) == [first] * 2)
    """
    assert run_capped(script, tmp_path) == ["True"]


def test_calls_work_from_threads_and_under_joblib():
    events = td.simulate.group_events(300, 10_000, rng=0)
    model, limits = td.VolterraClosure().fit(events), threadpool_info()
    with ThreadPoolExecutor(4) as pool:
        tops = list(
            pool.map(lambda n_jobs: td.VolterraClosure(n_jobs=n_jobs).fit(events).top(50), [1, 2, 3, None])
        )
        tops += pool.map(model.top, [50] * 4)
        labels = list(pool.map(lambda _: td.SynSD(5).fit_predict(events).tolist(), range(8)))
    assert (labels, threadpool_info()) == (labels[:1] * 8, limits)
    tops += joblib.Parallel(2)(joblib.delayed(model.top)(50) for _ in range(2))
    assert [top.equals(model.top(50)) for top in tops] == [True] * 10


@posix_only
def test_a_small_answer_needs_little_memory_and_a_large_one_is_refused(tmp_path):
    script = """
        a, b, c = (list(range(start, start + 500)) for start in (0, 500, 1000))
        print(td.ClosureRanker().fit([a + b, b + c, a + c, [0, 1], a + b + c]).evidence_)
        model = td.Heuristic("arithmetic_mean").fit([a + b, b + c, a + c])
        for call in (lambda: model.top(10**9), lambda: td.triangles([range(1300)])):
            try:
                call()
            except (ValueError, MemoryError) as error:
                print(error)
    """
    evidence, refusal, shortage = run_capped(script, tmp_path)
    assert (evidence, "limit" in refusal, "memory" in shortage) == ("1", True, True)


def test_an_event_may_hold_more_triples_than_could_be_visited():
    counts = td.count_triangles([range(4000), [0, 4000], [1, 4000]])
    assert (counts.open, counts.closed) == (1, math.comb(4000, 3))
