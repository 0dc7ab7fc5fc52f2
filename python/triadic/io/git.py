"""Reads the history of a git repository, by running git."""

import os
import re
import shutil
import subprocess
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .._advice import Omission, Refusal
from .._checks import one_of
from ..data import Events
from ..data.internal import with_notes
from ..data.times import window_starts
from .description import Summary

#: Inside a hook these name another repository than the one that was asked for.
_LOCATION_VARIABLES = {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"}
#: A repository's own settings must neither change the output nor start a program.
_LOG = (
    *("log", "--no-merges", "--date-order", "--reverse", "--root", "--relative", "--find-renames"),
    *("--no-show-signature", "--no-notes", "--no-color", "--no-ext-diff", "--no-textconv", "--no-follow"),
    *("--encoding=UTF-8", "--name-status", "-z"),
    "--format=/%at %aN",
)
#: A commit's time and author; or a change: the old path of a rename or else a status, and the path.
_FIELDS = re.compile(r"/(-?\d+) ([^\0]*)\0\n?|(?:R\d+\0([^\0]+)|([A-Z]))\0([^\0]+)\0")


def read_git(
    path: str | os.PathLike[str] = ".", by: Literal["commit", "author"] = "commit", window: Any = None
) -> Events:
    """Read the history that leads to a repository's checked-out commit. It needs the `git` program.

    Merges are skipped. A file that was renamed is one node, under its last name. Times are the
    authors' dates, in UTC.

    Parameters
    ----------
    path
        The repository. A folder inside one gives the history of that folder.
    by
        "commit": each commit is a group of files. "author": the authors who changed one file in one
        window are a group. Authors go by their names, after `.mailmap`.
    window
        A duration such as "7d". By author the default is "30d"; by commit it merges commits.
    """
    one_of("by", by, ("commit", "author"))
    path = Path(path).expanduser()
    # The oldest commits of a shallow clone seem to add every file.
    is_shallow = _git(path, "rev-parse", "--is-shallow-repository").strip() == "true"
    changes = _parse_log(_git(path, *_LOG, *["--min-parents=1"] * is_shallow, "HEAD", "--"))
    if changes.empty:
        cause = "it is a shallow clone without history" if is_shallow else "no commit changes a file in it"
        raise Refusal(cause, filename=str(path))
    changes["file"] = _last_names(changes)
    if by == "commit":
        events = _group(changes, ["commit"], "file")
        events = with_notes(
            events, Summary("a git history: each commit is a group of files; merges are skipped")
        )
        events = events if window is None else events.merge(window)
    else:
        window = "30d" if window is None else window
        changes["time"] = window_starts(pd.Index(changes["time"]), window)
        events = _group(changes, ["file", "time"], "author")
        events = with_notes(
            events, Summary(f"a git history: a file's authors in a window of {window} are a group")
        )
    if is_shallow:
        return with_notes(events, Omission("a shallow clone: left out the older history"))
    return events


def is_repository(path: str | os.PathLike[str]) -> bool:
    """Whether a folder is the top of a repository, or a bare one. A folder of data inside one is not."""
    path = Path(path).expanduser()
    return (path / ".git").exists() or ((path / "HEAD").is_file() and (path / "objects").is_dir())


def tracked_files(path: str | os.PathLike[str] = ".") -> list[str]:
    """Return the files of a repository's checked-out commit, named as `read_git` names them."""
    return _git(Path(path).expanduser(), "ls-tree", "-r", "-z", "--name-only", "HEAD").split("\0")[:-1]


def _git(folder: Path, *arguments: str) -> str:
    if (program := shutil.which("git")) is None:
        raise Refusal("reading a repository needs the git program on the PATH", filename=str(folder))
    environment = {name: value for name, value in os.environ.items() if name not in _LOCATION_VARIABLES}
    done = subprocess.run(
        [program, "-C", str(folder.resolve(strict=True)), *arguments],
        capture_output=True,
        stdin=subprocess.DEVNULL,
        env=environment | {"LC_ALL": "C"},
    )
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().removeprefix("fatal: ")
        raise Refusal("it has no commit yet" if "'HEAD'" in said else f"git: {said}", filename=str(folder))
    return done.stdout.decode(errors="backslashreplace")


def _parse_log(log: str) -> pd.DataFrame:
    """Return a row for each changed file, oldest first. `old` differs from `path` in a rename."""
    changes = pd.DataFrame(
        _FIELDS.findall(log), columns=["seconds", "author", "old", "status", "path"], dtype=object
    )
    opens = changes["seconds"] != ""
    commits = changes[opens]
    commit = opens.cumsum().to_numpy()[~opens] - 1
    changes = changes[~opens].reset_index(drop=True)
    return changes.assign(
        commit=commit,
        time=pd.to_datetime(commits["seconds"].to_numpy(np.int64)[commit], unit="s", utc=True),
        author=commits["author"].to_numpy()[commit],
        old=changes["old"].where(changes["old"] != "", changes["path"]),
    )


def _last_names(changes: pd.DataFrame) -> NDArray[np.object_]:
    """Return the name that each changed file has after all its renames.

    A path stands for one file from each time that it is added until the next. So a branch that edits a
    file under its old name still counts, and a new file that reuses the name is another node.
    """
    renames = np.flatnonzero(changes["old"] != changes["path"])
    # A rename is a last change of the old path, which comes before all else in its commit.
    spells = pd.concat(
        [
            pd.DataFrame({"path": changes["old"], "commit": changes["commit"], "starts": False}).iloc[
                renames
            ],
            changes[["path", "commit"]].assign(starts=changes["status"].isin(["A", ""])),
        ],
        ignore_index=True,
    )
    spells["number"] = spells.sort_values("commit", kind="stable").groupby("path")["starts"].cumsum()
    codes = spells.groupby(["path", "number"]).ngroup().to_numpy()
    names = np.empty(codes.max() + 1, object)
    names[codes] = spells["path"]
    old, new = codes[: len(renames)], codes[len(renames) :]
    for earlier, later in zip(old[::-1], new[renames][::-1], strict=True):
        names[earlier] = names[later]
    return names[new]


def _group(changes: pd.DataFrame, keys: list[str], member: str) -> Events:
    event = changes.groupby(keys, sort=False).ngroup().to_numpy()
    rows, sizes = changes.iloc[np.argsort(event, kind="stable")], np.bincount(event)
    return Events.from_arrays(rows[member], sizes, rows["time"].iloc[np.cumsum(sizes) - 1])
