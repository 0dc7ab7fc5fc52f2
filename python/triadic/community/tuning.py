"""Every number of the clustering methods that was set by hand, and why it has its value.

`benches/accuracy/community_ablations.py` measures what most of them are worth. The eigen-solver's
own numbers, which guard only speed and rounding, are in `spectral/`.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tuning:
    #: A component below this share of an average community is in no community. Communities of
    #: real graphs are seldom smaller, and the fragments around a giant component nearly always are.
    small_component: float = 0.1

    #: This share of the mean degree is added to every degree before normalising. With 0, small
    #: dangling trees take the leading eigenvectors; with the usual 1, small communities are lost.
    regularization: float = 0.25
    #: Eigenvectors beyond one for each group. The next often still holds part of the groups
    #: (Jin, Ke and Luo, 2021, "Improvements on SCORE, especially for weak signals").
    extra_dimensions: int = 1
    #: Eigenvectors, the decomposition and k-means stop at this relative error, and the refinement at
    #: this share of nodes moved. It is loose, since stricter values are slower and hardly better.
    tol: float = 0.02
    #: The most products for one set of eigenvectors. On the labelled graphs, more change nothing.
    max_products: int = 60
    #: The most sweeps of Louvain or the refinement, and steps of the decomposition. Likewise.
    max_sweeps: int = 20

    #: Runs of k-means in each view, of which the best is kept. A second mends most unlucky seedings.
    n_init: int = 2
    #: A run sees this many rows for each group. All rows do no better.
    sample_rows: int = 100

    #: Louvain runs in the consensus. They add little accuracy, but make different seeds agree better.
    louvain_runs: int = 4
    #: Graphs with more edges get one run: their many moves average out, and a run takes seconds.
    max_consensus_edges: int = 500_000

    #: Where the edges and the dense groups give communities that all overlap this much (Jaccard),
    #: the views of triangles are skipped. They cost most, and change nothing in such cases.
    agreement: float = 0.8
    #: The residual slices are reduced to this many principal components. One misses roles; all of
    #: them are slower and no better.
    max_slices: int = 4
    #: Above this many groups no view of triangles is tried, and "auto" tries dense groups alone.
    #: Eigenvectors take time in the square of their number, and tables of triples in its cube.
    max_spectral_groups: int = 64

    #: A block model gains from halving any large community, since real ones have inner structure.
    #: So the dense groups win if they lose fewer than this many nats of gain for each nat that their
    #: labels save. The value was fitted to the labelled graphs; 3 and 6 do a little worse.
    label_price: float = 4.0
    #: They must also keep this share of the best gain. Otherwise one giant community and a few
    #: splinters, whose labels cost next to nothing, would win on large sparse graphs.
    kept_gain: float = 0.8

    #: Numbers of groups, and Louvain's resolution, grow by this factor: two steps double them.
    growth: float = 1.4
    #: "auto" stops growing after this many steps without better evidence. From one group, that
    #: reaches the four that roles may need before they show.
    patience: int = 3
    #: Labels cost this share more for each bit that a node's label has beyond the first. Friends of
    #: friends meet, so a real community holds chance clumps that just pay for their labels. Fitted
    #: to the labelled graphs: 0.15 to 0.3 do alike, and on planted partitions it changes nothing.
    split_surcharge: float = 0.25
    #: The weights' variance counts as at least this share of a Poisson count's. Without a floor, a
    #: trifling difference between nearly equal weights would pass for strong evidence.
    min_dispersion: float = 0.1


TUNING = Tuning()
