"""Predict which groups form next, and find the communities and roles that triangles reveal."""

import lazy_loader

# The names in __init__.pyi are imported on first use, so that the command starts at once.
_load, _, __all__ = lazy_loader.attach_stub(__name__, __file__)
# These subpackages are attributes too, but `from triadic import *` must not hide Python's own `io`.
__all__ = sorted({*__all__} - {"closure", "community", "counting", "data", "io", "report", "signals"})


def __getattr__(name: str) -> object:
    if name == "__version__":
        from importlib.metadata import version

        return version(__name__)
    return _load(name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
