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

    #: Groups of up to this size have their pairs listed, which then cost at most this many times the
    #: input. It matters only to speed, to Louvain, which samples the other pairs, and to triangles.
    max_listed_size: int = 25
    #: Larger groups are listed too while all pairs are at most this many: a few milliseconds' work.
    cheap_pairs: int = 100_000
    #: Louvain sees this many partners from a node's unlisted groups. With far fewer, one group would
    #: fall apart into chains.
    partners: int = 8

    #: Rounds of damping repeats and estimating the nodes' activity from the result. Each lets a count
    #: grow some threefold, so these reach the hundreds that hubs have by chance.
    damping_rounds: int = 4

    #: This share of the mean degree is added to every degree before normalising. With 0, small
    #: dangling trees take the leading eigenvectors; with the usual 1, small communities are lost.
    regularization: float = 0.25
    #: Eigenvectors beyond one for each group. The next often still holds part of the groups
    #: (Jin, Ke and Luo, 2021, "Improvements on SCORE, especially for weak signals").
    extra_dimensions: int = 1
    #: Eigenvectors and the decomposition stop at this relative error, and the refinement at
    #: this share of nodes moved. It is loose, since stricter values are slower and hardly better.
    tol: float = 0.02
    #: The most products for one set of eigenvectors. On the labelled graphs, more change nothing.
    max_products: int = 60
    #: The most sweeps of Louvain or the refinement, and steps of a consensus or decomposition. Likewise.
    max_sweeps: int = 20

    #: Runs of k-means, of which the best is kept. More make seeds agree no better.
    k_means_runs: int = 8
    #: A run takes time in the square of its groups, so all runs have at most this many, if two fit.
    k_means_groups: int = 80
    #: A run starts on this many rows for each group. All rows do no better.
    sample_rows: int = 100
    #: A run stops once its sum of squares falls by less than this share; the refinement does the rest.
    k_means_tol: float = 0.002

    #: The runs of Louvain are this number over a node's mean number of edges or groups, squared. One
    #: run is steady on the dense labelled graphs, and the sparse ones need dozens.
    louvain_observations: int = 50
    #: Small graphs get up to this many runs anyway, while all read this many ties: about a millisecond.
    free_runs: int = 12
    free_ties: int = 40_000
    #: The most runs. Twice as many take twice the time, and seeds agree hardly better.
    louvain_runs: int = 48
    #: All runs together read at most this many ties, which takes a second or two.
    louvain_budget: int = 20_000_000
    #: They also have at most this many groups. Many small groups need little merging, which is the
    #: unsteady part.
    louvain_groups: int = 600
    #: The consensus is the best from this many starts. One leaves it in a poor optimum now and then.
    consensus_starts: int = 4
    #: The runs that vote have about this many groups in all, since a vote takes time in their number.
    consensus_groups: int = 3000
    #: If the runs agree with their consensus on fewer than this share of the nodes, the balanced kind
    #: of linkage votes too. The labelled data has either under 0.91 or over 0.97.
    steady: float = 0.95

    #: Where the edges and the dense groups give communities that all overlap this much (Jaccard),
    #: the views of triangles are skipped. They cost most, and change nothing in such cases.
    agreement: float = 0.8
    #: They are also skipped if the K-th eigenvalue is this many times the largest of random ties. The
    #: edges then show all K groups. Simulated roles have 1.0, and triangles added nothing from 1.3 on.
    clear_signal: float = 1.3
    #: Or if an edge is in more triangles than this, on average. Most then come about by chance, or
    #: repeat what the edges show. The views found simulated roles up to 4, and none beyond.
    max_triangles: float = 5.0
    #: The residual slices are reduced to this many principal components. One misses roles; all of
    #: them are slower and no better.
    max_slices: int = 4
    #: Above this many groups no view of triangles is tried, and "auto" tries dense groups alone.
    #: Eigenvectors take time in the square of their number, and tables of triples in its cube.
    max_spectral_groups: int = 64

    #: A block model gains from halving any large community, since real ones have inner structure.
    #: So the dense groups win if they lose fewer than this many nats of gain for each nat that their
    #: labels save. The clearer the eigenvectors, the more the block model is trusted: the price is
    #: divided by the signal of `clear_signal`. It was fitted to the labelled graphs.
    label_price: float = 3.5
    #: They must also keep this share of the best gain. Otherwise one giant community and a few
    #: splinters, whose labels cost next to nothing, would win on large sparse graphs.
    kept_gain: float = 0.8

    #: Numbers of groups, and Louvain's resolution, grow by this factor: two steps double them.
    growth: float = 1.4
    #: "auto" stops growing after this many steps without better evidence. From one group, that
    #: reaches the four that roles may need before they show.
    patience: int = 3
    #: It finds a large number only to within this share. Closer ones differ less than seeds do.
    precision: float = 0.02
    #: Labels cost this share more for each bit that a node's label has beyond the first. Friends of
    #: friends meet, so a real community holds chance clumps that just pay for their labels. Fitted
    #: to the labelled graphs: 0.15 to 0.3 do alike, and on planted partitions it changes nothing.
    split_surcharge: float = 0.25
    #: The weights' variance counts as at least this share of a Poisson count's. Without a floor, a
    #: trifling difference between nearly equal weights would pass for strong evidence.
    min_dispersion: float = 0.1

    #: Labels with a lower confidence are called unsure: the odds are then about two to one, or worse.
    unsure: float = 0.7
    #: A bridge's score is this many standard errors below its estimate, as in a 95% interval.
    bridge_errors: float = 2.0
    #: Whole numbers with more distinct values than this are a quantity, such as an age, and no codes.
    max_categories: int = 50
    #: The test for eras cuts time into this many spans, of at least as many events. It is short enough
    #: that few nodes come or go within one.
    era_spans: int = 20
    #: Nodes also come and go within a long period. Parts this much shorter leave a sixteenth of that.
    subperiods: int = 4
    #: A part needs this many events. In far fewer, each event would be much of its own null model.
    subperiod_events: int = 50

    #: A change in time must gain the logarithm of the number of places where one could be, and this
    #: many nats more. That is Bonferroni's correction, at a level of about e^-2 or less.
    change_margin: float = 2.0
    #: Two groups are one community if they have this share of the ties that its two halves would have.
    together: float = 2 / 3
    #: A change, or a bridge, must also alter the ties by this factor. With many events, any drift is
    #: beyond chance.
    contrast: float = 1.5
    #: Fewer nodes than this can move, but cannot split off.
    min_piece: int = 3
    #: Rounds of finding when two groups are together, and then their two levels of closeness. The first
    #: starts from a guess, and the last has the levels and the dispersion that fit.
    closeness_rounds: int = 3
    #: Splits are looked for in halves, quarters and eighths of the time. Each costs about one more fit.
    track_windows: tuple[int, ...] = (2, 4, 8)


TUNING = Tuning()
