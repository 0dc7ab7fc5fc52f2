"""The Rust modules import one way. `make lint` checks the same of Python, with import-linter."""

import re
from collections import defaultdict
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import pytest

SOURCE = Path(__file__).parents[1] / "src"


def module_imports(files):
    """Map each top-level module to the others that it names, also inside `crate::{...}`."""
    modules, imports = {name.partition("/")[0].removesuffix(".rs") for name in files}, defaultdict(set)
    for name, text in files.items():
        own, code = name.partition("/")[0].removesuffix(".rs"), re.sub("//.*", "", text)
        for path in re.findall(r"crate::(\w+|\{[^;]*\})", code):
            imports[own] |= {*re.findall(r"\w+", path)} & modules - {own}
    return imports


def test_the_core_has_no_import_cycle():
    imports = module_imports(
        {path.relative_to(SOURCE).as_posix(): path.read_text() for path in SOURCE.rglob("*.rs")}
    )
    order = list(TopologicalSorter(imports).static_order())
    assert order.index("data") < order.index("history") < order.index("features") < order.index("bindings")


def test_a_cycle_would_be_found():
    files = {"a/mod.rs": "use crate::b::B;", "b.rs": "use crate::{NONE, a::A};"}
    with pytest.raises(CycleError):
        TopologicalSorter(module_imports(files)).prepare()
