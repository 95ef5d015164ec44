"""Some warehouses save each line end as two spaces, which then look like the gaps between columns.

A table's columns still line up once its rows are parted at the right gaps. Elsewhere, the words on each side
of a gap tell what it was.
"""

import re
from enum import Enum, auto
from itertools import accumulate

from .spacing import ITEM
from .view import PlainView

_GAP = re.compile(r"(  +)")
_LONGEST_CELL, _LONGEST_HEADING, _LONGEST_ITEM, _LONGEST_ROW = 24, 45, 90, 135
_MOST_CELLS = 10
_DEEPEST_INDENT = 10
_DATE = re.compile(
    r"\d\d?[/-]\d\d?[/-]\d+|\d\d?/\d{4}|(?:19|2[01])\d\d(?:-\d\d?-\d\d?)?|\d\d?[ -]\w{3}[ -]\d{2,4}"
)
_FIGURE = re.compile(r"[-+(\[<>≤≥~= ]*\.?\d(?!D)|%$|\(|(?:[mc]m|m[lL]|[HL]|-+)$")


class _Kind(Enum):
    ITEM = auto()
    DATE = auto()
    FIGURE = auto()  # or its unit or flag
    NAME = auto()  # a few words
    TEXT = auto()


def restore_lines(view: PlainView) -> None:
    text = view.text
    if text.find("\n", 0, len(text.rstrip())) >= 0 or "  " not in text:
        return
    if text.count("  ") > text.count(".  ") + text.count(":  "):  # or else they are a typist's
        view.text = _Pieces(text).in_lines()


def _kind(piece: str) -> _Kind:
    if ITEM.match(piece):
        return _Kind.ITEM
    if len(piece) > _LONGEST_CELL:
        return _Kind.TEXT
    if _DATE.fullmatch(piece):
        return _Kind.DATE
    return _Kind.FIGURE if _FIGURE.match(piece) else _Kind.TEXT if ":" in piece else _Kind.NAME


class _Pieces:
    """The text between its gaps. Each piece has a start, a kind, and the width of the gap before it."""

    def __init__(self, text: str) -> None:
        parts = _GAP.split(text)
        self.texts = parts[::2]
        self.starts = list(accumulate(map(len, parts), initial=0))[::2]
        self.kinds = [*map(_kind, self.texts), _Kind.TEXT]
        self.gaps = [0, *map(len, parts[1::2]), 0]
        # Of the line so far: where it starts, its first piece, and that piece's indentation.
        self.margin = self.first = self.indent = 0
        self.columns: set[int] = set()
        self.columns_above: set[int] = set()

    def in_lines(self) -> str:
        written = [self.texts[0]]
        for i in range(1, len(self.texts)):
            ends = self._line_ends(i) if self.texts[i - 1] else 0
            # The first of each two spaces stays, so that no offset moves.
            written += " \n" * ends, " " * (self.gaps[i] - 2 * ends), self.texts[i]
            if ends:
                self.indent = self.gaps[i] - 2 * ends
                self.margin, self.first = self.starts[i] - self.indent, i
                self.columns_above = set() if ends > 1 else self.columns or self.columns_above
                self.columns = set()
            else:
                self.columns |= self._edges(i, self.margin)
        return "".join(written)

    def _edges(self, i: int, margin: int) -> set[int]:
        """The column in which a piece starts and, negated, that in which a figure ends."""
        start = self.starts[i] - margin
        return {start, -start - len(self.texts[i])} if self.kinds[i] is _Kind.FIGURE else {start}

    def _cells_in_line(self, i: int, columns: set[int]) -> int:
        """If a line began at this piece's gap, how many of the next pieces would stand in these columns."""
        margin = self.starts[i] - self.gaps[i] + 2
        cells = 0
        for j in range(i if self.gaps[i] > 6 else i + 1, min(i + _MOST_CELLS, len(self.texts))):
            if not columns & self._edges(j, margin):
                break
            cells += 1
        return cells

    def _heads_column(self, i: int) -> bool:
        """Whether a line that begins soon after has a piece below this one."""
        last = min(i + _MOST_CELLS, len(self.texts))
        row = next((j for j in range(i + 1, last) if self.gaps[j] in (2, 2 + self.indent)), last)
        start = self.starts[i] - self.margin + self.starts[row - 1] + len(self.texts[row - 1]) + 2
        return any(
            self.starts[j] == start
            or (self.kinds[j] is _Kind.FIGURE and -2 <= self.starts[j] - start < min(len(self.texts[i]), 8))
            for j in range(row + 1, min(row + _MOST_CELLS, len(self.texts)))
        )

    def _line_ends(self, i: int) -> int:
        gap, kind = self.gaps[i], self.kinds[i]
        if (between_cells := self._in_ruled_table(i)) is not None:
            return between_cells
        is_figure = kind in (_Kind.DATE, _Kind.FIGURE)
        in_column = bool(self.columns_above & self._edges(i, self.margin))
        below = self._cells_in_line(i, self.columns)
        if in_column and (gap > 2 or is_figure) and below < 2:
            return 0
        if below > (gap > 4 or (gap > 2 and is_figure)):
            return 1
        is_indented_alike = self.indent and gap == 2 + self.indent and kind is self.kinds[self.first]
        if is_indented_alike and not is_figure and not self._is_heading(i):
            return 1
        may_be_header = gap > 2 and self.starts[i] - self.margin < _LONGEST_ROW
        follows_prose = self.kinds[i - 1] is _Kind.TEXT and self.texts[i - 1].endswith(".")
        if may_be_header and not follows_prose and self._heads_column(i):
            return 0
        return self._before_figure(i) if is_figure else self._before_words(i)

    def _in_ruled_table(self, i: int) -> int | None:
        """Where tabs or bars part the cells, they tell a row's end from a cell's padding."""
        before, after = self.texts[i - 1 : i + 1]
        if after.startswith("|") and not before.endswith("|"):
            return 0 if any("|" in piece for piece in self.texts[max(self.first, i - 2) : i]) else None
        return 1 if self.gaps[i] == 2 and "\t" in before and "\t" in after else None

    def _before_figure(self, i: int) -> int:
        before, kind, further = self.kinds[i - 1 : i + 2]
        if kind is _Kind.DATE and _Kind.DATE not in (before, further) and self._opens_dated_line(i):
            return 1
        if self.gaps[i] > 4:
            return 0
        if self.texts[i - 1].endswith("."):
            return self.gaps[i] // 2
        opens_dated_row = kind is _Kind.DATE and before is not _Kind.DATE and further is _Kind.FIGURE
        return (self.gaps[i] == 2 and before is _Kind.TEXT and kind is _Kind.DATE) or (
            self.gaps[i] <= 3 and opens_dated_row
        )

    def _opens_dated_line(self, i: int) -> bool:
        """Whether a date stands first under a heading, or like the one that opened this line."""
        if self.kinds[self.first] is _Kind.DATE:
            return self.gaps[i] == 2 + self.indent
        return self.first == i - 1 and self.gaps[i] <= 6 and self.texts[i - 1].endswith(":")

    def _before_words(self, i: int) -> int:
        gap, (before, kind, further) = self.gaps[i], self.kinds[i - 1 : i + 2]
        ends_sentence = self.texts[i - 1].endswith((".", "!", "?"))
        opens_line = self.first == i - 1
        if gap == 2:
            return not (opens_line and before in (_Kind.DATE, _Kind.FIGURE))
        if gap == 4:
            return self._at_gap_of_four(i)
        if ends_sentence or gap == 2 + self.indent:
            return 1
        if kind is _Kind.ITEM:
            return before is not _Kind.ITEM or self.texts[i][0] not in "[(☐☒"  # boxes share a line
        if kind is _Kind.TEXT:
            follows_heading = opens_line and self.texts[i - 1].endswith(":")
            return gap < 9 and (follows_heading or len(self.texts[i - 1]) > _LONGEST_HEADING)
        names_row = further is _Kind.FIGURE and self.kinds[self.first] is not _Kind.DATE
        return names_row and (gap == 3 or (gap <= _DEEPEST_INDENT and not opens_line))

    def _at_gap_of_four(self, i: int) -> int:
        """A blank line, a line that is indented by two, or a column."""
        text, kind, next_gap = self.texts[i], self.kinds[i], self.gaps[i + 1]
        is_alone = self.first == i - 1
        is_header_cell = kind is self.kinds[i - 1] is self.kinds[self.first] is _Kind.NAME and not is_alone
        if is_header_cell and self.kinds[i + 1] is not _Kind.FIGURE and not self.texts[i - 1].endswith("."):
            return 0
        if self._is_heading(i) or len(text) > _LONGEST_ROW:
            return 2
        if text[:1].islower() and kind is _Kind.TEXT:
            return 1
        if self.indent == 2 or kind is _Kind.ITEM or (is_alone and self._is_heading(i - 1)):
            return 2 if next_gap == 2 and not self.texts[i - 1].endswith(":") else 1
        if is_alone and self.kinds[i - 1] in (_Kind.DATE, _Kind.FIGURE):
            return 0
        if kind is _Kind.NAME and self.kinds[i + 1] is _Kind.FIGURE:  # a row that no header comes before
            return 1 if not self.texts[i - 1].endswith(".") else 2
        starts_list = self.gaps[i + 1 : i + 3] == [4, 4] and not self._is_heading(i + 1)
        return 1 if starts_list and max(map(len, self.texts[i - 1 : i + 2])) < _LONGEST_ITEM else 2

    def _is_heading(self, i: int) -> bool:
        text = self.texts[i]
        if self.gaps[i + 1] > 6 or len(text) > _LONGEST_HEADING or self.kinds[i] is _Kind.ITEM:
            return False
        if self.kinds[i + 1] is _Kind.FIGURE:
            return False
        return text.endswith(":") or not re.search(r"[\d:,]|\.$", text)
