"""The arguments of `cluster`."""

from .shared import AddCommand, add_clusters, add_output


def add_commands(command: AddCommand) -> None:
    cluster = command("cluster", "find communities and roles")
    cluster.add_argument("--method", choices=("default", "paper", "nsc", "hoc"), default="default")
    cluster.add_argument("--motif", choices=("triangle", "wedge", "bifan", "four_cycle"), default="triangle")
    cluster.add_argument("--mutual", action="store_true", help="join only nodes with arcs both ways")
    cluster.add_argument("--seed", type=int, default=0)
    add_clusters(cluster)
    add_output(cluster, ", or .graphml")
