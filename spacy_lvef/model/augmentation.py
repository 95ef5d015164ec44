"""More training notes from the same labels: other names, numbers and line wraps.

Letter case needs none, since the default features ignore it.
"""

import random
import re
from collections.abc import Iterator, Sequence

from .notes import LabelledNote

# A name is swapped only for one that says as much of the chamber.
_SYNONYMS = (
    ("lvef", "left ventricular ejection fraction", "lv ejection fraction"),
    ("ef", "ejection fraction"),
)
_TWO_DIGITS = re.compile(r"(?<![\d.,])[1-7]\d(?!\d)")
# Few notes have an LVEF under 10%, and many have another percentage that low.
_VERY_LOW, _TO_ONE_DIGIT = re.compile(r"[12]\d ?(%|percent|-|to )"), 0.3
_SOON = 250  # characters
_ARTICLE = re.compile(r"(?i)\b(?:an?|the|his|her) \Z")
_AFTER_NAME = re.compile(
    r" (?:of )?(?=[<>≤≥~]?\d)| (?=(?P<verb>is|was|has|had|remain|improved|fell|dropped|rose))"
)


def augment(notes: Sequence[LabelledNote], seed: int = 0) -> list[LabelledNote]:
    """One variant of each note that has a span."""
    chance = random.Random(seed)
    return [_wrap(_reword(note, chance), chance) for note in notes if note.spans]


def _reword(note: LabelledNote, chance: random.Random) -> LabelledNote:
    text, spans, done = "", [], 0
    shift = chance.choice((-5, 5, 10))
    for span in sorted(note.spans, key=lambda span: span["start"]):
        written = note.text[span["start"] : span["end"]]
        if names := next((names for names in _SYNONYMS if written.lower() in names), None):
            written = chance.choice(names)
        elif span["label"] == "QUANT" and _VERY_LOW.match(written) and chance.random() < _TO_ONE_DIGIT:
            written = str(chance.randint(5, 9)) + written[2:]
        elif span["label"] == "QUANT":
            written = _TWO_DIGITS.sub(lambda figure: str(max(int(figure[0]) + shift, 10)), written)
        text += note.text[done : span["start"]]
        spans.append({"start": len(text), "end": len(text) + len(written), "label": span["label"]})
        text, done = text + written, span["end"]
    return LabelledNote(note.id, text + note.text[done:], spans, note.meta)


def _wrap(note: LabelledNote, chance: random.Random) -> LabelledNote:
    """Turn spaces into line ends, which moves no offset."""
    width = chance.choice((45, 60, 72, 80, 100))
    text = re.sub(rf"(?=[^\n]{{{width + 1}}})([^\n]{{1,{width}}}) ", "\\1\n", note.text)
    return LabelledNote(note.id, text, note.spans, note.meta)


def without_repeats(notes: Sequence[LabelledNote]) -> Iterator[LabelledNote]:
    """Each note that names the EF again soon after, with the name left out or turned into `it`."""
    for note in notes:
        text, spans, done, last = "", [], 0, -_SOON
        for span in sorted(note.spans, key=lambda span: span["start"]):
            before = note.text[done : span["start"]]
            after = _AFTER_NAME.match(note.text, span["end"])
            if span["label"] == "LVEF" and after and span["start"] - last < _SOON:
                text += _ARTICLE.sub("", before) + "it " * bool(after["verb"])
                done = after.end()
            else:
                start = len(text) + len(before)
                text, done = text + note.text[done : span["end"]], span["end"]
                spans.append({"start": start, "end": len(text), "label": span["label"]})
            last = span["end"] if span["label"] in ("LVEF", "QUANT") else last
        if len(spans) < len(note.spans):
            yield LabelledNote(note.id, text + note.text[done:], spans, note.meta)
