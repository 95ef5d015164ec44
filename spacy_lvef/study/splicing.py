"""Sentences about other percentages, put after an LVEF, where a careless reader takes them for another."""

import random
import re
import zlib
from collections.abc import Iterator, Sequence

from ..model.notes import LabelledNote

_SENTENCE = re.compile(r"(?:[^.\n]|\.(?=\d))+\.?")
_PERCENTAGE = re.compile(r"\d ?(?:%|percent)")
_REST_OF_SENTENCE = re.compile(r"[^.\n]{0,25}(?:\.(?!\d)|(?=\n)|$)")
_MENTION = re.compile(r"(?i)ef\b|ejection|\[")
_PRONOUN = re.compile(r"(?i)\b(?:it|this) (?:\w+ )?(?:is|was|has|had|\w+s|\w+ed|rose|fell|came|went)\b")
_HEART = re.compile(
    r"(?i)echo|\bt[teo]e\b|muga|mr|scan|stud|ventric|\blv|heart|cardi|plane|simpson|gated|visual"
)
_LONGEST_SENTENCE = 220
_KEPT_BEFORE = 130  # characters of a note before its value


def unlabelled_percentages(notes: Sequence[LabelledNote]) -> list[str]:
    """The sentences that have a percentage, and no labelled span, possible mention or tick box."""
    found = (
        match[0].strip()
        for note in notes
        for match in _SENTENCE.finditer(note.text)
        if _PERCENTAGE.search(match[0])
        and len(match[0]) <= _LONGEST_SENTENCE
        and not _MENTION.search(match[0])
        if not any(start < match.end() and match.start() < end for start, end, _ in note.offsets)
    )
    return list(dict.fromkeys(found))


def with_sequels(sentences: Sequence[str], notes: Sequence[LabelledNote]) -> list[str]:
    """Each sentence, and then one that told of an LVEF only as `it`. There it tells of the other measure."""
    sequels = [
        match[0].strip()
        for note in notes
        for match in _SENTENCE.finditer(note.text)
        if _PRONOUN.search(match[0]) and not _HEART.search(match[0]) and not _MENTION.search(match[0])
        if any(label == "QUANT" and match.start() <= start < match.end() for start, _, label in note.offsets)
    ]
    chance = random.Random(0)
    return [f"{sentence.rstrip('.')}. {chance.choice(sequels)}" for sentence in sentences]


def other_percentages(background: Sequence[LabelledNote], for_training: bool) -> list[str]:
    """Those of real notes with no EF. Half are for training, and half for scoring."""
    # By their words, so that a sentence which recurs with other figures is in one half only.
    return [
        sentence
        for sentence in unlabelled_percentages(background)
        if zlib.crc32(re.sub("[^a-z]", "", sentence.lower()).encode()) % 2 == for_training
    ]


def splice(notes: Sequence[LabelledNote], sentences: Sequence[str]) -> Iterator[LabelledNote]:
    """Each sentence after the end of one with a value."""
    chance, hosts = random.Random(0), [host for note in notes for host in _hosts(note)]
    for sentence in sentences:
        host = chance.choice(hosts)
        joint = (
            chance.choice((" ", " ", "\n")) if host.text.endswith(".") else chance.choice(("\n", ". ", ", "))
        )
        yield LabelledNote(host.id, host.text + joint + sentence, host.spans)


def _hosts(note: LabelledNote) -> Iterator[LabelledNote]:
    """Excerpts that end with a number's sentence, and hold its mention."""
    for value in (span for span in note.spans if span["label"] == "QUANT"):
        if not (rest := _REST_OF_SENTENCE.match(note.text, value["end"])):
            continue
        floor = max(value["start"] - _KEPT_BEFORE, 0)
        start = floor and note.text.find(" ", floor) + 1
        inside = [span for span in note.spans if span["end"] > start and span["start"] < rest.end()]
        is_whole = all(start <= span["start"] and span["end"] <= rest.end() for span in inside)
        if is_whole and any(span["label"] == "LVEF" for span in inside):
            moved = [span | {"start": span["start"] - start, "end": span["end"] - start} for span in inside]
            yield LabelledNote(note.id, note.text[start : rest.end()], moved)
