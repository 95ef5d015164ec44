"""The windows of a batch of notes as one run of tokens, with all that the rules have made of them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from ..text.characters import EDGE, Bytes, fold
from ..text.plain import PlainView
from ..text.structure import Place, Structure
from ..text.tokens import Hashes, Indices, Tokens
from ..text.windows import Window
from .grammar import Grammar, Symbols
from .meanings import RULE_LABELS
from .phrases import Items
from .rule import Rule
from .site import any_phrase

LABEL_CODES = {label: code for code, label in enumerate(RULE_LABELS, 1)}


@dataclass(frozen=True)
class Ruling:
    """By item: its label's code or else 0, its route, and for a value its mention and its rule."""

    labels: Bytes
    routes: Bytes
    mentions: dict[int, int]
    rules: dict[int, Rule]
    fired: frozenset[str] = frozenset()  # the names of all that made a claim, even one that was overruled

    @cached_property
    def is_span(self) -> NDArray[np.bool_]:
        """By item, whether the rules report it."""
        return (self.labels > 0) & (self.labels <= LABEL_CODES["QUAL"])


@dataclass(frozen=True)
class Passages:
    """`texts` are the notes' plain views, and offsets are into those unless they are called stored."""

    stored: Sequence[str]
    texts: Sequence[str]
    views: Mapping[int, PlainView]  # of the notes whose plain text is not the stored one
    windows: list[Window]
    origins: Indices  # where each window starts in the tokens' buffer
    grammar: Grammar
    tokens: Tokens
    symbols: Symbols
    items: Items
    ruling: Ruling
    structures: dict[int, Structure] = field(default_factory=dict)
    _places: dict[int, Place] = field(default_factory=dict)

    @cached_property
    def is_padding(self) -> np.ndarray:
        return self.tokens.head == EDGE

    @cached_property
    def sentences(self) -> Indices:
        """The number of each item's sentence."""
        return self.grammar.mask("END").take(self.items.symbols).cumsum()

    @cached_property
    def item_classes(self) -> Hashes:
        return self.grammar.class_hashes.take(self.items.symbols)

    @cached_property
    def item_words(self) -> Hashes:
        """The first word of each."""
        return self.tokens.words.take(self.items.firsts[:-1])

    @cached_property
    def item_offsets(self) -> tuple[Indices, Indices, Indices]:
        """The note, start and end of every item."""
        return self.locate(self.items.firsts[:-1], self.items.firsts[1:])

    @cached_property
    def _window_table(self) -> Indices:
        return np.fromiter(chain.from_iterable(self.windows), np.intp).reshape(-1, 3).T

    def where(self, item: int) -> tuple[int, int, int]:
        """An item's note, start and end."""
        notes, starts, ends = self.item_offsets
        return notes.item(item), starts.item(item), ends.item(item)

    def text_of(self, item: int) -> str:
        note, start, end = self.where(item)
        return self.texts[note][start:end]

    def structure(self, note: int) -> Structure:
        if note not in self.structures:
            self.structures[note] = Structure(self.texts[note])
        return self.structures[note]

    def place(self, item: int) -> Place:
        """Where an item stands in its note's structure."""
        if item not in self._places:
            note, start, _ = self.where(item)
            self._places[item] = self.structure(note).place(start)
        return self._places[item]

    def in_tables(self, items: Indices) -> list[int]:
        """Those of the items whose block has a table."""
        notes, starts, _ = (column.take(items).tolist() for column in self.item_offsets)
        found = zip(items.tolist(), notes, starts, strict=True)
        return [item for item, note, start in found if self.structure(note).has_table_at(start)]

    def items_between(self, near: int, start: int, end: int) -> range:
        """The items that start between two offsets, in the window of the item `near`."""
        at = self.tokens.starts.item(self.items.firsts.item(near))
        window = self.origins.searchsorted(at, "right") - 1
        _, first, last = self.windows[window]
        shift = self.origins.item(window) - first
        bounds = (min(max(offset, first), last) + shift for offset in (start, end))
        return range(*(self._item_starts.searchsorted(bound) for bound in bounds))

    @cached_property
    def _item_starts(self) -> Indices:
        return self.tokens.starts.take(self.items.firsts[:-1])

    def find(self, phrases: tuple[str, ...]) -> list[range]:
        """The items under each occurrence of these phrases."""
        if not phrases:
            return []
        found = _phrase_regex(phrases).finditer(self.tokens.buffer.tobytes().decode("latin-1"))
        starts = self._item_starts
        return [
            range(starts.searchsorted(m.start(), "right") - 1, starts.searchsorted(m.end())) for m in found
        ]

    def token_ranges(self) -> tuple[Indices, Indices]:
        """Each window's first token, and the one after its last."""
        _, starts, ends = self._window_table
        token_starts = self.tokens.starts
        return token_starts.searchsorted(self.origins), token_starts.searchsorted(
            self.origins + ends - starts
        )

    def locate(self, firsts: Indices, stops: Indices) -> tuple[Indices, Indices, Indices]:
        """The note, start and end of runs of tokens."""
        notes, window_starts, _ = self._window_table
        if not len(notes):
            return notes, notes, notes
        starts = self.tokens.starts[firsts]
        windows = self.origins.searchsorted(starts, "right") - 1
        shifts = window_starts[windows] - self.origins[windows]
        return notes[windows], starts + shifts, self.tokens.ends[stops - 1] + shifts

    def locate_stored(self, firsts: Indices, stops: Indices) -> tuple[Indices, Indices, Indices]:
        notes, starts, ends = self.locate(firsts, stops)
        for i in self._in_views(notes):
            starts[i], ends[i] = self.views[notes.item(i)].to_stored(starts.item(i), ends.item(i))
        return notes, starts, ends

    def cover(self, notes: Indices, starts: Indices, ends: Indices) -> tuple[Indices, Indices]:
        """The runs of tokens under stored spans. A run is empty where no window holds the whole span."""
        if not self.windows:
            return np.zeros_like(notes), np.zeros_like(notes)
        starts, ends = starts.copy(), ends.copy()
        for i in self._in_views(notes):
            starts[i], ends[i] = self.views[notes.item(i)].to_plain(starts.item(i), ends.item(i))
        window_notes, window_starts, window_ends = self._window_table
        windows = ((window_notes << 32) + window_starts).searchsorted((notes << 32) + starts, "right") - 1
        inside = (windows >= 0) & (window_notes[windows] == notes) & (ends <= window_ends[windows])
        shifts = self.origins[windows] - window_starts[windows]
        firsts = self.tokens.ends.searchsorted(starts + shifts, "right")
        return firsts * inside, self.tokens.starts.searchsorted(ends + shifts) * inside

    def _in_views(self, notes: Indices) -> list[int]:
        return [i for i, note in enumerate(notes.tolist()) if note in self.views] if self.views else []


@lru_cache(maxsize=64)
def _phrase_regex(phrases: tuple[str, ...]) -> re.Pattern[str]:
    folded = tuple(fold(phrase).decode("latin-1") for phrase in phrases)
    return re.compile(any_phrase(folded), re.IGNORECASE | re.ASCII)
