"""FHIR's DocumentReference and DiagnosticReport: Bulk Export files, Bundles and single resources."""

import binascii
import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import lru_cache
from itertools import starmap
from typing import Any

from dateutil.parser import isoparse

from ...errors import LvefError
from ..cells import with_sections
from ..notes import BadRow, Chunk
from . import json_document, jsonl
from .documents import NO_TEXT, NOT_TEXT, Document, LeftOut, document_chunks
from .source import Source, decoded

# One document may come in several forms. The first of these is read.
_TYPES = (
    "text/plain",
    "text/html",
    "application/xhtml+xml",
    "text/rtf",
    "application/rtf",
    "text/xml",
    "application/xml",
)
_REFERENCE = re.compile(r"(?:^|/)([A-Za-z]+)/([^/]+)(?:/_history/[^/]+)?$")
_TYPE_NAME = re.compile("[A-Z][a-z][A-Za-z]*")
_CHARSET = re.compile(r'(?i)charset="?([\w-]+)')
_FILED_WITHIN = timedelta(days=180)
_DRAFTS = ("registered", "partial", "preliminary")
_CHANGED = ("amended", "corrected", "appended", "superseded")


def read(source: Source) -> Iterator[Chunk]:
    is_document = re.match(r"\s*(\[|\{\s*\n)", source.first_text)
    place = f"{source.name}, {'item' if is_document else 'line'} "
    records = json_document.records(source) if is_document else jsonl.records(source)
    return document_chunks(_documents(records, place), source, place, "patient_id")


def _documents(records: Iterator[tuple[int, Any]], place: str) -> Iterator[Document | BadRow | LeftOut]:
    for number, record in records:
        if isinstance(record, str):
            yield BadRow(number, f"{place}{number}: {record}")
            continue
        entries = (
            record.get("entry") or () if record.get("resourceType") == "Bundle" else [{"resource": record}]
        )
        for entry in entries:
            try:
                yield from _read(number, entry.get("resource") or {"resourceType": None})
            except LvefError as error:
                yield BadRow(number, f"{place}{number}: {error}")
            except (AttributeError, LookupError, TypeError, ValueError):
                yield BadRow(number, f"{place}{number}: not a valid FHIR resource")


def _read(number: int, resource: dict[str, Any]) -> Iterator[Document | LeftOut]:
    kind, status = resource["resourceType"], resource.get("status")
    if kind == "DocumentReference":
        attachments = [content["attachment"] for content in resource.get("content", ())]
        context = resource.get("context")
        period = context.get("period", {}) if isinstance(context, dict) else resource.get("period", {})
        date = (attachments and attachments[0].get("creation")) or _written(resource.get("date"), period)
        title, statuses = resource.get("type", {}), (status, resource.get("docStatus"))
    elif kind == "DiagnosticReport":
        attachments, title, statuses = (
            resource.get("presentedForm", []),
            resource.get("code", {}),
            (status, None),
        )
        date = (
            resource.get("effectiveDateTime")
            or resource.get("effectivePeriod", {}).get("start")
            or resource.get("issued")
        )
    elif kind is not None and not _TYPE_NAME.fullmatch(kind):
        raise LvefError("its resourceType is not spelt as FHIR spells one, such as DocumentReference")
    else:
        yield LeftOut("FHIR resource", "of other types")
        return
    withdrawn = "entered-in-error" in statuses or "cancelled" in statuses
    text = "" if withdrawn else _text(attachments, resource)
    if text is None:
        yield LeftOut(*NO_TEXT)
        return
    meta, stage = resource.get("meta", {}), statuses[1] or status
    updated, version = meta.get("lastUpdated"), str(meta.get("versionId"))
    when = datetime.fromisoformat(updated).timestamp() if updated else 0
    rank = (
        when,
        int(version) if version.isdecimal() else 0,
        withdrawn,
        stage not in _DRAFTS,
        stage in _CHANGED,
    )
    name = title.get("text") or (title.get("coding") or [{}])[0].get("display")
    document = Document(
        number, resource.get("id", ""), _patient(resource), date, name, text, rank, withdrawn, kind
    )
    yield document
    # "superseded" alone is no reason to drop a note: servers give it to every note but a patient's newest.
    for relation in () if withdrawn else resource.get("relatesTo", ()):
        target = _REFERENCE.search(relation["target"].get("reference", ""))
        if "replaces" in str(relation["code"]) and target and target[2] != document.id:
            yield document._replace(id=target[2], text=None, rank=(float("inf"),))


def _written(filed: str | None, encounter: dict[str, str]) -> str | None:
    """An encounter may start long before its note. But a migrated note is filed years after it ends."""
    last = encounter.get("end") or encounter.get("start")
    if filed and last and isoparse(filed[:10]) - isoparse(last[:10]) > _FILED_WITHIN:
        return last
    return filed or encounter.get("start")


def _patient(resource: dict[str, Any]) -> str | None:
    subject = resource.get("subject", {})
    reference = subject.get("reference", "")
    if match := _REFERENCE.search(reference):
        return match[2] if match[1] == "Patient" else None
    # "#p" names a patient within this resource alone.
    is_local = reference.startswith("#")
    return (not is_local and reference.removeprefix("urn:uuid:")) or subject.get("identifier", {}).get(
        "value"
    )


def _text(attachments: list[dict[str, Any]], resource: dict[str, Any]) -> str | None:
    """The whole report where there is one, with its conclusion."""
    forms: dict[str, list[tuple[str, str | None]]] = {}
    conclusion = resource.get("conclusion")
    for one in attachments:
        if data := one.get("data"):
            form, charset = _content_type(one.get("contentType", "text/plain"))
            forms.setdefault(form, []).append((data, charset))
    for wanted in _TYPES:
        if parts := forms.get(wanted):
            report = "\n".join(starmap(_decode, dict(parts).items())) if parts[1:] else _decode(*parts[0])
            return with_sections(report, [("Conclusion", conclusion)]) if conclusion else report
    if conclusion:
        return conclusion
    if forms:
        raise LvefError(NOT_TEXT)
    if any("url" in one for one in attachments):
        raise LvefError("the note is only linked to. Download its attachments into `data` first")
    return resource.get("text", {}).get("div") if resource["resourceType"] == "DiagnosticReport" else None


@lru_cache(maxsize=64)
def _content_type(stated: str) -> tuple[str, str | None]:
    """The type alone, and any charset other than UTF-8."""
    charset = _CHARSET.search(stated)
    form = stated.partition(";")[0].strip().lower()
    return form, charset[1] if charset and charset[1].lower() != "utf-8" else None


def _decode(data: str, charset: str | None) -> str:
    try:
        stored = binascii.a2b_base64("".join(data.split()) if "\n" in data else data, strict_mode=True)
        return stored.decode(charset) if charset else decoded(stored)
    except (LookupError, ValueError):
        raise LvefError("the attachment is not valid base64, or not in its charset") from None
