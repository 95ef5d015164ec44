"""The rules that read a note's structure: its title, headings, table headers and tick boxes."""

from collections.abc import Iterator
from functools import lru_cache

from ..text.search import WORD_END, Openings
from ..text.structure import Heading, Reach
from .grammar import Grammar
from .needles import Needles
from .passages import Passages
from .rule import Rule

_NEVER_CLOSED = (Reach.COLUMN, Reach.ROW, Reach.PARENT, Reach.TITLE)
_CONTEXT = 400  # characters on each side that `unless` reads at most
_DEFINITION = 40  # characters
_CACHED = 4096


class Layout:
    """Get one with `layout_of`."""

    def __init__(self, grammar: Grammar) -> None:
        rules = grammar.book.of("layout")
        self._by_heading = [rule for rule in rules if rule.heading]
        self._needles = Needles([rule.heading_regex for rule in self._by_heading])
        self._by_reach = {
            reach: {n for n, r in enumerate(self._by_heading) if reach in r.reaches or _closes(r, reach)}
            for reach in Reach
        }
        self._by_box = [rule for rule in rules if rule.box]
        self._by_note = [rule for rule in rules for _ in rule.anywhere]
        self._defining = [rule for rule in rules if rule.defines]
        self._anywhere = Openings([phrase + WORD_END for rule in rules for phrase in rule.anywhere])
        self.named_by = lru_cache(_CACHED)(self._named_by)
        for rule in rules:
            with grammar.faults_of(rule.name):
                grammar.mask(rule.on or "RESULT"), grammar.symbol(rule.kind or "WORD")

    def _named_by(self, heading: str, reach: Reach) -> tuple[Rule, ...]:
        """The rules whose wording a heading has, of those that matter where it stands."""
        text, rules = " ".join(heading.lower().split()), self._by_heading
        numbers = sorted(self._needles.candidates(text) & self._by_reach[reach])
        return tuple([rules[n] for n in numbers if rules[n].heading_regex.search(text)])

    def rules_at(self, passages: Passages, item: int) -> Iterator[Rule]:
        """Those that hold at an item, nearest first.

        A heading may end the sections above it, but never a list or table that it stands in.
        """
        place = passages.place(item)
        if place.is_ticked is not None:
            box = "ticked" if place.is_ticked else "unticked"
            yield from (r for r in self._by_box if r.box == box and _fits(r, passages, item, place.line))
        is_closed = False
        for heading in place.headings:
            if not (rules := self.named_by(heading.text, heading.reach)):
                continue
            is_open = heading.reach in _NEVER_CLOSED or not is_closed
            for rule in rules:
                holds = heading.reach in rule.reaches and (
                    is_open
                    or rule.is_sites
                    or (rule.outlasts_labels and _lasts(rule, heading, passages, item))
                )
                if holds and _fits(rule, passages, item, place.line):
                    yield rule
                is_closed = is_closed or _closes(rule, heading.reach)

    def find_owners(self, passages: Passages) -> dict[int, Rule]:
        """The unqualified mentions that the structure gives to another chamber or organ."""
        owners = {}
        last_note, of_note, defined = -1, [], self._definitions(passages)
        for item in passages.items.places("[ANY_EF ANY_FUNCTION]").tolist():
            if (note := passages.where(item)[0]) != last_note:
                named = {number for _, number in self._anywhere.find(passages.texts[note])}
                last_note, of_note = note, [self._by_note[number] for number in sorted(named)]
                of_note += defined.get(note, ())
            found = [rule for rule in self.rules_at(passages, item) if rule.kind]
            found += [rule for rule in of_note if _fits(rule, passages, item, passages.place(item).block)]
            if found and not passages.grammar.mask("LEFT_SIDE")[passages.grammar.symbol(found[0].kind)]:
                owners[item] = found[0]
        return owners

    def _definitions(self, passages: Passages) -> dict[int, set[Rule]]:
        """By note, the rules whose kind of name it spells out before the letters in brackets."""
        found: dict[int, set[Rule]] = {}
        for match in passages.grammar["IN_BRACKETS"].finditer(passages.items.string):
            note, start, end = passages.where(match.start() + 1)
            text = passages.texts[note][max(start - _DEFINITION, 0) : end + 1].lower()
            found.setdefault(note, set()).update(r for r in self._defining if r.defines_regex.search(text))
        return found


@lru_cache(maxsize=8)
def layout_of(grammar: Grammar) -> Layout:
    return Layout(grammar)


def _closes(rule: Rule, reach: Reach) -> bool:
    return rule.ends_sections and reach not in _NEVER_CLOSED


def _lasts(rule: Rule, heading: Heading, passages: Passages, item: int) -> bool:
    """Whether it heads the item's block, and nothing since then is what `unless` names."""
    note, start, _ = passages.where(item)
    if heading.reach is not Reach.BLOCK or start - heading.start > 2 * _CONTEXT:
        return False
    return not rule.unless_regex.search(passages.texts[note][heading.start : start].lower())


def _fits(rule: Rule, passages: Passages, item: int, around: tuple[int, int]) -> bool:
    if not passages.items.is_a(rule.on or "RESULT", item):
        return False
    if not rule.unless:
        return True
    note, start, _ = passages.where(item)
    text = passages.texts[note][max(around[0], start - _CONTEXT) : min(around[1], start + _CONTEXT)]
    return not rule.unless_regex.search(text.lower())
