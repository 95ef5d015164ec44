"""The benchmark runs and reports truly. Nothing here depends on how long anything takes."""

import importlib
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import spacy_lvef

ROOT = Path(__file__).parents[2]
NOTES = ["Seen on day 12 for dyspnoea. EF 35-40%, as before – EF 35-40% before.", "Knee pain, no effusion."]


@pytest.fixture
def module(monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    return lambda name: importlib.import_module(f"benchmarks.{name}")


def test_notes_never_repeat_but_keep_their_offsets_and_values(module):
    workload = module("workload").Workload(NOTES)
    notes = [*workload.take(40), *workload.take(39)]
    assert notes[:2] == NOTES
    assert len(set(notes)) == 79
    assert workload.megabytes == pytest.approx(len("".join(notes[40:]).encode()) / 1e6)
    for result in spacy_lvef.extract(notes[::2]):
        assert [(m.start, m.low) for m in result.measurements] == [(32, 35), (55, 35)]


@pytest.mark.parametrize(
    ("section", "column", "ours", "other", "seconds", "cells"),
    [
        ("engine", "mixed", "`extract`", "One regex", 0.5, "2.00× | met"),
        ("engine", "mixed", "`extract`", "One regex", 0.8, "1.25× | **missed**"),
        ("peers", "training", "Our tagger", "CRFsuite", 1.5, "1.50× | met"),
        ("peers", "training", "Our tagger", "CRFsuite", 3, "3.00× | **missed**"),
    ],
)
def test_a_target_is_met_or_missed_by_its_ratio(module, section, column, ours, other, seconds, cells):
    report, timing = module("report"), module("bench").Timing
    target = next(t for t in report.TARGETS if (t.column, t.ours, t.other) == (column, ours, other))
    rows = {name: {column: timing(later=[s], megabytes=1)} for name, s in ((ours, seconds), (other, 1))}
    assert " | ".join(target.verdict({section: rows})[2:]) == cells


@pytest.mark.skipif(sys.platform == "win32", reason="the benchmark measures memory with Unix calls")
def test_a_quick_run_on_assets_fills_the_page(tmp_path):
    pytest.importorskip("pandas")
    pytest.importorskip("matplotlib")
    page = Path(shutil.copy(ROOT / "docs/speed.md", tmp_path))
    (tmp_path / "images").mkdir()
    # The peers would be installed, and each of the others pays for importing spaCy or starting Java.
    left_out = ["crfsuite", "medspacy", "`ner`", "spark", "nlp", "blank", "`adapt`", "`spacy train`"]
    options = ["--quick", "--corpus", "nowhere", "--output", tmp_path, "--page", page]
    options += [f"--leave-out={word}" for word in left_out]
    for sections in (["engine", "peers"], ["thousand", "gigabyte", "length"]):
        command = [sys.executable, "-m", "benchmarks", *sections, *options]
        run = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
        assert run.returncode == 0, run.stderr

    text = page.read_text("utf-8")
    assert "A quick run on the model-written corpus" in text
    assert "| medspaCy | skipped: left out on request |" in text
    assert "| ≤ 0.5× the time |  | not run |" in text
    assert (tmp_path / "images/speed.png").read_bytes().startswith(b"\x89PNG")
    timings = json.loads((tmp_path / "quick.json").read_text())["sections"]
    assert timings["thousand"]["`cohort`, JSONL to CSV"]["all"]["notes"] == 20
    ours, regex = (timings["engine"][row]["accuracy"]["scores"] for row in ("`extract`", "One regex"))
    assert ours["notes_test"]["readings"] > regex["notes_test"]["readings"] > 0
