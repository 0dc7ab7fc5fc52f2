"""No community spans components, and the nodes of small ones are in no community."""

import matplotlib.pyplot as plt
import networkx as nx
import numpy as np
import pytest
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.metrics import adjusted_rand_score as ari

import triadic as td
from triadic.simulate import triangle_block_model

MAKERS = [td.SynSD, td.SynSD.paper, td.RegularizedSpectral, td.HigherOrderSpectral]
THREE = triangle_block_model([100, 80, 60], 0, 0.01 + 0.2 * np.eye(3), 0)[0].adjacency
WITH_FRAGMENTS = sparse.block_diag([THREE, *[np.ones((4, 4))] * 5, np.zeros((3, 3))])


def spans_components(model):
    components = connected_components(model.graph_.adjacency, directed=False)[1]
    return (
        np.unique(np.c_[model.labels_, components][model.labels_ >= 0], axis=0).shape[0] > model.n_clusters_
    )


@pytest.mark.parametrize("make", [*MAKERS, lambda _: td.SynSD("auto")])
def test_fragments_are_in_no_community_and_change_nothing(make):
    model, alone = make(3).fit(WITH_FRAGMENTS), make(3).fit(THREE)
    assert model.labels_.tolist() == [*alone.labels_, *[-1] * 23]
    assert model.to_frame().community.tolist() == model.labels_.tolist()
    assert (model.n_clusters_, model.n_unassigned_, model.communities_) == (3, 23, alone.communities_)
    assert (model.triangle_densities_ == alone.triangle_densities_).all()
    assert not model.embedding_[240:].any()
    summary = model.summary()
    assert summary.iloc[:3].equals(alone.summary())
    assert (summary.index[-1], summary.nodes.iloc[-1]) == (-1, 23)
    assert model.describe()[-1].startswith("23 nodes are in no community (label -1): 3 without ties, and 20")
    assert "no community" not in " ".join(alone.describe())


def test_pictures_and_the_report_count_the_fragments():
    model = td.SynSD(3).fit(WITH_FRAGMENTS)
    points, matrix = td.plot.embedding(model), td.plot.adjacency(model)
    assert (len(points.collections[0].get_offsets()), matrix.images[0].get_extent()[1]) == (240, 240)
    assert all("23 nodes in no community" in ax.get_xlabel() for ax in (points, matrix))
    plt.close("all")
    assert "23 nodes are in no community" in td.report.render(WITH_FRAGMENTS)


@pytest.mark.parametrize("make", MAKERS)
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_any_components_give_the_number_asked_for_and_none_spans_two(make):
    rng = np.random.default_rng(0)
    for _ in range(40):
        parts = [nx.gnp_random_graph(int(n), 0.4, int(n)) for n in rng.integers(1, 25, rng.integers(2, 7))]
        k = int(rng.integers(1, 9))
        model = make(k).fit(nx.disjoint_union_all([nx.complete_graph(25), *parts]))
        assert (model.n_clusters_, spans_components(model)) == (k, False)


def test_sizeable_components_get_their_own_communities():
    two = nx.to_scipy_sparse_array(nx.barbell_graph(30, 0))
    whole = sparse.block_diag([THREE, two, np.ones((12, 12)), np.ones((3, 3))])
    truth = np.repeat([0, 1, 2, 3, 4, 5, -1], [100, 80, 60, 30, 30, 12, 3])
    for model in (td.SynSD().fit(whole), td.SynSD(6).fit(whole)):
        assert model.labels_.tolist() == truth.tolist()
    assert (
        "6 communities: 3 in the largest component, and 3 in 2 other" in td.SynSD().fit(whole).describe()[0]
    )
    assert ari(np.arange(200) // 5, td.SynSD().fit_predict(nx.caveman_graph(40, 5))) == 1


@pytest.mark.parametrize("n_clusters", [10, "auto"])
def test_no_community_of_coauthors_spans_components(data, n_clusters):
    events = td.read_events(data / "logs" / "coauth-networks.csv.gz", ignore_case=False)
    model = td.SynSD(n_clusters).fit(events)
    assert (spans_components(model), model.n_unassigned_ > 3000) == (False, True)
