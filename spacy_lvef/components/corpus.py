"""Labelled notes as `Doc`s and back, with exact offsets whatever the tokenizer."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.vocab import Vocab

from ..errors import LvefError
from ..model.notes import LabelledNote
from ..rules.meanings import MENTION_LABELS, VALUE_LABELS
from .annotations import SPANS_KEY, annotate, token_span
from .tokenizer import Tokenizer

_SPANCAT_KEY = "sc"


def to_doc(note: LabelledNote, nlp: Language | Vocab) -> Doc:
    """Given only a vocabulary, our own tokenizer cuts the text. The spans are `doc.ents` too."""
    doc = Tokenizer(nlp)(note.text) if isinstance(nlp, Vocab) else nlp.make_doc(note.text)
    annotate(doc, {"id": note.id, "meta": note.meta, "spans": note.spans}, set_ents=True)
    return doc


def from_doc(doc: Doc, id: str = "") -> LabelledNote:
    """The spans are `doc.spans["lvef"]`, or else `doc.spans["sc"]`, or else `doc.ents`.

    `id` is for a Doc that has none. One may give its `id`, `domain` and `patient_id` in `user_data`.
    """
    group = doc.spans.get(SPANS_KEY)
    attrs = {} if group is None else group.attrs
    meta = dict(attrs.get("meta", {}))
    meta |= {key: doc.user_data[key] for key in ("domain", "patient_id") if key in doc.user_data}
    return LabelledNote(str(attrs.get("id") or doc.user_data.get("id", id)), doc.text, spans_of(doc), meta)


def spans_of(doc: Doc) -> list[dict[str, Any]]:
    """A span that someone added or moved has no record, and takes its tokens' offsets."""
    group = doc.spans.get(SPANS_KEY)
    if group is None:
        spans = doc.spans.get(_SPANCAT_KEY, doc.ents)
        if not _has_our_labels(spans) and (keys := [k for k in doc.spans if _has_our_labels(doc.spans[k])]):
            raise under_other_keys(keys)
        return _in_order([_record(span) for span in spans])
    exact = defaultdict(list)
    for record in group.attrs.get("spans", ()):
        exact[_place(token_span(doc, record))].append(record)
    return _in_order([(exact[_place(span)] or [_record(span)]).pop() for span in group])


def under_other_keys(keys: Iterable[str]) -> LvefError:
    return LvefError(
        f"The spans are under {' and '.join(f'doc.spans[{key!r}]' for key in sorted(keys))}. "
        f"Labels are read from doc.spans[{SPANS_KEY!r}], doc.spans[{_SPANCAT_KEY!r}] or doc.ents."
    )


def _has_our_labels(spans: Iterable[Span]) -> bool:
    return any(span.label_ in MENTION_LABELS + VALUE_LABELS for span in spans)


def _place(span: Span) -> tuple[int, int, str]:
    return span.start, span.end, span.label_


def _record(span: Span) -> dict[str, Any]:
    return {"start": span.start_char, "end": span.end_char, "label": span.label_}


def _in_order(records: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return sorted(records, key=lambda record: (record["start"], record["end"]))
