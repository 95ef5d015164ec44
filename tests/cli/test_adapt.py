import errno
import json
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
import spacy

from spacy_lvef.adapting.model_folder import save_pipeline
from spacy_lvef.components.base import LvefPipe
from spacy_lvef.labelled.formats.marks import from_marks
from spacy_lvef.model.bundle import Model


def records(*marked):
    notes = [from_marks(text, f"n{i}") for i, text in enumerate(marked)]
    return [{"id": note.id, "text": note.text, "spans": note.spans} for note in notes]


SITE = records(*(f"Mr Quorvath, bed {i}. {{E|Zorbex}} {{N|{25 + 3 * i}%}}. Sats 9{i}%." for i in range(10)))
USUAL = records(*(f"{{E|LVEF}} {{N|{25 + 5 * i}%}}." for i in range(3)))


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def test_the_adapted_pipeline_loads_extracts_packages_and_holds_no_note_text(cli, save):
    save("site.jsonl", SITE)
    run = cli("adapt site.jsonl -o my_model")
    assert run.code == 0, run.err
    assert ["spans", "0.0", "100.0", "20"] in [line.split() for line in run.out.splitlines()]
    assert "F1 on the bundled notes" in run.out
    assert all(f"Document {record['id']}: the LVEF span" in run.err for record in SITE)
    assert "Quorvath" not in run.out + run.err

    text = "Mrs Ode, bed 4. Zorbex 33%. Sats 97%."
    assert [(ent.text, ent.label_) for ent in spacy.load("my_model")(text).ents] == [
        ("Zorbex", "LVEF"),
        ("33%", "QUANT"),
    ]
    low = [f"Mr Ode, bed 0. Zorbex {figure}%. Sats 93%." for figure in range(10, 25)]
    assert [len(doc._.lvef) for doc in spacy.load("my_model").pipe(low)] == [1] * len(low)
    save("note.txt", text)
    (found,) = cli("extract note.txt --model my_model --format jsonl").records
    assert found["summary"]["current"]["high"] == 33
    assert json.loads(cli("evaluate site.jsonl --model my_model --json").out)["spans"]["f1"] == 100

    Path("packaged").mkdir()
    packaging = [sys.executable, "-m", "spacy", "package", "my_model", "packaged", "--build", "none"]
    subprocess.run(packaging, check=True, capture_output=True)
    assert "spacy-lvef" in next(Path("packaged").glob("*/meta.json")).read_text().replace("_", "-")
    (weights,) = Path("packaged").rglob("weights.npz")
    with zipfile.ZipFile(weights) as archive:
        stored = [
            *contents("packaged").values(),
            *contents("my_model").values(),
            *map(archive.read, archive.namelist()),
        ]
    assert not any(word in content.lower() for word in (b"quorvath", b"zorbex") for content in stored)


def test_a_named_term_keeps_the_model_reading_windows(cli, save):
    save("site.jsonl", SITE[:4])
    assert "is far from" not in cli("adapt site.jsonl --term Zorbex -o my_model").err
    assert Model.load("my_model").reader.cues == Model.load().reader.cues
    assert [ent.text for ent in spacy.load("my_model")("Zorbex 33%.").ents] == ["Zorbex", "33%"]


def test_a_site_s_rules_are_stored_in_the_model(cli, save):
    (
        save("site.jsonl", SITE[:4]),
        save("rules.toml", 'terms.LVEF = ["Zorbex"]\nstatus.negated.before = ["void"]'),
    )
    assert "shipped model with your rules" in cli("adapt site.jsonl --rules rules.toml -o my_model").err
    Path("rules.toml").unlink()
    assert [value.status for value in spacy.load("my_model")("Void Zorbex 33%.")._.lvef] == ["negated"]


def test_a_term_of_too_few_patients_is_named_and_not_learnt(cli, save):
    save("site.jsonl", SITE[:4])
    err = cli("adapt site.jsonl -o my_model").err
    assert "Document n0: the LVEF span at 20-26 has a word of too few patients" in err
    assert Model.load("my_model").to_bytes() == Model.load().to_bytes()


def test_it_says_when_nothing_beats_the_shipped_model(cli, save):
    save("usual.jsonl", USUAL)
    run = cli("adapt usual.jsonl -o my_model")
    assert (run.code, "Nothing beats the shipped model" in run.out) == (0, True)
    assert Model.load("my_model").to_bytes() == Model.load().to_bytes()


def test_an_earlier_model_is_replaced_and_can_be_the_start(cli, save):
    save("usual.jsonl", USUAL), save("site.jsonl", SITE)
    Path("my_model").mkdir()
    assert cli("adapt usual.jsonl -o my_model").code == cli("adapt site.jsonl -o my_model").code == 0
    adapted = Model.load("my_model").to_bytes()
    assert adapted != Model.load().to_bytes()
    assert "Nothing beats the starting model" in cli("adapt site.jsonl --model my_model -o my_model").out
    assert Model.load("my_model").to_bytes() == adapted
    assert sorted(path.name for path in Path().iterdir()) == ["my_model", "site.jsonl", "usual.jsonl"]


@pytest.mark.parametrize("output", ["usual.jsonl", "work", "my_model", ".", "usual.jsonl/model"])
def test_nothing_else_is_overwritten(cli, save, output):
    save("usual.jsonl", USUAL), save("work/meta.json", "{}")
    save_pipeline(Model(), Path("my_model"))
    save("my_model/lvef/my_remarks.txt", "Keep this.")
    before = contents(".")
    run = cli(f"adapt usual.jsonl -o {output}")
    assert (run.code, output in run.err.splitlines()[-1], "internal" in run.err) == (1, True, False)
    assert contents(".") == before


@pytest.mark.parametrize("step", ["saving", "moving"])
def test_a_failed_write_leaves_the_earlier_model_whole(cli, save, monkeypatch, step):
    save("usual.jsonl", USUAL)
    save_pipeline(Model(), Path("my_model"))
    before = contents(".")
    owner, name, fails = {
        "saving": (LvefPipe, "to_disk", lambda pipe: pipe.model.tagger),
        "moving": (Path, "rename", lambda path: path.name == "new"),
    }[step]
    works = getattr(owner, name)

    def failing(self, *args, **options):
        if fails(self):
            raise OSError(errno.ENOSPC, "No space left on device")
        return works(self, *args, **options)

    monkeypatch.setattr(owner, name, failing)
    assert "cannot write my_model: No space left" in cli("adapt usual.jsonl -o my_model").err
    assert contents(".") == before


@pytest.mark.parametrize("command", ["adapt bad.jsonl -o my_model", "evaluate bad.jsonl"])
def test_every_bad_label_is_named_and_nothing_is_written(cli, save, command):
    bad = [{"start": 0, "end": 999, "label": "LVEF"}, {"start": 0, "end": 2, "label": "PERSON"}]
    save(
        "bad.jsonl", [*USUAL, *({**SITE[i], "id": f"bad{i}", "spans": [span]} for i, span in enumerate(bad))]
    )
    run = cli(command)
    first, second = run.err.splitlines()
    assert "document bad0: the LVEF span at 0-999 is out of range" in first
    assert "document bad1: the span at 0-2 has the unknown label 'PERSON'" in second
    assert (run.code, Path("my_model").exists()) == (1, False)


def test_spans_that_no_model_can_return_are_named(cli, save):
    odd = [{"start": 2, "end": 4, "label": "LVEF"}, {"start": 5, "end": 9, "label": "QUANT"}]
    save("odd.jsonl", [*USUAL, {"id": "odd", "text": "LVEF 450%", "spans": odd}])
    err = cli("adapt odd.jsonl -o my_model").err
    assert "Document odd: the LVEF span at 2-4 starts or ends inside a word" in err
    assert "Document odd: the QUANT span at 5-9 can't be read as an LVEF" in err


@pytest.mark.parametrize("column", ["text", "ReportText"])
def test_extract_s_output_is_a_labelled_file(cli, save, column):
    save("export.csv", [["id", column], ["a", "EF 20% in 2019.\r\nNow LVEF>55%."], ["b", ""], ["c", "Well."]])
    cli(f"extract export.csv --keep {column} -o found.jsonl")
    scores = json.loads(cli("evaluate found.jsonl --json").out)
    assert (scores["spans"]["gold"], scores["spans"]["f1"], scores["readings"]["f1"]) == (4, 100, 100)


def test_evaluate_lists_errors_safely_for_a_terminal(cli, save):
    labelled = records("\x1b[2J{E|Zorbex}\n{N|30%}", "EF {Nh|40%}.")
    labelled[0]["id"] = "a\x1b]0;b\x07"
    save("site.jsonl", labelled)
    out = cli("evaluate site.jsonl --ruler").out
    assert "4-10  LVEF  missed:  \ufffd[2J[Zorbex] 30%\n" in out
    assert "n1  0-2  LVEF  extra:  [EF] 40%.\n" in out
    assert "n1  3-6  QUANT  status current, labelled historical:  EF [40%].\n" in out
    assert ["spans", "50.0", "33.3", "40.0", "3"] in [line.split() for line in out.splitlines()]
    assert not {"\x1b", "\x07"} & set(out)
    assert "Zorbex" not in cli("evaluate site.jsonl --no-errors").out


def test_the_commands_need_no_extra(save, tmp_path):
    save("usual.jsonl", USUAL)
    without = "import sys; sys.modules.update(dict.fromkeys(['scipy', 'matplotlib', 'pandas', 'pyarrow']))"
    program = [sys.executable, "-c", f"{without}; from spacy_lvef.cli import main; main()"]
    subprocess.run([*program, "adapt", "usual.jsonl", "-o", "m"], cwd=tmp_path, check=True)
    subprocess.run([*program, "evaluate", "usual.jsonl", "--model", "m"], cwd=tmp_path, check=True)
