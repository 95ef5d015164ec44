"""Take a batch of notes through windows, tokens and rules."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from ..text.characters import EDGE
from ..text.tokens import Indices, Tokens, tokenize
from ..text.windows import Cues, Window
from .grammar import Grammar, Symbols, data
from .lines import settle_lines
from .linking import Ruling, apply_rules
from .phrases import Items, find_items

Terms = Mapping[str, Sequence[str]]


def default_cues() -> Cues:
    return Cues.from_json({role: words.split() for role, words in data("lexicon")["cues"].items()})


@dataclass(frozen=True)
class Passages:
    """The windows of a batch of notes as one run of tokens, with padding between windows."""

    texts: Sequence[str]
    windows: list[Window]
    origins: Indices  # where each window starts in the tokens' buffer
    grammar: Grammar
    tokens: Tokens
    symbols: Symbols
    items: Items
    ruling: Ruling

    @cached_property
    def is_padding(self) -> np.ndarray:
        return self.tokens.head == EDGE

    @cached_property
    def sentences(self) -> Indices:
        """The number of each item's sentence."""
        return self.grammar.mask("END").take(self.items.symbols).cumsum()

    @cached_property
    def _window_table(self) -> Indices:
        return np.array(self.windows, np.intp).reshape(-1, 3).T

    def token_ranges(self) -> tuple[Indices, Indices]:
        """Each window's first token, and the one after its last."""
        _, starts, ends = self._window_table
        return self.tokens.starts.searchsorted(self.origins), self.tokens.starts.searchsorted(
            self.origins + ends - starts
        )

    def locate(self, firsts: Indices, stops: Indices) -> tuple[Indices, Indices, Indices]:
        """The note, start and end of runs of tokens."""
        notes, window_starts, _ = self._window_table
        starts = self.tokens.starts[firsts]
        windows = self.origins.searchsorted(starts, "right") - 1
        shifts = window_starts[windows] - self.origins[windows]
        return notes[windows], starts + shifts, self.tokens.ends[stops - 1] + shifts

    def cover(self, notes: Indices, starts: Indices, ends: Indices) -> tuple[Indices, Indices]:
        """The runs of tokens under spans of notes. A run is empty where no window holds the whole span."""
        if not self.windows:
            return np.zeros_like(notes), np.zeros_like(notes)
        window_notes, window_starts, window_ends = self._window_table
        windows = ((window_notes << 32) + window_starts).searchsorted((notes << 32) + starts, "right") - 1
        inside = (windows >= 0) & (window_notes[windows] == notes) & (ends <= window_ends[windows])
        shifts = self.origins[windows] - window_starts[windows]
        firsts = self.tokens.ends.searchsorted(starts + shifts, "right")
        return firsts * inside, self.tokens.starts.searchsorted(ends + shifts) * inside


class Reader:
    """`terms` maps LVEF, LVSF or QUAL to a site's own words for it. Empty `Cues()` reads whole notes."""

    def __init__(self, terms: Terms | None = None, cues: Cues | None = None) -> None:
        self.terms = {label: tuple(words) for label, words in (terms or {}).items()}
        self.cues = default_cues() if cues is None else cues
        self.has_own_cues = not set(self.cues.words) <= set(default_cues().words)
        self._grammar = _grammar(tuple(self.terms.items()))
        mentions = [*self.terms.get("LVEF", ()), *self.terms.get("LVSF", ())]
        self._cues = self.cues and replace(self.cues, words=(*self.cues.words, *_longest_words(mentions)))

    def __call__(self, texts: Sequence[str]) -> Passages:
        return self.read(texts, self.windows(texts))

    def windows(self, texts: Sequence[str]) -> list[Window]:
        return self._cues.windows(texts)

    def read(self, texts: Sequence[str], windows: list[Window]) -> Passages:
        grammar = self._grammar
        tokens, origins = tokenize([texts[note][start:end] for note, start, end in windows])
        tokens, symbols = settle_lines(tokens, grammar.symbols(tokens), grammar)
        items = find_items(symbols, grammar)
        ruling = apply_rules(tokens, items, grammar)
        return Passages(texts, windows, origins, grammar, tokens, symbols, items, ruling)


@lru_cache(maxsize=8)
def _grammar(terms: tuple[tuple[str, tuple[str, ...]], ...]) -> Grammar:
    return Grammar(dict(terms))


def _longest_words(terms: Iterable[str]) -> list[str]:
    return [max(term.split() or [term], key=len) for term in terms]
