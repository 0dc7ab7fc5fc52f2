"""What `track` returns."""

from collections.abc import Hashable
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..._checks import plural
from ..._notebook import as_html
from ...data.labels import Labels, Nodes
from ...data.times import Times
from ..attributes import as_attributes, summarize
from ..result import UNASSIGNED, count_communities, join_names
from .numbering import Change, Table, overlaps


class Tracking:
    """Communities over time. A number means the same community in every period.

    A node is in a community from the first period in which it is active to the last. A change is
    listed under the first period that shows it.

    Attributes
    ----------
    periods : Index
        When each period starts. Periods without events are left out.
    labels : DataFrame
        Nodes × periods: the node's community, or -1 for none.
    sizes : DataFrame
        Periods × communities: the number of nodes.
    changes : DataFrame
        The `period`, the `kind` ("birth", "split", "merge" or "death"), and the communities `before`
        and `after`, as tuples.
    moves : DataFrame
        The `period`, the `node`, and its community `before` and `after`. Nodes that only go along
        with a split or a merge are not listed.
    flows : DataFrame
        The `period`, a community `before` and one `after`, and the number of `nodes` in both.
    """

    def __init__(
        self,
        nodes: Labels,
        periods: Times,
        rows: NDArray[np.intp],
        table: Table,
        changes: list[Change],
        activity: NDArray[Any],
    ) -> None:
        """`table` is periods × the nodes at `rows`, and `activity` has a value for each of those."""
        self._activity = np.bincount(rows, activity, len(nodes))
        self.periods, k = periods.rename("period"), int(table.max()) + 1
        labels = np.full((len(nodes), len(periods)), UNASSIGNED, table.dtype)
        labels[rows] = table.T
        self.labels = pd.DataFrame(labels, pd.Index(nodes, name="node", tupleize_cols=False), self.periods)
        sizes = [np.bincount(own[own != UNASSIGNED], minlength=k) for own in table]
        self.sizes = pd.DataFrame(sizes, self.periods, pd.RangeIndex(k, name="community"))
        self.changes = pd.DataFrame(changes, columns=Change._fields)
        self.flows = pd.DataFrame(_flows(table, k), columns=["period", "before", "after", "nodes"])
        self.moves = pd.DataFrame(_moves(table, k, changes), columns=["period", "node", "before", "after"])
        self.moves["node"] = nodes[rows[self.moves["node"]]]
        for frame in (self.changes, self.flows, self.moves):
            frame["period"] = self.periods[frame["period"].to_numpy(np.intp)]

    def __repr__(self) -> str:
        counts = (
            plural(len(self.periods), "period"),
            plural(len(self.changes), "change"),
            plural(len(self.moves), "move"),
        )
        return f"<Tracking: {count_communities(self.sizes.shape[1])}, {', '.join(counts)}>"

    def _repr_html_(self) -> str:
        return as_html(self.describe(), self.summary(), self.changes)

    def communities(self, period: Any) -> dict[int, set[Hashable]]:
        """Return the communities of one of the `periods` by number, as sets of the nodes' own labels."""
        position = self.periods.get_indexer([period])[0]
        if position < 0:
            raise ValueError(f"no period starts at {period!r}; the first starts at {self.periods[0]}")
        labels = self.labels.iloc[:, position]
        labels = labels[labels != UNASSIGNED]
        return {int(number): set(own.index.tolist()) for number, own in labels.groupby(labels.to_numpy())}

    def to_frame(self) -> pd.DataFrame:
        """Return a long table: each `period` and `node` that is in a community, with that `community`."""
        table = self.labels.to_numpy().T
        at, rows = np.nonzero(table != UNASSIGNED)
        communities = table[at, rows].astype(np.intp)
        return pd.DataFrame(
            {"period": self.periods[at], "node": self.labels.index[rows], "community": communities}
        )

    def summary(self, attributes: Any = None) -> pd.DataFrame:
        """Return each community's first and last period, its largest size, and its main members.

        Those are the most active nodes, each for the share of its periods that it is there.

        `attributes` are as for the `summary` of a clustering; a node counts once for each period.
        """
        is_there = self.sizes.to_numpy() > 0
        frame = self.to_frame()
        rows = np.nonzero(self.labels.to_numpy().T != UNASSIGNED)[1]
        weights = (
            frame.assign(weight=self._activity[rows] / np.bincount(rows)[rows])
            .groupby(["community", "node"], sort=False)["weight"]
            .sum()
        )
        main = weights.sort_values(ascending=False, kind="stable").reset_index().groupby("community").head(4)
        table = pd.DataFrame(
            {
                "first": self.periods[is_there.argmax(axis=0)],
                "last": self.periods[len(is_there) - 1 - is_there[::-1].argmax(axis=0)],
                "most nodes": self.sizes.max(),
                "main members": join_names(main),
            },
            self.sizes.columns,
        )
        if attributes is None:
            return table
        known = as_attributes(attributes, Nodes(self.labels.index.to_numpy())).iloc[rows]
        return table.join(summarize(known.reset_index(drop=True), frame["community"].to_numpy()))

    def describe(self) -> list[str]:
        """Return sentences that say how many communities there are, and how much changed."""
        counts, is_there = (self.sizes > 0).sum(axis=1), (self.labels != UNASSIGNED).any(axis=1)
        verb = "falls" if is_there.sum() == 1 else "fall"
        sentence = (
            f"Over {plural(len(self.periods), 'period')}, {plural(int(is_there.sum()), 'node')} {verb} into "
            f"{count_communities(self.sizes.shape[1])}"
        )
        at_a_time = f", at most {counts.max():,} at a time" if counts.max() < self.sizes.shape[1] else ""
        found = [plural(count, kind) for kind, count in self.changes["kind"].value_counts().items()]
        if len(self.moves):
            found.append(
                f"{plural(len(self.moves), 'move')} of {plural(self.moves['node'].nunique(), 'node')}"
            )
        if len(self.periods) == 1:
            changed = "All events lie in one period; a shorter one could show changes."
        elif found:
            changed = f"The events show {', '.join(found[:-1])}{' and ' * (len(found) > 1)}{found[-1]}."
        else:
            changed = "The events show no change; a brief or slight one could go unnoticed."
        left_out = int((~is_there).sum())
        sentences = [f"{sentence}{at_a_time}.", changed]
        if left_out:
            sentences.append(
                f"{plural(left_out, 'node')} {'is' if left_out == 1 else 'are'} in no community."
            )
        return sentences


def _flows(table: Table, k: int) -> NDArray[np.intp]:
    """Return rows of a period, a community before it and one in it, and their common nodes."""
    parts = [np.empty((0, 4), np.intp)]
    for period in range(1, len(table)):
        flows = overlaps(table[period - 1], table[period], k)
        parts.append(np.column_stack([np.full(flows.nnz, period), *flows.coords, flows.data]))
    return np.concatenate(parts)


def _moves(table: Table, k: int, changes: list[Change]) -> NDArray[np.intp]:
    """Return rows of a period, a node, and its two communities, unless it goes along with a change."""
    earlier, nodes = np.nonzero((table[1:] != table[:-1]) & (np.minimum(table[1:], table[:-1]) != UNASSIGNED))
    periods, before, after = earlier + 1, table[earlier, nodes], table[earlier + 1, nodes]
    along = [(own.period * k + a) * k + b for own in changes for a, b in product(own.before, own.after)]
    return np.column_stack([periods, nodes, before, after])[
        ~np.isin((periods * k + before) * k + after, along)
    ]
