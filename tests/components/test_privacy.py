import pickle

import numpy as np
import pytest
import spacy

SURNAME = "Zorblatsky"
NOTE = f"Mr {SURNAME} has an EF of 30%."


def stock():
    nlp = spacy.blank("en")
    nlp(NOTE)  # before our pipe is there
    nlp.add_pipe("lvef_ruler")
    return nlp


def sourced():
    nlp = spacy.blank("en")
    nlp.add_pipe("lvef", source=spacy.load("en_lvef"))
    return nlp


@pytest.mark.parametrize("make", [lambda: spacy.load("en_lvef"), stock, sourced])
def test_a_pipeline_that_has_read_notes_saves_none_of_them(make, files_with, tmp_path):
    nlp = make()
    doc = nlp(NOTE)
    nlp.to_disk(tmp_path)
    (tmp_path / "bytes").write_bytes(nlp.to_bytes())
    assert files_with(SURNAME, tmp_path) == []
    assert doc.text == NOTE
    assert spacy.load(tmp_path)(NOTE)._.lvef == doc._.lvef


def test_so_does_an_unpickled_one(python, files_with, tmp_path):
    (tmp_path / "pickle").write_bytes(pickle.dumps(stock()))
    python("-c", "import pickle; pickle.load(open('pickle', 'rb')).to_disk('saved')", cwd=tmp_path)
    assert files_with(SURNAME, tmp_path) == ["pickle"]


def test_a_host_keeps_its_labels_and_vectors(tmp_path):
    nlp = stock()
    nlp.add_pipe("tagger").add_label("RARE_TAG")
    nlp.initialize()
    nlp.vocab.set_vector("cardiomegaly", np.ones(3, "f"))
    nlp.to_disk(tmp_path)
    from_bytes = spacy.util.load_model_from_config(nlp.config).from_bytes(nlp.to_bytes())
    for copy in (spacy.load(tmp_path), from_bytes):
        assert copy("word")[0].tag_ == "RARE_TAG"
        assert [copy.vocab.strings[key] for key in copy.vocab.vectors] == ["cardiomegaly"]


def test_other_pipelines_save_as_ever(files_with, tmp_path):
    nlp = stock()
    nlp.remove_pipe("lvef_ruler")
    nlp.to_disk(tmp_path)
    assert files_with(SURNAME, tmp_path) == ["strings.json"]
