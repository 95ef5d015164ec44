import json
from collections import Counter
from pathlib import Path

import pytest

KINDS = {
    "low": "LVEF 30%.",
    "finding": "LVEF 60%.",
    "cue": "Will check the LVEF.",
    "no_cue": "Sprained ankle.",
}
SIZES = {"low": 40, "finding": 100, "cue": 3, "no_cue": 900}
EXPORT = [
    {"id": f"{kind}{i}", "patient_id": f"{i:04}", "text": f"Visit {i}. {KINDS[kind]}"}
    for kind, size in SIZES.items()
    for i in range(size)
]


@pytest.fixture
def draw(cli, save):
    def run(arguments="", notes=EXPORT):
        save("export.jsonl", notes)
        return cli(f"sample export.jsonl -o - --format jsonl {arguments}").records

    return run


def stratum(record):
    return record["meta"]["sample"]["stratum"]


def test_every_stratum_is_drawn_and_the_weights_add_up_to_the_export(draw):
    drawn = draw("-n 43")
    assert Counter(map(stratum, drawn)) == {"low": 15, "finding": 13, "cue": 3, "no_cue": 12}
    assert sum(record["meta"]["sample"]["weight"] for record in drawn) == pytest.approx(len(EXPORT))
    notes = {note["id"]: note for note in EXPORT}
    for record in drawn:
        note = notes[record["id"]]
        assert (record["text"], record["meta"]["patient_id"]) == (note["text"], note["patient_id"])
        assert record["id"].startswith(stratum(record))
        assert record["reviewed"] is False
    assert set(map(stratum, drawn[:15])) == set(KINDS)


def test_the_seed_alone_settles_the_draw(draw):
    drawn = draw("-n 20")
    assert drawn == draw("-n 20 --workers 2", EXPORT[::-1]) != draw("-n 20 --seed 1")


def test_a_small_export_is_drawn_whole(draw):
    assert [record["meta"]["sample"]["weight"] for record in draw(notes=EXPORT[:5])] == [1] * 5


def test_a_date_is_carried_as_it_is_written(draw):
    (record,) = draw(notes=[{"note_date": "01/02/2024", "text": "LVEF 30%."}])
    assert record["meta"]["date"] == "01/02/2024"


def test_exclusion_takes_a_labelled_note_and_its_patient(draw, save, cli):
    done = [{"patient_id": 1, "text": "Another note.", "spans": []}, {"text": "LVEF 22%.", "spans": []}]
    save("done.jsonl", done)
    notes = [{"patient_id": str(i), "id": i, "text": f"LVEF 2{i}%."} for i in range(4)]
    assert {record["id"] for record in draw("--exclude done.jsonl", notes)} == {"0", "3"}
    save("export.jsonl", notes[1:3])
    assert "no note to draw" in cli("sample export.jsonl --exclude done.jsonl -o review.html").err
    assert not Path("review.html").exists()


def test_labels_are_never_overwritten_and_suggestions_are_never_labels(cli, save):
    save("export.jsonl", EXPORT[:5])
    assert cli("sample export.jsonl -o s.jsonl").code == cli("sample export.jsonl -o s.jsonl").code == 0
    assert "no reviewed note" in cli("evaluate s.jsonl").error
    assert "no reviewed note" in cli("adapt s.jsonl -o model").error
    records = [json.loads(line) for line in Path("s.jsonl").read_text().splitlines()]
    save("s.jsonl", [records[0] | {"answer": "accept"}, *records[1:]])  # as Prodigy would
    assert "Read 1 note " in cli("evaluate s.jsonl").err
    assert "would be lost" in cli("sample export.jsonl -o s.jsonl").error

    cli("sample export.jsonl -o review.html")
    assert "give the file that Save writes" in cli("evaluate review.html").error
    assert "would be lost" in cli("evaluate s.jsonl -o review.html").error
