"""What is shown of a note has no markup."""

from spacy_lvef.clinical.records import Measurement, Result, Span, Summary
from spacy_lvef.io.rows import MEASUREMENT, NOTE, tabulate
from spacy_lvef.io.snippets import snippet_pieces

NOTE_TEXT = '<p>Echo today.</p><p style="width:25%">LV<b>EF</b> <i>40</i>&ndash;45%, as before.</p>'


def span(source):
    return NOTE_TEXT.index(source), NOTE_TEXT.index(source) + len(source), source


VALUE = Measurement(*span("40</i>&ndash;45%"), "QUANT", mention=Span(*span("LV<b>EF"), "LVEF"))
RESULT = Result((VALUE,), (VALUE,), Summary(current=VALUE, lowest=VALUE))
SNIPPET = "Echo today. LVEF 40–45%, as before."


def test_a_row_shows_plain_text_and_keeps_the_stored_offsets():
    _, (cells,) = tabulate([NOTE_TEXT], [RESULT], per_note=False)
    row = dict(zip(MEASUREMENT, cells, strict=True))
    assert (row["value"], row["mention"], row["snippet"]) == ("40–45%", "LVEF", SNIPPET)
    assert NOTE_TEXT[row["start"] : row["end"]] == VALUE.text


def test_a_notes_row_shows_plain_text():
    _, (cells,) = tabulate([NOTE_TEXT], [RESULT], per_note=True)
    row = dict(zip(NOTE, cells, strict=True))
    assert (row["current_value"], row["lowest_value"], row["current_snippet"]) == (
        "40–45%",
        "40–45%",
        SNIPPET,
    )


def test_a_page_marks_the_plain_value_and_mention():
    pieces = snippet_pieces(NOTE_TEXT, VALUE)
    assert [piece for piece in pieces if piece[0] != "span"] == [("b", "LVEF"), ("mark", "40–45%")]
