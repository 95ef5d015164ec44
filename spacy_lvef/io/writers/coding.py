"""A study's method and comparator, in the terms that other systems have for them."""

from ...clinical.records import Measurement
from ...clinical.studies import Study

_NUCLEAR_SCANS = {"blood_pool": "MUGA", "spect": "SPECT", "pet": "PET"}


def modality(study: Study) -> str | None:
    """Its method, or the kind of nuclear scan where that is known."""
    return _NUCLEAR_SCANS.get(study.technique or "", study.method)


def open_side(number: Measurement) -> str | None:
    """One of <, <=, > and >= for a number with one bound."""
    if number.low is None:
        return "<" if number.comparator == "<" else "<="
    if number.high is None:
        return ">" if number.comparator == ">" else ">="
    return None
