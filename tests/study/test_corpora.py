import re
from collections import Counter
from pathlib import Path

import pytest

from spacy_lvef.errors import LvefError
from spacy_lvef.labelled.formats.marks import from_marks
from spacy_lvef.study.corpora import PARTS, RELEASE, read_corpus
from spacy_lvef.study.schemes import echo_scheme, notes_scheme

ASSETS = Path(__file__).parents[2] / "assets"
NOTE = from_marks("{S|Poor} {F|LV function}, {Q|low} {E|EF} of {N|20%}.")
# The paper's Table 2, for notes_train and notes_test.
NOTE_TYPES = {
    "progress": (70, 100),
    "discharge_summary": (38, 43),
    "history_and_physical": (35, 52),
    "cardiology_consult": (33, 69),
    "echo": (14, 10),
    "pharmacy": (12, 5),
    "other_consult": (8, 12),
    "nursing": (1, 7),
    "other": (64, 92),
}


@pytest.fixture(scope="module")
def corpus():
    return read_corpus(ASSETS / "corpus", ASSETS / "real")


def labelled(note):
    return [(note.text[start:end], label) for start, end, label in note.offsets]


def sentences(notes):
    """Lines and sentences of three words or more, whatever their case and punctuation."""
    pieces = (piece for note in notes for piece in re.split(r"(?<=[.!?])\s+|\n", note.text.lower()))
    return {words for piece in pieces if len(words := tuple(re.findall(r"\w+", piece))) >= 3}


def test_the_echo_scheme_counts_systolic_function_as_a_mention():
    assert labelled(echo_scheme(NOTE)) == [
        ("Poor", "QUAL"),
        ("LV function", "LVEF"),
        ("low", "QUAL"),
        ("EF", "LVEF"),
        ("20%", "QUANT"),
    ]
    assert ("LV function", "LVSF") in labelled(NOTE)


def test_the_notes_scheme_drops_systolic_function_and_its_grades():
    assert labelled(notes_scheme(NOTE)) == [("low", "QUAL"), ("EF", "LVEF"), ("20%", "QUANT")]


def test_each_domain_is_in_its_own_scheme(corpus):
    for part in PARTS:
        spans = [span for note in corpus.parts[part] for span in note.spans]
        assert {span["label"] for span in spans} == {"LVEF", "QUANT", "QUAL"}
        assert any(span.get("of") == "LVSF" for span in spans) == part.startswith("echo")
    assert "model-written and model-labelled" in corpus.about


def test_document_counts_are_the_papers(corpus):
    assert [len(corpus.parts[part]) for part in PARTS] == [275, 490, 275, 390]
    assert len({note.id for part in PARTS for note in corpus.parts[part]}) == 1430


def test_note_types_are_the_papers(corpus):
    for i, part in enumerate(["notes_train", "notes_test"]):
        found = Counter(note.meta["note_type"] for note in corpus.parts[part])
        assert found == {name: counts[i] for name, counts in NOTE_TYPES.items()}
    assert {note.meta["note_type"] for part in PARTS[:2] for note in corpus.parts[part]} == {"echo"}


def test_documents_have_3_to_15_lines(corpus):
    notes = [note for part in PARTS for note in corpus.parts[part]]
    assert [note.id for note in notes if not 3 <= len(note.text.splitlines()) <= 15] == []


def test_the_studys_train_and_test_share_no_sentence(corpus):
    train = sentences(corpus.parts["echo_train"] + corpus.parts["notes_train"])
    test = sentences(corpus.parts["echo_test"] + corpus.parts["notes_test"])
    assert min(len(train), len(test)) > 2500
    assert train & test == set()


def test_a_users_corpus_may_mix_formats(tmp_path):
    for part in PARTS[:3]:
        (tmp_path / f"{part}.txt").write_text(f"@@ {part} echo\n{{E|EF}} {{N|40%}}\n")
    with pytest.raises(LvefError, match="one file or folder named notes_test, found 0"):
        read_corpus(tmp_path, ASSETS / "real")
    jsonl = tmp_path / "notes_test.jsonl"
    jsonl.write_text('{"id": "a", "text": "LVSF", "spans": [{"start": 0, "end": 4, "label": "LVSF"}]}\n')
    with pytest.raises(LvefError, match="notes_test has no span"):
        read_corpus(tmp_path, ASSETS / "real")
    jsonl.write_text(jsonl.read_text().replace("LVSF", "RVEF"))
    with pytest.raises(LvefError, match="unknown label 'RVEF'"):
        read_corpus(tmp_path, ASSETS / "real")
    jsonl.write_text(jsonl.read_text().replace("RVEF", "LVEF"))
    own = read_corpus(tmp_path, ASSETS / "real")
    assert [note.id for note in own.parts["notes_test"]] == ["a"]
    assert own.parts[RELEASE] == own.parts["notes_train"]
    assert own.about == ""
