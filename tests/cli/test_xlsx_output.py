import gzip

import openpyxl
import pytest

from spacy_lvef.io.writers import xlsx

NOTES = [
    ["note_id", "patient_id", "note_date", "text"],
    ["=1+1", "00123", "2022-01-05", "=Seen\x0c\r\nLVEF 35%."],
]


@pytest.mark.parametrize("command", ["cohort", "timeline", "extract --keep patient_id"])
def test_a_workbook_has_the_rows_and_keeps_zeros(cli, save, command):
    save("notes.csv", NOTES)
    assert cli(f"{command} notes.csv -o out.xlsx").code == 0
    sheet = openpyxl.load_workbook("out.xlsx").active
    header, row = sheet.values
    assert list(header) == list(cli(f"{command} notes.csv --format csv").rows[0])
    assert {"00123", "=1+1", "35%", 35} <= set(row)
    assert "f" not in {cell.data_type for cell in sheet[2]}


def test_a_kept_note_is_read_back_as_it_was(cli, save, tmp_path):
    save("notes.csv", NOTES)
    cli("extract notes.csv --keep text -o out.xlsx.gz")
    save("out.xlsx", gzip.decompress((tmp_path / "out.xlsx.gz").read_bytes()))
    assert cli("extract out.xlsx --keep text --format jsonl").records[0]["text"] == NOTES[1][3]


def test_what_a_sheet_cannot_hold_is_refused(cli, save, tmp_path, monkeypatch):
    save("notes.csv", [["text"], ["LVEF 35%. " + "x" * 40_000]])
    assert "over Excel's limit" in cli("extract notes.csv --keep text -o out.xlsx").error
    monkeypatch.setattr(xlsx, "_MOST_ROWS", 1)
    assert "a sheet holds only" in cli("extract notes.csv -o out.xlsx").error
    assert [path.name for path in tmp_path.iterdir()] == ["notes.csv"]
