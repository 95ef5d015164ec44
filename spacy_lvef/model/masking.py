"""Take names out of a site's notes before any feature is made of them.

A weight under a word's hash lets a guessed name be confirmed. So each word that only a few patients' notes
have becomes a made-up one, which tells nothing of it, not even its length. What is learnt from the masked
text can't depend on such a word, whatever the features are.
"""

import random
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ..errors import LvefError
from ..learning.settings import MIN_PATIENTS
from ..rules.reader import Reader
from ..text.characters import LETTER
from ..text.plain import PlainView, plain_view
from ..text.tokens import tokenize
from .fingerprints import fingerprints
from .notes import LabelledNote

_SHORTEST_STEM = 6  # letters of a rule's regular expression that make every word which they open known
_NOTES_OF_A_PATIENT = 4  # how many notes without an id may be taken for one patient's
_WORD = re.compile(r"[^\W\d_]+")
_ESCAPE = re.compile(r"\\.")
_LONG_NUMBER = re.compile(r"(\d{5,})")
_CAPITALIZED = r"[^\W\d_a-z][^\W\d_]*"
_AFTER_A_TITLE = re.compile(rf"\b(?:Mrs?|Ms|Mx|Miss|Dr|Prof)\.? ({_CAPITALIZED})")
_IN_A_NAME_FIELD = re.compile(rf"\b(?i:name|patient|pt|re) ?:[ \t]*((?:{_CAPITALIZED}+(?!:),? ?){{1,3}})")
_INITIALS = re.compile(r"(?<![^\s(])(?:[A-Z](?:['’]|\. ?)){1,3}\Z")
_INSIDE_A_NAME = ("", "-", "'", "’")


class Masked(NamedTuple):
    note: LabelledNote  # in plain text
    view: PlainView  # from the stored text to that
    hidden: list[dict[str, Any]]  # the stored note's spans in which a word was masked


class _Word(NamedTuple):
    start: int
    end: int
    folded: str


class Masker:
    """Count notes, then mask them. A word of the reader's rules is kept, however rare it is."""

    def __init__(self, reader: Reader, min_patients: int = MIN_PATIENTS) -> None:
        if min_patients < 1:
            raise LvefError(f"min_patients is 1 or more, not {min_patients}.")
        self._grammar, self._min_patients = reader.grammar, min_patients
        self._spelt_out = _spelt_out_by(reader)
        self._stems = tuple(word for word in self._spelt_out if len(word) >= _SHORTEST_STEM)
        self._patients: dict[str, set[str]] = defaultdict(set)  # by word
        self._unowned: dict[str, set[int]] = defaultdict(set)  # by word, the notes with no patient's id
        self._all_unowned: set[int] = set()
        self._names: set[str] = set()
        self._ordinary: set[str] = set()  # seen in small letters
        self._labelled: set[str] = set()

    def count(self, notes: Iterable[LabelledNote]) -> None:
        for note in notes:
            text = plain_view(note.text).text
            words = self._unknown_words(text)
            if note.patient:
                for word in words:
                    self._patients[word.folded].add(note.patient)
            else:
                self._all_unowned.add(copies := hash(" ".join(text.lower().split())))
                self._names.update(_words_in(_IN_A_NAME_FIELD.findall(text)))
                for word in words:
                    self._unowned[word.folded].add(copies)
            self._names.update(_words_in(_AFTER_A_TITLE.findall(text)))
            self._ordinary.update(word.folded for word in words if text[word.start].islower())
            self._labelled.update(_words_in(note.text[start:end] for start, end, _ in note.offsets))

    def mask(self, note: LabelledNote) -> Masked:
        if self._min_patients == 1:
            return Masked(note, PlainView(note.text), [])
        view = plain_view(note.text)
        view.replace(_LONG_NUMBER, lambda _: "99999")
        text, spans = view.text, [view.to_plain(start, end) for start, end, _ in note.offsets]
        places = {
            (word.start, word.end)
            for word in self._unknown_words(text)
            if self._is_rare(word.folded, text[word.start].islower())
        }
        titled = (name.span(1) for name in _AFTER_A_TITLE.finditer(text))  # "Mr Low" is no level
        places.update(name for name in titled if not _overlaps(name, spans))
        names = list(_whole_names(text, sorted(places), spans))
        view.edit(_made_up(text, names, note))
        hidden = [span for span, place in zip(note.spans, spans, strict=True) if _overlaps(place, names)]
        moved = [
            span | dict(zip(("start", "end"), view.to_plain(span["start"], span["end"]), strict=True))
            for span in note.spans
        ]
        return Masked(replace(note, text=view.text, spans=moved), view, hidden)

    def _is_rare(self, word: str, is_small: bool) -> bool:
        """Notes without ids may be one patient's, so what looks like a name must be in more of them."""
        is_labelled, notes_each = word in self._labelled, 1.0
        if word in self._names and not is_labelled and not (is_small and word in self._ordinary):
            return True
        if word not in self._ordinary and not is_labelled:
            notes_each = min(max(len(self._all_unowned) / self._min_patients**2, 1), _NOTES_OF_A_PATIENT)
        patients = len(self._patients.get(word, ())) + len(self._unowned.get(word, ())) / notes_each
        return patients < self._min_patients

    def _unknown_words(self, text: str) -> list[_Word]:
        tokens, origins = tokenize([text])
        is_unlisted = self._grammar.symbols(tokens) == self._grammar.symbol("WORD")
        places = np.array([tokens.starts, tokens.ends]).T[is_unlisted & (tokens.kinds == LETTER)] - origins[0]
        words = (_Word(start, end, text[start:end].casefold()) for start, end in places.tolist())
        return [w for w in words if w.folded not in self._spelt_out and not w.folded.startswith(self._stems)]


def mask_notes(notes: Sequence[LabelledNote], reader: Reader) -> list[Masked]:
    masker = Masker(reader)
    masker.count(notes)
    return list(map(masker.mask, notes))


def _spelt_out_by(reader: Reader) -> set[str]:
    """The words of the cues, of the site's rules, and of the rules that read headings."""
    regexes = (text for r in reader.grammar.book.rules for text in (r.heading, r.unless, *r.anywhere))
    phrases = (phrase for _, phrases in reader.site.lists for phrase in phrases)
    cues = (*reader.cues.words, *reader.cues.heads, *reader.cues.near, *reader.cues.studies)
    return set(_words_in([*(_ESCAPE.sub(" ", regex) for regex in regexes), *phrases, *cues]))


def _words_in(texts: Iterable[str]) -> list[str]:
    return _WORD.findall(" ".join(texts).casefold())


def _overlaps(place: tuple[int, int], others: Iterable[tuple[int, int]]) -> bool:
    return any(start < place[1] and place[0] < end for start, end in others)


def _whole_names(
    text: str, places: list[tuple[int, int]], spans: list[tuple[int, int]]
) -> Iterator[tuple[int, int]]:
    """`J. Anne O'Neil-Ruiz` is one name, as `Ng` is. A labelled span's words stay apart from the rest."""
    last = None
    for start, end in places:
        if text[start].isupper() and not _overlaps((start, end), spans):
            initials = _INITIALS.search(text, max(start - 9, 0), start)
            if initials and not _overlaps(initials.span(), spans):
                start = initials.start()
        if last:
            between = text[last[1] : start]
            is_spaced = between == " " and _is_capitalized(text[slice(*last)]) and text[start].isupper()
            is_joined = (between in _INSIDE_A_NAME or is_spaced) and not _overlaps((last[0], end), spans)
            if is_joined or start < last[1]:
                last = min(last[0], start), max(last[1], end)
                continue
            yield last
        last = start, end
    if last:
        yield last


def _is_capitalized(words: str) -> bool:
    return not words[0].islower() and not (words.isupper() and len(words) > 1)


def _made_up(text: str, places: list[tuple[int, int]], note: LabelledNote) -> Iterator[tuple[int, int, str]]:
    """A new word for each place, as unlikely to recur as a rare one.

    The seed is the note's fingerprint, which the model holds anyway. More of the text would leak.
    """
    choose = random.Random(sum(fingerprints([note.text]))).choice
    for start, end in places:
        word = "".join(choose(letters) for letters in ("bcdfghjklmnprstvwz", "aeiou") * 3)
        if text[start].islower():
            yield start, end, word
        else:
            yield start, end, word.title() if _is_capitalized(text[start:end]) else word.upper()
