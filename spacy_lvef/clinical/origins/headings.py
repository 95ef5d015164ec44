"""The study that a value's place in the note's structure names: a heading, a column or a row."""

from ...rules.wordings import Mark, Wordings
from ...text.structure import Heading, Place, Reach
from ...text.tables import Row
from .ties import REACH, ToldStudy, Value, needs_anchor

LONGEST_LABEL = 40  # characters in a cell or a label that only names something
_MOST_ROWS = 30
_ABOVE = (Reach.PARENT, Reach.BLOCK, Reach.EARLIER)


class Headings:
    """For one note. `written` is its plain text, and `text` is that in lower case."""

    def __init__(self, written: str, text: str, wordings: Wordings) -> None:
        self.written, self.text, self.wordings = written, text, wordings
        self._named: dict[int, ToldStudy] = {}

    def is_under(self, means: str, place: Place, farthest: Reach = Reach.BLOCK) -> bool:
        for heading in place.headings:
            if heading.reach <= farthest and means in self.wordings.of_heading(heading.text):
                return True
        return False

    def study_in_table(self, place: Place, told: ToldStudy | None) -> ToldStudy | None:
        """A column with a date or a method in its header, or else a row with one date."""
        if not (row := place.row) or not (row.table.headers or len(row.table.rows) > 1):
            return None
        in_row = told if told and told.end >= row.start else None
        columns = [self._named_by(h.text, h.start) for h in place.headings if h.reach is Reach.COLUMN]
        if not any(cell.date for cell in columns):
            columns += self._named_above(row, place.column)
        others = (cell for at, cell in enumerate(row.cells) if at != place.column)
        beside = [self._named_by(cell.text, cell.start) for cell in others if len(cell.text) < LONGEST_LABEL]
        dates = [cell for cell in beside if cell.date]
        if in_row and in_row.date and [cell.date for cell in dates] != [in_row.date]:
            return None  # the value's own cell dates it
        dated = next((cell for cell in (*columns, *(dates if len(dates) == 1 else ())) if cell.date), None)
        named = next((cell for cell in (in_row, *columns, *beside) if cell and cell.method), None)
        if dated is None:
            return named if named in columns else None
        if named and named.method != dated.method:
            dated = ToldStudy(dated.end, named.method, named.technique, dated.date, dated.date_source)
        cell = row.cells[place.column].text
        is_an_event = len(cell) > LONGEST_LABEL or "background" in self.wordings.of_heading(cell)
        if is_an_event and not dated.method and dated not in columns:
            dated.date_source = "episode"  # the day on which a problem was listed, or a treatment begun
        dated.date_source = "table" if dated.date_source == "text" else dated.date_source
        return dated

    def _named_above(self, row: Row, column: int) -> list[ToldStudy]:
        """A column's cells in the rows that give each column's date or method."""
        if not column:
            return []
        above = (other for other in row.table.rows[:_MOST_ROWS] if other.start < row.start)
        cells = [
            other.cells[column]
            for other in above
            if len(other.cells) == len(row.cells)
            and self.wordings["names_studies"].fullmatch(other.cells[0].text.lower())
        ]
        return [self._named_by(cell.text, cell.start) for cell in reversed(cells)]

    def technique_in_table(self, place: Place) -> Mark | None:
        for cell in place.headings if place.row else ():
            if cell.reach <= Reach.ROW:
                marks = self.wordings.scan(self.text, cell.start, cell.start + len(cell.text))
                if technique := next((mark for mark in marks if mark.means == "technique"), None):
                    return technique
        return None

    def complete(self, value: Value, told: ToldStudy | None, since: int) -> ToldStudy | None:
        """What is told beside a value, with what it lacks from the nearest heading that names a study."""
        if (above := self._study_above(value, since)) is None:
            return told
        if told and told.date:
            told.method, told.technique = above.method, above.technique
        elif told is None or told.method in (None, above.method):
            return above
        elif not above.method:
            told.take_date(above)
        return told

    def _study_above(self, value: Value, since: int) -> ToldStudy | None:
        for heading in value.place.headings:
            if heading.reach not in _ABOVE:
                continue
            if heading.start < since or "new_subject" in self.wordings.of_heading(heading.text):
                break
            if "%" in heading.text:  # its study has its own value
                continue
            above = self._named_by(heading.text, heading.start)
            is_only_a_date = above.date and above.date[1] - above.date[0] > len(heading.text) - 4
            if (
                above.method
                or is_only_a_date
                or (above.date and self.wordings["dated_tests"].search(heading.text.lower()))
            ):
                return above if self._reaches(heading, value) else None
            if (
                above.date
                and heading.reach is not Reach.EARLIER
                and self.wordings["results"].search(heading.text.lower())
            ):
                above.date_source = "episode"
                return above
        return None

    def _reaches(self, heading: Heading, value: Value) -> bool:
        if heading.reach is not Reach.EARLIER and heading.text.endswith(":"):
            return True
        start = max(heading.start + len(heading.text), value.start - 4 * REACH)
        leaves = ("new_subject", "leaves_date") if heading.reach is Reach.EARLIER else ("new_subject",)
        return not any(self.wordings[means].search(self.text, start, value.start) for means in leaves)

    def _named_by(self, words: str, near: int) -> ToldStudy:
        """What a heading or a cell says of a study, which may be nothing."""
        if near not in self._named:
            start = max(self.written.find(words, near, near + REACH), near)
            told = self._named[near] = ToldStudy(start)
            for mark in self.wordings.scan(self.text, start, start + len(words)):
                if not needs_anchor(self.text, mark):
                    told.note(mark)
        return self._named[near]
