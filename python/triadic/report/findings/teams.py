"""The communities: their members, how far they keep to themselves, and who joins them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from ...community import SynSD
from ...community.attributes import as_attributes, summarize
from ...community.clusterer import assigned_network
from ...community.eras import era_share
from ...community.groups import indicator
from ...community.tuning import TUNING
from ...data import Events, Graph
from ...data.internal import nodes_of
from .activity import Counts
from .questions import Questions

N_BRIDGES = 10
#: Teams are faint if their ties stay inside under twice as often as by chance, and by less than this more.
FAINT = 0.2
#: They are rough if the place of more than this share of their members is unsure.
ROUGH = 0.25
#: If most nodes are in teams larger than this, those are no teams in the everyday sense.
BROAD = 300


class Trait(NamedTuple):
    """A value of an attribute, and its share among the members that have any."""

    attribute: str
    value: str
    share: float


class Team(NamedTuple):
    #: The most central first.
    members: Counts
    #: The share of its ties that stay inside, and the share that would if partners were drawn at random.
    inside: float
    by_chance: float
    #: Whether the place of most members is unsure.
    is_unsure: bool
    traits: list[Trait]


class Bridge(NamedTuple):
    node: int
    home: int
    others: list[int]
    #: The share of its ties that go to those teams, and that of the rest of its own team.
    share: float
    usual: float


@dataclass(frozen=True)
class Teams:
    model: SynSD
    #: Each node's team, or -1; and whether that is unsure.
    labels: Counts
    unsure: NDArray[np.bool_]
    teams: list[Team]
    #: Teams × teams: the weight of their ties.
    ties: NDArray[np.float64]
    bridges: list[Bridge]
    are_eras: bool
    #: Whether the user chose their number.
    are_given: bool

    @property
    def inside(self) -> float:
        """The share of all ties that stay within a team."""
        return float(np.trace(self.ties) / self.ties.sum())

    @property
    def modularity(self) -> float:
        return self.inside - sum(own.by_chance**2 for own in self.teams)

    @property
    def verdict(self) -> str:
        if len(self.teams) == 1:
            return "none"
        if self.are_given and self.model.evidence_["evidence"].iloc[0] <= 0:
            return "unsupported"
        if self.modularity < min(FAINT, self.inside / 2):
            return "faint"
        return "rough" if self.unsure.sum() > ROUGH * (self.labels >= 0).sum() else "clear"

    @property
    def are_distinct(self) -> bool:
        """Whether it means anything to bridge them, or to move between them."""
        return self.verdict in {"clear", "rough"}

    @property
    def are_broad(self) -> bool:
        sizes = np.array([len(team.members) for team in self.teams])
        return bool(2 * sizes[sizes > BROAD].sum() > sizes.sum())


def find_teams(data: Events | Graph, questions: Questions) -> Teams:
    known = pd.DataFrame()
    if questions.attributes is not None:
        known = as_attributes(questions.attributes, nodes_of(data))
    model = SynSD(questions.n_clusters, period=questions.period, n_jobs=questions.n_jobs).fit(data)
    network, nodes, own_labels = assigned_network(model)
    labels, unsure = model.labels_, (model.labels_ >= 0) & (model.confidence_ < TUNING.unsure)

    weights = network.by_group(own_labels)
    ties = (indicator(own_labels, model.n_clusters_).T @ weights).toarray()
    order = nodes[np.lexsort((-weights[np.arange(len(nodes)), own_labels], own_labels))]
    members, volumes = np.split(order, np.cumsum(np.bincount(own_labels))[:-1]), ties.sum(axis=1)
    teams = [
        Team(own, inside / (volume or 1), volume / volumes.sum(), unsure[own].mean() > 0.5, traits)
        for own, inside, volume, traits in zip(
            members, ties.diagonal(), volumes, _traits(known, labels), strict=True
        )
    ]
    return Teams(
        model=model,
        labels=labels,
        unsure=unsure,
        teams=teams,
        ties=ties,
        bridges=_bridges(model, data, nodes, weights, ties) if len(teams) > 1 else [],
        are_eras=isinstance(data, Events) and era_share(data, labels) > 0.5,
        are_given=questions.n_clusters != "auto",
    )


def _traits(attributes: pd.DataFrame, labels: Counts) -> list[list[Trait]]:
    """Return the values that most of each team shares, the commonest first; none that all teams share."""
    table = summarize(attributes, labels)
    found: list[list[Trait]] = [[] for _ in range(labels.max() + 1)]
    for name in attributes:
        values = table.get(f"commonest {name}")
        if values is not None and values.nunique() > 1:
            shares = table[f"share of {name}"]
            for team in shares.index[shares > 0.5]:
                found[team].append(Trait(str(name), str(values[team]), shares[team]))
    return [sorted(own, key=lambda trait: -trait.share) for own in found]


def _bridges(
    model: SynSD, data: Events | Graph, nodes: Counts, weights: sparse.csr_array, ties: NDArray[np.float64]
) -> list[Bridge]:
    table, bridges = model.bridges(N_BRIDGES), []
    codes = nodes_of(data).positions(table["node"].to_numpy()).tolist()
    for node, (home, *others) in zip(codes, table["communities"], strict=True):
        own = weights[np.flatnonzero(nodes == node)].toarray()[0]
        rest = np.maximum(ties[home] - own, 0)
        shares = own[others].sum() / own.sum(), rest[others].sum() / (rest.sum() or 1)
        bridges.append(Bridge(node, home, others, *shares))
    return bridges
