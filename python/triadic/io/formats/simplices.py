"""The three-file format: each event's size, all members, and each event's time."""

import re
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ...data import Events
from ...data.internal import events_from_codes
from ...data.labels import Nodes, as_labels, encode
from ..description import Summary
from ..options import Reading
from ..source import read_utf8
from ..table import TEXT, is_blank, matches, to_numbers

_PART = re.compile(
    r"(.*?)-?(nverts|simplices|times|node-labels)(\.txt)?(\.(?:gz|bz2|xz|zst|zip))?", re.IGNORECASE
)


def find_parts(path: Path) -> dict[str, Path] | None:
    """Take a folder, a prefix or one of the files; return None if the path is none of these."""
    if path.is_dir():
        folder, prefix = path, None
    elif match := _PART.fullmatch(path.name):
        folder, prefix = path.parent, match[1]
    elif path.parent.is_dir() and not path.exists():
        folder, prefix = path.parent, path.name.removesuffix("-")
    else:
        return None
    sets: dict[str, dict[str, Path]] = {}
    for file in sorted(folder.iterdir()):
        if (
            (match := _PART.fullmatch(file.name))
            and prefix in {None, match[1]}
            and not file.name.startswith(".")
        ):
            sets.setdefault(match[1], {}).setdefault(match[2].lower(), file)
    if len(sets) > 1:
        raise ValueError(f"it holds several data sets; add the prefix of one: {', '.join(sets)}")
    parts = next(iter(sets.values()), {})
    missing = [part for part in ("nverts", "simplices") if part not in parts]
    if missing and parts and (path.is_dir() or not path.exists()):
        raise ValueError(f"it has no file that ends in -{missing[0]}.txt")
    return None if missing else parts


def _words(path: Path, reading: Reading) -> Any:
    words = pc.ascii_split_whitespace(pa.array([read_utf8(path, reading.options.encoding)], TEXT)).flatten()
    return words.filter(~is_blank(words))


def _integers(path: Path, reading: Reading) -> NDArray[np.int64]:
    words = _words(path, reading)
    numbers = to_numbers(words)
    if numbers is None or numbers.dtype.kind != "i":
        example = words.filter(~matches(words, r"^-?\d{1,18}$"))[0].as_py()
        raise ValueError(f"{path.name} holds {example[:40]!r}, which is not a whole number")
    return numbers


def read_simplices(parts: dict[str, Path], reading: Reading) -> Events:
    sizes = _integers(parts["nverts"], reading)
    members = _integers(parts["simplices"], reading)
    if sizes.sum(dtype=float) != len(members):
        raise ValueError(
            f"the sizes in {parts['nverts'].name} add up to {sizes.sum(dtype=float):,.0f}, "
            f"but {parts['simplices'].name} has {len(members):,} members"
        )
    times = None
    if "times" in parts and reading.options.time is not False:
        times = to_numbers(_words(parts["times"], reading))
        if times is None:
            raise ValueError(f"{parts['times'].name} must hold only numbers")
        if len(times) != len(sizes):
            raise ValueError(
                f"{parts['nverts'].name} has {len(sizes):,} events, but {parts['times'].name} "
                f"has {len(times):,} times"
            )
    reading.notes.append(Summary(f"the files {', '.join(file.name for file in parts.values())}"))
    codes, nodes = encode(members)
    if "node-labels" in parts:
        nodes = _named(nodes, parts["node-labels"], reading)
    return events_from_codes(codes, nodes, sizes, times)


def _named(nodes: Nodes, path: Path, reading: Reading) -> Nodes:
    """Replace ids by names. Nodes that share a name keep their ids beside it, to stay apart."""
    entries = re.findall(
        r"(?m)^\s*(-?\d+)[ \t]+(\S.*?)\s*?$", read_utf8(path, reading.options.encoding).decode()
    )
    known = {int(id_): name for id_, name in entries}
    names = as_labels(known.get(id_, str(id_)) for id_ in nodes.labels.tolist())
    shared = Nodes(names).index.duplicated(keep=False)
    names[shared] = [f"{name} ({id_})" for name, id_ in zip(names[shared], nodes.labels[shared], strict=True)]
    return Nodes(names)
