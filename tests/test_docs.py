"""Runs the ```python and ```console blocks of each page, in order, in a scratch folder with assets/."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"^```(python|console)\n(.*?)^```", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n", re.MULTILINE)
PAGES = [
    page
    for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))
    if BLOCK.search(page.read_text("utf-8"))
]


def run_examples(page, folder):
    """What they print. One script runs them all, so a block can use what earlier ones made."""
    text = page.read_text("utf-8")
    if "import SparkSession" in text and not shutil.which("java") and "JAVA_HOME" not in os.environ:
        pytest.skip("Spark needs Java, which is not on PATH")
    script = ["import subprocess as _subprocess"]
    for block in BLOCK.finditer(text):
        if block[1] == "python":
            in_place = "\n" * text.count("\n", 0, block.start(2)) + block[2]  # for the page's line numbers
            script.append(f"exec(compile({in_place!r}, {str(page)!r}, 'exec'))")
        else:
            commands = COMMAND.findall(block[2])
            assert commands, f"a console block of {page.name} has no line that starts with '$ '"
            script += [f"_subprocess.run({command!r}, shell=True, check=True)" for command in commands]
    shutil.copytree(ROOT / "assets", folder / "assets")
    run = subprocess.run(
        [sys.executable, "-u", "-c", "\n".join(script)],
        cwd=folder,
        env={
            **os.environ,
            "PATH": os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]]),
            "SPARK_LOCAL_IP": "127.0.0.1",
            "PYSPARK_PYTHON": sys.executable,
        },
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )
    assert run.returncode == 0, run.stdout
    return run.stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path):
    run_examples(page, tmp_path)


def test_the_walk_through_shows_what_the_commands_print(tmp_path):
    page = ROOT / "docs/cohort.md"
    printed = run_examples(page, tmp_path).splitlines()
    blocks = [body for kind, body in BLOCK.findall(page.read_text("utf-8")) if kind == "console"]
    shown = [line for body in blocks for line in COMMAND.sub("", body).splitlines()]
    assert shown
    assert [line for line in shown if line not in printed] == []
