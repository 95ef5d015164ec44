"""The plain view of a stored note: what it shows, and that it leads back to what was stored."""

import re
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_lvef.text.plain import may_hide_words, plain_view

UNCHANGED = [
    "Echo today shows a dilated ventricle with poor function, LVEF 25%\nFEV1 45%\nsats 90%",
    "EF <35% in May and >50% now",
    "EF <normal and RVEF >50%\nDone",
    "EF <normal, p=0.05, and RVEF >50%",
    "<Electronically signed>",
    "Image quality: good <X> fair < >",
    "H&P; R&D; AT&T",
    "Saved in C:\\notes\\today\nEF 35%",
    "5 mcg\\kg\\min",
    "EF ~35%, was ~ 40% (~2019)",
    "EF 35~40%",
    "EF 35%? 2 weeks ago. EF ?40%",
    "Volume 60 cm³ 55% full, costs £35",
    "âge, château, señor",
    "*** FINAL REPORT ***\n[NYHA] class II\n**DATE OF BIRTH**",
    "HPI:  Short of breath.  Walks a mile.  No pain.",
    "FH: Father had a low EF.\n\nEcho shows EF 55%.\n\nPlan: none.",
    "        LV    RV\nEF      55    30\n\nDone",
]
ESCAPES = [
    ("Echo\r\nLVEF 25%\rDone\r\r\nEnd\fPage", "Echo\nLVEF 25%\nDone\nEnd\nPage"),
    (r"Echo\nLVEF:\t25%\r\nDone", "Echo\nLVEF:\t25%\nDone"),
    (r"Echo\\nLVEF 25%", "Echo\nLVEF 25%"),
    (r"EF 40\u201345% \"low\"", 'EF 40–45% "low"'),
    (r"EF \xe2\x89\xa550%", "EF ≥50%"),
    (r"Echo\.br\\H\LVEF\N\ \R\30% A\T\B\X0D\\X0A\Done\.sp\End", "Echo\nLVEF ~30% A&B\nDone\n\nEnd"),
    ("FINDINGS~LVEF ~30%~~Right ventricle~1. EF 55%", "FINDINGS\nLVEF ~30%\n\nRight ventricle\n1. EF 55%"),
    ("Echo_x000D_\nLVEF 25%", "Echo\nLVEF 25%"),
]
SPACING = [
    ("LVEF 40-\n\n45%", "LVEF 40-\n45%"),
    ("      LV   RV\n\nEF    55   30", "      LV   RV\nEF    55   30"),
    ("Echo.\r\n\r\nEF 55%.\r\n\r\n\r\n\r\nPlan.", "Echo.\nEF 55%.\n\nPlan."),
    (
        "Family History:  Father with CAD    Data:  EF 30%",
        "Family History:\nFather with CAD\n\nData:\nEF 30%",
    ),
    (
        "Results   LVEF  58  11/19/2024   LVEF  35  06/22/2020",
        "Results\n LVEF  58  11/19/2024\n LVEF  35  06/22/2020",
    ),
    ("Date      LVEF  1/5/2020  60%  2/5/2020  45%", "Date      LVEF\n1/5/2020  60%\n2/5/2020  45%"),
    ("Volumes   LV    RV  EF       55    30", "Volumes   LV    RV\nEF       55    30"),
]
WRAPS = [
    (
        " - Before discharge, add eplerenone if the LVEF is confirmed\n   at 40% or below.",
        " - Before discharge, add eplerenone if the LVEF is confirmed at 40% or below.",
    ),
    (
        "Relative          Age       Variant    Rhythm\nLVEF\n"
        "Mother            59        positive   heart block, ICD\n30%\n-" + "-" * 59,
        "Relative          Age       Variant    Rhythm   LVEF\n"
        "Mother            59        positive   heart block, ICD   30%\n-" + "-" * 59,
    ),
    (
        "Right ventricle: the chamber is dilated and by volumes its ejection\nfraction is 29%.\nLVEF: 55%",
        "Right ventricle: the chamber is dilated and by volumes its ejection fraction is 29%.\nLVEF: 55%",
    ),
    (
        "* EF WAS 30% HERE; REPEAT IN 90 DAYS AND REFER TO EP IF STILL UNDER\n35%\n* TSAT 9%",
        "* EF WAS 30% HERE; REPEAT IN 90 DAYS AND REFER TO EP IF STILL UNDER 35%\n* TSAT 9%",
    ),
]
HTML = [
    ('LVEF: <span class="a" title="EF > 50%">25%</span>', "LVEF: 25%"),
    (
        "<P>LV<B>EF</B>&nbsp;&nbsp;40&ndash;45&#37;<BR>&amp;lt;50 &#8805;3&#150;4</P>",
        "LVEF  40–45%\n<50 ≥3–4",
    ),
    ("<style>td {width:25%}</style><!-- EF 20% --><script>a<b</script>EF 60%", "EF 60%"),
    ("<p>One<br>two</p>\n<p>Three</p>", "One\ntwo\n\nThree"),
    ("<p>One</p><p>two</p><p>&nbsp;</p><p>Three</p>", "One\ntwo\n\nThree"),
    ("<div>One</div><div><br></div><div>The EF\n  is 35%</div>x", "One\n\nThe EF is 35%\nx"),
    ("<p>The EF\n  is 35%<br>\n  indented</p>", "The EF is 35%\n  indented"),
    ("<pre>  LV  RV\nEF 55  30</pre>a<br>b", "LV  RV\nEF 55  30\na\nb"),
    ("<ul><li>EF 35%<li>MR</ul>", "EF 35%\nMR"),
    ('<table><tr><td>LVEF</td><td style="width:25%">60%</td></tr></table>', "LVEF\t60%"),
    ("a<table><tr><th><th>LV<th>RV<tr><td>EF<br>(%)<td><td>\n 30\n </table>", "a\n\tLV\tRV\nEF (%)\t\t30"),
    ("<tr><td colspan=2>LV</td><td>RV</td></tr>", "LV\t\tRV"),
    ("EF 35<sup>1</sup>, 2<sup>nd</sup>", "EF 35¹, 2nd"),
    ('EF <s>65%</s><span style="display: none"><span>1</span>2</span><del>6</del>35%', "EF 35%"),
    ('<input type="checkbox">&lt;40% <input checked type=radio>&ge;40%', "[ ] <40% [x] ≥40%"),
    ('EF<input name="a" value="35">%', "EF 35 %"),
    ("EF <select><option>20</option><option selected>35</option></select>%", "EF 35%"),
    ("<p>EF <35% and <DATE> >50%</p>", "EF <35% and ___ >50%"),
]
XML = [
    (
        "<Row><LVEF>25</LVEF><LV_EjectionFraction>30</LV_EjectionFraction></Row>",
        "LVEF: 25\nLV Ejection Fraction: 30",
    ),
    ("<RightVentricle>\n  <EF>45</EF>\n</RightVentricle>\n<EF>60</EF>", "Right Ventricle:\nEF: 45\n\nEF: 60"),
    ('<Measurement id="40" name="LVEF" value="25" unit="%"/>', "LVEF 25 %"),
    ('<Echo LVEF="25" RVEF="40"/>', "Echo\nLVEF: 25\nRVEF: 40"),
    ("<Item>\n <Name>LVEF</Name>\n <Value>25</Value>\n <Unit>%</Unit>\n</Item>", "LVEF 25 %"),
    (
        '<observation classCode="OBS"><code code="10230-1" displayName="LVEF"/><effectiveTime value="2024"/>'
        '<value xsi:type="IVL_PQ"><low value="35"/><high value="40" unit="%"/></value></observation>',
        "LVEF 35 - 40 %",
    ),
    ("<note><![CDATA[EF <35%\nDone]]></note>", "EF <35%\nDone"),
    ("<note>&lt;p&gt;EF &amp;lt;35%&lt;/p&gt;</note>", "EF <35%"),
    ("<w:p><w:r><w:t>EF 3</w:t></w:r><w:r><w:t>5%</w:t></w:r></w:p><w:p><w:t>MR</w:t></w:p>", "EF 35%\nMR"),
]
RTF = [
    (r"{\rtf1 \b LVEF:\b0\fs20  30%\par}", "LVEF: 30%"),
    (
        r"{\rtf1{\fonttbl{\f0{\*\panose 02}Arial;}}{\*\x EF 20%}EF 40\'9645%\line a\tab\{b\}}",
        "EF 40–45%\na\t{b}",
    ),
    ("{\\rtf1 EF 3\r\n5\\~%}", "EF 35 %"),
    (r"{\rtf1 EF \u8805?50 \u8804\'3f60 \u8805 =5}", "EF ≥50 ≤60 ≥5"),
    (r"{\rtf1 EF \uc0\u8805 50}", "EF ≥50"),
    (r"{\rtf1 EF {\strike 65%}\v 1\v0 35%{\super 2}}", "EF 35%²"),
    (r"{\rtf1 a\par\trowd EF\par (%)\cell\cell 30\cell\row\pard b}", "a\nEF (%)\t\t30\nb"),
    (r"{\rtf1{\field{\*\fldinst FORMCHECKBOX{\*\formfield{\fftype1\ffres1}}}} <40%}", "[x] <40%"),
    ("Header\nlines\n{\\rtf1 EF 35%\\par}\nAddendum\nhere", "Header\nlines\nEF 35%\n\nAddendum\nhere"),
    (r"\pard\fs20 EF 35%\par MR", "EF 35%\nMR"),
    (r"{\E\rtf1 EF 35%\E\par MR}", "EF 35%\nMR"),
]
DAMAGE = [
    ("40â€“45%, â‰¥50, 55Â±5, â˜\ufffd", "40–45%, ≥50, 55±5, ☐"),
    ("40â\x80\x9345%, 40Ã¢â‚¬â€œ45%, 40‚Äì45%, 40ΓÇô45%, 40â45%", "40–45%, 40–45%, 40–45%, 40–45%, 40-45%"),
    ("40?45%, 40% ? 45%, 40???45%, 40\ufffd45%, 40¿45%", "40-45%, 40% - 45%, 40-45%, 40-45%, 40-45%"),
    ("55?5%, 55%?35%, 35?%", "55±5%, 55%→35%, 35 %"),
    ("EF ³ 55%, EF £35%, \uf0b350%, \uf0fe", "EF ≥ 55%, EF ≤35%, ≥50%, ☒"),
    ("ven\xadtricle 40\xad45%", "ventricle 40-45%"),
]
MARKS = [
    ("LVEF [**11-18**]% per Dr. [**Last Name (STitle) 45**]", "LVEF ___% per Dr. ___"),
    ("Echo [**2150-3-14**]", "Echo 2150-3-14"),
    ("EF [NUMBER_35], <DATE_TIME>, {{AGE}}, **DATE[Mar 35], [REDACTED]", "EF ___, ___, ___, ___, ___"),
]
CASES = ESCAPES + SPACING + WRAPS + HTML + XML + RTF + DAMAGE + MARKS


@pytest.mark.parametrize("text", UNCHANGED)
def test_plain_text_stays(text):
    assert plain_view(text).text == text


def test_a_clean_note_is_its_own_view():
    view = plain_view("Echo\nEF 35%")
    assert view.is_stored
    assert view.to_stored(5, 7) == view.to_plain(5, 7) == (5, 7)
    assert not plain_view("Echo\rEF 35%").is_stored


@pytest.mark.parametrize(("stored", "plain"), CASES)
def test_what_is_shown(stored, plain):
    assert re.sub(" +\n", "\n", plain_view(stored).text).strip() == plain.strip()


@pytest.mark.parametrize(
    ("stored", "shown", "source"),
    [
        ("<p><b>EF</b> <i>35%</i></p>", "35%", "35%"),
        ("<p>EF <b>40</b>&ndash;45%</p>", "40–45%", "40</b>&ndash;45%"),
        ("EF&nbsp;&lt;35&#37;<br>", "<35%", "&lt;35&#37;"),
        (r"{\rtf1 EF\par\b\u8805?50%\b0}", "≥50%", r"\u8805?50%"),
        ("<Row><LVEF>25</LVEF></Row>", "LVEF", "LVEF"),
        ("<EjectionFraction>25</EjectionFraction>", "Ejection Fraction", "EjectionFraction"),
        (r"Echo\nEF 40â€“45%", "EF 40–45%", "EF 40â€“45%"),
    ],
)
def test_a_span_leads_back_to_its_source_without_the_markup_around_it(stored, shown, source):
    view = plain_view(stored)
    plain = view.text.index(shown), view.text.index(shown) + len(shown)
    assert view.to_stored(*plain) == (stored.index(source), stored.index(source) + len(source))
    assert view.to_plain(*view.to_stored(*plain)) == plain


@pytest.mark.parametrize(
    ("stored", "hides"),
    [(r"Echo\nEF 35%", True), ("<lvef>35</lvef>", True), ("EF <35%\n", False), ("<p>EF 35%</p>", False)],
)
def test_may_hide_words(stored, hides):
    assert may_hide_words(stored) == hides


# Whole cases, and their smallest parts: so most markup in the texts is broken.
PARTS = sorted({part for stored, _ in CASES for part in re.findall(r"\w+|\W", stored)})
OPENINGS = ["<a b='", '<a b="', "<!--", "<style>", "<s>", "<LVEF>", "{\\*", "{\\rtf1 ", "\\u", "[**", "&amp;"]
PIECES = st.sampled_from([stored for stored, _ in CASES]) | st.sampled_from(PARTS) | st.sampled_from(OPENINGS)
TEXTS = st.lists(PIECES | st.characters() | st.sampled_from("\ud800\0\x1d\x1e\x1f"), max_size=25).map("".join)


@settings(derandomize=True, max_examples=600, deadline=None)
@given(TEXTS)
def test_any_text_gives_exact_offsets(stored):
    view = plain_view(stored)
    assert "\r" not in view.text
    last = (0, 0)
    for at, character in enumerate(view.text):
        start, end = view.to_stored(at, at + 1)
        assert last[0] <= start <= end <= len(stored)
        assert last[1] <= end
        last = start, end
        if character.isalnum():
            first, after = view.to_plain(start, end)
            assert first <= at < after
            # It was there as it is, or else as an escape, a misread sign or a tick box.
            assert stored[start:end] == character or end - start > 1


@settings(derandomize=True, max_examples=300, deadline=None)
@given(TEXTS, TEXTS)
def test_a_word_that_is_shown_is_found_exactly_where_it_was(before, after):
    stored = f"{before} Zebra {after}"
    view = plain_view(stored)
    if (at := view.text.find("Zebra")) >= 0:
        assert view.to_stored(at, at + 5) == (len(before) + 1, len(before) + 6)


def steps(stored):
    """Lines of Python run, as a measure of work that no other load on the machine changes."""
    count = 0

    def trace(*_):
        nonlocal count
        count += 1
        return trace

    plain_view(stored)  # fills the caches
    previous = sys.gettrace()
    sys.settrace(trace)
    try:
        plain_view(stored)
    finally:
        sys.settrace(previous)
    return count


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(PIECES, min_size=1, max_size=4).map("".join))
def test_work_grows_in_step_with_the_text(unit):
    text = unit * (5000 // len(unit) + 1)  # longer than any markup that is cached
    assert steps(text * 3) <= 4 * steps(text)


@pytest.mark.parametrize(
    "unit", [*OPENINGS, "<", "<a ", "<b> ", " ", "\n ", "{", "\\", "~", "1?", "[A", "<sup>"]
)
def test_no_search_starts_over_in_a_long_text(unit):
    """One that did would take minutes here."""
    for opening in ("<p>", "{\\rtf1 ", ""):
        view = plain_view(f"{opening}EF 35% " + unit * (100_000 // len(unit)))
        assert view.text.strip().startswith("EF 35%")


@pytest.mark.parametrize(
    "lines",
    [
        ["Stage\tHR\tLVEF", "Rest\t72\t31%", "5 mcg\t76\t34%", "10 mcg\t84\t38%"],
        ["| Name | LV   | RV  |", "| ESV  | 111  | 112 |", "| EF   | 44   | 40  |"],
        ["Resting rhythm was sinus, with RBBB.", "", "Stage     HR    EF%", "Rest      68    32"],
        ["Source documents:", "   11/2018   SPECT     28%", "   02/2021   TTE       35%"],
    ],
)
def test_a_table_whose_line_ends_were_saved_as_two_spaces_gets_its_rows_back(lines):
    assert [line.rstrip() for line in plain_view("  ".join(lines)).text.split("\n")] == lines
