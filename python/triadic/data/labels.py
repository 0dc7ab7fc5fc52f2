"""Translates between the users' labels and the indices that the core works with."""

from collections import Counter
from collections.abc import Hashable, Iterable
from difflib import get_close_matches
from functools import cached_property
from heapq import nsmallest
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import is_hashable

Labels = NDArray[Any]
Codes = NDArray[np.uint32]

MEMBER_COLUMNS = list("abcdef")
#: An unknown label is compared with this many others, which takes about a second.
MAX_COMPARED = 200_000


def as_labels(values: Iterable[Hashable], name: str = "nodes") -> Labels:
    """Return a flat array that keeps each label's type: numbers stay numbers, tuples stay whole."""
    if isinstance(values, str | bytes) or not isinstance(values, Iterable):
        raise TypeError(f"{name} must be a collection of labels, not {values!r}")
    if hasattr(values, "__array__"):
        labels = np.asarray(values)
        if labels.ndim != 1:
            raise ValueError(f"{name} must be one-dimensional, not of shape {labels.shape}")
        if labels.dtype.kind in "iufb":
            return labels
        values = labels.tolist() if labels.dtype.kind in "OUST" else list(labels)
    labels = np.fromiter(values, dtype=object)
    kind = pd.api.types.infer_dtype(labels, skipna=False)
    if kind.startswith("mixed") and (wrong := [own for own in labels if not is_hashable(own)]):
        raise TypeError(f"{name} must hold labels such as texts or numbers, not {wrong[0]!r}")
    if kind == "integer":
        fits = labels.min() >= -(2**63) and labels.max() < 2**63
        return labels.astype(np.int64) if fits else labels
    return labels


def flatten(groups: Iterable[Iterable[Hashable]], name: str) -> tuple[Labels, NDArray[np.int64]]:
    """Return all members of the groups, one group after the other, and the groups' sizes."""
    if isinstance(groups, np.ndarray) and groups.ndim == 2:
        return as_labels(groups.ravel()), np.full(len(groups), groups.shape[1])
    if isinstance(groups, str | bytes | dict | pd.DataFrame) or not isinstance(groups, Iterable):
        raise TypeError(f"{name} must be a list of collections of nodes, not {type(groups).__name__}")
    rows = list(groups)
    for kind in set(map(type, rows)):
        if issubclass(kind, str | bytes) or not issubclass(kind, Iterable):
            raise TypeError(f"each of the {name} must be a collection of nodes, not {kind.__name__}")
    members = list(map(tuple, rows))
    return as_labels(chain.from_iterable(members)), np.fromiter(map(len, members), np.int64)


def sort_order(labels: Labels) -> NDArray[np.intp]:
    """Return an order of distinct labels that does not depend on how they were listed."""
    if labels.dtype != object:
        return np.argsort(labels)
    if pd.api.types.infer_dtype(labels) == "string":
        return pd.Index(labels).argsort()
    keys = [
        (0, label, "") if isinstance(label, int | float) else (1, 0, repr(label)) for label in labels.tolist()
    ]
    return np.array(sorted(range(len(keys)), key=keys.__getitem__), dtype=np.intp)


def sort_codes(codes: NDArray[np.integer], labels: Labels) -> tuple[Codes, Labels]:
    """Renumber `codes`, which index distinct `labels`, so that the labels are sorted."""
    order = sort_order(labels)
    position = np.empty(len(order), np.uint32)
    position[order] = np.arange(len(order))
    return position[codes], labels[order]


def encode(values: Labels, nodes: Iterable[Hashable] | None = None) -> tuple[Codes, "Nodes"]:
    """Return each value's index into the nodes, which are sorted unless they are given."""
    if nodes is not None:
        declared = Nodes(as_labels(nodes))
        if declared.index.hasnans:
            raise ValueError("nodes holds a missing label (None or NaN)")
        if not declared.index.is_unique:
            repeated = declared.index[declared.index.duplicated()].tolist()[0]
            raise ValueError(f"nodes holds {repeated!r} twice")
        return declared.find(values), declared
    codes, labels = pd.factorize(values)
    if (codes < 0).any():
        raise ValueError("a node's label is missing (None or NaN)")
    sorted_codes, labels = sort_codes(codes, labels)
    return sorted_codes, Nodes(labels)


def join_nodes(first: "Nodes", second: "Nodes") -> tuple["Nodes", Codes, Codes]:
    """Return the nodes of both, and each side's codes among them. They stay sorted if the first were."""
    sides = [first.labels, second.labels]
    for numbers, others in (sides, sides[::-1]):
        # A file whose ids all happen to be whole numbers is read as numbers, and its neighbour as text.
        if (
            numbers.dtype.kind in "iu"
            and pd.api.types.infer_dtype(others) == "string"
            and pd.Index(numbers.astype(str)).isin(others).any()
        ):
            sides = [own.astype(str).astype(object) if own is numbers else own for own in sides]
    labels = (
        np.concatenate(sides)
        if sides[0].dtype == sides[1].dtype
        else as_labels(chain(*(own.tolist() for own in sides)))
    )
    codes, labels = pd.factorize(labels)
    if (np.diff(sort_order(first.labels)) > 0).all():
        codes, labels = sort_codes(codes, labels)
    return Nodes(labels), codes[: len(first)].astype(np.uint32), codes[len(first) :].astype(np.uint32)


class Nodes:
    """Distinct labels, with a lookup that is built when it is first needed."""

    def __init__(self, labels: Labels) -> None:
        self.labels = labels.copy()
        self.labels.flags.writeable = False

    def __len__(self) -> int:
        return len(self.labels)

    def __reduce__(self) -> tuple[Any, ...]:
        return Nodes, (self.labels,)

    @cached_property
    def index(self) -> "pd.Index[Any]":
        index = self._index_of(self.labels)
        if index.is_unique:
            # pandas fills its table at the first lookup, which goes wrong if two threads make it.
            index.get_indexer(index[:1])
        return index

    @staticmethod
    def _index_of(labels: Labels) -> "pd.Index[Any]":
        return pd.Index(labels, dtype=labels.dtype, tupleize_cols=False)

    def positions(self, labels: Labels) -> NDArray[np.intp]:
        """Return each label's index, or -1."""
        return self.index.get_indexer(self._index_of(labels))

    def reduced_to(self, codes: Codes) -> tuple[Codes, "Nodes"]:
        """Return the codes among only the nodes that they name, and those nodes."""
        seen = np.zeros(len(self), bool)
        seen[codes] = True
        return (np.cumsum(seen) - 1).astype(np.uint32)[codes], Nodes(self.labels[seen])

    def find(self, labels: Labels) -> Codes:
        """Return the labels' indices, or name the first one that is unknown."""
        found = self.positions(labels)
        if (found < 0).any():
            raise self._unknown(labels[found < 0][:1].tolist()[0])
        return found.astype(np.uint32)

    @cached_property
    def _by_text(self) -> dict[str, Hashable]:
        """Each label by its text, and by that in lower case where only one node has it."""
        exact = {str(label): label for label in self.labels.tolist()}
        folded = Counter(map(str.casefold, exact))
        return {
            text.casefold(): label for text, label in exact.items() if folded[text.casefold()] == 1
        } | exact

    def match(self, text: str) -> Hashable | None:
        """Return the label that a user means by some text, if any."""
        return self._by_text.get(text, self._by_text.get(text.casefold()))

    def positions_of_texts(self, texts: Iterable[str]) -> NDArray[np.intp]:
        """Return the index of the node that each text means, or -1."""
        return self.positions(np.fromiter(map(self.match, texts), object))

    def find_text(self, text: str) -> Hashable:
        """As `match`, but an unknown text is an error."""
        if (label := self.match(text)) is None:
            raise self._unknown(text)
        return label

    def _unknown(self, label: Hashable) -> ValueError:
        text = str(label).casefold()
        texts = {str(own).casefold(): own for own in self.labels[:MAX_COMPARED].tolist()}
        # A part of a name, such as a surname or a file without its folder, comes before a misspelling.
        parts = nsmallest(3, (own for own in texts if text in own), key=len) if len(text) > 2 else []
        near = [texts[own] for own in dict.fromkeys([*parts, *get_close_matches(text, texts, cutoff=0.7)])][
            :3
        ]
        if near:
            return ValueError(f"unknown node {label!r}; did you mean {' or '.join(map(repr, near))}?")
        return ValueError(
            f"unknown node {label!r}; the nodes are {', '.join(map(repr, self.labels[:3].tolist()))}, ..."
        )

    def frame(self, rows: NDArray[np.integer], columns: list[str] = MEMBER_COLUMNS) -> pd.DataFrame:
        """Return rows of indices as a table of labels."""
        return pd.DataFrame(
            {name: self.labels[rows[:, i]] for i, name in enumerate(columns[: rows.shape[1]])}
        )
