"""Where a model's spans differ from the labels."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from ..io.snippets import one_line
from ..model.notes import LabelledNote
from ..text.plain import plain_view
from .metrics import Spans, rounded

_CONTEXT = 40  # characters on each side
_plain_view = lru_cache(maxsize=1)(plain_view)  # a note's mistakes come together


class Mistake(NamedTuple):
    """`fault` is "missed", "extra", or the fields that a rightly placed value has wrong."""

    note: LabelledNote
    start: int
    end: int
    label: str
    fault: str

    def context(self) -> tuple[str, str, str]:
        """The plain text before the span, in it and after it, safe to show on one line."""
        view = _plain_view(self.note.text)
        text, (start, end) = view.text, view.to_plain(self.start, self.end)
        before, after = text[max(start - _CONTEXT, 0) : start], text[end : end + _CONTEXT]
        return one_line(before).lstrip(), one_line(text[start:end]), one_line(after).rstrip()


def find_mistakes(notes: Sequence[LabelledNote], predicted: Sequence[Spans]) -> Iterator[Mistake]:
    for note, spans in zip(notes, predicted, strict=True):
        gold, found = ({(s["start"], s["end"], s["label"]): s for s in side} for side in (note.spans, spans))
        for place in sorted(gold.keys() | found.keys()):
            if fault := _fault(gold.get(place), found.get(place)):
                yield Mistake(note, *place, fault)


def _fault(gold: Mapping[str, Any] | None, found: Mapping[str, Any] | None) -> str:
    if gold is None or found is None:
        return "extra" if found else "missed"
    pairs = {key: (found.get(key), gold[key]) for key in ("status", "of") if key in gold}
    pairs |= {key: (rounded(found.get(key)), rounded(gold[key])) for key in ("low", "high") if key in gold}
    return "; ".join(
        f"{key} {got}, labelled {wanted}" for key, (got, wanted) in pairs.items() if got != wanted
    )
