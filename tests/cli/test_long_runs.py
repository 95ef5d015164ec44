"""The command as a real process: workers, signals, pipes and terminals."""

import gzip
import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's /proc, signals and terminals")

COMMAND = [sys.executable, "-m", "spacy_lvef.cli"]
FILLER = "Seen today with no new complaints. " * 12


def notes(count):
    return [{"id": i, "text": FILLER + (f"LVEF {20 + i % 50}%." if i % 7 == 0 else "")} for i in range(count)]


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not (met := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return met


def is_running(pid):
    with suppress(OSError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    return False


def workers_of(pid):
    """The processes at the tips of its tree, wherever the start method puts them."""
    children = []
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            ours = stat.read_text().rpartition(")")[2].split()[1] == str(pid)
            if ours and b"resource_tracker" not in stat.with_name("cmdline").read_bytes():
                children.append(int(stat.parent.name))
    return [tip for child in children for tip in workers_of(child) or [child]]


@pytest.mark.parametrize("name", ["notes.jsonl", "notes.csv", "notes.parquet"])
def test_workers_change_nothing(save, tmp_path, name):
    records = notes(20_000)
    if name.endswith("parquet"):
        pq.write_table(pa.Table.from_pylist(records), tmp_path / name, row_group_size=3000)
    else:
        save(name, records if name.endswith("jsonl") else [["id", "text"], *(r.values() for r in records)])
    one, two = (
        subprocess.run([*COMMAND, "extract", tmp_path / name, "--format=jsonl", workers], capture_output=True)
        for workers in ("--workers=1", "--workers=2")
    )
    assert one.stdout == two.stdout
    assert [int(json.loads(line)["id"]) for line in two.stdout.splitlines()] == list(range(20_000))
    assert two.stderr == b"20,000 notes read, 2,858 with an EF, 0 failed.\n"


def test_a_worker_names_the_line_of_a_late_bad_row(cli, save):
    path = save("notes.jsonl", notes(6000))
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes() + b"{\n")
    assert "notes.jsonl, line 6001: not valid JSON" in cli("extract notes.jsonl --workers 2 -o out.csv").error


def heed_signals():
    """A shell's background job inherits these as ignored."""
    for number in (signal.SIGINT, signal.SIGQUIT, signal.SIGHUP):
        signal.signal(number, signal.SIG_DFL)


@pytest.fixture
def halfway(save, tmp_path):
    """A run with two workers that is waiting for more input, and an earlier output in its way."""
    save("out.jsonl", "earlier")
    arguments = [*COMMAND, "extract", "-o", "out.jsonl", "--workers", "2"]
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(arguments, cwd=tmp_path, preexec_fn=heed_signals, **pipes) as process:
        process.stdin.write("".join(json.dumps(record) + "\n" for record in notes(6000)).encode())
        process.stdin.flush()
        wait_for(lambda: len(workers_of(process.pid)) == 2)
        yield process
        process.kill()
    assert (tmp_path / "out.jsonl").read_text() == "earlier"


@pytest.mark.parametrize("name", ["INT", "TERM", "HUP", "QUIT", "USR1", "XCPU", "KILL"])
def test_a_kill_leaves_the_earlier_output_and_no_worker(halfway, tmp_path, name):
    number = getattr(signal, f"SIG{name}")
    workers = workers_of(halfway.pid)
    halfway.send_signal(number)
    assert halfway.wait(60) != 0
    wait_for(lambda: not any(map(is_running, workers)))
    assert b"Traceback" not in halfway.stderr.read()
    left = [path.suffix for path in tmp_path.iterdir() if path.name != "out.jsonl"]
    assert left == ([".partial"] if number == 9 else [])


def test_a_dead_worker_fails_the_run(halfway, tmp_path):
    workers = workers_of(halfway.pid)
    os.kill(workers[0], signal.SIGKILL)
    wait_for(lambda: not any(map(is_running, workers)))
    error = halfway.communicate(timeout=60)[1]
    assert halfway.returncode == 1
    assert error.startswith(b"Error: a worker process died")
    assert [path.name for path in tmp_path.iterdir()] == ["out.jsonl"]


@pytest.mark.parametrize("name", ["out.jsonl", "out.parquet", "out.csv.gz"])
def test_a_full_disk_leaves_the_earlier_output(save, tmp_path, name):
    import resource

    save("notes.jsonl", notes(6000))
    save(name, "earlier")
    run = subprocess.run(
        [*COMMAND, "extract", "notes.jsonl", "-o", name],
        cwd=tmp_path,
        capture_output=True,
        env={**os.environ, "PYTHONDONTWRITEBYTECODE": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)),
    )
    assert (run.returncode, run.stderr.decode()) == (1, f"Error: cannot write {name}: File too large.\n")
    assert (tmp_path / name).read_text() == "earlier"
    assert len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize("arguments", [[], ["--format=jsonl", "--workers=2"]])
def test_a_closed_pipe_is_quiet(save, arguments):
    command = [*COMMAND, "extract", save("notes.jsonl", notes(20_000)), *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_a_redirection_onto_the_input_is_refused(save):
    path = save("notes.jsonl", notes(1))
    with path.open("ab") as appended:
        run = subprocess.run([*COMMAND, "extract", path], stdout=appended, stderr=subprocess.PIPE)
    assert b"standard output is one of the inputs" in run.stderr


def on_a_terminal(*arguments):
    import termios

    screen, terminal = os.openpty()
    termios.tcsetwinsize(terminal, (24, 100))
    shown = b""
    with subprocess.Popen([*COMMAND, "extract", *arguments], stdout=terminal, stderr=terminal):
        os.close(terminal)
        with suppress(OSError):
            while data := os.read(screen, 4096):
                shown += data
    os.close(screen)
    return shown.decode()


def test_a_terminal_gets_a_progress_bar(save, tmp_path):
    shown = on_a_terminal(save("notes.jsonl", notes(3000)), "-o", tmp_path / "out.csv")
    assert "%|" in shown
    assert shown.endswith("3,000 notes read, 429 with an EF, 0 failed.\r\n")


@pytest.mark.parametrize("kind", ["table", "csv", "jsonl"])
def test_no_escape_code_reaches_a_terminal(save, kind):
    sly = "\x1b]0;title\x07\x9b2J"
    path = save("notes.jsonl", [{"id": sly, "text": f"{sly} LVEF 35%."}, {"id": sly, "text": 5}])
    shown = on_a_terminal(path, "--format", kind, "--keep", "text", "--skip-bad")
    assert "35%" in shown
    assert not set(shown) & set("\x1b\x07\x9b")


WATCHED = """
import atexit, sys
sys.addaudithook(lambda event, _: event.startswith("socket.") and print("network", event))
heavy = {"spacy", "thinc", "pandas", "pyarrow", "rich", "openpyxl", "tqdm"}
atexit.register(lambda: print(sorted(heavy & set(sys.modules))))
from spacy_lvef.cli import main
main()
"""


@pytest.mark.parametrize("output", ["out.jsonl", "out.html", "out.ndjson"])
def test_a_plain_run_uses_no_network_and_no_heavy_library(save, tmp_path, output):
    command = [
        sys.executable,
        "-c",
        WATCHED,
        "extract",
        save("note.txt", "LVEF 35%."),
        "-o",
        tmp_path / output,
    ]
    assert subprocess.run(command, capture_output=True, check=True).stdout == b"[]\n"


PEAK = """
import atexit, re
atexit.register(lambda: print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]))
from spacy_lvef.cli import main
main()
"""


def test_memory_does_not_grow_with_the_number_of_notes(save, tmp_path):
    path = save("notes.jsonl", notes(20_000))
    few, many = (
        int(
            subprocess.check_output(
                [sys.executable, "-c", PEAK, "extract", *[path] * n, "-o", tmp_path / "o.jsonl"]
            )
        )
        for n in (1, 10)
    )
    assert many < 1.2 * few


@pytest.mark.parametrize(
    ("name", "before", "after", "cause"),
    [
        ("a.csv", 'id,text\n1,"', '"\n2,EF 25%\n', "line 2: the note is longer"),
        ("a.jsonl", '{"id": 1, "text": "', '"}\n{"id": 2, "text": "EF 25%"}\n', "line 1: the note is longer"),
        ("a.hl7", "MSH|^~\\&|", "\rMSH|^~\\&|||||||ORU|2\rOBX|1|TX|||EF 25%\r", "line 1: the note is longer"),
        ("a.json", '[{"text": "', '"}]', "item 1 is not valid JSON, or is over"),
    ],
)
def test_an_endless_line_is_refused_without_being_held(save, name, before, after, cause):
    line = gzip.compress(b"x" * 10_000_000) * 50
    path = save(f"{name}.gz", gzip.compress(before.encode()) + line + gzip.compress(after.encode()))
    command = [sys.executable, "-c", PEAK, "extract", path, "--skip-bad"]
    run = subprocess.run(command, capture_output=True, text=True)
    assert cause in run.stderr
    assert name == "a.json" or run.stderr.endswith("1 note read, 1 with an EF, 1 failed.\n")
    assert int(run.stdout.split()[-1]) < 450_000  # KB, and less than the line


SPAWNED = """
import multiprocessing, os, signal
multiprocessing.set_start_method("spawn")
from spacy_lvef.cli import main
del os.chown, os.getxattr, signal.SIGHUP, signal.SIGQUIT
main()
"""


@pytest.mark.parametrize("arguments", ["timeline -o out.csv", "cohort -o out.jsonl", "extract -o out.ndjson"])
def test_workers_start_as_on_windows(tmp_path, arguments):
    export = Path(__file__).parents[2] / "assets/examples/export.csv"
    subprocess.run(
        [sys.executable, "-c", SPAWNED, *arguments.split(), export, "--workers=2"], cwd=tmp_path, check=True
    )
    assert "00123" in (tmp_path / arguments.split()[-1]).read_text()
