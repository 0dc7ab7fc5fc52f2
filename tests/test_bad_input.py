"""No input reaches a panic: every call returns, or is refused by one of our own checks."""

import dis
import re
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import sparse

import triadic as td
from triadic import _core
from triadic._advice import Refusal
from triadic.io import read
from triadic.predict.backtesting import METHODS, make_predictor

pytestmark = pytest.mark.filterwarnings("ignore")

scalars = st.sampled_from(
    [None, True, 0, 1, 2, 3, 4, -1, 2**31, 2**70, 0.5, 1e300, np.nan, np.inf, "", "a", "auto", b"x", 1j]
)
numbers = arrays(
    st.sampled_from([np.int8, np.uint64, np.float32, np.float64, bool]),
    array_shapes(max_dims=3, min_side=0, max_side=5),
)
strided = numbers.map(lambda array: array.T[::-1])
groups = st.lists(st.lists(st.integers(0, 7), max_size=5), max_size=25)
squares = st.integers(0, 8).flatmap(
    lambda n: arrays(float, (n, n), elements=st.sampled_from([0, 0, 1, 1, 1e-300, 1e300]))
)
anything = st.one_of(
    groups,
    squares,
    scalars.filter(lambda value: value != ""),
    st.lists(scalars, max_size=5),
    st.lists(st.lists(scalars, max_size=4), max_size=4),
    strided,
    # Not COO, which older SciPy cannot iterate over.
    squares.map(sparse.csr_array),
    st.dictionaries(
        st.sampled_from(["event", "node", "time", "members", "source", "target"]),
        st.lists(scalars, min_size=2, max_size=2),
    ).map(pd.DataFrame),
)
EVENTS = td.simulate.group_events(12, 60, 2, rng=0)
SIGNALS = td.simulate.volterra_signals(4, 40, 1, rng=0).X
RANKER, SIGNAL_MODEL = td.ClosureRanker().fit(EVENTS), td.GraphVolterra(lags=1).fit(SIGNALS)
FORECASTER = td.Forecaster(None, True).fit(EVENTS)
COMPLETER = td.Completer().fit(EVENTS)

CALLS = {
    "Events": td.Events,
    "from_arrays": td.Events.from_arrays,
    "Graph": lambda a, b: td.Graph(a, weights=b),
    "from_adjacency": td.Graph.from_adjacency,
    "split": lambda a, b: (EVENTS.split(at=b), EVENTS.split(a)),
    "merge": lambda a, b: (EVENTS.merge(a), EVENTS.filter(max_size=b)),
    "as_events": lambda a, b: (td.as_events(a).summary(), td.as_events(a, time=b)),
    "as_graph": lambda a, b: (td.as_graph(a).summary(), td.as_graph(a, weight=b)),
    "count": lambda a, b: (td.count_triangles(a), td.count_triangles(a, n_jobs=b)),
    "cliques": lambda a, b: (td.triangles(a).to_frame(), td.cliques(a, b)),
    "slice_sums": lambda a, b: (td.slice_sums(a, b), td.slice_sums(EVENTS, a)),
    "top": lambda a, b: (RANKER.top(containing=b), RANKER.top(a)),
    "restrictions": lambda a, b: (
        RANKER.top(among=a),
        FORECASTER.top(across=b),
        FORECASTER.top(containing=a),
    ),
    "forecasts": lambda a, b: (FORECASTER.decision_function(a), FORECASTER.explain(b)),
    "suggest": lambda a, b: (COMPLETER.suggest(a), COMPLETER.suggest(1, among=b)),
    "suggest_many": lambda a, b: (COMPLETER.suggest_many(a), COMPLETER.suggest_many([[1]], b)),
    "explain a member": lambda a, b: repr(COMPLETER.explain(a, b)),
    "completion": lambda a, b: (repr(td.backtest_completion(a)), td.backtest_completion(EVENTS, b)),
    "track": lambda a, b: (repr(td.track(a, 5)), td.track(EVENTS, b)),
    "filter": lambda a, b: (EVENTS.filter(since=a), EVENTS.filter(nodes=b), EVENTS.filter(until=b)),
    "all sets": lambda a, b: repr(td.backtest(a, size=2, candidates="all", horizon=b)),
    "decision_function": lambda a, b: (RANKER.decision_function(a), RANKER.explain(b)),
    "sample_weight": lambda a, b: td.VolterraClosure().fit(a, b).kernels(2),
    "backtest": lambda a, b: (repr(td.backtest(a, ["ranker", "katz"])), td.backtest(a, "jaccard", b)),
    "signals": lambda a, b: (td.GraphVolterra().fit(a, b), SIGNAL_MODEL.predict(a)),
    "forecast": lambda a, b: (SIGNAL_MODEL.predict(a), SIGNAL_MODEL.forecast(a, b)),
    "interval": lambda a, b: (SIGNAL_MODEL.forecast_interval(SIGNALS, level=b), SIGNAL_MODEL.score(a)),
    "lagged signals": lambda a, b: td.GraphVolterra(lags=1).fit(a, b),
    "seeds": lambda a, b: (
        td.simulate.group_events(5, 5, rng=a),
        td.simulate.volterra_signals(4, 5, 1, first_order=b),
    ),
    "block model": td.simulate.triangle_block_model,
    "group_events": td.simulate.group_events,
    "volterra_signals": td.simulate.volterra_signals,
}
CLUSTERERS = [
    td.SynSD(2),
    td.SynSD(),
    td.SynSD.paper(2),
    td.SynSD(2, motif="wedge"),
    td.RegularizedSpectral(2),
    td.HigherOrderSpectral(2),
]
ESTIMATORS = [
    *CLUSTERERS,
    td.ClosureRanker(),
    td.Forecaster(2),
    td.Completer(),
    td.VolterraClosure(),
    td.VolterraClosure.paper(max_iter=5),
    td.Heuristic("katz"),
    td.GraphVolterra(),
]


PACKAGE = Path(td.__file__).parent


def steps_of(error):
    step = error.__traceback__
    while step:
        yield Path(step.tb_frame.f_code.co_filename), step.tb_frame.f_code.co_code[step.tb_lasti]
        step = step.tb_next


def is_from_raise(error):
    """Whether a `raise` in the package made the error. Adding a file's name to another does not count."""
    if isinstance(error, Refusal) and error.text == str(error.__cause__):
        return is_from_raise(error.__cause__)
    *_, (path, instruction) = steps_of(error)
    return path.is_relative_to(PACKAGE) and dis.opname[instruction] == "RAISE_VARARGS"


def is_from_core(call, arguments):
    """The core leaves no frame in a traceback, so the call is repeated to see which function fails."""
    failed = [None]
    sys.setprofile(lambda _, event, function: event == "c_exception" and failed.append(function))
    with suppress(ValueError):
        try:
            call(*arguments)
        finally:
            sys.setprofile(None)
    owner = getattr(failed[-1], "__qualname__", "").partition(".")[0]
    return not owner.startswith("_") and hasattr(_core, owner)


def outcome(call, *arguments):
    """Anything but a deliberate refusal escapes; a Rust panic is not even an Exception."""
    try:
        call(*arguments)
    except (ValueError, TypeError, FileNotFoundError) as error:
        if not (is_from_raise(error) or (isinstance(error, ValueError) and is_from_core(call, arguments))):
            raise
        return "refused"
    return "returned"


def test_an_accident_is_no_refusal():
    assert outcome(td.GraphVolterra(0).fit, SIGNALS) == "refused"
    assert outcome(td.Events, [[1]], [1, 2]) == "refused"
    with pytest.raises(TypeError, match="positional argument"):
        outcome(td.GraphVolterra(g=lambda first, second, axis: first).fit, SIGNALS)
    with pytest.raises(ValueError, match="cannot reshape"):
        outcome(td.GraphVolterra(g=lambda values, axis: values.reshape(7)).fit, SIGNALS)


@pytest.mark.parametrize("name", CALLS)
@given(anything, anything)
def test_any_arguments(name, first, second):
    assert outcome(CALLS[name], first, second) in {"returned", "refused"}


@given(st.sampled_from(ESTIMATORS), st.data())
def test_any_parameters(estimator, data):
    parameters = estimator.get_params()
    parameters[data.draw(st.sampled_from(sorted(parameters)))] = data.draw(anything)
    model = type(estimator)(**parameters)
    assert outcome(model.fit, SIGNALS if isinstance(model, td.GraphVolterra) else EVENTS) in {
        "returned",
        "refused",
    }


@given(
    st.sampled_from(METHODS),
    groups,
    st.sampled_from([{}, {"size": 4}, {"candidates": "wedges"}]),
    st.integers(1, 30),
)
def test_valid_events_always_get_finite_scores(name, groups, options, tied):
    events = td.Events(groups, np.arange(len(groups)) // tied)
    assert np.isfinite(make_predictor(name, **options).fit(events).top(100).score).all()


@given(st.sampled_from(CLUSTERERS), squares)
def test_valid_graphs_always_get_labels(model, matrix):
    try:
        labels = model.fit_predict(matrix)
    except ValueError as error:
        message = str(error)
    else:
        message = (
            "the graph has no problem"
            if len(labels) == len(matrix) and np.isfinite(model.embedding_).all()
            else ""
        )
    assert message.startswith("the graph has no ")


PIECES = [
    *',;\t |"\n\n\r#%{}[]:',
    "event",
    "node",
    "time",
    "members",
    "source",
    "target",
    "weight",
    "t",
    "a",
    "B",
    "b",
    "é",
    "0",
    "1",
    "2",
    "-1",
    "1.5",
    "1e999",
    "99999999999999999999",
    "2020-01-31",
    "01/02/03",
]
OPENINGS = [
    "",
    "",
    "event,node,time\n",
    "members\n",
    "source,target,weight\n",
    "% bip\n",
    "%%MatrixMarket matrix coordinate real general\n",
    "*Vertices 2\n",
    '{"incidences":',
    "sep=;\n",
    "event,node,label_type\n",
    "from,to,cc,date\n",
    "title,authors,year\n",
    "a,b,c\n0,1,1\n",
    "% sym dynamic\n1 2 ",
    "*Vertices 3 2\n*Edges\n",
    "TY  - JOUR\nAU  - a\n",
    "FN x\nVR 1\nPT J\n",
    "@book{a, author = ",
    "From a 10:00\nFrom: a@b\nTo: ",
    "dl n=2\ndata:\n",
    "<gexf><graph><edges>",
    '[{"members":',
    '{"links":[{"source":1,"target":',
    "1 2 {'weight': 1}\n",
]


@pytest.mark.parametrize("suffix", ["csv", "txt", "jsonl", "gml", "xlsx", "parquet", "csv.gz"])
@given(
    st.sampled_from(OPENINGS),
    st.lists(st.sampled_from(PIECES), max_size=30),
    st.sampled_from([read, td.read_events, td.read_graph]),
)
def test_any_file(tmp_path_factory, suffix, opening, pieces, reader):
    path = tmp_path_factory.getbasetemp() / f"fuzzed.{suffix}"
    path.write_bytes((opening + "".join(pieces)).encode())
    if outcome(reader, path) == "refused":
        with pytest.raises(Refusal, match=f"^{re.escape(str(path))}: "):
            reader(path)
    else:
        assert repr(reader(path)).startswith(("<Events", "<Graph"))
