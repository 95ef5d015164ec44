"""Read left ventricular ejection fraction out of clinical text."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import LvefError

__all__ = ["LvefError", "Measurement", "Result", "Span", "Summary", "extract"]

if TYPE_CHECKING:
    from .clinical.extractor import extract
    from .clinical.records import Measurement, Result, Span, Summary
else:

    def __getattr__(name: str) -> Any:
        """Every `spacy.blank()` imports this package, so the engine waits until it is asked for."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        home = ".clinical.extractor" if name == "extract" else ".clinical.records"
        return getattr(import_module(home, __name__), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
