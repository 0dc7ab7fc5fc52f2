"""Imports optional dependencies when they are first needed."""

import sys
from importlib import import_module
from typing import Any


def require(module: str, extra: str | None, purpose: str) -> Any:
    """Return the module, or say how to install it, alone or with the `extra` that holds it."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        package = module.partition(".")[0]
        whole = f', or `pip install ".[{extra}]"` in Triadic\'s source folder' if extra else ""
        raise ImportError(f"{purpose} needs {package}: run `pip install {package}`{whole}") from error


def is_instance(value: Any, module: str, *classes: str) -> bool:
    """Test for another library's class without importing it: if it is not imported, the answer is no."""
    return any(isinstance(value, getattr(sys.modules.get(module), name, ())) for name in classes)
