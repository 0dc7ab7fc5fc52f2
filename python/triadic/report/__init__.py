"""One page that works offline, for a reader who knows no network science.

`findings` asks the library and judges its answers, `templates` puts them into words, and `page`
joins those with the pictures, the script and the data for the search.
"""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any

from ..io import as_data
from ..io.reader import PathLike
from ..io.writer import replacing
from ..predict.learning.horizon import DEFAULT_SHARE
from .findings import Questions, gather
from .page import fill
from .words import Words

__all__ = ["render", "save"]


def render(
    data: Any,
    title: str = "Triadic report",
    *,
    nouns: Sequence[str] = ("member", "event"),
    attributes: Any = None,
    top: int = 10,
    size: int = 3,
    candidates: str = "all",
    horizon: Any = DEFAULT_SHARE,
    horizon_time: float | None = None,
    among: Iterable[Hashable] | None = None,
    n_clusters: int | str = "auto",
    period: Any = None,
    n_jobs: int | None = None,
) -> str:
    """Return the report on events or a graph, as HTML that needs no network.

    Parameters
    ----------
    nouns
        What to call a node and an event, such as `("file", "commit")`. A plural that is not regular
        follows a slash: `"person/people"`.
    attributes
        What else is known of the nodes, as for `SynSD.summary`. A team is labelled with a value that
        most of its members share.
    top
        The length of each list of forecasts.
    size
        Pairs are forecast, and sets of this size.
    candidates
        "all" forecasts those sets with `Forecaster`; "open" or "wedges" with `ClosureRanker`.
    horizon, horizon_time
        As for `Forecaster`.
    among
        Forecasts and suggests only these nodes, such as the files that still exist.
    n_clusters, period
        As for `SynSD`.
    n_jobs
        Threads; by default, all usable cores.

    Examples
    --------
    >>> page = render([["tea", "milk"], ["tea", "lemon"]], nouns=("item", "basket"))
    >>> "2 baskets" in page
    True
    """
    words = Words.of(nouns)
    questions = Questions(
        attributes, top, size, candidates, horizon, horizon_time, among, n_clusters, period, n_jobs
    )
    return fill(gather(as_data(data), questions), words, title)


def save(data: Any, path: PathLike, title: str = "Triadic report", **options: Any) -> None:
    """Write the page of `render` to a file."""
    page = render(data, title, **options)
    with replacing(path) as temporary:
        temporary.write_text(page, encoding="utf-8")
