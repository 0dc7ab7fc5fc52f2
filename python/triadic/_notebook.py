"""How results show in a notebook."""

from collections.abc import Iterable
from html import escape

import pandas as pd

#: Longer tables show their start and their end.
MAX_ROWS = 30


def as_html(sentences: Iterable[str], *tables: pd.DataFrame, items: Iterable[str] = ()) -> str:
    """Return a paragraph, a list and tables, in which users' text is neither markup nor a formula."""
    listed = "".join(f"<li>{escape(item)}</li>" for item in items)
    parts = [
        f"<p>{escape(' '.join(sentences))}</p>",
        f"<ul>{listed}</ul>" if listed else "",
        *(table.to_html(max_rows=MAX_ROWS, na_rep="", border=0) for table in tables if len(table)),
    ]
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'
