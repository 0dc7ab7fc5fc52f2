"""Chooses the number of groups."""

import pandas as pd

from .search import MARGIN, Proposal, Search, choose

#: The scan stops after this many numbers of groups in a row without better evidence.
PATIENCE = 5
ROLE_STEP = 0.05


def scan(search: Search, counts: list[int]) -> tuple[Proposal, pd.DataFrame]:
    """Return the best partition into one of these ascending numbers of groups, and the evidence.

    The views of the triangles cost most, and cannot end the scan. So they are left out while the
    evidence rises without them, and added around each peak.
    """
    proposals: dict[int, list[Proposal]] = {}
    rows: dict[int, dict[str, float | str]] = {}
    lacking: set[int] = set()

    def leader() -> int:
        return max(proposals, key=lambda k: rows[k]["evidence"])

    def complete(*numbers: int) -> None:
        for k in sorted(lacking.intersection(numbers, proposals)):
            lacking.remove(k)
            proposals[k] += search.propose_by_triangles(k, proposals[k])
            rows[k] = weigh_evidence(proposals[k])

    best = counts[0]
    for k in counts:
        if k > min(best + PATIENCE, search.network.n_nodes):
            break
        proposals[k] = search.propose(k)
        rows[k] = weigh_evidence(proposals[k])
        lacking.add(k)
        if leader() != k or k == min(counts[-1], search.network.n_nodes):
            complete(best - 1, best, k)
        best = leader()
        # Embeddings are large.
        proposals = {own: proposals[own] for own in proposals if own >= best - 1}
    return choose(proposals[best]), pd.DataFrame(list(rows.values()), pd.Index(list(rows), name="n_clusters"))


def weigh_evidence(proposals: list[Proposal]) -> dict[str, float | str]:
    """The case for one number of groups, in nats.

    The full block model would keep rewarding more groups, so the planted one judges communities.
    Roles add what only the residual slices found, less what their labels cost more.
    """
    best = choose(proposals)
    planted = max(proposals, key=lambda proposal: proposal.planted_gain - proposal.entropy)
    others = [(1 + MARGIN) * own.gain - own.entropy for own in proposals if own.view != "residual slices"]
    # Any further group fits some noise, so each must raise the gain by a share.
    roles = max(0.0, best.gain - best.entropy - max(others)) / (1 + ROLE_STEP) ** int(best.labels.max())
    return {
        "evidence": planted.planted_gain + roles - planted.entropy,
        "community_gain": planted.planted_gain,
        "role_gain": roles,
        "label_cost": planted.entropy,
        "view": best.view,
    }
