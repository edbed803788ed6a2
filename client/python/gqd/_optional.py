"""Packages that may be missing, and are slow to import. Modules that use pyarrow load on demand."""

import functools
import importlib.util
import sys

_INSTALL = "pip install 'pyarrow>=18'"


def is_instance(data: object, module: str, name: str) -> bool:
    """Imports nothing: there can be no instance unless the caller has imported the module."""
    return module in sys.modules and isinstance(data, getattr(sys.modules[module], name))


@functools.cache
def has_pyarrow() -> bool:
    return importlib.util.find_spec("pyarrow") is not None


def require_pyarrow(what: str) -> None:
    if not has_pyarrow():
        raise ImportError(f"{what} needs pyarrow; install it with: {_INSTALL}", name="pyarrow")
