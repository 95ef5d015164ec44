"""`doc._.lvef`, `doc._.lvef_summary` and `span._.lvef`, built from the Doc's records at each access."""

from typing import TYPE_CHECKING

from spacy.tokens import Doc, Span

if TYPE_CHECKING:
    from ..clinical.records import Measurement, Summary


def _measurements(doc: Doc) -> "tuple[Measurement, ...]":
    from .annotations import result_of

    return result_of(doc).measurements


def _summary(doc: Doc) -> "Summary":
    from .annotations import result_of

    return result_of(doc).summary


def _span_measurements(span: Span) -> "tuple[Measurement, ...]":
    from .annotations import measurements_of

    return measurements_of(span)


Doc.set_extension("lvef", getter=_measurements, force=True)
Doc.set_extension("lvef_summary", getter=_summary, force=True)
Span.set_extension("lvef", getter=_span_measurements, force=True)
