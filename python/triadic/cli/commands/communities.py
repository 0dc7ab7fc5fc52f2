"""`cluster`."""

from argparse import Namespace
from typing import Any

import triadic as td

from ..terminal import say
from .output import save, show
from .reading import read_input


def cluster(arguments: Namespace) -> None:
    options = {
        "undirected": "mutual" if arguments.mutual else "either",
        "random_state": arguments.seed,
        "n_jobs": arguments.jobs,
    }
    if arguments.method in {"default", "paper"}:
        model: Any = td.SynSD(arguments.clusters, motif=arguments.motif, method=arguments.method, **options)
    elif arguments.clusters == "auto" or arguments.motif != "triangle":
        raise ValueError(f"--method {arguments.method} needs -k, and takes no --motif")
    else:
        model = {"nsc": td.RegularizedSpectral, "hoc": td.HigherOrderSpectral}[arguments.method](
            arguments.clusters, **options
        )
    needs_arcs = arguments.mutual or arguments.motif == "bifan"
    model.fit(read_input(td.read_graph, arguments, **{"directed": True} if needs_arcs else {}))
    say(" ".join(model.describe()) + "\n")
    if arguments.clusters == "auto":
        say("The evidence for each number that was tried, in nats:\n")
        say(model.evidence_.reset_index().to_string(index=False, float_format="{:.1f}".format) + "\n")
    show(model.summary().round(2).reset_index())
    if str(arguments.output).lower().endswith(".graphml"):
        save(model.graph_, arguments, communities=model.communities_)
    else:
        save(model, arguments)
