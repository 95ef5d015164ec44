"""HL7 v2 results (ORU) and documents (MDM), alone or in batches, parsed by python-hl7."""

import base64
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from ...errors import LvefError
from ..cells import TOO_LONG
from ..dates import parse_date
from ..extras import require
from ..notes import BadRow, Chunk
from .documents import NO_TEXT, NOT_TEXT, Document, LeftOut, document_chunks
from .source import LONGEST_ROW, Source, decoded

_SEGMENT = re.compile(r"[A-Z][A-Z\d]{2}")
_TEXT_TYPES = ("TX", "FT", "ST", "")
_WITHDRAWN = ("W", "D", "X")  # OBX-11 and OBR-25: wrong, deleted, cancelled
_DRAFTS = ("P", "I", "R", "S", "A", "DI", "DO", "IN", "IP", "PA")  # OBR-25 and TXA-17
_ADDENDA, _REPLACEMENTS, _CANCELLATION = ("T05", "T06"), ("T09", "T10"), "T11"
_LVEF_CODES = ("10230-1", "18043-0", "8806-2", "8808-8", "8810-4", "8811-2", "8812-0")  # LOINC
_KNOWN_ESCAPES = r"[FSTREHN]|X(?:[\dA-Fa-f]{2})+|\.(?:br|fi|nf|ce|(?:sp|in|ti|sk)(?: ?[+-]?\d\d?)?)"
_FORMATTING = {"H": "", "N": "", ".br": "\n", ".sp": "\n", ".ce": "\n", ".in": "", ".ti": ""}


def read(source: Source) -> Iterator[Chunk]:
    place = f"{source.name}, line "
    return document_chunks(_documents(source, place), source, place, "mrn")


def _documents(source: Source, place: str) -> Iterator[Document | BadRow | LeftOut]:
    hl7, issuers = require("hl7", "hl7"), source.shared.setdefault("issuers", {})
    factory = _plain_factory(hl7)
    for number, stored in _messages(source):
        try:
            if stored is None:
                raise LvefError(TOO_LONG)
            message = _Message(hl7.parse(stored, factory=factory))
            found = list(message.documents(number))
        except LvefError as error:
            yield BadRow(number, f"{place}{number}: {error}")
        except (hl7.ParseException, AssertionError, LookupError, ValueError):
            yield BadRow(number, f"{place}{number}: not a valid HL7 v2 message")
        else:
            if any(issuers.setdefault(patient, issuer) != issuer for patient, issuer in message.issuers):
                raise LvefError(
                    f"{place}{number}: two assigning authorities (PID-3.4) use one patient id, perhaps for"
                    " different patients. Read each one's messages in a run of its own."
                )
            yield from found


def _plain_factory(hl7: Any) -> type:
    """Has the parser make a segment a list of strings. Its own containers take most of its time."""

    def joined(level: int) -> Any:
        return staticmethod(lambda sequence, separators, **_: separators[level].join(sequence))

    makers = {"create_field": joined(2), "create_repetition": joined(3), "create_component": joined(4)}
    return type(
        "Factory", (hl7.Factory,), {"create_segment": staticmethod(lambda sequence, **_: sequence), **makers}
    )


def _messages(source: Source) -> Iterator[tuple[int, str | None]]:
    """Each message with the number of its first line, or None if it is too long. The library can't stream."""
    segments: list[str] = []
    first = size = in_batch = number = 0
    for stored in source.lines():
        number += len(stored) < LONGEST_ROW or not number  # a line counts once, however many its pieces
        line = stored.strip("\r\n\x0b\x1c\x1a\ufeff")  # with the framing of MLLP
        if line.startswith(("MSH", "FHS", "BHS", "BTS", "FTS")) and not line[3:4].replace(" ", "x").isalnum():
            if segments:
                yield first, "\r".join(segments) if size < LONGEST_ROW else None
            segments, size = [], 0
            if (count := re.match(r"BTS.(\d+)", line)) and int(count[1]) > in_batch:
                raise LvefError(f"{source.name}, line {number}: the batch has fewer messages than it says.")
            in_batch = 0 if line.startswith("BHS") else in_batch + line.startswith("MSH")
            if not line.startswith("MSH"):
                continue
        if not line.strip() or ((size := size + len(line)) >= LONGEST_ROW and segments):
            continue
        if not segments:
            first = number
        elif segments[-1].startswith(("OBX", "NTE")) and not _SEGMENT.fullmatch(
            line.partition(segments[0][3:4] or "|")[0]
        ):
            segments[-1] += f"\n{line}"  # a line break that the sender left in a field
            continue
        segments.append(line)
    if segments:
        yield first, "\r".join(segments) if size < LONGEST_ROW else None


@dataclass
class _Report:
    patient: str | None
    head: Any  # its OBR or TXA segment, if it has one
    body: list[Any] = field(default_factory=list)  # OBX and NTE


class _Message:
    def __init__(self, parsed: Any) -> None:
        self.parsed, self.header = parsed, parsed[0]
        _, _, self.repeat, self.component, self.subcomponent = parsed.separators
        self.issuers: list[tuple[str, str]] = []
        # Only what it knows: of any other sequence the library drops the text, and logs the note.
        self.escape = re.compile(f"{re.escape(parsed.esc)}({_KNOWN_ESCAPES}){re.escape(parsed.esc)}")

    def documents(self, number: int) -> Iterator[Document | LeftOut]:
        kind = self.get(self.header, 9)
        if not kind:
            raise LvefError("the message has no type (MSH-9)")
        if kind not in ("ORU", "MDM"):
            yield LeftOut("HL7 message", "of other types")
            return
        for report in self._reports("TXA" if kind == "MDM" else "OBR") or [_Report(None, None)]:
            yield from self._read(number, report, kind == "MDM")

    def get(self, segment: Any, position: int, component: int = 1) -> str:
        """A component of a field's first repetition."""
        if not (stored := self._stored(segment, position)):
            return ""
        parts = stored.partition(self.repeat)[0].split(self.component)
        return self._unescaped(parts[component - 1]).strip(' "') if component <= len(parts) else ""

    def _stored(self, segment: Any, position: int) -> str:
        return segment[position] if segment is not None and position < len(segment) else ""

    def _unescaped(self, text: str) -> str:
        if self.parsed.esc not in text:
            return text
        return self.escape.sub(lambda match: self.parsed.unescape(match[0], _FORMATTING), text)

    def _reports(self, head: str) -> list[_Report]:
        reports: list[_Report] = []
        patient, is_open = None, False
        for segment in self.parsed:
            name = segment[0]
            if not _SEGMENT.fullmatch(name):
                raise LvefError("a line of the message is not a segment")
            if name == "PID":
                patient, is_open = self._patient(segment), False
            elif name == head:
                # Some senders repeat the order before each section of one report.
                if not (
                    is_open
                    and all(
                        self.get(segment, at) == self.get(reports[-1].head, at) for at in (2, 3, 4, 7, 12)
                    )
                ):
                    reports.append(_Report(patient, segment))
                is_open = True
            elif name == "OBX" or (name == "NTE" and is_open):
                if not is_open:
                    reports.append(_Report(patient, None))
                reports[-1].body.append(segment)
                is_open = True
        return reports

    def _patient(self, segment: Any) -> str | None:
        """The record number among the patient's ids, or else the first of them."""
        listed = self._stored(segment, 3) or self._stored(segment, 2)
        ids = [[*one.split(self.component), "", "", "", ""] for one in listed.split(self.repeat)]
        chosen = next((one for one in ids if one[4] in ("MR", "MRN")), ids[0])
        if chosen[0] and chosen[3]:
            self.issuers.append((chosen[0], chosen[3].partition(self.subcomponent)[0] or chosen[3]))
        return self._unescaped(chosen[0]) or None

    def _read(self, number: int, report: _Report, is_document: bool) -> Iterator[Document | LeftOut]:
        head, get, event = report.head, self.get, self.get(self.header, 9, 2)
        results = [segment for segment in report.body if segment[0] == "OBX"]
        marks, measured = {get(result, 11) for result in results}, get(results[0], 14) if results else ""
        if is_document:
            note, title, status = (
                get(head, 12) or get(head, 12, 3),
                get(head, 2, 2) or get(head, 2),
                get(head, 17),
            )
            date, changed = get(head, 4) or get(head, 6) or get(head, 7), get(head, 8)
            withdrawn = event == _CANCELLATION or get(head, 19) in ("CA", "OB")
            # An addendum adds to its document, even under the same id.
            scope = (
                f"addendum {get(self.header, 10)}"
                if event in _ADDENDA and get(head, 13) in ("", note)
                else ""
            )
        else:
            note, title = get(head, 3) or get(head, 2), get(head, 4, 2) or get(head, 4)
            status = get(head, 25) or ("C" if "C" in marks else "P" if "P" in marks else "F")
            date, changed, withdrawn, scope = get(head, 7), get(head, 22), status in _WITHDRAWN, get(head, 4)
        withdrawn = withdrawn or (bool(marks) and marks <= {*_WITHDRAWN})
        text = "" if withdrawn else self._text(report.body, title)
        if not (withdrawn or text.strip()):
            yield LeftOut(*NO_TEXT)
            return
        sent = get(self.header, 7)
        if not note:  # senders reuse control ids, so only the very same message is a copy
            note, scope = get(self.header, 10), f"{sent} {scope} {hash(text)}"
        rank = (
            withdrawn or status not in _DRAFTS,
            _instant(changed or sent),
            _instant(sent),
            withdrawn,
            status == "C",
        )
        sender = f"{get(self.header, 3)} {get(self.header, 4)} {is_document} "
        date = _whole_time(date or measured or changed or sent)
        document = Document(number, note, report.patient, date, title, text, rank, withdrawn, sender + scope)
        yield document
        if (
            is_document
            and event in _REPLACEMENTS
            and (parent := get(head, 13) or get(head, 13, 3)) not in ("", note)
        ):
            yield document._replace(id=parent, text=None, rank=(2,))

    def _text(self, body: list[Any], title: str) -> str:
        """The report as a reader would see it: its lines, and `name: value unit` for each field."""
        get = self.get
        shown = [segment for segment in body if get(segment, 11) not in _WITHDRAWN]
        results = [segment for segment in shown if segment[0] == "OBX"]
        files = [segment for segment in results if get(segment, 2) in ("ED", "RP")]
        attached = next(filter(None, map(self._attached, files)), "")
        has_prose = any(get(result, 2) in ("TX", "FT") for result in results)
        if attached and not has_prose:
            return attached
        if files and len(files) == len(results):
            raise LvefError(NOT_TEXT)
        shown = [segment for segment in shown if not any(segment is file for file in files)]
        is_one_field = len({self._name(segment) for segment in shown} - {""}) < 2
        blocks = []
        for name, segments in groupby(shown, self._name):
            kinds, lines = zip(
                *((get(segment, 2), self._value(segment)) for segment in segments), strict=True
            )
            value, is_prose = "\n".join(lines), kinds[0] in _TEXT_TYPES
            if not name or (is_prose and is_one_field and len(value.split(None, 3)) > 3):
                blocks.append(value)
            elif is_prose:
                blocks.append(f"{name}:\n{value}" if "\n" in value else f"{name}: {value}")
            else:
                blocks += (f"{name}: {line}" for line in lines if line)
        # Bare measurements need their title: a gallbladder has an ejection fraction too.
        has_fields = not is_one_field or any(get(result, 2) in ("NM", "SN") for result in results)
        return "\n".join([title, *blocks] if title and blocks and has_fields else blocks)

    def _name(self, segment: Any) -> str:
        if segment[0] == "NTE":
            return ""
        code = self.get(segment, 3)
        return self.get(segment, 3, 2) or ("LVEF" if code in _LVEF_CODES else code)

    def _value(self, segment: Any) -> str:
        if segment[0] == "NTE":
            return self._unescaped(self._stored(segment, 3).replace(self.repeat, "\n"))
        kind, value, unit = self.get(segment, 2), self._stored(segment, 5), self.get(segment, 6)
        if kind in ("TX", "FT") and (
            len(self.get(segment, 11)) > 1 or (len(unit) > 1 and " " in self._stored(segment, 6))
        ):
            raise LvefError("the text has a field separator that is not escaped, so it is cut short")
        if kind == "SN":  # such as >^55 or ^30^-^35
            value = value.replace(self.component, "")
        elif kind in ("CE", "CWE", "CNE"):
            value = self.get(segment, 5, 2) or self.get(segment, 5)
        value = "" if value == '""' else self._unescaped(value.replace(self.repeat, "\n"))
        unit = "%" if unit.lower() in ("percent", "pct") else unit
        return (
            f"{value}{'' if unit == '%' else ' '}{unit}"
            if value and unit and not value.endswith(unit)
            else value
        )

    def _attached(self, segment: Any) -> str:
        """Encapsulated data, if it is text."""
        kind, encoding, data = (self.get(segment, 5, at) for at in (3, 4, 5))
        kind = kind or self.get(segment, 5, 2)
        if (
            self.get(segment, 2) != "ED"
            or not re.search(r"(?i)html|rtf|xml|plain|te?xt", kind)
            or "openxml" in kind
        ):
            return ""
        if encoding.lower() == "base64":
            return decoded(base64.b64decode(data))
        return decoded(bytes.fromhex(data)) if encoding.lower() == "hex" else data


def _whole_time(time: str) -> str:
    """HL7 may give only the hour, which in another table could be a count of seconds."""
    return re.sub(r"^(\d{10})(?!\d)", r"\g<1>00", time)


def _instant(time: str) -> float:
    moment = parse_date(_whole_time(time), None)
    if moment is None:
        return 0
    return (
        moment.replace(tzinfo=None) - (moment.utcoffset() or moment - moment) - moment.min
    ).total_seconds()
