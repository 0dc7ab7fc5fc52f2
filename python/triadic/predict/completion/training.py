"""Learns to complete groups from the past itself: events after earlier cuts, with a member hidden."""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ..._parallel import blas_threads
from ...data import Events
from ...data.internal import NEVER, hide_members, index_first, with_ties_shuffled
from ..learning import model
from ..learning.horizon import DEFAULT_SHARE
from ..learning.logistic import Matrix, Vector, fit_logistic, fit_softmax
from ..learning.past import decay
from ..learning.settings import Settings

#: A step that gains less log-probability than this, over all questions, changes no ranking.
TOLERANCE = 10.0


class Model(NamedTuple):
    #: Of a softmax over the shortlist.
    weights: list[float]
    #: Of a logistic function of the query's context: whether the missing member is on the shortlist.
    on_shortlist: list[float]
    #: Off the shortlist: what a node's votes count for, against its popularity.
    vote_weight: float


@dataclass(frozen=True)
class Questions:
    """One window's questions."""

    #: For those whose answer is on the shortlist: the features there, less the answer's.
    features: Matrix
    offered: NDArray[np.bool_]
    #: For those whose answer could have been elsewhere.
    contexts: Matrix
    found: NDArray[np.bool_]
    #: For those whose answer was elsewhere: its votes and popularity, and those of all nodes there.
    elsewhere: Matrix
    #: What each question counts for, and the number of their events.
    weight: float
    n_events: int

    @classmethod
    def of(cls, events: Events, start: int, settings: Settings, n_jobs: int | None) -> Self:
        end = min(math.ceil(start * (1 + DEFAULT_SHARE)), len(events))
        queries, hidden, n_events = hide_members(events, start, end, settings.n_questions, repeat=True)
        index = index_first(events, start, decay(settings), n_jobs)
        nodes, features, contexts, proposals = index.describe(queries, hidden, n_jobs)
        is_answer = nodes == hidden[:, None]
        found, has_rest = is_answer.any(axis=1), proposals[:, 3] > 0
        features = features.reshape(*nodes.shape, features.shape[1])
        choices = features[found]
        choices -= features[is_answer][:, None]
        # The questions of one event are far from independent.
        weight = (n_events / max(len(hidden), 1)) ** 0.5
        offered = nodes[found] != NEVER
        return cls(choices, offered, contexts[has_rest], found[has_rest], proposals[~found], weight, n_events)


def gather_questions(events: Events, settings: Settings, n_jobs: int | None) -> list[Questions]:
    """The windows overlap and the latest are short, so that the model suits both tomorrow and much later."""
    starts = [round(cut * len(events)) for cut in settings.completion_cuts]
    events = with_ties_shuffled(events, n_jobs)
    return [Questions.of(events, start, settings, n_jobs) for start in starts]


def learn_weights(windows: list[Questions], prior: Vector, shrinkage: float, hedge: float = 0) -> Vector:
    """Return the softmax's weights. `hedge` is added to that of the last feature, the plain share of
    the members' events: unlike the fitted weights, it does not lean on how the windows happened to go.
    """
    if not any(len(own.features) for own in windows):
        return prior
    counts = np.repeat([own.weight for own in windows], [len(own.features) for own in windows])
    features = np.concatenate([own.features for own in windows])
    offered = np.concatenate([own.offered for own in windows])

    def tempered(weights: Vector) -> Vector:
        """How far some weights hold at all is one number, which a few questions can settle."""
        scores = (features.reshape(-1, len(weights)) @ weights.astype(features.dtype)).reshape(
            *offered.shape, 1
        )
        return weights * fit_softmax(scores, offered, counts, np.ones(1), np.ones(1), 0.1)

    weights = fit_softmax(
        features, offered, counts, tempered(prior), np.full(len(prior), shrinkage), TOLERANCE
    )
    weights[-1] += hedge
    return weights if not hedge else tempered(weights)


def learn_on_shortlist(windows: list[Questions], prior: Vector) -> Vector:
    if not any(len(own.found) for own in windows):
        return prior
    weights = np.repeat([own.weight for own in windows], [len(own.found) for own in windows])
    contexts = np.concatenate([own.contexts for own in windows], dtype=float)
    found = np.concatenate([own.found for own in windows])
    return fit_logistic(contexts, found, weights, prior, np.ones(len(prior)))


def learn_vote_weight(windows: list[Questions]) -> float:
    votes, popularity, all_votes, all_popularity = np.concatenate([own.elsewhere for own in windows]).T
    weights = np.geomspace(1e-4, 10, 21)[:, None]
    fit = np.log((weights * votes + popularity) / (weights * all_votes + all_popularity)).sum(axis=1)
    # With few such questions, a weak prior keeps the weight near that of the proposal.
    return float(weights[np.argmax(fit - np.log(weights[:, 0]) ** 2 / 20), 0])


def train(events: Events, settings: Settings, n_jobs: int | None) -> tuple[Model, int]:
    """Return the model, and the number of events that it was learned from."""
    windows = gather_questions(events, settings, n_jobs)
    with blas_threads(1):
        weights = learn_weights(
            windows, model.pooled_weights("completion"), settings.completion_shrinkage, settings.hedge
        )
        on_shortlist = learn_on_shortlist(windows, model.pooled_weights("on shortlist"))
    learned = Model(weights.tolist(), on_shortlist.tolist(), learn_vote_weight(windows))
    return learned, sum(own.n_events for own in windows)
