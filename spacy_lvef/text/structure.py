"""A note's structure: its title, blocks, headings, lists, tables and tick boxes.

What a number means is often settled far from it. Blocks are read only when a place in them is asked
about, and once, so the work is linear and most of a note costs nothing.
"""

import re
from bisect import bisect_right
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from .boxes import has_box, is_ticked
from .tables import Row, find_rows, has_gap

_BLANK_LINES = re.compile(r"\n(?:[ \t]*\n)+")
_LINE = re.compile(
    r"(?P<indent>[ \t]*)(?P<mark>[-*•●◦▪#>]+ *(?=\D)|\(?(?:\d\d?|[a-z])[.)] +"
    r"|(?:\[.{0,3}\]|\(.?\)|[☐☒☑□]) *)?"
    r"(?:(?=[^:%\n]{1,62}+:)(?P<label>[^\W_][^:%\n]{0,60}?) ?:(?!\d\d\b(?![%-])))?"
)
_LONGEST_LABEL = 49
_LABEL = re.compile(
    r"[ \t](?:(?<=[.;, ] )|(?<=\t))"
    rf"([^\W\d_](?:[^:.;,%\s]| (?! )){{0,{_LONGEST_LABEL - 1}}}+):(?!\d\d\b(?![%-]))"
)
_TITLE = re.compile(r"\s{0,200}((?:[^\n]{1,100}(?:\n\s{0,40}|\Z)){1,3}|[^\n.]{0,80})")
_FIGURE = re.compile(r".\d(?![dD]\b)")
_LONE_FIGURE = re.compile(r"\s*[-<>]?[\d.]+ ?\S{0,8}\s*")
_DECORATION = " \t-=_*#~:"
_LONGEST_HEADING = 70
_LONGEST_LEAD_IN = 120  # characters kept of a line that others hang from
_WRAPPED_FROM = 50  # no shorter line was wrapped
_LABEL_REACH = 500
_MOST_PARENTS = 4
_BLOCKS_BACK = 12
_LONG_BLOCK = 800  # characters; it is quicker to look for boxes near each place than in all of one


class Reach(IntEnum):
    """How a heading stands to a place, from the closest."""

    COLUMN = 0  # the header above its cell
    ROW = 1  # the first cell of its row
    LINE = 2  # a `Label:` earlier in its line
    PARENT = 3  # a line that its own is indented or listed under
    SIBLING = 4  # the last `Label: text` line above it in its block
    BLOCK = 5  # the heading of its block
    EARLIER = 6  # the heading of an earlier block
    TITLE = 7  # the note's first lines


@dataclass(slots=True)
class Heading:
    text: str
    reach: Reach
    start: int


@dataclass(slots=True)
class Place:
    """What the structure says of one offset. `line` takes in the lines that only wrap it."""

    headings: tuple[Heading, ...]  # nearest first
    line: tuple[int, int]
    block: tuple[int, int]
    is_item: bool  # of a list
    is_ticked: bool | None  # None outside any option
    row: Row | None
    column: int


@dataclass(slots=True)
class _Line:
    start: int
    is_item: bool
    label: Heading | None
    above: tuple[Heading, ...]


class _Block(NamedTuple):
    starts: list[int]  # of its lines, and its end
    lines: list[_Line]
    rows: dict[int, Row]
    may_have_options: bool


class Structure:
    """Of a plain view's text. A block is a run of lines with no blank one."""

    def __init__(self, text: str) -> None:
        self.text = text
        gaps = [gap.span() for gap in _BLANK_LINES.finditer(text)]
        self._starts = [0, *(end for _, end in gaps)]
        self._ends = [*(start for start, _ in gaps), len(text)]
        self._blocks: dict[int, _Block] = {}

    @cached_property
    def title(self) -> Heading:
        found = _TITLE.match(self.text)
        assert found  # it matches an empty text too
        return Heading(found[1].rstrip(), Reach.TITLE, found.start(1))

    def place(self, offset: int) -> Place:
        number = bisect_right(self._starts, offset) - 1
        starts, lines, rows, may_have_options = self._block(number)
        at = min(bisect_right(starts, offset), len(lines)) - 1
        line, end = lines[at], starts[at + 1] - 1
        headings, column = [], 0
        if row := rows.get(line.start):
            column = row.column_at(offset)
            headings += [Heading(cell.text, Reach.COLUMN, cell.start) for cell in row.headers_of(column)]
            if column:
                headings.append(Heading(row.cells[0].text, Reach.ROW, row.cells[0].start))
        headings += self._labels(line, offset)
        return Place(
            (*headings, *line.above),
            (line.start, end),
            (self._starts[number], self._ends[number]),
            line.is_item,
            is_ticked(self.text, line.start, end, offset) if may_have_options else None,
            row,
            column,
        )

    def has_table_at(self, offset: int) -> bool:
        """Whether its block has any row."""
        return bool(self._block(bisect_right(self._starts, offset) - 1).rows)

    def _block(self, number: int) -> _Block:
        if number not in self._blocks:
            self._blocks[number] = self._read_block(number)
        return self._blocks[number]

    def _labels(self, line: _Line, offset: int) -> list[Heading]:
        """Transcribed notes run many sections into one line."""
        own = line.label if line.label and line.label.start + len(line.label.text) < offset else None
        first = max(own.start + len(own.text) + 1 if own else line.start, offset - _LABEL_REACH)
        labels = [own] if own else []
        while (colon := self.text.find(":", first, offset)) >= 0:
            near = max(first, colon - _LONGEST_LABEL) - 1, min(colon + len(":00%"), offset)
            if (label := _LABEL.search(self.text, *near)) and label.end(1) == colon:
                labels.append(Heading(label[1], Reach.LINE, label.start(1)))
            first = colon + 1
        return labels[::-1]

    def _read_block(self, number: int) -> _Block:
        start = self._starts[number]
        block, numbered = self.text[start : self._ends[number]], []
        for text in block.split("\n"):
            numbered.append((start, text))
            start += len(text) + 1
        rows = find_rows(numbered) if has_gap(block) else {}
        lines = _read_lines(numbered, rows, (*self._earlier_headings(number), self.title))
        may_have_options = len(block) > _LONG_BLOCK or has_box(block)
        return _Block([*(line.start for line in lines), start], lines, rows, may_have_options)

    def _earlier_headings(self, number: int) -> list[Heading]:
        """One that stands alone just above is the block's own."""
        found: list[Heading] = []
        for earlier in range(number - 1, max(number - _BLOCKS_BACK, 0) - 1, -1):
            start, end = self._starts[earlier], self._ends[earlier]
            first, _, rest = self.text[start : min(end, start + 2 * _LONGEST_LEAD_IN)].partition("\n")
            if _is_heading(first, opens_block=True):
                is_own = earlier == number - 1 and not rest.strip(_DECORATION)
                name, at = _undecorated(first, start + len(first))
                found.append(Heading(name, Reach.BLOCK if is_own else Reach.EARLIER, at))
                if len(found) == 2:
                    break
        return found


def _read_lines(
    numbered: list[tuple[int, str]], rows: dict[int, Row], outer: tuple[Heading, ...]
) -> list[_Line]:
    lines: list[_Line] = []
    parents: list[tuple[int, tuple[Heading, ...]]] = []  # each one's depth, and it with its own parents
    sibling: tuple[Heading, ...] = ()
    previous, sibling_depth = "", 0
    for (start, text), (_, following) in pairwise([*numbered, (0, "")]):
        parts = _LINE.match(text)
        assert parts  # every part is optional
        indent, mark, label = parts.groups()
        is_row = start in rows
        wraps = len(previous) >= _WRAPPED_FROM and not mark and not is_row and not previous.endswith(":")
        if wraps and (text.lstrip()[:1].islower() or not (label or _is_heading(text, opens_block=False))):
            previous = text.rstrip()
            continue
        depth = 2 * len(indent.expandtabs(4)) + bool(mark)
        while parents and parents[-1][0] >= depth:
            parents.pop()
        if depth < sibling_depth:
            sibling = ()
        own = Heading(label, Reach.LINE, start + parts.start("label")) if label else None
        hung_from = parents[-1][1] if parents else ()
        lines.append(_Line(start, bool(mark), own, hung_from + sibling + outer))
        name, name_start = _undecorated(text[parts.end("mark") if mark else 0 :], start + len(text))
        if not name:
            previous = ""
            continue
        is_alone = (
            not is_row and (not mark or name.isupper()) and _is_heading(text, len(lines) == 1 and not mark)
        )
        is_alone = is_alone and not (label and _LONE_FIGURE.fullmatch(following))  # `EDV:` over `151 ml`
        if is_alone or (label and not mark and len(lines) == 1 and start):  # a paragraph's run-in heading
            opening = (
                _with_reach(own, Reach.BLOCK)
                if own and not is_alone
                else Heading(name, Reach.BLOCK, name_start)
            )
            outer = (opening, *[_with_reach(heading, Reach.EARLIER) for heading in outer[:-1][:2]], outer[-1])
            sibling = ()
        elif own and not mark and (not sibling or depth <= sibling_depth):
            sibling, sibling_depth = (_with_reach(own, Reach.SIBLING),), depth
        parent = Heading(name[:_LONGEST_LEAD_IN], Reach.PARENT, name_start)
        parents.append((depth, (parent, *hung_from[: _MOST_PARENTS - 1])))
        previous = "" if is_row else text.rstrip()
    return lines


def _undecorated(text: str, end: int) -> tuple[str, int]:
    """The text without the stars and rules around it, and where that starts."""
    rest = text.lstrip(_DECORATION)
    return rest.rstrip(_DECORATION), end - len(rest)


def _with_reach(heading: Heading, reach: Reach) -> Heading:
    return Heading(heading.text, reach, heading.start)


def _is_heading(line: str, opens_block: bool) -> bool:
    """Whether the line only names what follows it."""
    line = line.strip()
    if line.endswith(":"):
        return len(line) <= _LONGEST_LEAD_IN
    if not 1 < len(line) <= _LONGEST_HEADING or line[-1] in ".,;" or "%" in line or ": " in line:
        return False
    if has_gap(line):
        return False
    line = line.partition("(")[0].strip() or line
    is_name = (
        line.count(" ") < (5 if line.isupper() else 3) and line[0].isupper() and not _FIGURE.search(line)
    )
    return opens_block or is_name
