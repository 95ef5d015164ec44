"""The benchmark runs and reports truly. Nothing here depends on how long anything takes."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import spacy_lvef
from benchmarks import files, report, sections
from benchmarks.bench import Timing
from benchmarks.systems import libraries, ours
from benchmarks.workload import Workload
from spacy_lvef.labelled.files import read_labelled
from spacy_lvef.study.real import write_notes

ROOT = Path(__file__).parents[2]
NOTES = ["Seen on day 12 for dyspnoea. EF 35-40%, as before – EF 35-40% before.", "Knee pain,\nno effusion."]


def test_notes_never_repeat_but_keep_their_offsets_and_values():
    workload = Workload(NOTES)
    notes = [*workload.take(40), *workload.take(39)]
    assert notes[:2] == NOTES
    assert len(set(notes)) == 79
    for result in spacy_lvef.extract(notes[::2]):
        assert [(m.start, m.low) for m in result.measurements] == [(32, 35), (55, 35)]


@pytest.mark.parametrize(
    ("system", "cells"),
    [
        (sections.EXTRACT, ["2,000/s", "One regex", "500/s", "4.00× the speed"]),
        (sections.CALL, ["0.500 ms", sections.BLANK_CALL, "2.00 ms", "0.25× the time"]),
    ],
)
def test_a_ratio_is_of_the_median_speeds_or_times(system, cells):
    ratio = next(ratio for ratio in report.RATIOS if ratio.ours == system)
    repeats = {system: [0.4, 0.5, 9], ratio.other: [2]}
    rows = {name: {ratio.given: Timing(seconds, notes=1000)} for name, seconds in repeats.items()}
    assert ratio.cells({"engine": rows})[2:] == cells


@pytest.mark.parametrize(("name", "library"), [("a.ndjson", libraries.fhir), ("a.hl7", libraries.hl7)])
def test_a_library_and_our_reader_read_the_same_notes(name, library, tmp_path):
    written = files.write_file(files.rows(Workload(NOTES), 2), tmp_path / name)
    assert list(library(written)()) == NOTES
    assert sorted(ours.reader(written)()) == sorted(NOTES)


@pytest.mark.skipif(sys.platform == "win32", reason="the benchmark measures memory with Unix calls")
def test_a_quick_run_fills_the_page(tmp_path):
    pytest.importorskip("pycrfsuite")
    notes = read_labelled(ROOT / "assets/corpus/notes_train")[:60]
    for note in notes:
        note.meta["source"] = "model-written"
    write_notes({"train": notes[:20], "dev": notes[20:40], "test": notes[40:], "background": notes}, tmp_path)
    page = Path(shutil.copy(ROOT / "docs/speed.md", tmp_path))
    (tmp_path / "images").mkdir()
    # medspaCy would be installed, and each of the others pays for importing spaCy.
    options = ["--quick", "--corpus", tmp_path, "--output", tmp_path, "--page", page]
    options += [f"--leave-out={word}" for word in ("medspacy", "nlp", "blank", "`adapt`")]
    for some in (["engine", "inputs"], ["peers", "adapt", "million"]):
        command = [sys.executable, "-m", "benchmarks", *some, *options]
        run = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
        assert run.returncode == 0, run.stderr

    text = page.read_text("utf-8")
    assert "A quick run" in text
    assert "| medspaCy | skipped: left out on request |" in text
    assert "| `timeline` command | 20 mixed |" in text
    assert (tmp_path / "images/speed.png").read_bytes().startswith(b"\x89PNG")
    timings = json.loads((tmp_path / "quick.json").read_text())["sections"]
    extract, regex = (timings["engine"][row]["scores"]["scores"] for row in ("`extract`", "One regex"))
    assert extract["test"] > regex["test"] > 0
    assert timings["peers"]["CRFsuite"]["scores"]["scores"]["test"] > 50
