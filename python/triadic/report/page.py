"""Fills the templates. They escape all text, and the page may run no script or style but its own."""

import base64
import hashlib
import re
from importlib.resources import files
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from .. import __version__
from .._advice import Omission, advise
from ..data import Events
from ..data.internal import NEVER
from . import charts
from .directory import pack
from .findings import Findings
from .findings.activity import most_first
from .words import Names, Noun, Words, legible, percent, set_noun, shorten


def fill(found: Findings, words: Words, title: str) -> str:
    templates = Environment(
        loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined, finalize=_as_text
    )
    templates.filters |= {
        "percent": percent,
        "shorten": shorten,
        "number": "{:,.0f}".format,
    }
    templates.tests["omission"] = lambda note: isinstance(note, Omission)
    names = Names(found.data.nodes.tolist())
    templates.globals |= vars(found) | words._asdict() | _helpers(found) | {"names": names}
    style, script = _static("report.css"), _static("report.js")
    policy = (
        f"default-src 'none'; style-src '{_digest(style)}'; script-src '{_digest(script)}'; "
        "img-src data:; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
    )
    body = templates.get_template("body.html").render(title=str(title), version=__version__)
    return templates.get_template("page.html").render(
        title=str(title),
        version=__version__,
        policy=policy,
        style=Markup(style),
        # The templates' tags leave many blank lines.
        body=Markup(re.sub(r"\n\s+", "\n", body)),
        directory=pack(found, names, words),
        script=Markup(script),
    )


def _helpers(found: Findings) -> dict[str, Any]:
    return {
        "labels": found.labels,
        "has_teams": bool((found.labels >= 0).any()),
        "sizes": found.data.sizes if isinstance(found.data, Events) else None,
        "advise": advise,
        "charts": charts,
        "most_first": most_first,
        "noun": Noun.of,
        "set_noun": set_noun,
        "np": np,
        "NEVER": NEVER,
    }


def _as_text(value: Any) -> Any:
    return legible(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _static(name: str) -> str:
    return files(__package__).joinpath("static", name).read_text(encoding="utf-8")


def _digest(text: str) -> str:
    return f"sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}"
