"""Public data sets, downloaded by name, checked and cached. Nothing is fetched on import."""

import os
from importlib.resources import files
from pathlib import Path

import pandas as pd

from ._checks import one_of
from ._extras import require
from .data import Events, Graph
from .data.internal import with_notes
from .io import read_events, read_graph

__all__ = ["NAMES", "citation", "lawyer_attributes", "load"]

_EVENTS_URL = (
    "https://raw.githubusercontent.com/arbenson/ScHoLP-Data/c830836d89870e41c665bfbac60adac42c766970/"
)
_LAWYERS_URL = "https://raw.githubusercontent.com/mapequation/infomap-notebooks/78aa75cb8e739a8f44660af15a1304ddf9a4ec41/data/"
_CHECKSUMS = dict(
    line.split() for line in files(__package__).joinpath("checksums.txt").read_text().splitlines()
)

NAMES = tuple(dict.fromkeys(file.partition("/")[0] for file in _CHECKSUMS))

Folder = str | os.PathLike[str] | None


def citation(name: str) -> str:
    """Return the work to cite for a data set."""
    if one_of("name", name, NAMES) == "lazega":
        return "E. Lazega, The Collegial Phenomenon, Oxford University Press, 2001."
    return (
        "A. R. Benson, R. Abebe, M. T. Schaub, A. Jadbabaie and J. Kleinberg, "
        "Simplicial closure and higher-order link prediction, PNAS, 2018."
    )


def _fetch(name: str, cache: Folder, mirror: str | None) -> Path:
    pooch = require("pooch", "datasets", "downloading data sets")
    one_of("name", name, NAMES)
    folder = Path(cache or os.environ.get("TRIADIC_CACHE") or pooch.os_cache("triadic"), name).expanduser()
    for file, checksum in _CHECKSUMS.items():
        owner, _, own_name = file.partition("/")
        if owner != name:
            continue
        url = (
            f"{mirror.rstrip('/')}/{file}"
            if mirror
            else _LAWYERS_URL + own_name
            if name == "lazega"
            else _EVENTS_URL + file
        )
        try:
            pooch.retrieve(url, checksum, own_name, folder)
        except OSError as error:
            raise ConnectionError(
                f"cannot download {url}; if you are offline, copy that file into {folder}"
            ) from error
    return folder


def load(name: str, *, cache: Folder = None, mirror: str | None = None) -> Events | Graph:
    """Return one of `NAMES`: `Events`, or for "lazega" the `Graph` of lawyers who work together.

    That graph has only the 378 mutual ties. Counting a tie that either lawyer names would give 726.

    Files are kept in `cache`, by default `TRIADIC_CACHE` or the system's cache folder. `mirror` is
    another server, with a folder for each name. The result's `notes` hold the citation.
    """
    folder = _fetch(name, cache, mirror)
    data = read_graph(folder / "ELwork.dat") if name == "lazega" else read_events(folder)
    return with_notes(data, f"please cite: {citation(name)}")


def lawyer_attributes(*, cache: Folder = None, mirror: str | None = None) -> pd.DataFrame:
    """Return the attributes of the nodes of `load("lazega")`, in node order."""
    names = ["id", "status", "gender", "office", "seniority", "age", "practice", "law_school"]
    return pd.read_csv(_fetch("lazega", cache, mirror) / "ELattr.dat", sep=r"\s+", names=names).drop(
        columns="id"
    )
