import csv
import io
import json
import signal
import sys
from dataclasses import dataclass

import pytest

from spacy_lvef.cli import main


@dataclass
class Run:
    code: int
    out: str
    err: str

    @property
    def rows(self):
        assert self.code == 0, self.err
        return list(csv.DictReader(io.StringIO(self.out, newline="")))

    @property
    def records(self):
        assert self.code == 0, self.err
        return [json.loads(line) for line in self.out.split("\n") if line]

    @property
    def error(self):
        assert self.code != 0
        assert self.err.count("\n") == 1, self.err
        assert "internal error" not in self.err
        return self.err


@pytest.fixture
def cli(tmp_path, monkeypatch, capsysbinary):
    """Run the command in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(signal, "signal", lambda *_: None)  # pytest keeps its own handlers

    def run(line, stdin=b""):
        monkeypatch.setattr(sys, "argv", ["spacy-lvef", *line.split()])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        with pytest.raises(SystemExit) as leaving:
            main()
        out, err = capsysbinary.readouterr()
        return Run(leaving.value.code, out.decode(), err.decode())

    return run


@pytest.fixture
def save(tmp_path):
    """Write text, bytes, CSV rows or JSON records to a file of that folder."""

    def write(name, content):
        if isinstance(content, list) and name.endswith(".jsonl"):
            content = "".join(json.dumps(record) + "\n" for record in content)
        elif isinstance(content, list):
            text = io.StringIO()
            csv.writer(text).writerows(content)
            content = text.getvalue()
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write
