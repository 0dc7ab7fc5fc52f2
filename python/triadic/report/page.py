"""Fills the templates. They escape all text, and the page may run no script or style but its own."""

import base64
import hashlib
import re
from functools import cache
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
from .findings.partners import MAX_ROWS, PER_NODE
from .words import Names, Noun, Words, legible, percent, set_noun, shorten


def fill(found: Findings, words: Words, title: str) -> str:
    names, style, script = Names(found.data.nodes.tolist()), _static("report.css"), _static("report.js")
    heading = {"title": str(title), "version": __version__}
    body = _render(
        "body.html",
        **vars(found),
        **words._asdict(),
        **heading,
        names=names,
        labels=found.labels,
        lists_are_short=PER_NODE * len(names) > MAX_ROWS,
        has_teams=(found.labels >= 0).any(),
        sizes=found.data.sizes if isinstance(found.data, Events) else None,
    )
    policy = (
        f"default-src 'none'; style-src '{_digest(style)}'; script-src '{_digest(script)}'; "
        "img-src data:; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
    )
    return _render(
        "page.html",
        **heading,
        policy=policy,
        style=Markup(style),
        # The templates' tags leave many blank lines.
        body=Markup(re.sub(r"\n\s+", "\n", body)),
        directory=pack(found, names, words),
        script=Markup(script),
    )


def _render(template: str, **context: Any) -> str:
    return _templates().get_template(template).render(context)


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined, finalize=_as_text
    )
    templates.filters |= {"percent": percent, "shorten": shorten, "number": "{:,.0f}".format}
    templates.tests["omission"] = lambda note: isinstance(note, Omission)
    templates.globals |= {"noun": Noun.of, "set_noun": set_noun, "advise": advise, "most_first": most_first}
    templates.globals |= {"charts": charts, "np": np, "NEVER": NEVER}
    return templates


def _as_text(value: Any) -> Any:
    return legible(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _static(name: str) -> str:
    return files(__package__).joinpath("static", name).read_text(encoding="utf-8")


def _digest(text: str) -> str:
    return f"sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}"
