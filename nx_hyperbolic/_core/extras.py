"""Imports that need an optional extra."""

import importlib
from typing import Any


def import_extra(module: str, extra: str) -> Any:
    """Import ``module``, or raise an error that names the ``extra`` that provides it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        package = module.partition(".")[0]
        raise ModuleNotFoundError(
            f"this feature requires {package}, from nx_hyperbolic's '{extra}' extra. Run: "
            f'pip install {package} (or, in a clone of the project: pip install ".[{extra}]")',
            name=error.name,
        ) from error
