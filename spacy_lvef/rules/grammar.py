"""Compile the lexicon and the patterns.

Each token becomes one character, its symbol, so a pattern over words is an ordinary regular expression
over a string five times shorter than the text. Words that no rule tells apart share a symbol.
"""

import re
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..errors import LvefError
from ..text.characters import DIGIT, EDGE, LETTER, NEWLINE, plain
from ..text.tokens import Tokens, tokenize
from .lexicon import listed_words, misspellings
from .rule import Rule
from .rulebook import Rulebook
from .site import TERM_LABELS, SiteRules
from .syntax import Outline, Outliner, alternatives, literals_of, units_of

Symbols = NDArray[np.intp]  # as an index of any other type is converted at each use

_UNLISTED = {LETTER: "WORD", DIGIT: "NUMBER", NEWLINE: "BREAK"}
_TERM_KINDS = {"LVEF": "LEFT_EF", "LVSF": "LEFT_FUNCTION", "QUAL": "LEVEL_WORDS"}


class Pattern(NamedTuple):
    regex: re.Pattern[str]
    fits: NDArray[np.bool_]  # [place, symbol], around the start of a match


def as_string(symbols: Symbols) -> str:
    return symbols.astype("<u2").tobytes().decode("utf-16-le")


class Grammar:
    """Our rules and a site's. `book` has both."""

    def __init__(self, ours: Rulebook, site: SiteRules) -> None:
        lexicon = ours.lexicon
        self._compiled: dict[str, re.Pattern[str]] = {}
        self._masks: dict[str, NDArray[np.bool_]] = {}
        self._sets: dict[str, frozenset[int]] = {}
        self._expanded: dict[str, str] = {}
        self._outlines: dict[str, Outline] = {}
        self._sources = {name: f"{stage}.toml, part {name}" for name, (stage, _) in ours.parts.items()}
        self._sources |= {rule.name: f"{rule.stage}.toml, rule {rule.name}" for rule in ours.rules}
        self._patterns = {name: text for name, (stage, text) in ours.parts.items() if stage != "studies"}
        self._patterns |= {rule.name: rule.pattern for rule in ours.rules if rule.pattern}

        listed = list(listed_words(lexicon))
        slips = misspellings(lexicon)
        self.grades = {word: grade for word, _, grade in listed if grade}
        self.grades |= {slip: self.grades[word] for slip, word in slips.items() if word in self.grades}
        self.grades |= {plain(phrase): grade for phrase, grade in site.grades.items()}

        classes: dict[int, list[str]] = defaultdict(list)  # by word hash; the lexicon's order is kept
        for (word,), (_, name, _) in zip(_hashes([word for word, *_ in listed]), listed, strict=True):
            classes[word].append(name)
        self._add_literals({word for text in self._patterns.values() for word in literals_of(text)}, classes)
        for (slip,), (word,) in zip(_hashes(list(slips)), _hashes(list(slips.values())), strict=True):
            classes.setdefault(slip, list(classes[word]))
        added = list(site.records())
        for label in TERM_LABELS:
            self._patterns[f"{label}_TERM"] = self._add_terms(lexicon["terms"].get(label, ()), classes)
            if terms := site.terms(label):
                name, pattern = f"site:terms.{label}", self._add_terms(terms, classes)
                added.append(
                    Rule(name, "phrases", "The site's term.", (), (), 1000, pattern, kind=_TERM_KINDS[label])
                )
        self._patterns |= {rule.name: rule.pattern for rule in added if rule.pattern}
        self.book = Rulebook(lexicon, ours.parts, (*ours.rules, *added))
        self._number_symbols(lexicon["made"].split(), classes)
        self._outliner = Outliner(len(self.class_names), self._outline)

    def symbols(self, tokens: Tokens) -> Symbols:
        places = self._words.searchsorted(tokens.words)
        listed = self._words.take(places, mode="clip") == tokens.words
        symbols = np.where(listed, self._symbols.take(places, mode="clip"), self._unlisted.take(tokens.kinds))
        symbols[tokens.head == EDGE] = self.symbol("EDGE")
        return symbols

    def symbol(self, name: str) -> int:
        """The first symbol of a class. A made class has its own."""
        return self._members[name][0]

    def mask(self, name: str) -> NDArray[np.bool_]:
        """For each symbol, whether it is in this class or set."""
        if name not in self._masks:
            self._masks[name] = np.zeros(len(self.class_names), bool)
            self._masks[name][list(self._set(name))] = True
        return self._masks[name]

    def __getitem__(self, name: str) -> re.Pattern[str]:
        if name not in self._compiled:
            with self.faults_of(name):
                self._compiled[name] = re.compile(self._expand_unit(name), re.DOTALL)
        return self._compiled[name]

    def pattern(self, name: str) -> Pattern:
        return Pattern(self[name], self._outliner.fits(self._outline(name)))

    def choices(self, name: str) -> list[Pattern]:
        """A pattern's top-level alternatives. Their matches may overlap, and each may have its own `it`."""
        with self.faults_of(name):
            return [
                Pattern(
                    re.compile("".join(map(self._expand_unit, choice)), re.DOTALL),
                    self._outliner.fits(self._outliner.of_units(choice)),
                )
                for choice in alternatives(units_of(self._patterns[name]))
            ]

    @contextmanager
    def faults_of(self, name: str) -> Iterator[None]:
        source = self._sources.get(name, f"The pattern {name}")
        try:
            yield
        except KeyError as error:
            raise LvefError(f"{source}: {error.args[0]} is not a class, set or part.") from None
        except RecursionError:
            raise LvefError(f"{source}: the pattern contains itself.") from None
        except re.error as error:
            raise LvefError(f"{source}: the pattern is malformed ({error.msg}).") from None

    def _set(self, name: str) -> frozenset[int]:
        if name in self._members:
            return frozenset(self._members[name])
        if name not in self._sets:
            text = name if name[0] == "[" else self._patterns[name].strip()
            symbols = frozenset().union(*map(self._set, text.strip("[^]").split()))
            self._sets[name] = self._everything - symbols if text[1] == "^" else symbols
        return self._sets[name]

    def _outline(self, unit: str) -> Outline:
        if unit not in self._outlines:
            if unit in self._patterns:
                self._outlines[unit] = self._outliner.of_units(units_of(self._patterns[unit]))
            else:
                is_set = unit in self._members or unit[0] == "["
                self._outlines[unit] = self._outliner.of_symbols(
                    self._set(unit) if is_set else self._everything
                )
        return self._outlines[unit]

    def _expand_unit(self, unit: str) -> str:
        if unit not in self._expanded:
            if unit in self._members or unit[0] == "[":
                expanded = _as_class(self._set(unit.replace("^", "")), negated=unit.startswith("[^"))
            elif unit[0].isalpha():
                with self.faults_of(unit) if unit in self._patterns else nullcontext():
                    expanded = f"(?:{''.join(map(self._expand_unit, units_of(self._patterns[unit])))})"
            else:
                expanded = {"(": "(?:", "$": r"\Z"}.get(unit, unit)
            self._expanded[unit] = expanded
        return self._expanded[unit]

    def _add_literals(self, words: set[str], classes: dict[int, list[str]]) -> None:
        """A word that only a pattern names is still a WORD to all the others."""
        for (word,), name in zip(_hashes(sorted(words)), sorted(words), strict=True):
            classes.setdefault(word, ["WORD"]).append(name)

    def _add_terms(self, terms: Sequence[str], classes: dict[int, list[str]]) -> str:
        """A pattern for these phrases."""
        kinds = tokenize(terms)[0]
        kind_of = dict(zip(kinds.words.tolist(), kinds.kinds.tolist(), strict=True))
        phrases = sorted(filter(None, _hashes(terms)), key=len, reverse=True)
        for word in dict.fromkeys(word for phrase in phrases for word in phrase):
            classes.setdefault(word, [_UNLISTED.get(kind_of[word], "SIGN")]).append(f"term{word}")
        return " | ".join(" ".join(f"term{word}" for word in phrase) for phrase in phrases) or "NEVER"

    def _number_symbols(self, made: list[str], classes: dict[int, list[str]]) -> None:
        signatures = list(dict.fromkeys([*((name,) for name in made), *map(tuple, classes.values())]))
        members: dict[str, list[int]] = defaultdict(list)
        for symbol, signature in enumerate(signatures):
            for name in signature:
                members[name].append(symbol)
        self._members, self._everything = dict(members), frozenset(range(len(signatures)))
        symbol_of = {signature: symbol for symbol, signature in enumerate(signatures)}
        words = sorted(classes)
        self._words = np.array(words, np.uint64)
        self._symbols = np.array([symbol_of[tuple(classes[word])] for word in words], np.intp)
        self._unlisted = np.array([self.symbol(_UNLISTED.get(kind, "SIGN")) for kind in range(8)], np.intp)
        # By name and not by number, so that saved weights outlive changes to the lexicon.
        self.class_names = [first for first, *_ in signatures]
        self.class_hashes = np.array([zlib.crc32(name.encode()) for name in self.class_names], np.uint64)


def _as_class(symbols: frozenset[int], negated: bool = False) -> str:
    """In ranges, which `re` compiles faster."""
    firsts = sorted(symbol for symbol in symbols if symbol - 1 not in symbols)
    lasts = sorted(symbol for symbol in symbols if symbol + 1 not in symbols)
    runs = (dict.fromkeys(map(chr, ends)) for ends in zip(firsts, lasts, strict=True))
    return f"[{'^' * negated}{''.join('-'.join(map(re.escape, run)) for run in runs)}]"


def _hashes(phrases: Sequence[str]) -> list[list[int]]:
    tokens, origins = tokenize(phrases)
    real = tokens.head != EDGE
    words = tokens.words[real].tolist()
    firsts = [*tokens.starts[real].searchsorted(origins).tolist(), len(words)]
    return [words[firsts[i] : firsts[i + 1]] for i in range(len(phrases))]
