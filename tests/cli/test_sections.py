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
