"""The data behind the search, packed so that a page for 100,000 nodes stays small."""

import base64
import gzip
import json
from typing import Any

import numpy as np
import pandas as pd

from .findings import Findings
from .findings.changes import Changes
from .findings.teams import Teams
from .words import Names, Words, percent


def pack(found: Findings, names: Names, words: Words) -> str:
    """Return gzipped JSON in base64, in which no label can end the script element that holds it."""
    text = json.dumps(_directory(found, names, words), separators=(",", ":"), sort_keys=True)
    return base64.b64encode(gzip.compress(text.encode(), compresslevel=4, mtime=0)).decode()


def _directory(found: Findings, names: Names, words: Words) -> dict[str, Any]:
    """Lists have an entry for each node, unless they say otherwise."""
    directory: dict[str, Any] = {
        "names": names,
        "weights": found.weights.tolist(),
        "nouns": words._asdict(),
        "percents": [percent(share) for share in np.clip(np.arange(101) / 100, 1e-3, 1 - 1e-3)],
        "partners": {kind: _columns(table, len(names)) for kind, table in found.partners.items()},
        "teams": found.labels.tolist(),
        "rosters": {},
    }
    if found.teams is not None and found.teams.verdict != "none":
        directory["rosters"] = _rosters(found.teams, found.changes)
        directory["unsure"] = found.teams.unsure.astype(int).tolist()
    if found.clock is not None and found.activity is not None:
        last, moments = found.clock.moments(np.maximum(found.activity.last, 0), words.event.one)
        directory |= {"last": last.tolist(), "moments": moments, "lately": found.activity.lately.tolist()}
    return directory


def _rosters(teams: Teams, changes: Changes | None) -> dict[int, tuple[str, list[int]]]:
    """Return what follows "Team" in the name of each team or part of one, and its members."""
    rosters = {number: (f"{number + 1}", team.members.tolist()) for number, team in enumerate(teams.teams)}
    for number, part in changes.parts.items() if changes else ():
        rosters[number] = f"{part.team + 1}{part.letter}", part.members.tolist()
    return rosters


def _columns(table: pd.DataFrame, n_nodes: int) -> dict[str, list[Any]]:
    """Return the `count` of each node's rows, and the other columns. A chance indexes the percents."""
    columns = {name: table[name].to_numpy() for name in table if name != "node"}
    if "chance" in columns:
        chances = columns["chance"]
        columns["chance"] = np.select(
            [chances < 0.01, chances > 0.99], [0, 100], np.round(100 * chances)
        ).astype(int)
    counts = np.bincount(table["node"], minlength=n_nodes)
    return {"count": counts.tolist()} | {name: column.tolist() for name, column in columns.items()}
