import gzip
import hashlib
import json
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
import srsly

from spacy_lvef.errors import LvefError
from spacy_lvef.study.corpora import PARTS, RELEASE, read_corpus
from spacy_lvef.study.real import SPLITS, join

ROOT = Path(__file__).parents[2]
MANIFEST = ROOT / "assets" / "real"
JOINED = ROOT / "output" / "real"
needs_texts = pytest.mark.skipif(not JOINED.is_dir(), reason="join-real has not been run")

# Invented files, in each source's format.
FILES = {
    "page/response_body": gzip.compress(
        b"<b>Echo (Medical Transcription Sample Report)<br>\r\n <hr>\n EF <B>is</b> &gt;55%<BR>\x93Fine\x94 "
        b"<!-- Ezoic - MTSam Sample Bottom -->"
    ),
    "cases.tsv": b'filename\tbatch_start\ttext\nb\t0\tEF 30%.\nc\t0\tEF low.\nb\t9\t"A ""new""\nline."\n',
    "two notes.txt": "EF ≥ 50%\r\nnext|EF 20%".encode(),
    "case.txt": b"EF 45% of late",
}
DOCUMENTS = [
    ("train", "a", "mtsamples", "cardiac_test", "page/response_body", "EF is >55%\n“Fine”", {}),
    ("train", "b", "cardioccc_en", "translated_case", "cases.tsv", 'EF 30%.  A "new"\nline.', {}),
    ("train", "d", "chia", "trial_criteria", "two notes.txt", "EF ≥ 50%\r\nnext", {"start": 0, "end": 14}),
    ("dev", "f", "multiclinsum", "case_report", "case.txt", "EF 45%", {"start": 0, "end": 6}),
    ("test", "c", "cardioccc_en", "translated_case", "cases.tsv", "EF low.", {}),
    ("test", "e", "va_echoextractor", "cardiac_test", "two notes.txt", "EF 20%", {"start": 15, "end": 21}),
    ("background", "g", "multiclinsum", "case_report", "case.txt", "of late", {"start": 7, "end": 14}),
]
TEXTS = {id: text for _, id, _, _, _, text, _ in DOCUMENTS}


@pytest.fixture
def manifest(tmp_path):
    folder = tmp_path / "manifest"
    folder.mkdir()
    for split, id, source, genre, path, text, extent in DOCUMENTS:
        meta = {"source": source, "genre": genre, "repo": "owner/name", "commit": "c0", "path": path} | extent
        spans = [{"start": 0, "end": 2, "label": "LVEF"}]
        entry = {"id": id, "sha256": hashlib.sha256(text.encode()).hexdigest(), "meta": meta, "spans": spans}
        with (folder / f"{split}.jsonl").open("a") as file:
            print(json.dumps(entry), file=file)
    return folder


@pytest.fixture
def files(tmp_path):
    folder = tmp_path / "served" / "owner" / "name" / "c0"
    for path, content in FILES.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content)
    return folder


@pytest.fixture
def url(files, tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "served")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def texts_in(folder):
    return {doc["id"]: doc["text"] for split in SPLITS for doc in srsly.read_jsonl(folder / f"{split}.jsonl")}


def test_download_gives_each_text_and_goes_on_after_a_failure(url, files, manifest, tmp_path):
    (files / "case.txt").unlink()
    with pytest.raises(LvefError, match=r"case\.txt: the download failed .*404"):
        join(url, manifest, tmp_path / "out")
    assert not list((tmp_path / "out").glob("*.jsonl"))
    shutil.rmtree(files)
    files.mkdir()
    (files / "case.txt").write_bytes(FILES["case.txt"])
    join(url, manifest, tmp_path / "out")
    assert texts_in(tmp_path / "out") == TEXTS


@pytest.mark.parametrize(
    ("path", "content", "message"),
    [
        ("case.txt", b"EF 54% of late", "document f does not match its checksum"),
        ("case.txt", b"\xff", "not the source file of document f"),
        ("cases.tsv", b"<html>\nSign in", "not the source file of document b"),
        ("page/response_body", FILES["page/response_body"][:30], "not the source file of document a"),
    ],
)
def test_a_changed_file_is_refused_and_not_kept(url, files, manifest, tmp_path, path, content, message):
    (files / path).write_bytes(content)
    with pytest.raises(LvefError, match=message):
        join(url, manifest, tmp_path / "out")
    (files / path).write_bytes(FILES[path])
    join(url, manifest, tmp_path / "out")
    assert texts_in(tmp_path / "out") == TEXTS


def test_a_local_copy_is_downloads_or_clones_or_joined_files(files, manifest, tmp_path):
    shutil.copytree(files, tmp_path / "clones" / "name")
    for origin, output in [("served", "first"), ("clones", "second"), ("first", "third")]:
        join(str(tmp_path / origin), manifest, tmp_path / output)
        assert texts_in(tmp_path / output) == TEXTS
    joined = tmp_path / "first" / "dev.jsonl"
    joined.write_text(joined.read_text().replace("45%", "46%"))
    with pytest.raises(LvefError, match=r"dev\.jsonl: the text of document f does not match"):
        join(str(tmp_path / "first"), manifest, tmp_path / "fourth")
    (tmp_path / "clones" / "name" / "case.txt").unlink()
    with pytest.raises(LvefError, match=r"case\.txt: no such file"):
        join(str(tmp_path / "clones"), manifest, tmp_path / "fourth")


def test_dev_is_studied_but_never_released(files, manifest, tmp_path):
    join(str(tmp_path / "served"), manifest, tmp_path / "out")
    parts = read_corpus(tmp_path / "out", manifest).parts
    assert {part: "".join(sorted(note.id for note in parts[part])) for part in (*PARTS, RELEASE)} == {
        "echo_train": "a",
        "echo_test": "e",
        "notes_train": "bdf",
        "notes_test": "c",
        RELEASE: "bd",
    }


def test_the_manifest_holds_no_text():
    entries = [entry for split in SPLITS for entry in srsly.read_jsonl(MANIFEST / f"{split}.jsonl")]
    assert len(entries) == 391 + 950 + 281 + 1536
    assert {key for entry in entries for key in entry} == {"id", "sha256", "meta", "spans"}
    span_keys = {key for entry in entries for span in entry["spans"] for key in span}
    assert span_keys == {"start", "end", "label", "of", "status", "low", "high"}


@needs_texts
def test_the_real_corpus_joins_and_splits(tmp_path):
    join(str(JOINED), MANIFEST, tmp_path)
    for name in (f"{split}.jsonl" for split in SPLITS):
        is_same = list(srsly.read_jsonl(tmp_path / name)) == list(srsly.read_jsonl(JOINED / name))
        assert is_same  # named, so that a failure prints no text
    ids = {part: {note.id for note in notes} for part, notes in read_corpus(tmp_path, MANIFEST).parts.items()}
    assert [len(ids[part]) for part in (*PARTS, RELEASE)] == [53, 21, 275, 260, 275]
    dev = {entry["id"] for entry in srsly.read_jsonl(MANIFEST / "dev.jsonl")}
    assert ids["notes_train"] & dev
    assert not (ids[RELEASE] | ids["echo_train"]) & dev
