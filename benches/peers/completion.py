"""The completer beside implicit (cosine and ALS), EASE and association rules (mlxtend).

Accuracy follows the protocol of `accuracy.completion`. With the argument `speed` only times are
taken: of a fit, and of a single query through Python, with two threads for all.
"""

import sys
import time
import warnings
from collections.abc import Callable

import numpy as np
import pandas as pd
from implicit.als import AlternatingLeastSquares
from implicit.nearest_neighbours import CosineRecommender
from mlxtend.frequent_patterns import association_rules, fpgrowth
from scipy import sparse

import triadic as td
from benches.accuracy.completion import ratio
from benches.common import DOMAINS, MAX_SIZE, geometric_mean, load, show, timed
from triadic._parallel import blas_threads
from triadic.data.internal import count_past_with_future, nodes_of
from triadic.predict.completion.backtesting import Trial, measure
from triadic.predict.completion.baselines import MAX_EASE_NODES, ease

THREADS = 2
#: Takes one query, as a row of a matrix, and returns its ten best nodes.
Recommend = Callable[[sparse.csr_matrix], np.ndarray]


def cosine(events: sparse.csr_matrix) -> Recommend:
    model = CosineRecommender(K=100, num_threads=THREADS)
    with warnings.catch_warnings(action="ignore"):
        model.fit(events, show_progress=False)
    # It counts the query's own members among the best, and may return them last.
    return lambda query: (lambda best: best[~np.isin(best, query.indices)][:10])(
        model.recommend(0, query, N=10 + query.nnz)[0]
    )


def als(events: sparse.csr_matrix) -> Recommend:
    """Its default size and iterations. A confidence of 10 is more accurate here than its default of 1."""
    with blas_threads(1):
        model = AlternatingLeastSquares(alpha=10, num_threads=THREADS, random_state=0)
        model.fit(events, show_progress=False)
    return lambda query: model.recommend(0, query, N=10, recalculate_user=True)[0]


def dense_ease(events: sparse.csr_matrix) -> Recommend:
    with blas_threads(THREADS):
        scorer = ease(sparse.csr_array(events), 10)

    def recommend(query: sparse.csr_matrix) -> np.ndarray:
        scores = scorer(query)[0]
        scores[query.indices] = -np.inf
        best = np.argpartition(-scores, 10)[:10]
        return best[np.argsort(-scores[best])]

    return recommend


def rules(events: sparse.csr_matrix) -> Recommend:
    """Nodes by their most confident rule. Rules have one or two premises, and at least three events.

    The support is raised until at most 2,000 nodes are frequent, past which it takes many minutes.
    """
    counts = np.asarray(events.sum(axis=0))[0]
    least = max(3, 1 + np.sort(counts)[-2000:][0] * (len(counts) > 2000))
    frequent = np.flatnonzero(counts >= least)
    table = pd.DataFrame(events[:, frequent].astype(bool).toarray())
    itemsets = fpgrowth(table, min_support=(least - 0.5) / len(table), max_len=3)
    with warnings.catch_warnings(action="ignore"):
        found = association_rules(itemsets, len(table), min_threshold=0, return_metrics=["confidence"])
    by_premise: dict[frozenset[int], list[tuple[float, int]]] = {}
    for premise, (node, *others), confidence in found.itertuples(index=False):
        if not others:
            by_premise.setdefault(frozenset(frequent[list(premise)]), []).append(
                (-confidence, frequent[node])
            )

    def recommend(query: sparse.csr_matrix) -> np.ndarray:
        members = set(query.indices)
        premises = {frozenset((a, b)) for a in members for b in members}
        fired = sorted(rule for premise in premises for rule in by_premise.get(premise, []))
        return np.array(list(dict.fromkeys(node for _, node in fired if node not in members))[:10])

    return recommend


PEERS = {"cosine": cosine, "ALS": als, "EASE": dense_ease, "rules": rules}


def trial_of(name: str, max_size: int | None = MAX_SIZE) -> Trial:
    events = load(name, max_size)
    return Trial.of(events, count_past_with_future(events, 0.8), 1000, 0)


def matrices(trial: Trial) -> tuple[sparse.csr_matrix, list[sparse.csr_matrix]]:
    """Return the past and each query, in the types that implicit wants."""
    past, queries = (
        sparse.csr_matrix((own.data, own.indices.astype("i"), own.indptr.astype("i")), own.shape)
        for own in (trial.matrix(), trial.matrix(trial.queries))
    )
    return past, list(queries)


def accuracy() -> None:
    rows = {}
    for name in DOMAINS:
        trial = trial_of(name)
        past, queries = matrices(trial)
        found = trial.suggestions(td.Completer().fit(trial.past), 10)
        rows[name] = {"completer": measure(trial.ranks_in(found), 10)["mrr"]}
        for peer, fit in PEERS.items():
            if peer != "EASE" or past.shape[1] <= MAX_EASE_NODES:
                answers = zip(map(fit(past), queries), trial.hidden, strict=True)
                ranks = [min([*(np.flatnonzero(best == hidden) + 1), np.inf]) for best, hidden in answers]
                rows[name][peer] = measure(np.array(ranks), 10)["mrr"]
    table = pd.DataFrame(rows).T.rename_axis("log")
    show("Mean reciprocal rank", table)
    for peer in PEERS:
        ratios = ratio(table.completer, table[peer]).dropna()
        print(f"{peer}: {geometric_mean(ratios):.2f}x on {len(ratios)} logs; ahead on {(ratios > 1).sum()}")


def query_times(ask: Callable[..., object], queries: list) -> dict[str, float]:
    moments = [time.perf_counter()]
    for query in queries:
        ask(query)
        moments.append(time.perf_counter())
    return {
        "query, ms": 1000 * np.diff(moments).mean(),
        "95th percentile": 1000 * np.quantile(np.diff(moments), 0.95),
    }


def speed() -> None:
    rows = []
    for name, max_size in [
        ("tags-ask-ubuntu", None),
        ("basket-online-retail", MAX_SIZE),
        ("basket-online-retail", None),
    ]:
        trial, data = trial_of(name, max_size), name + (f", up to {max_size}" if max_size else "")
        past, queries = matrices(trial)
        seconds, completer = timed(td.Completer(n_jobs=THREADS).fit, lambda trial=trial: trial.past)
        groups = trial.queries.to_tuples(nodes_of(trial.past))
        rows.append(
            {"data": data, "method": "completer", "fit, s": seconds, **query_times(completer.suggest, groups)}
        )
        for peer in ("ALS", "cosine", "EASE"):
            seconds, recommend = timed(PEERS[peer], lambda past=past: past)
            rows.append({"data": data, "method": peer, "fit, s": seconds, **query_times(recommend, queries)})
    show("Speed", rows)


if __name__ == "__main__":
    speed()
    if sys.argv[1:] != ["speed"]:
        accuracy()
