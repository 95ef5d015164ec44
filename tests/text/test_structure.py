"""A note's structure."""

import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_lvef.text.structure import Reach, Structure


def place(marked):
    return Structure(marked.replace("^", "")).place(marked.index("^"))


@pytest.mark.parametrize(
    ("marked", "reach", "headings"),
    [
        ("Title\n\nFINDINGS\nSize is normal.\nIt is ^5.", Reach.BLOCK, ["FINDINGS"]),
        ("Title\n\nFindings\n--------\n\nIt is ^5.", Reach.BLOCK, ["Findings"]),
        ("Title\n\nFINDINGS\nNormal.\n\nIt is ^5.", Reach.EARLIER, ["FINDINGS", "Title"]),
        ("HISTORY: None. EXAM: It is ^5. PLAN: Home.", Reach.LINE, ["EXAM", "HISTORY"]),
        ("Note.\nSister: well\n  - Scan: done\n    It is ^5.", Reach.PARENT, ["Scan: done", "Sister: well"]),
        ("Note.\nSister: well\nIt is ^5.", Reach.SIBLING, ["Sister"]),
        (f"Sister: {'word ' * 12}and\nit is ^5.", Reach.LINE, ["Sister"]),
        ("Note.\n\nRIGHT\nVolume:\n204 ml\nShare:\n^36 %", Reach.BLOCK, ["RIGHT"]),
        ("      Old   New\nSize  1     ^2", Reach.COLUMN, ["New"]),
        ("      Old   New\nSize  1     ^2", Reach.ROW, ["Size"]),
        ("Name   Old   New\nA much longer name   ^1   2", Reach.COLUMN, ["Old"]),
        ("| Name | Old | New |\n|---|---|---|\n| Size | | ^2 |", Reach.COLUMN, ["New"]),
        ("\tOld\tNew\nSize\t^1\t2", Reach.COLUMN, ["Old"]),
        (
            "      Left         Right\n      Now  Norm    Now  Norm\nSize  1    2-3     ^4    5-6",
            Reach.COLUMN,
            ["Now", "Right"],
        ),
        ("Name   2019   2021\nLeak   mild   none\nSize   1      ^2", Reach.COLUMN, ["2021"]),
        ("Name   Old   New\n" + "Size   1     2\n" * 500 + "Size   1     ^2", Reach.COLUMN, ["New"]),
        ("Mass    39 g/m2\nShare   ^38 %", Reach.COLUMN, []),
    ],
    ids=lambda case: str(case)[:25],
)
def test_headings(marked, reach, headings):
    assert [heading.text for heading in place(marked).headings if heading.reach is reach] == headings


@pytest.mark.parametrize(
    ("marked", "is_ticked"),
    [
        ("[x] ^low  [ ] high", True),
        ("[x] low  [ ] ^high", False),
        ("Level: ^low ☐  high ☒", False),
        ("( ) low\n(*) ^high", True),
        ("○ low  ● ^high", True),
        ("● ^high", None),
        ("[x] Yes  [ ] No   Level: ^low", None),
        ("Is it ^low?  Yes [ ]  No [x]", None),
    ],
)
def test_tick_boxes(marked, is_ticked):
    assert place(marked).is_ticked is is_ticked


PIECES = [
    "\n",
    "\n\n",
    " ",
    "   ",
    "\t",
    "|",
    ":",
    "- ",
    "1. ",
    "[x]",
    "[ ]",
    "NAME",
    "word",
    "35%",
    "3/4/21",
    ".",
]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES) | st.characters(), max_size=40).map("".join))
def test_any_text_has_exact_offsets(text):
    structure = Structure(text)
    for offset in (i for i, character in enumerate(text) if not character.isspace()):
        found = structure.place(offset)
        assert found.block[0] <= found.line[0] <= offset < found.line[1] <= found.block[1]
        assert all(text.startswith(heading.text, heading.start) for heading in found.headings)
        assert all(
            text[cell.start : cell.end] == cell.text for cell in (found.row.cells if found.row else ())
        )


@pytest.mark.parametrize(
    "unit", ["Size   1   2\n", "  - item: 1\n", "HEAD\n\n", "a: 1 [ ] ", "A   B\n", "w " * 30 + "\n"]
)
def test_the_work_grows_linearly(unit):
    """Counted in calls, which no load on the machine changes."""

    def calls(times):
        events, structure = [], Structure(unit * times)
        sys.setprofile(lambda *_: events.append(None))
        try:
            for offset in range(2, len(unit) * times, len(unit)):
                structure.place(offset)
        finally:
            sys.setprofile(None)
        return len(events)

    assert calls(1600) < 4.5 * calls(400)
