"""How communities line up with what else is known of the nodes, such as their departments."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..data.labels import Nodes, as_labels
from .tuning import TUNING


def as_attributes(attributes: Any, nodes: Nodes) -> pd.DataFrame:
    """Return a row for each node, in node order, and a column for each attribute."""
    if isinstance(attributes, Mapping):
        values = list(attributes.values())
        is_table = bool(values) and all(isinstance(own, Mapping | pd.Series) for own in values)
        if is_table and not nodes.index.isin(list(attributes)).any():
            parts = [as_attributes(own, nodes).set_axis([name], axis=1) for name, own in attributes.items()]
            return pd.concat(parts, axis=1)
        index = pd.Index(list(attributes), tupleize_cols=False)
        attributes = pd.DataFrame(list(map(dict, values)), index) if is_table else pd.Series(values, index)
    elif not isinstance(attributes, pd.Series | pd.DataFrame):
        column = as_labels(attributes, "attributes")
        if len(column) != len(nodes):
            raise ValueError(f"attributes has {len(column):,} values for {len(nodes):,} nodes")
        attributes = pd.Series(column, nodes.index)
    is_series = isinstance(attributes, pd.Series)
    if is_series:
        attributes = attributes.to_frame("attribute" if attributes.name is None else attributes.name)
    if "node" in attributes and not is_series:
        attributes = attributes.set_index("node")
    elif isinstance(attributes.index, pd.RangeIndex) and len(attributes) == len(nodes):
        # Such an index may be mere row numbers. Then a column has the nodes, or the rows are in node order.
        keys = [
            name for name, column in attributes.items() if not is_series and nodes.index.isin(column).all()
        ]
        if keys or not nodes.index.isin(attributes.index).all():
            attributes = attributes.set_index(keys[0] if keys else nodes.index)
    if attributes.index.has_duplicates:
        raise ValueError(
            f"attributes lists the node {attributes.index[attributes.index.duplicated()].tolist()[0]!r} twice"
        )
    rows = pd.Index(attributes.index.tolist(), dtype=object, tupleize_cols=False).get_indexer(
        nodes.index.astype(object)
    )
    if (rows < 0).all():
        raise ValueError(
            "attributes has none of the nodes; its index, or a column 'node', must hold their labels"
        )
    return attributes.iloc[rows].reset_index(drop=True).where(pd.Series(rows >= 0), axis=0)


def _is_quantity(values: "pd.Series[Any]") -> bool:
    """Fractions are measurements. Whole numbers are too, if there are more than codes would have."""
    if values.dtype.kind not in "iuf":
        return False
    return bool((values % 1 != 0).any() or values.nunique() > TUNING.max_categories)


def summarize(attributes: pd.DataFrame, labels: NDArray[np.intp]) -> pd.DataFrame:
    """For each community and attribute: the commonest value and its share, or the median of a quantity."""
    columns = {}
    for name, column in attributes.items():
        values = column[labels >= 0].dropna()
        communities = labels[values.index]
        if _is_quantity(values):
            columns[f"median {name}"] = values.groupby(communities).median()
            continue
        codes, distinct = values.convert_dtypes().factorize()
        counts = pd.DataFrame({"community": communities, "code": codes}).value_counts(sort=False)
        top = counts.sort_values(ascending=False, kind="stable").reset_index().drop_duplicates("community")
        index = top["community"].to_numpy()
        columns[f"commonest {name}"] = pd.Series(distinct.astype(object)[top["code"]], index, dtype=object)
        columns[f"share of {name}"] = pd.Series(
            top["count"].to_numpy() / np.bincount(communities)[index], index
        )
    return pd.DataFrame(columns)


def agreement(attributes: pd.DataFrame, labels: NDArray[np.intp]) -> "pd.Series[float]":
    """Return the adjusted mutual information of the communities with each attribute.

    A quantity is cut at its quantiles, into as many classes as there are communities.
    """
    from sklearn.metrics import adjusted_mutual_info_score

    scores = []
    for position in range(attributes.shape[1]):
        values = attributes.iloc[labels >= 0, position].dropna()
        if _is_quantity(values):
            values = values.rank(method="min", pct=True).mul(labels.max() + 1).map(np.ceil)
        codes = values.factorize()[0]
        # A single value, or one for each node, says nothing about any partition.
        is_informative = 0 < codes.max(initial=0) < len(codes) - 1
        scores.append(adjusted_mutual_info_score(codes, labels[values.index]) if is_informative else 0.0)
    return pd.Series(scores, attributes.columns, dtype=float, name="agreement")
