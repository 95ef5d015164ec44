"""Imports of the libraries that a plain install leaves out."""

import importlib
from typing import Any

from ..errors import LvefError


def require(module: str, extra: str) -> Any:
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise LvefError(
            f'{error.name} is not installed. Install it with: pip install "spacy-lvef[{extra}]"'
        ) from None
