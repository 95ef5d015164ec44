"""Both distributions, installed away from the checkout. Their dependencies are this environment's."""

import os
import shutil
import subprocess
import sysconfig
import venv
from pathlib import Path

import pytest

PROGRAM = """
import sys, spacy, spacy_lvef, en_lvef
assert all(module.__file__.startswith(sys.prefix) for module in (spacy_lvef, en_lvef))
host = spacy.blank("en")
host.add_pipe("lvef")
text = "LVEF=35-40%"
print(spacy.load("en_lvef")(text).ents[1], host(text)._.lvef[0].text)
print(next(spacy_lvef.extract([text], model="en_lvef")).measurements[0].text)
"""


@pytest.fixture(scope="module")
def repository(root, tmp_path_factory):
    folder = tmp_path_factory.mktemp("repository")
    built = shutil.ignore_patterns("__pycache__", "build", "*.egg-info")
    for name in ("spacy_lvef", "pipeline"):
        shutil.copytree(root / name, folder / name, ignore=built)
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(root / name, folder)
    return folder


def wheels(repository, python):
    python(
        "-m",
        "pip",
        "wheel",
        "--no-deps",
        "--no-build-isolation",
        "-w",
        "dist",
        ".",
        "./pipeline",
        cwd=repository,
    )
    return sorted(repository.glob("dist/*.whl"))


def git_urls(repository, _):
    git = [
        "git",
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.invalid",
        "-c",
        "commit.gpgsign=false",
    ]
    for command in (["init"], ["add", "."], ["commit", "-m", "Add all"]):
        subprocess.run([*git, *command], cwd=repository, check=True, capture_output=True)
    return [f"git+{repository.as_uri()}", f"git+{repository.as_uri()}#subdirectory=pipeline"]


@pytest.mark.parametrize("sources", [git_urls, wheels])
def test_install_and_use(repository, python, tmp_path, sources):
    venv.create(tmp_path / "env", symlinks=os.name != "nt")
    places = sysconfig.get_paths("venv", vars={"base": tmp_path / "env"})
    ours = ("spacy_lvef", "en_lvef", "__editable__", "__pycache__")
    for entry in Path(sysconfig.get_path("purelib")).iterdir():
        if not entry.name.startswith(ours):
            Path(places["purelib"], entry.name).symlink_to(entry)
    there = {"executable": shutil.which("python", path=places["scripts"]), "cwd": tmp_path}

    python(
        "-m", "pip", "install", "--no-index", "--no-build-isolation", *sources(repository, python), **there
    )
    assert python("-c", PROGRAM, **there).split() == ["35-40%"] * 3
    (tmp_path / "note.txt").write_text("LVEF=35-40%")
    command = shutil.which("spacy-lvef", path=places["scripts"])
    assert "35-40%" in python("extract", "note.txt", executable=command, cwd=tmp_path)
