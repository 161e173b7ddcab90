"""Libraries that only some functions need."""

from __future__ import annotations

import importlib
from typing import Any


def need(module: str) -> Any:
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        package = module.partition(".")[0]
        raise ModuleNotFoundError(
            f"this needs {package}: pip install {package}", name=package
        ) from error
