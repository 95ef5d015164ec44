"""Labelled JSON Lines: the corpus's, the review page's, Prodigy's, and what `extract --keep text` writes."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...errors import LvefError
from ...io.columns import Columns
from ...io.readers.jsonl import parse_lines
from .draft import Draft, read_text

_NOT_ACCEPTED = {"reject": "rejected", "ignore": "ignored"}
_YES_OR_NO_VIEWS = ("ner", "spans", "classification")  # Prodigy's interfaces that ask about one suggestion


def read(path: Path) -> Iterator[Draft]:
    content = read_text(path)
    if content.startswith("<!doctype html>"):
        raise LvefError(
            f"{path} is a page. Review its notes in a browser, and give the file that Save writes."
        )
    if re.match(r"\s*+([^{]|\{\s*\n)", content):
        raise LvefError(f"{path} is not JSON Lines, which has one object on each line.")
    for number, record in parse_lines(content.encode(), 1):
        place = f"{path}, line {number}"
        yield Draft(place, faults=[record]) if isinstance(record, str) else _draft(record, place, number)


def _draft(record: dict[str, Any], place: str, number: int) -> Draft:
    meta = dict(record["meta"]) if isinstance(record.get("meta"), dict) else {}
    ids = [*_fields("id", record), *_fields("id", meta)]
    id = next((str(id) for id in ids if id not in (None, "")), None)
    draft = Draft(f"{place}, document {id}" if id else place, id or f"line {number}", meta=meta)
    texts, spans, answer = _fields("text", record), record.get("spans"), record.get("answer", "accept")
    reviewed = str(record.get("reviewed", True)).lower()
    if answer in tuple(_NOT_ACCEPTED):
        draft.passed_over.append(f"{_NOT_ACCEPTED[answer]} note")
    elif answer != "accept":
        draft.faults.append("its answer is not accept, reject or ignore")
    elif record.get("_view_id") in _YES_OR_NO_VIEWS:
        draft.faults.append("it answers a yes-or-no question, so its other spans are not labelled")
    elif reviewed not in ("true", "false"):
        draft.faults.append("its 'reviewed' is not true or false")
    elif not texts:
        draft.faults.append("it has no 'text' field, which `extract` writes when given --keep text")
    elif not isinstance(texts[0], str | None):
        draft.faults.append("its text is not a string")
    elif not isinstance(spans, list) and (spans is not None or "answer" not in record):
        # Prodigy leaves the field out where nothing was marked. Elsewhere the note may never have been read.
        draft.faults.append("it has no list of 'spans' (a note with nothing to label has [])")
    else:
        draft.text, draft.is_reviewed = texts[0] or "", reviewed == "true" or "answer" in record
        for span in spans or ():
            if isinstance(span, dict) and span.get("answer") in tuple(_NOT_ACCEPTED):
                draft.passed_over.append(f"{_NOT_ACCEPTED[span['answer']]} span")
            else:
                draft.spans.append(_with_offsets(span, record.get("tokens")))
        if patients := _fields("patient", record):
            meta.setdefault("patient_id", patients[0])
    return draft


def _fields(role: str, record: dict[str, Any]) -> list[Any]:
    """The values under a role's usual names."""
    if role in record:
        return [record[role]]
    values = list(record.values())
    return [values[i] for i in Columns().matches(role, list(record))]


def _with_offsets(span: Any, tokens: Any) -> Any:
    """Prodigy also places a span by its first and last token."""
    try:
        by_id = {token.get("id", i): token for i, token in enumerate(tokens)}
        return {"start": by_id[span["token_start"]]["start"], "end": by_id[span["token_end"]]["end"], **span}
    except (AttributeError, KeyError, TypeError):
        return span
