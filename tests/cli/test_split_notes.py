import random

import pytest

HEADER = ["id", "pat_id", "note_id", "version", "line", "text"]


def notes(cli, arguments):
    return sorted(
        (r["id"], r["text"]) for r in cli(f"extract {arguments} --format jsonl --keep text").records
    )


@pytest.mark.parametrize("seed", range(3))
def test_rows_in_any_order_and_any_file_are_joined_in_line_order(cli, save, seed):
    lines = [f"Line {'x' * n}" for n in range(11)]
    rows = [["P1", "7", 10, n, line] for n, line in enumerate(lines, 1)]
    rows += [rows[3], ["P1", "7", 9, 1, "Draft"], ["P1", "7", 9, 12, "Draft"], ["P2", "7", 1, 1, "Another's"]]
    random.Random(seed).shuffle(rows)
    rows = [[key, *row] for key, row in enumerate(rows)]
    save("in/a.csv", [HEADER, *rows[:6]])
    save("in/b.jsonl", [dict(zip(HEADER, row, strict=True)) for row in rows[6:]])
    assert notes(cli, f"in --workers {1 + seed % 2}") == [("7", "Another's"), ("7", "\n".join(lines))]


@pytest.mark.parametrize(
    ("column", "pieces", "between"),
    [
        ("note_text", ["Seen. " * 324 + "LVEF 3", "5%."], ""),
        ("note_text", ["The LVEF is", " 25%."], ""),
        ("note_text", ["LVEF 3", "5%."], ""),
        ("note_text", ["The ejec", "tion fra", "ction"], ""),
        ("note_text", ["1. LVEF 55", "2. Mild MR"], "\n"),
        ("narrative", ["LVEF 25% ", "", "Right ventricle: ", "EF 55%"], "\n"),
    ],
)
def test_cut_text_is_mended_and_lines_stay_lines(cli, save, column, pieces, between):
    save("notes.csv", [["note_id", "n", column], *(["1", n, piece] for n, piece in enumerate(pieces))])
    assert notes(cli, "notes.csv --line-column n") == [("1", between.join(pieces))]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("note_id,line,text\n1,1,a\n1,3,b\n", "one of them is missing"),
        ("note_id,line,text\n1,2,b\n", "one of them is missing"),
        ("visit,line,text\n1,1,a\n1,2,b\n", "Name the note's id column"),
        ("note_id,line,text\n1,1,a\n1,1,b\n", "same note_id and line have different text"),
        ("note_id,line,text\n1,1,a\n1,,b\n", "no number in line"),
        ("note_id,line,text\n1,1,a\n1,2,b,c\n", "can't be put together"),
        ("note_id,version,text\n1,draft,a\n1,final,b\n", "can't be put in order"),
    ],
)
def test_parts_that_cannot_be_brought_together_stop_the_run(cli, save, content, cause):
    save("notes.csv", content)
    error = cli("extract notes.csv --skip-bad").error
    assert cause in error
    assert "--skip-bad" not in error


@pytest.mark.parametrize(
    "content", ["note_id,seq,text\n1,4,a\n2,9,b\n", "note_id,line,text\n1,PICC,a\n2,,b\n"]
)
def test_a_column_that_only_sounds_like_a_line_number(cli, save, content):
    save("notes.csv", content)
    assert notes(cli, "notes.csv") == [("1", "a"), ("2", "b")]


def test_a_retracted_last_version_takes_the_note_with_it(cli, save):
    save("notes.csv", "note_id,version,iserror,text\n1,1,,a\n1,2,1,a\n2,1,1,b\n2,2,0,c\n")
    assert notes(cli, "notes.csv") == [("2", "c")]


@pytest.mark.parametrize("line", ["SEQUENCE_NBR", "Text Line No", "blob_seq_num", "segment_index"])
def test_a_line_column_is_known_by_its_parts(cli, save, line):
    save("in.csv", f"note_id,{line},text\n1,1,Her father had\n1,2,an EF of 20%.\n")
    assert [row["status"] for row in cli("extract in.csv --format csv").rows] == ["other_person"]
