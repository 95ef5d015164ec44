"""A note reads the same however it was stored."""

import re
from functools import cache
from pathlib import Path

import pytest
import spacy

from benchmarks.resavers import RESAVERS, hard_wrap
from benchmarks.resaving import readings, share_kept
from spacy_lvef import extract
from spacy_lvef.io.snippets import as_shown
from spacy_lvef.labelled.formats.marks import read_marked
from spacy_lvef.text.plain import plain_view

CORPUS = Path(__file__).parents[2] / "assets" / "corpus"
NOTES = [note.text for note in read_marked(CORPUS / "notes_train")]
WHOLE = [note.text for note in read_marked(CORPUS / "whole_train")[::10]]
MARKED_UP = [name for name in RESAVERS if re.match("HTML|CDA|XML|RTF|JSON|HL7 escapes", name)]
ONE_OF_EACH_KIND = ["as it is", "CRLF", "HTML from Word", "RTF styled", "HL7 escapes", "double spacing"]
REPORT = "Echo report\nLVEF 40–45%, was ≥55% in 2019.\n\nRight ventricle:\nEF 30%"


@cache
def expected():
    return readings(NOTES + WHOLE)


@pytest.mark.parametrize(
    ("name", "wrap"), [*((name, str) for name in RESAVERS), *((name, hard_wrap) for name in ONE_OF_EACH_KIND)]
)
def test_readings_survive(name, wrap):
    least = 0.97 if name == "line ends as two spaces" else 0.99  # which loses some of a table's shape
    assert share_kept(expected(), (RESAVERS[name](wrap(text)) for text in NOTES + WHOLE)) >= least


@pytest.mark.parametrize("name", MARKED_UP)
def test_markup_adds_and_loses_no_word(name):
    for text in WHOLE:
        assert plain_view(RESAVERS[name](text)).text.split() == plain_view(text).text.split()


@pytest.mark.parametrize("name", MARKED_UP)
def test_spans_are_exact_in_the_stored_note_and_shown_plain(name):
    stored = RESAVERS[name](REPORT)
    (result,) = extract([stored])
    assert all(stored[span.start : span.end] == span.text for span in result.spans)
    assert [as_shown(stored, value).text for value in result.measurements] == ["40–45%", "≥55%"]
    doc = nlp()(stored)
    spans = doc.spans["lvef"]
    assert [(span.start_char, span.end_char) for span in spans] == [(s.start, s.end) for s in result.spans]


@cache
def nlp():
    return spacy.load("en_lvef")


@pytest.mark.parametrize(
    ("stored", "values"),
    [
        ("<tr><td>Date<td>LVEF<td>GLS<tr><td>1/5/2020<td>55%<td>-17.5%", {(55, 55)}),
        (
            "<tr><th></th><th>LV</th><th>RV</th></tr><tr><td>EF (%)</td><td>55</td><td>30</td></tr>",
            {(55, 55)},
        ),
        ("<Echo><LeftVentricularEjectionFraction>25</LeftVentricularEjectionFraction></Echo>", {(25, 25)}),
        ("<Echo><RightVentricle><EF>45</EF></RightVentricle><LVEF>60</LVEF></Echo>", {(60, 60)}),
        ('<m><Item name="LVEF" value="25" unit="%"/><Item name="FS" value="15" unit="%"/></m>', {(25, 25)}),
        ('<measurement name="LVEF" method="teich" unit="%">66</measurement>', {(66, 66)}),
        ("LVEF <input type=radio>&lt;40% <input type=radio checked>40-49%", {(40, 49)}),
        ("LVEF <s>65%</s> 35%", {(35, 35)}),
        (r"Echo report\nejection fraction 25%\nRVEF 50%", {(25, 25)}),
        ("LVEF [**Numeric Identifier 35**]%", set()),
        ("LVEF 40‚Äì45%", {(40, 45)}),
    ],
)
def test_what_is_read(stored, values):
    assert readings([stored]) == [values]


def test_long_markup_does_not_part_the_words_of_a_mention():
    span = f'<span style="{"font-family: Arial; " * 12}">'
    (result,) = extract([f"<p>{span}LV</span> {span}function is severely reduced.</span></p>"])
    assert [value.text for value in result.measurements] == ["severely reduced"]
