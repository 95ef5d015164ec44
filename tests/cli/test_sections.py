"""A report whose text is in several columns is one note."""

import pytest

REPORT = {"id": "a", "Narrative": "LV is dilated.", "Impression": "LVEF 25%.", "Remark": "EF 30% before."}


def texts(run):
    return [record["text"] for record in run.records]


@pytest.mark.parametrize("name", ["in.csv", "in.jsonl"])
def test_usual_sections_are_joined_unasked(cli, save, name):
    rows = [REPORT, REPORT | {"Impression": "NULL"}, REPORT | {"Narrative": "Dilated.\nLVEF 25%."}]
    save(name, rows if name.endswith("jsonl") else [list(REPORT), *(list(row.values()) for row in rows)])
    assert texts(cli(f"extract {name} --format jsonl --keep text")) == [
        "LV is dilated.\n\nImpression:\nLVEF 25%.",
        "LV is dilated.",
        "Dilated.\nLVEF 25%.",
    ]


@pytest.mark.parametrize(
    ("named", "text"),
    [("Narrative", "LV is dilated."), ("Narrative,Remark", "LV is dilated.\n\nRemark:\nEF 30% before.")],
)
def test_named_columns_are_all_that_is_read(cli, save, named, text):
    save("in.jsonl", [REPORT])
    assert texts(cli(f"extract in.jsonl --format jsonl --keep text --text-column {named}")) == [text]


def test_a_section_after_markup_is_read(cli, save):
    narratives = ["{\\rtf1 Dilated.\\par}", "<html><body><p>Dilated.</p></body></html>"]
    save("in.jsonl", [REPORT | {"Narrative": text} for text in narratives])
    assert [row["low"] for row in cli("extract in.jsonl --format csv").rows] == ["25", "25"]


def test_sections_of_a_split_note_are_refused(cli, save):
    save("in.jsonl", [REPORT | {"line": 1}])
    assert "Narrative and Impression, and is split by line" in cli("extract in.jsonl").error


def test_an_addendum_is_read_last_wherever_its_column_stands(cli, save):
    save(
        "in.jsonl",
        [{"addendum": "Corrected LVEF is 30%.", "Final Impression": "LVEF 55%."}, {"addendum": "EF 20%"}],
    )
    assert [row["current_value"] for row in cli("extract in.jsonl --format csv --per-note").rows] == [
        "30%",
        "20%",
    ]


@pytest.mark.parametrize("header", ["echo_report,conclusion", "dictated,addendum"])
def test_a_section_never_hides_the_text(cli, save, header):
    save("in.csv", f"note_id,{header}\n1,LVEF 25%,Abnormal\n")
    assert "no text column found" in cli("extract in.csv").error


@pytest.mark.parametrize("name", ["in.csv", "in.jsonl"])
@pytest.mark.parametrize(
    "columns",
    [
        ("note_text", "note_text2", "note_text3"),
        ("NOTE_TEXT_1", "NOTE_TEXT_2", "NOTE_TEXT_10"),
        ("Report Part 1", "Report Part 2", "Report Part 3"),
        ("text", "text_cont", "text_cont2"),
    ],
)
def test_a_text_goes_on_in_numbered_columns(cli, save, name, columns):
    full = "Seen. " * 50
    pieces = [(f"{full}LVEF 3", "5%.", "NULL"), ("Progress", "EF 30%", "Plan"), ("", "", "EF 20%")]
    rows = [dict(zip(("note_id", *columns[::-1]), (1, *own[::-1]), strict=True)) for own in pieces]
    save(name, rows if name.endswith("jsonl") else [list(rows[0]), *(list(row.values()) for row in rows)])
    run = cli(f"extract {name} --format jsonl --keep text")
    assert texts(run) == [f"{full}LVEF 35%.", "Progress\nEF 30%\nPlan", "EF 20%"]
    assert "Did not read" not in run.err


def test_numbered_sections_are_read_and_a_part_number_is_no_text(cli, save):
    save("in.csv", "note_id,text,impression_1,impression_2\n1,Echo,Dilated.,LVEF 25%.\n")
    assert [row["low"] for row in cli("extract in.csv --format csv").rows] == ["25"]
    save("in.csv", "note_id,text_part,text\n1,1,LVEF 3\n1,2,5%.\n")
    assert [row["low"] for row in cli("extract in.csv --format csv").rows] == ["35"]


@pytest.mark.parametrize("other", ["echo_text", "Comments", "summary"])
def test_another_column_that_may_have_text_is_named(cli, save, other):
    save("in.csv", f"note_id,note_text,{other}\n1,Progress,LVEF 25%\n")
    assert f'--text-column "note_text,{other}"' in cli("extract in.csv").err
    assert (
        cli(f"extract in.csv --text-column note_text,{other}").err == "1 note read, 1 with an EF, 0 failed.\n"
    )
    assert other not in cli("extract in.csv --text-column note_text").err
