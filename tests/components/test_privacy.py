"""Our pipelines save no word of a note, and a host saves as it would without us."""

import json
import pickle

import numpy as np
import pytest
import spacy
from spacy.language import Language
from spacy.training import Example

SURNAME = "Zorblatsky"
NOTE = f"Mr {SURNAME} has an EF of 30%."
HOOK = {"nlp": {"after_creation": {"@callbacks": "spacy_lvef.KeepNotesOut.v1"}}}


def blank():
    return spacy.blank("en")


def en_lvef():
    return spacy.load("en_lvef")


def hooked():
    nlp = spacy.blank("en", config=HOOK)
    nlp.add_pipe("lvef_ruler")
    return nlp


def from_bytes(nlp):
    return spacy.util.load_model_from_config(nlp.config).from_bytes(nlp.to_bytes())


def assert_saves_no_note(nlp, files_with, folder):
    doc = nlp(NOTE)
    nlp.to_disk(folder)
    (folder / "bytes").write_bytes(nlp.to_bytes())
    assert files_with(SURNAME, folder) == []
    assert doc.text == NOTE
    assert spacy.load(folder)(NOTE)._.lvef == from_bytes(nlp)(NOTE)._.lvef == doc._.lvef != ()


@pytest.mark.parametrize("make", [en_lvef, hooked])
def test_our_pipeline_saves_no_note_and_nor_do_its_copies(make, files_with, tmp_path):
    assert_saves_no_note(make(), files_with, tmp_path / "first")
    assert_saves_no_note(spacy.load(tmp_path / "first"), files_with, tmp_path / "loaded")
    assert_saves_no_note(pickle.loads(pickle.dumps(make())), files_with, tmp_path / "unpickled")


@pytest.mark.parametrize("name", ["adapted", "trained"])
def test_nor_does_one_from_the_first_release(name, root, files_with, tmp_path):
    assert_saves_no_note(spacy.load(root / "tests/released/0.1.0" / name), files_with, tmp_path)


@pytest.mark.parametrize("part", ["vocab", "strings"])
def test_a_part_can_be_left_out(part, tmp_path):
    nlp = en_lvef()
    nlp.to_disk(tmp_path, exclude=[part])
    assert not (tmp_path / "vocab/strings.json").exists()
    assert len(nlp.to_bytes(exclude=[part])) < len(nlp.to_bytes())


@pytest.mark.parametrize("make", [blank, en_lvef])
def test_other_components_and_vectors_keep_their_strings(make, files_with, tmp_path):
    nlp = make()
    nlp.add_pipe("trainable_lemmatizer", config={"min_tree_freq": 1})
    nlp.add_pipe("tagger")
    gold = {"lemmas": ["atrium", "be", "dilate"], "tags": ["RARE_TAG"] * 3}
    examples = [Example.from_dict(nlp.make_doc("atria were dilating"), gold)]
    optimizer = nlp.initialize(lambda: examples)
    for _ in range(30):
        nlp.update(examples, sgd=optimizer)
    nlp.add_pipe("lvef", "added")
    nlp.vocab.set_vector("cardiomegaly", np.ones(3, "f"))
    nlp(NOTE)
    nlp.to_disk(tmp_path)
    assert files_with(SURNAME, tmp_path) == (["strings.json"] if make is blank else [])
    for copy in (spacy.load(tmp_path), from_bytes(nlp)):
        doc = copy("atria were dilating")
        assert {"lemmas": [t.lemma_ for t in doc], "tags": [t.tag_ for t in doc]} == gold
        assert [copy.vocab.strings[key] for key in copy.vocab.vectors] == ["cardiomegaly"]


@pytest.mark.parametrize("sourced", [False, True])
def test_a_host_saves_what_it_would_without_us(sourced, tmp_path):
    saved = {}
    for name in ("alone", "host"):
        nlp = blank()
        if name == "host":
            nlp.add_pipe("lvef", source=en_lvef() if sourced else None)
        nlp(f"{SURNAME}:EF>55%/normal")  # one token to the host, and many to us
        nlp.to_disk(tmp_path / name)
        files = [path for path in (tmp_path / name).rglob("*") if path.is_file()]
        saved[name] = {path.relative_to(tmp_path / name).as_posix(): path.read_bytes() for path in files}
    alone, host = saved.values()
    changed = {name for name in host if host[name] != alone.get(name) and not name.startswith("lvef/")}
    assert changed == {"config.cfg", "meta.json", "vocab/strings.json"}
    before, after = (set(json.loads(files["vocab/strings.json"])) for files in (alone, host))
    assert before <= after <= before | set(nlp.get_pipe("lvef").labels)


def test_nothing_in_spacy_is_patched():
    host = blank()
    host.add_pipe("lvef", source=spacy.load("en_lvef", vocab=host.vocab))
    for method in (Language.to_disk, Language.to_bytes, host.to_disk, host.to_bytes):
        assert method.__code__.co_filename == spacy.language.__file__
