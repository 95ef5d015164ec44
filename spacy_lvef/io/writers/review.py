"""The review page: one HTML file that holds its data, style and script."""

import base64
import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from importlib.resources import files
from itertools import pairwise
from typing import IO, Any

import orjson

from ...clinical.records import Measurement, Result
from ...clinical.summary import band_of
from ..notes import Notes, as_text
from ..rows import measurements_of
from ..snippets import one_line, snippet_bounds


@dataclass(frozen=True)
class ReviewWriter:
    keep: tuple[str, ...]

    def render(self, notes: Notes, results: Sequence[Result]) -> bytes:
        return b"".join(
            b",\n"
            + _json(
                {
                    "carried": [one_line(as_text(column[index])) for column in (notes.ids, *notes.kept)],
                    "value": one_line(value.text),
                    "band": band_of(value),
                    "pieces": _pieces(notes.texts[index], value),
                    **{name: getattr(value, name) for name in _FIELDS},
                }
            )
            for index, value in measurements_of(results)
        )

    def write(self, parts: Iterable[bytes], stream: IO[bytes]) -> None:
        page, style, script = (
            files(__package__).joinpath(f"review.{kind}").read_text("utf-8") for kind in ("html", "css", "js")
        )
        # The browser then runs nothing but this script, and loads nothing at all.
        policy = f"default-src 'none'; style-src {_digest(style)}; script-src {_digest(script)}"
        before, after = page.split("{data}")
        stream.write(before.replace("{policy}", policy).replace("{style}", style).encode())
        stream.write(b"[" + _json(["Note", *self.keep]))
        for part in parts:
            stream.write(part)
        stream.write(b"]" + after.replace("{script}", script).encode())


_FIELDS = ("low", "high", "comparator", "grade", "status", "method", "date", "confidence", "start", "end")


def _json(data: Any) -> bytes:
    """With no "<", nothing in the data can end its script element."""
    return orjson.dumps(data).replace(b"<", b"\\u003c")


def _digest(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


def _pieces(text: str, value: Measurement) -> list[tuple[str, str]]:
    """The snippet cut up, each piece with the element that shows it."""
    start, end = snippet_bounds(text, value)
    marked = {(value.start, value.end): "mark"}
    if (mention := value.mention) and start <= mention.start and mention.end <= end:
        marked[mention.start, mention.end] = "b"
    cuts = sorted({start, end, *(offset for bounds in marked for offset in bounds)})
    return [(marked.get((a, b), "span"), one_line(text[a:b])) for a, b in pairwise(cuts)]
