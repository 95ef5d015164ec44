"""The plain view of a stored note."""

import pytest

from spacy_lvef.text.plain import plain_view


@pytest.mark.parametrize(
    ("stored", "plain"),
    [
        ("EF <35% and >50%", "EF <35% and >50%"),
        ("Echo\r\nLVEF 25%\rDone", "Echo\nLVEF 25%\nDone"),
        ("Echo\\nLVEF: 25%", "Echo\nLVEF: 25%"),
        ("Echo\\.br\\LVEF 30%", "Echo\nLVEF 30%"),
        ("LVEF 40-\n\n45%", "LVEF 40-\n45%"),
        ('<table><tr><td>LVEF</td><td style="width:25%">60%</td></tr></table>', "LVEF\t60%"),
        ("<LVEF>25</LVEF>", "LVEF 25"),
        ("{\\rtf1\\ansi LVEF 40\\'9645%\\par}", "LVEF 40–45%"),
        ("LVEF 40â€“45%", "LVEF 40–45%"),
        ("LVEF 40?45%", "LVEF 40-45%"),
        ("LVEF [**11-18**]%", "LVEF ___%"),
    ],
)
def test_plain_text(stored, plain):
    view = plain_view(stored)
    assert view.text.strip() == plain
    start = view.text.index("EF")
    assert stored[slice(*view.to_stored(start, start + 2))] == "EF"
