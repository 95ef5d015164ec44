"""Read left ventricular ejection fraction out of clinical text."""

from .clinical.extractor import extract
from .clinical.records import Measurement, Result, Span, Summary
from .errors import LvefError

__all__ = ["LvefError", "Measurement", "Result", "Span", "Summary", "extract"]
