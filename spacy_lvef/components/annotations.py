"""How results sit on a `Doc`.

The span group holds the spans, widened to whole tokens. Its `attrs` hold plain records with the exact
offsets: unlike objects in `user_data`, those survive `n_process`, `to_bytes` and `DocBin`.
"""

from itertools import chain
from typing import Any

import numpy as np
from spacy.tokens import Doc, Span, SpanGroup, Token
from spacy.util import filter_spans

from ..clinical.records import Measurement, Result
from ..errors import LvefError
from ..rules.meanings import MENTION_LABELS
from .tokenizer import split_at

SPANS_KEY = "lvef"
_OUTSIDE = np.array([[Token.iob_strings().index("O"), 0]], np.uint64)


def annotate(doc: Doc, attrs: dict[str, Any], set_ents: bool, split_tokens: bool = False) -> None:
    """Set a span for each record of `attrs["spans"]`. Other entities stay unless one of these overlaps."""
    records = attrs["spans"]
    spans = [token_span(doc, record) for record in records]
    offsets = [(record["start"], record["end"]) for record in records]
    if split_tokens and offsets != [(span.start_char, span.end_char) for span in spans]:
        split_at(doc, chain(*offsets))
        spans = [token_span(doc, record) for record in records]
    doc.spans[SPANS_KEY] = SpanGroup(doc, name=SPANS_KEY, attrs=attrs, spans=spans)
    if set_ents:
        taken = {i for span in spans for i in range(span.start, span.end)}
        others = [ent for ent in doc.ents if taken.isdisjoint(range(ent.start, ent.end))]
        # In two steps, since spaCy's `default="outside"` is slower.
        doc.from_array(["ENT_IOB", "ENT_TYPE"], _OUTSIDE.repeat(len(doc), axis=0))  # type: ignore[arg-type]
        doc.set_ents(filter_spans(spans) + others, default="unmodified")


def token_span(doc: Doc, record: dict[str, Any]) -> Span:
    start, end = record["start"], record["end"]
    span = doc.char_span(start, end, record["label"], alignment_mode="expand")
    if span is None:
        raise LvefError(f"The span {start}-{end} covers no token of its note.")
    return span


def result_of(doc: Doc) -> Result:
    return Result.from_json(_attrs(doc))


def measurements_of(span: Span) -> tuple[Measurement, ...]:
    """Those whose value the span overlaps or, if the span is a mention, those that belong to it."""
    start, end, is_mention = span.start_char, span.end_char, span.label_ in MENTION_LABELS

    def is_wanted(record: dict[str, Any]) -> bool:
        part = record.get("mention") if is_mention else record
        return part is not None and part["start"] < end and start < part["end"]

    wanted = list(filter(is_wanted, _attrs(span.doc)["spans"]))
    return Result.from_json({"spans": wanted, "summary": {}}).measurements


def _attrs(doc: Doc) -> dict[str, Any]:
    group = doc.spans.get(SPANS_KEY)
    if group is None or "summary" not in group.attrs:
        raise LvefError("No lvef pipe has read this Doc. Run one on it first.")
    return group.attrs
