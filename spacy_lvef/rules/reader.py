"""Take a batch of notes through plain views, windows, tokens and rules."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from ..text.plain import PlainView, may_hide_words, plain_view
from ..text.structure import Structure
from ..text.tokens import tokenize
from ..text.windows import Cues, Window
from .grammar import Grammar
from .layout import layout_of
from .lines import settle_lines
from .linking import link
from .passages import Passages, Ruling
from .phrases import find_items
from .rulebook import Rulebook, our_rules
from .site import SiteRules
from .spacing import mark_by_spacing

_PORTION = 300_000  # characters of windows read at a time, which bounds memory
_NO_RULING = Ruling(np.zeros(0, np.uint8), np.zeros(0, np.uint8), {}, {})


@cache
def default_cues() -> Cues:
    """The lexicon's own, and every name for a mention that it lists."""
    lexicon = our_rules().lexicon
    cues = {role: words.split() for role, words in lexicon["cues"].items()}
    names = [word for name in cues.pop("classes") for word in lexicon["classes"][name].split()]
    stems = tuple(cue[:-1] for cue in cues["words"] if cue.endswith("*"))
    cues["words"] += [word for word in names if not word.startswith(stems)]
    cues["words"] += _cue_words(
        term
        for term in (*lexicon["terms"]["LVEF"], *lexicon["terms"]["LVSF"])
        if not any(word in cues["words"] or word.startswith(stems) for word in term.split())
    )
    return Cues.from_json(cues)


class _Scan(NamedTuple):
    stored: Sequence[str]
    texts: Sequence[str]
    views: dict[int, PlainView]
    windows: list[Window]
    structures: dict[int, Structure]


class Reader:
    """Empty `Cues()` reads whole notes. `book` stands in for our own rules."""

    def __init__(
        self, site: SiteRules | None = None, cues: Cues | None = None, book: Rulebook | None = None
    ) -> None:
        self.site, self._book = site or SiteRules(), book
        self.cues = default_cues() if cues is None else cues
        self.has_own_cues = not set(self.cues.words) <= set(default_cues().words)
        terms = _cue_words([*self.site.terms("LVEF"), *self.site.terms("LVSF")])
        self._cues = (
            replace(self.cues, words=(*self.cues.words, *terms)) if terms and self.cues else self.cues
        )

    @property
    def grammar(self) -> Grammar:
        return _grammar(self._book or our_rules(), self.site)

    def __call__(self, texts: Sequence[str]) -> Passages:
        scan = self._scan(texts)
        return self._read(scan, scan.windows)

    def portions(self, texts: Sequence[str]) -> Iterator[Passages]:
        """The same, a bounded amount of text at a time. Only a very long note is ever parted."""
        scan = self._scan(texts)
        windows, first, length = scan.windows, 0, 0
        for i, (note, start, end) in enumerate(windows):
            if length > _PORTION * (1 + (note == windows[i - 1].note)):
                yield self._read(scan, windows[first:i])
                first, length = i, 0
            length += end - start
        if windows:
            yield self._read(scan, windows[first:])

    def windows(self, texts: Sequence[str]) -> list[Window]:
        """The stretches that are read, by stored offsets."""
        _, _, views, windows, _ = self._scan(texts)
        return [
            Window(w.note, *views[w.note].to_stored(w.start, w.end)) if w.note in views else w
            for w in windows
        ]

    def _scan(self, stored: Sequence[str]) -> _Scan:
        """Only a note with a cue, or one that may hide a cue, is worth a plain view."""
        windows = self._cues.windows(stored)
        chosen = {window.note for window in windows}
        chosen.update(note for note, text in enumerate(stored) if may_hide_words(text))
        views, changed = {}, {}
        for note in sorted(chosen):
            view = plain_view(stored[note])
            if not view.is_stored:
                views[note] = view
            if (text := self.site.without_boilerplate(view.text)) != stored[note]:
                changed[note] = text
        if not changed:
            return _Scan(stored, stored, views, windows, {})
        notes = list(changed)
        again = [Window(notes[i], start, end) for i, start, end in self._cues.windows(list(changed.values()))]
        windows = sorted([window for window in windows if window.note not in changed] + again)
        return _Scan(
            stored, [changed.get(note, text) for note, text in enumerate(stored)], views, windows, {}
        )

    def _read(self, scan: _Scan, windows: list[Window]) -> Passages:
        grammar = self.grammar
        tokens, origins = tokenize([scan.texts[note][start:end] for note, start, end in windows])
        symbols = grammar.symbols(tokens)
        mark_by_spacing(tokens, symbols, grammar)
        tokens, symbols = settle_lines(tokens, symbols, grammar)
        items = find_items(symbols, grammar)
        passages = Passages(
            *scan[:3], windows, origins, grammar, tokens, symbols, items, _NO_RULING, scan.structures
        )
        items.relabel(layout_of(grammar).find_owners(passages))
        return link(passages)


@lru_cache(maxsize=8)
def _grammar(book: Rulebook, site: SiteRules) -> Grammar:
    return Grammar(book, site)


def _cue_words(terms: Iterable[str]) -> list[str]:
    """A term's word with the most letters from A to Z is its cue."""
    return [max(term.split(), key=lambda word: len(re.findall("[A-Za-z]", word))) for term in terms]
