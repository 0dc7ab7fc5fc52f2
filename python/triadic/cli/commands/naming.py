"""Finds the nodes that a user names on the command line."""

from collections.abc import Hashable

from ...data.labels import Nodes


def find_nodes(texts: list[str], nodes: Nodes) -> list[Hashable]:
    """Each text is one node, or several between commas. A name may hold a comma itself."""
    parts = ([text] if nodes.match(text) is not None else text.split(",") for text in texts)
    return [
        nodes.find_text(part if nodes.match(part) is not None else part.strip())
        for own in parts
        for part in own
    ]
