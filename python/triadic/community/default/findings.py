"""What the default method found, in sentences that claim no more than its evidence shows."""

import pandas as pd

from ..._checks import plural
from ..result import count_communities
from .method import Selection

#: Numbers of communities within this share of the best evidence are reported as about as good.
NEARLY_AS_GOOD = 0.05


def describe_selection(selection: Selection, evidence: pd.DataFrame, n_nodes: int, whole: bool) -> list[str]:
    """`n_nodes` are in a community; `whole` says that the graph has no other component."""
    counts, values = selection.counts, evidence["evidence"]
    where = "" if whole else " in the largest component"
    if len(counts) > 1:
        sentences = [
            f"{plural(n_nodes, 'node')} fall into {count_communities(sum(counts))}: {counts[0]:,}{where}, "
            f"and {sum(counts[1:]):,} in {plural(len(counts) - 1, 'other component')}."
        ]
    elif counts[0] > 1:
        sentences = [f"{plural(n_nodes, 'node')} fall into {count_communities(counts[0])}."]
    else:
        sentences = [f"{plural(n_nodes, 'node')} form a single group."]
    if counts[0] > 1:
        sentences.append(
            f"Of the {len(values)} numbers tried{where}, from 1 to {values.index[-1]:,}, "
            f"{counts[0]:,} has the most evidence."
        )
        close = values.index[values >= (1 - NEARLY_AS_GOOD) * values.max()].drop(counts[0])
        if len(close):
            others = (
                f"{close[0]:,}" if len(close) == 1 else f"some numbers from {close[0]:,} to {close[-1]:,}"
            )
            sentences.append(f"The evidence for {others} is within {NEARLY_AS_GOOD:.0%} of it.")
    elif len(values) > 1:
        sentences.append(
            f"No split that was tried{where} has more evidence than a single group; "
            "weak or very small communities could go unnoticed."
        )
    if selection.at_limit:
        sentences.append(f"The search stopped at its limit of {sum(counts):,}, so there may be more.")
    return sentences


def describe_given(evidence: pd.DataFrame) -> list[str]:
    """Say so if the number that was asked for has no evidence."""
    if evidence.index[0] > 1 and evidence["evidence"].iloc[0] <= 0:
        return ["The evidence does not favour this split over a single group."]
    return []
