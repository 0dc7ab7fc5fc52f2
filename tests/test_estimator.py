"""Every estimator works with scikit-learn, though none imports it."""

import pickle
import subprocess
import sys

import pytest
from sklearn.base import clone, is_clusterer
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, TimeSeriesSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.validation import check_is_fitted

import triadic as td

CHANGED = {
    "ClosureRanker(candidates='wedges')": "top",
    "Completer(n_jobs=1)": None,
    "Forecaster(repeats=True, size=2)": "top",
    "Heuristic(name='jaccard')": "top",
    "HigherOrderSpectral(n_clusters=3)": "to_frame",
    "RegularizedSpectral(n_clusters=3)": "to_frame",
    "SynSD(n_clusters=3, random_state=4)": "to_frame",
    "VolterraClosure(max_iter=70)": "top",
}


@pytest.mark.parametrize(("text", "use"), CHANGED.items())
def test_an_estimator_is_cloned_piped_and_pickled(text, use):
    model, events = eval(f"td.{text}"), td.simulate.group_events(30, 300, rng=0)
    assert repr(model) == repr(clone(model)) == text
    assert is_clusterer(model) == (use == "to_frame")
    with pytest.raises(NotFittedError):
        check_is_fitted(model)
    with pytest.raises(NotFittedError, match="not fitted"):
        getattr(model, use)() if use else model.suggest([0])
    pipeline = make_pipeline(FunctionTransformer(lambda own: own.split(0.9)[0]), model)
    pipeline.set_params(**{f"{pipeline.steps[-1][0]}__n_jobs": 2}).fit(events)
    check_is_fitted(pipeline)
    copy = pickle.loads(pickle.dumps(model))
    assert copy.get_params()["n_jobs"] == 2
    check_is_fitted(copy)
    with pytest.raises(NotFittedError):
        check_is_fitted(clone(copy))
    with pytest.raises(ValueError, match="no parameter 'jobs'"):
        model.set_params(jobs=1)


def test_a_parameter_search_runs():
    signals = td.simulate.volterra_signals(rng=0).X
    search = GridSearchCV(td.GraphVolterra(), {"lags": [1, 2]}, cv=TimeSeriesSplit(2)).fit(signals)
    assert search.best_estimator_.lags == search.best_params_["lags"]


def test_commands_do_not_import_scikit_learn(tmp_path):
    td.write(td.simulate.group_events(30, 300, rng=0), path := tmp_path / "events.csv")
    script = f"""
import sys, triadic.cli
for command in ("predict", "backtest", "cluster"):
    assert triadic.cli.main([command, {str(path)!r}]) == 0
sys.exit("sklearn" in sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).returncode == 0
