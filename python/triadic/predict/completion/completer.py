"""Suggests the member that a group lacks."""

from collections.abc import Hashable, Iterable
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import expit, logsumexp

from ... import _core
from ..._checks import plural, whole_number
from ..._parallel import check_jobs
from ...data.internal import NEVER, index_first, nodes_of
from ...data.labels import Codes, Nodes, as_labels, flatten
from ...data.sets import SetList
from ...io import as_local_events
from ..explanation import Explanation, percent
from ..learning.horizon import DEFAULT_SHARE, Horizon
from ..learning.past import decay, feature_table
from ..learning.settings import SETTINGS
from ..predictor import Learner
from ..record import Record
from ..sets import to_allowed, to_members
from .reasons import spell_reasons
from .training import Model, train

#: The most rows that one call may return: about 4 GB.
MAX_ROWS = 20_000_000


class Completer(Learner):
    """Suggests who else belongs in a group: a recipient, a file, a tag, an item.

    The past groups that share a member with the given ones vote for their other members. A softmax
    regression weighs those votes, their recency and each node's own activity. It is trained on the
    past itself, by hiding a member of each event after a cut.

    A score is the probability that the node is the missing member, given that exactly one is
    missing and that it has been seen before. So the scores of all nodes add up to 1.

    Parameters
    ----------
    n_jobs
        Threads; by default, all usable cores. The results are the same for any number.

    Attributes
    ----------
    evidence_ : int
        The number of questions from the past that it was trained on.

    References
    ----------
    Coutino, Karanikolas, Leus and Giannakis (2020), "Self-driven graph Volterra models for
    higher-order link prediction", for the chance of a node given the others.

    Examples
    --------
    >>> baskets = [["tea", "milk", "scone"], ["coffee", "milk"], ["tea", "lemon"]] * 20
    >>> completer = Completer().fit(baskets)
    >>> completer.suggest(["tea", "milk"], k=1)[["node", "reason"]]
        node                           reason
    0  scone  in all 20 events that held both
    """

    _model: Model

    def __init__(self, *, n_jobs: int | None = None) -> None:
        self.n_jobs = n_jobs

    def fit(self, events: Any, y: Any = None) -> Self:
        """Learn from anything that `as_events` takes. `y` is ignored, so that pipelines work."""
        events, n_jobs = as_local_events(events), check_jobs(self.n_jobs)
        if not (events.sizes > 1).any():
            raise ValueError("no event has two members, so nothing shows who belongs together")
        model, evidence = train(events, SETTINGS, n_jobs)
        self._cache = index_first(events, len(events), decay(SETTINGS), n_jobs)
        self.events_, self._model, self.evidence_ = events, model, evidence
        return self

    def suggest(self, members: Any, k: int = 10, *, among: Iterable[Hashable] | None = None) -> pd.DataFrame:
        """Return the `k` likeliest further members: `node`, its probability as `score`, and a `reason`.

        Parameters
        ----------
        members
            One node or any number of them; they need never have met. With none, the score is a
            node's share of the recent activity.
        among
            Suggests only these nodes. Their scores stay the same, and those never seen are skipped.
        """
        codes = to_members(members, nodes_of(self._fitted_events()), "members")
        return pd.DataFrame(self._suggest(_one(codes), k, among)[1], copy=False)

    def suggest_many(
        self, groups: Iterable[Iterable[Hashable]], k: int = 10, *, among: Iterable[Hashable] | None = None
    ) -> pd.DataFrame:
        """Return the rows of `suggest` for each group, with its position as `group`.

        A group with members that were never seen is answered from its other members, and names
        those in the column `unknown`. For all other groups that holds an empty tuple.
        """
        labels, sizes = flatten(groups, "groups")
        codes = nodes_of(self._fitted_events()).positions(labels)
        group, known = np.repeat(np.arange(len(sizes)), sizes), codes >= 0
        n_known = np.bincount(group[known], minlength=len(sizes))
        positions, columns = self._suggest(
            SetList.of_sizes(n_known, codes[known].astype(np.uint32)), k, among
        )
        lost = SetList.of_sizes(sizes - n_known, np.flatnonzero(~known).astype(np.uint32))
        unknown = np.fromiter(lost.to_tuples(Nodes(labels)), object, len(sizes))
        return pd.DataFrame({"group": positions.astype(np.int64), **columns, "unknown": unknown[positions]})

    def explain(self, members: Any, node: Hashable) -> Explanation:
        """Return a node's probability of completing a group, the facts in words, and each feature's part."""
        events = self._fitted_events()
        codes = to_members(members, nodes_of(events), "members")
        code = nodes_of(events).find(as_labels([node]))
        if code[0] in codes:
            raise ValueError(f"{node!r} is one of the members already")
        found = self._suggest(_one(codes), 1, [node])[1]
        probability = float(found["score"].sum())
        features, baseline, ceiling = self._contributions(codes, code)
        record = Record.of(events, np.concatenate([code, codes]), Horizon.of(events, DEFAULT_SHARE), False)
        group = f" of {', '.join(map(str, record.members[1:]))}" if len(codes) else ""
        return Explanation(
            members=record.members,
            probability=probability,
            horizon=None,
            headline=f"{node}: {percent(probability)} to be the missing member{group}",
            reasons=(
                *(f"{node} was {reason}." for reason in found["reason"]),
                *(record.sentences() if len(codes) else ()),
            ),
            met_at=record.met_at,
            baseline=baseline,
            ceiling=ceiling,
            features=features,
            meetings=record.pair_events(),
        )

    def describe(self) -> str:
        """Return, in words, what the scores mean and what they rest on."""
        self._fitted_events()
        return (
            "The score is the probability of being the missing member, if exactly one known node is "
            f"missing. It was learned from {plural(self.evidence_, 'example')} in the past."
        )

    def _index(self) -> _core.Completion:
        if self._cache is None:
            self._cache = index_first(
                self.events_, len(self.events_), decay(SETTINGS), check_jobs(self.n_jobs)
            )
        return self._cache

    def _suggest(self, queries: SetList, k: int, among: Any) -> tuple[Codes, dict[str, Any]]:
        """Return each row's query, and the columns of `suggest`."""
        nodes = nodes_of(self.events_)
        allowed = None if among is None else to_allowed(among, nodes)
        k = min(whole_number("k", k, high=2**62), len(nodes) if allowed is None else int(allowed.sum()))
        if k * len(queries) > MAX_ROWS:
            raise ValueError(
                f"that is more than {MAX_ROWS:,} rows, which is the limit; ask for fewer at a time"
            )
        rows, scores = self._index().suggest(queries.arrays, self._model, k, allowed, check_jobs(self.n_jobs))
        reasons = spell_reasons(rows[:, 2:], nodes.labels)
        return rows[:, 0], {"node": nodes.labels[rows[:, 1]], "score": scores, "reason": reasons}

    def _contributions(self, codes: Codes, code: Codes) -> tuple[pd.DataFrame, float, float]:
        """A softmax is a logistic function of one node's score, against those of the rest."""
        table = feature_table(_core.Completion.feature_names(), SETTINGS)
        (nodes,), values, (context,), proposals = self._index().describe(_one(codes).arrays, code, 1)
        if code[0] not in nodes:
            return table.assign(value=np.nan, contribution=np.nan), np.nan, np.nan
        weights, own = np.array(self._model.weights), values[nodes == code][0].astype(float)
        means, others = values[nodes != NEVER].mean(axis=0), values[(nodes != NEVER) & (nodes != code)]
        baseline = means @ weights - logsumexp(others @ weights) if len(others) else np.inf
        ceiling = expit(context @ self._model.on_shortlist) if proposals[0, 3] else 1
        return table.assign(value=own, contribution=weights * (own - means)), float(baseline), float(ceiling)


def _one(codes: Codes) -> SetList:
    return SetList(np.array([0, len(codes)], np.uintp), codes)
