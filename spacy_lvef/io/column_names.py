"""The names that exports give to their columns, and how a name is told from a cell of data."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import product

_OF_A_NOTE = ("", "note", "text", "txt", "report", "doc", "document", "result", "blob")
_NUMBER = ("", "num", "number", "no", "nbr", "nr", "idx", "index", "order", "seq")


def _numbering(*units: str) -> str:
    """Names such as "line", "note_line_no" and "SEQUENCE_NBR". MIMIC's `note_seq` counts whole notes."""
    return " ".join(name for name in map("".join, product(_OF_A_NOTE, units, _NUMBER)) if name != "noteseq")


# The usual names, best first, as `name_key` spells them. Names within one string rank the same.
USUAL_NAMES = {
    "text": (
        "text notetext reporttext documenttext doctext clinicaltext notebody notecontent fulltext notetxt",
        "note notes report narrative body content transcription clinicalnote",
    ),
    "id": (
        "id",
        "noteid",
        "reportid documentid docid tiudocumentsid notecsnid notekey",
        "orderprocid",
        "rowid",
    ),
    "patient": (
        "patientid personid subjectid patid",
        "patienticn",
        "patientsid patientkey",
        "mrn patientmrn patmrnid",
        "patient",
    ),
    "date": (
        "notedate chartdate",
        "notedatetime charttime",
        "reportdate documentdate studydate referencedatetime",
        "servicedate dateofservice dos encounterdate visitdate contactdate",
        "date datetime",
    ),
    "line": (_numbering("line"), _numbering("seq", "sequence", "part", "segment", "chunk")),
    "version": (
        "noteversion documentversion reportversion",
        "version versionnum versionno versionnumber revision",
        "notecsnid",
        "orddatereal contactdatereal contactnum",
    ),
}
WEAK_TEXT_NAMES = USUAL_NAMES["text"][1].split()  # these often hold a type or a remark
WEAK_LINE_NAMES = USUAL_NAMES["line"][1].split()  # these often count a patient's notes
ROW_KEYS = ("id", "rowid")  # in a table of parts, these may number the parts
# OMOP and MIMIC-III have a date that is always filled, and beside it a time that sometimes is.
TIME_BESIDE = {"notedate": "notedatetime", "chartdate": "charttime"}
ERROR_FLAG = re.compile(r"(is|note)?((entered)?inerror|deleted|retracted)(yn|flag|ind)?|iserror")
STATUS = re.compile(r"(note|doc|document|report|result|tiu)?status(name|cname)?")
# A report's parts, in the order in which they are read, so that a later one has more authority.
_SECTIONS = ("finding", "interpretation", "impression", "conclusion", "addendum")
_SECTION = re.compile(
    rf"(?:report|result|final|clinical|echo|study|exam|imaging|rad|radiology)?({'|'.join(_SECTIONS)})s?(te?xt)?"
    r"\d{0,2}"
)
_ALSO_IN_DATA = ("patient", "note", "notes", "report", "narrative", "date")
_MAY_HOLD_TEXT = re.compile(
    r"(te?xt|report|note|narrative|finding|impression|conclusion|interpretation|result|summary|dictation|"
    r"body|content)s?\d*$"
)
_REMARK = re.compile(r"(comment|remark)s?\d*$")
_NUMBERED = re.compile(r"(.*?)(?:part(?=\d))?(cont|contd|continued|overflow)?(\d{0,2})")
_NOT_A_NAME = re.compile(r"^\W*\d|[%\n]|(?<!Unnamed:) \d|\s.*[.!]$|(\S+\s+){4}\S|.{65}")


@lru_cache(maxsize=1 << 12)
def name_key(name: str) -> str:
    return re.sub(r"[\W_]", "", name).casefold()


class FirstRow(list[str]):
    """Cells that are taken for a header only because of where they stand."""


def are_names(cells: Sequence[str]) -> bool:
    """False for a row that may be data, which no message may quote."""
    return not any(_NOT_A_NAME.search(cell.strip()[:100]) for cell in cells)


def prove_header(known: set[str]) -> bool:
    """Whether these usual names show a header. A cell of data may say "Report" or "ID", but not "note_id"."""
    is_sure = len(known) > 2 or (
        len(known) > 1 and any(name_key(name) not in _ALSO_IN_DATA for name in known)
    )
    return is_sure or any("_" in name for name in known)


def called(name: str, names: Sequence[str]) -> list[int]:
    exact = [i for i, other in enumerate(names) if other == name]
    return exact or [i for i, other in enumerate(names) if name_key(other) == name_key(name) != ""]


def is_mrn(name: str) -> bool:
    return "mrn" in name_key(name)


def sections_among(names: Sequence[str]) -> list[int]:
    found = ((_SECTION.fullmatch(name_key(name)), i) for i, name in enumerate(names))
    return [i for _, i in sorted((_SECTIONS.index(match[1]), i) for match, i in found if match)]


@lru_cache(maxsize=1 << 12)
def _piece(name: str) -> tuple[str, tuple[bool, int]]:
    """The stem of a name such as note_text_2, and its place among those of that stem."""
    stem, goes_on, number = _NUMBERED.fullmatch(name_key(name)).groups()  # type: ignore[union-attr]
    return stem, (bool(goes_on), int(number or -1))


def continuations(names: Sequence[str], text: int) -> list[int]:
    """The columns that a text goes on in, in order: note_text2 after note_text or note_text1."""
    stem, first = _piece(names[text])
    pieces = ((*_piece(name), at) for at, name in enumerate(names))
    return [at for other, place, at in sorted(pieces) if other == stem and place > first]


def first_pieces(names: Sequence[str]) -> list[str]:
    """Each name's key, but "notetext" for a note_text_1 that is the first of its stem."""
    pieces = list(map(_piece, names))
    firsts = dict(sorted(pieces, reverse=True))
    return [
        stem if place == firsts[stem] <= (False, 1) else name_key(name)
        for name, (stem, place) in zip(names, pieces, strict=True)
    ]


def may_hold_text(names: Sequence[str]) -> list[int]:
    """Apart from a report's sections."""
    hinted = (
        i for i, name in enumerate(names) if _MAY_HOLD_TEXT.search(name_key(name)) and are_names([name])
    )
    return sorted(set(hinted) - set(sections_among(names)))


def may_hold_more(names: Sequence[str]) -> list[int]:
    """A remark is never a rival for the text, but may still tell of an EF."""
    remarks = (i for i, name in enumerate(names) if _REMARK.search(name_key(name)) and are_names([name]))
    return sorted({*may_hold_text(names), *remarks})


def first_section(names: Sequence[str]) -> list[int]:
    """The section that stands for the text in a table that has nothing else that may."""
    first = [] if may_hold_text(names) else sections_among(names)[:1]
    return [i for i in first if "addendum" not in name_key(names[i])]
