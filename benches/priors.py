"""Learns the pooled weights that every fit starts from, and writes them into the package.

They are one logistic regression on the training windows of all the logs, of which only the first
80% is used. `without_domain` gives the weights of the other domains, to judge them on unseen data.
"""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from unittest.mock import patch

import numpy as np

from benches.common import DOMAINS, MAX_SIZE, load
from triadic.data.query import Query
from triadic.predict.completion import training
from triadic.predict.learning import model
from triadic.predict.learning.candidates import Candidates, OpenCliques, Shortlist
from triadic.predict.learning.examples import Examples
from triadic.predict.learning.horizon import DEFAULT_SHARE, Horizon
from triadic.predict.learning.past import Past
from triadic.predict.learning.settings import SETTINGS, Settings

KINDS: list[Candidates] = [
    OpenCliques(Query(3, "open")),
    OpenCliques(Query(3, "wedges")),
    *(Shortlist(size, repeated) for repeated in (False, True) for size in (2, 3, 4, None)),
]
COMPLETION = ("completion", "on shortlist")
#: No log counts as more events than this, so that the large ones do not decide everything.
MAX_EVIDENCE = 300
#: The precision of the normal prior, centred on zero, of each pooled weight.
SHRINKAGE = 1000


@cache
def examples_of(name: str, kind: Candidates, settings: Settings) -> list[Examples]:
    """Return a few hundred examples from each of a log's windows."""
    past = load(name, MAX_SIZE).split(0.8)[0]
    small = replace(settings, n_met=300, n_unmet=600)
    today = Past(past, len(past), Horizon.of(past, DEFAULT_SHARE), small, None)
    examples = [own for own in model.gather_examples(today, [kind])[0] if own.has_both_outcomes]
    share = min(1, MAX_EVIDENCE / max(1, sum(own.n_events for own in examples)))
    return [replace(own, n_events=share * own.n_events) for own in examples]


@cache
def questions_of(name: str, settings: Settings) -> list[training.Questions]:
    past = load(name, MAX_SIZE).split(0.8)[0]
    return training.gather_questions(past, settings, None)


def pool_completion(prior: str, names: list[str], settings: Settings) -> np.ndarray:
    windows = [own for name in names for own in questions_of(name, settings)]
    if prior == "on shortlist":
        return training.learn_on_shortlist(windows, np.zeros(windows[0].contexts.shape[1]))
    return training.learn_weights(
        windows, np.zeros(windows[0].features.shape[2]), settings.completion_shrinkage
    )


def pool(
    prior: str, without: str | None = None, settings: Settings = SETTINGS, unused: np.ndarray | None = None
) -> np.ndarray:
    """Return the weights of one name, from all logs but those of the domain `without`."""
    names = [name for name, domain in DOMAINS.items() if domain != without]
    if prior in COMPLETION:
        return pool_completion(prior, names, settings)
    kinds = [kind for kind in KINDS if kind.prior == prior]
    examples = [own for name in names for kind in kinds for own in examples_of(name, kind, settings)]
    zeros = np.zeros(examples[0].features.shape[1])
    return model.learn(examples, zeros, replace(settings, shrinkage=SHRINKAGE), unused)


_pool_once = cache(pool)


@contextmanager
def without_domain(domain: str) -> Iterator[None]:
    """Make fits start from weights that have seen no log of this domain."""
    with patch.object(model, "pooled_weights", partial(_pool_once, without=domain)):
        yield


def main() -> None:
    """Any arguments name the weights to learn again; by default, all."""
    path = Path(model.__file__).with_name("priors.json")
    priors = json.loads(path.read_text())
    for name in sys.argv[1:] or [*dict.fromkeys(kind.prior for kind in KINDS), *COMPLETION]:
        priors[name] = pool(name).round(4).tolist()
    rows = [f'"{name}": {json.dumps(weights)}' for name, weights in priors.items()]
    path.write_text("{\n" + ",\n".join(rows) + "\n}\n")
    print(f"Wrote {len(rows)} sets of weights to {path.name}")


if __name__ == "__main__":
    main()
