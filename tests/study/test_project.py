"""`spacy project run all` on a cut-down corpus, in a copy of the project."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import srsly
from spacy.util import is_package, load_config

from spacy_lvef.adapting.methods import METHODS
from spacy_lvef.study.corpora import PARTS

ROOT = Path(__file__).parents[2]
DOCUMENTS = 30
STEPS = srsly.read_yaml(ROOT / "project.yml")["workflows"]["all"]
USE_THE_WHEEL = """
import json, spacy
nlp = spacy.load("en_lvef")
ents = [[ent.text, ent.label_] for ent in nlp("Echo today shows LVEF 35%.").ents]
print(json.dumps({"ents": ents, "meta": nlp.meta, "path": str(nlp.path)}))
"""


def python(*arguments, cwd, **environment):
    # Nothing may be fetched from an index, not even a build tool.
    environment = os.environ | {"PIP_NO_INDEX": "1"} | environment
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)


def run(folder, command, **variables):
    overrides = [part for name, value in variables.items() for part in (f"--vars.{name}", value)]
    return python("-m", "spacy", "project", "run", command, ".", *overrides, cwd=folder)


def run_all(folder, **variables):
    """The steps that were skipped."""
    done = run(folder, "all", corpus="my notes", seeds=1, **variables)
    assert done.returncode == 0, done.stdout + done.stderr
    return re.findall(r"Skipping '(\w+)'", done.stdout)


def copy_project(folder):
    shutil.copy(ROOT / "project.yml", folder)
    for name in ("spacy_lvef", "configs", "assets/real"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    return folder


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = copy_project(tmp_path_factory.mktemp("project"))
    (folder / "my notes").mkdir()
    shutil.copy(ROOT / "assets/corpus/about.md", folder / "my notes")
    for part in PARTS:
        marked = (ROOT / "assets/corpus" / part / "part1.txt").read_text("utf-8")
        first = re.split("(?m)^(?=@@ )", marked)[1 : DOCUMENTS + 1]
        (folder / "my notes" / f"{part}.txt").write_text("".join(first), "utf-8")
    assert run_all(folder) == []
    return folder


@pytest.fixture
def report(project):
    return srsly.read_json(project / "output/report/report.json")


def test_the_wheel_installs_and_loads_with_its_scores(project, report, tmp_path):
    (wheel,) = (project / "output/dist").iterdir()
    site = tmp_path / "site"
    installed = python("-m", "pip", "install", "--no-deps", "--target", site, wheel, cwd=tmp_path)
    assert installed.returncode == 0, installed.stderr
    used = python("-c", USE_THE_WHEEL, cwd=tmp_path, PYTHONPATH=str(site))
    assert used.returncode == 0, used.stderr
    loaded = json.loads(used.stdout)
    assert Path(loaded["path"]).is_relative_to(site)
    assert loaded["ents"] == [["LVEF", "LVEF"], ["35%", "QUANT"]]
    meta = loaded["meta"]
    assert 100 * meta["performance"]["spans_lvef_f"] == pytest.approx(
        report["notes_test"]["prior"]["all"]["f1"]
    )
    assert "model-written and model-labelled" in meta["notes"]
    assert any(requirement.startswith("spacy-lvef") for requirement in meta["requirements"])


def test_the_report_has_every_system_and_plot(project, report):
    assert list(report["notes_test"]) == [*METHODS, "ruler"]
    assert list(report["echo_test"]) == ["echo", "ruler"]
    assert all(scores["all"]["f1"] > 60 for scores in report["notes_test"].values())
    assert [counts["documents"] for counts in report["corpus"].values()] == [DOCUMENTS] * 4
    assert len(report["t_tests"]) == 21
    assert sum(report["src_only_errors"].values()) == report["notes_test"]["src_only"]["all"]["errors"]
    assert min(report["src_only_errors"].values()) > 0
    markdown = (project / "output/report/report.md").read_text("utf-8")
    assert "model-written and model-labelled" in markdown
    prior = report["notes_test"]["prior"]["all"]
    assert f"{prior['recall']:.1f} / {prior['precision']:.1f} (92.4 / 95.1)" in markdown
    assert (project / "output/report/curve.png").read_bytes()[1:4] == b"PNG"
    ruled, bare = (row["f1"] for row in report["curve"] if (row["method"], row["notes"]) == ("prior", 10))
    assert ruled > bare
    assert f"| Prior | {ruled:.1f} / {bare:.1f} |" in markdown


def test_the_learning_curve_ends_where_spacy_train_does(report):
    assert {row["notes"] for row in report["curve"]} == {10, 25, DOCUMENTS}
    rows = [row for row in report["curve"] if (row["trial"], row["notes"]) == ("As configured", DOCUMENTS)]
    ends = {row["method"]: row["f1"] for row in rows}
    assert ends == pytest.approx({method: report["notes_test"][method]["all"]["f1"] for method in METHODS})


def test_a_second_run_does_only_what_changed(project):
    assert run_all(project) == STEPS
    assert run_all(project, report="elsewhere") == [step for step in STEPS if step != "report"]
    assert (project / "elsewhere/report.md").is_file()


def test_a_folder_that_is_no_corpus_stops_the_run_with_one_line(tmp_path):
    failed = run(copy_project(tmp_path), "all", corpus="configs")
    assert failed.returncode == 1
    assert re.fullmatch(r"Error: configs: expected one file or folder named echo_train.*\n", failed.stderr)


def test_the_pos_variable_reaches_every_config_or_names_what_is_missing(tmp_path):
    done = run(copy_project(tmp_path), "configure", pos="true")
    if is_package("en_core_web_sm"):
        configs = [load_config(tmp_path / f"output/configs/{method}.cfg") for method in METHODS]
        assert all("pos" in config["components"]["lvef"]["groups"] for config in configs)
    else:
        assert done.returncode == 1
        assert "spacy download en_core_web_sm" in done.stderr
