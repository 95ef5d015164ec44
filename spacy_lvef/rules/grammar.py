"""Compile the lexicon and the patterns. Both are data: lexicon.toml and patterns.toml say how they read.

Each token becomes one character, its symbol, so a pattern over words is an ordinary regular expression
over a string five times shorter than the text. Words that no rule tells apart share a symbol.
"""

import re
import tomllib
import zlib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import LvefError
from ..text.characters import DIGIT, EDGE, LETTER, NEWLINE
from ..text.tokens import Tokens, tokenize

Symbols = NDArray[np.uint16]

TERM_LABELS = ("LVEF", "LVSF", "QUAL")
_PART = re.compile(r"\(\?P<\w+>|\(\?<?[=!>]|\{[\d,]+\}|\[[^\]]*\]|\w+|\S")
_LITERAL = re.compile(r"(?<![<\w])[a-z]+\b")


@cache
def data(name: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text("utf-8"))


def as_string(symbols: Symbols) -> str:
    return symbols.astype("<u2", copy=False).tobytes().decode("utf-16-le")


class Grammar:
    """`terms` adds a site's own ways of writing an LVEF, an LVSF or a QUAL."""

    def __init__(self, terms: Mapping[str, Sequence[str]]) -> None:
        lexicon = data("lexicon")
        self._patterns = {name: text for group in data("patterns").values() for name, text in group.items()}
        self._compiled: dict[str, re.Pattern[str]] = {}
        self._choices: dict[str, list[re.Pattern[str]]] = {}
        self._masks: dict[str, NDArray[np.bool_]] = {}

        classes = {name: words.split() for name, words in lexicon["classes"].items()}
        literals = sorted({word for text in self._patterns.values() for word in _LITERAL.findall(text)})
        memberships: dict[int, list[str]] = defaultdict(list)  # by word hash; the lexicon's order is kept
        listed = [(word, name) for name, words in classes.items() for word in words]
        listed += [(word, word) for word in literals]
        for (word,), (_, name) in zip(_hashes([word for word, _ in listed]), listed, strict=True):
            memberships[word].append(name)
        typos = [(typo, word) for word in lexicon["often_misspelt"].split() for typo in _typos(word)]
        for (typo,), (word,) in zip(*(_hashes(words) for words in zip(*typos, strict=True)), strict=True):
            memberships.setdefault(typo, list(memberships[word]))
        self._add_terms(terms, memberships)

        made = [(name,) for name in lexicon["made"].split()]
        signatures = list(dict.fromkeys([*made, *map(tuple, memberships.values())]))
        self._members: dict[str, list[int]] = defaultdict(list)
        for symbol, signature in enumerate(signatures):
            for name in signature:
                self._members[name].append(symbol)
        symbol_of = {signature: symbol for symbol, signature in enumerate(signatures)}
        words = sorted(memberships)
        self._words = np.array(words, np.uint64)
        self._symbols = np.array([symbol_of[tuple(memberships[word])] for word in words], np.uint16)
        self._unlisted = np.full(8, self.symbol("SIGN"), np.uint16)
        self._unlisted[[LETTER, DIGIT, NEWLINE]] = [self.symbol(n) for n in ("WORD", "NUMBER", "BREAK")]
        # By name and not by number, so that saved weights outlive changes to the lexicon.
        first_names = (first if first.isupper() else "WORD" for first, *_ in signatures)
        self.class_hashes = np.array([zlib.crc32(name.encode()) for name in first_names], np.uint64)

    def symbols(self, tokens: Tokens) -> Symbols:
        places = self._words.searchsorted(tokens.words)
        listed = self._words.take(places, mode="clip") == tokens.words
        symbols = np.where(listed, self._symbols.take(places, mode="clip"), self._unlisted.take(tokens.kinds))
        symbols[tokens.head == EDGE] = self.symbol("EDGE")
        return symbols

    def symbol(self, name: str) -> int:
        """The symbol of a class that has only one."""
        (symbol,) = self._members[name]
        return symbol

    def mask(self, name: str) -> NDArray[np.bool_]:
        """For each symbol, whether it is in this class or set."""
        if name not in self._masks:
            self._masks[name] = np.zeros(len(self.class_hashes), bool)
            self._masks[name][self._set(name)] = True
        return self._masks[name]

    def __getitem__(self, name: str) -> re.Pattern[str]:
        if name not in self._compiled:
            self._compiled[name] = re.compile(self._expand(name), re.DOTALL)
        return self._compiled[name]

    def choices(self, name: str) -> list[re.Pattern[str]]:
        """A pattern's top-level alternatives. `re` finds each far faster alone, if it starts with a set."""
        if name not in self._choices:
            choices, depth = [""], 0
            for part in _PART.findall(self._patterns[name]):
                depth += (part[0] == "(") - (part == ")")
                if part == "|" and not depth:
                    choices.append("")
                else:
                    choices[-1] += self._expand_part(part)
            self._choices[name] = [re.compile(choice, re.DOTALL) for choice in choices]
        return self._choices[name]

    def _set(self, name: str) -> list[int]:
        if name in self._members:
            return self._members[name]
        text = name if name[0] == "[" else self._patterns[name].strip()
        symbols = {symbol for part in text.strip("[^]").split() for symbol in self._set(part)}
        return sorted(set(range(len(self.class_hashes))) - symbols if text[1] == "^" else symbols)

    def _expand(self, pattern: str) -> str:
        return "".join(map(self._expand_part, _PART.findall(pattern)))

    def _expand_part(self, part: str) -> str:
        if part in self._members or part[0] == "[":
            negated = part.startswith("[^")
            symbols = self._set(part.replace("^", ""))
            return f"[{'^' * negated}{re.escape(''.join(map(chr, symbols)))}]"
        if part[0].isalpha():
            return f"(?:{self._expand(self._patterns[part])})"
        return {"(": "(?:", "$": r"\Z"}.get(part, part)

    def _add_terms(self, terms: Mapping[str, Sequence[str]], memberships: dict[int, list[str]]) -> None:
        if unknown := set(terms) - set(TERM_LABELS):
            raise LvefError(f"Terms can be added for {', '.join(TERM_LABELS)}, not for {sorted(unknown)}.")
        firsts = ["NEVER"]
        for label in TERM_LABELS:
            phrases = sorted(_hashes(terms.get(label, ())), key=len, reverse=True)
            for word in {word for phrase in phrases for word in phrase}:
                memberships[word].append(f"term{word}")
            choices = [" ".join(f"term{word}" for word in phrase) for phrase in phrases if phrase]
            self._patterns[f"SITE_{label}"] = " | ".join(choices) or "NEVER"
            firsts += [choice.split()[0] for choice in choices]
        self._patterns["SITE_START"] = f"[{' '.join(firsts)}]"


def _hashes(phrases: Sequence[str]) -> list[list[int]]:
    tokens, origins = tokenize(phrases)
    real = tokens.head != EDGE
    words = tokens.words[real].tolist()
    firsts = [*tokens.starts[real].searchsorted(origins).tolist(), len(words)]
    return [words[firsts[i] : firsts[i + 1]] for i in range(len(phrases))]


def _typos(word: str) -> Iterator[str]:
    """The word with a letter after its first left out, doubled, swapped with the next, or scanned as l."""
    for i in range(1, len(word)):
        yield word[:i] + word[i + 1 :]
        yield word[: i + 1] + word[i:]
        yield word[:i] + "l" + word[i + 1 :]
        yield word[:i] + word[i : i + 2][::-1] + word[i + 2 :]
