"""What each release wrote still opens, and reads about as well as it did. The notes are model-written."""

from dataclasses import replace
from pathlib import Path

import pytest
import spacy
import srsly
from spacy.tokens import DocBin

from spacy_lvef import extract
from spacy_lvef.labelled.files import read_labelled
from spacy_lvef.labelled.metrics import count, score
from spacy_lvef.study.schemes import notes_scheme

RELEASES = Path(__file__).parent
CORPUS = Path(__file__).parents[2] / "assets" / "corpus"


@pytest.mark.parametrize("pipeline", ["0.1.0/adapted", "0.1.0/trained", "0.2.0/adapted"])
def test_a_pipeline_loses_at_most_a_point_of_readings(pipeline):
    notes = read_labelled(CORPUS / "notes_test")
    texts = [note.text for note in notes]
    then = [
        [{"label": "QUANT", "status": "current", "low": low, "high": high} for low, high in row["readings"]]
        for row in srsly.read_jsonl(RELEASES / f"{pipeline}_results.jsonl")
    ]
    found = [doc._.lvef for doc in spacy.load(RELEASES / pipeline).pipe(texts)]
    now = [[value.to_json() for value in values] for values in found]
    assert score(count(notes, now, "readings")).f1 >= score(count(notes, then, "readings")).f1 - 1
    assert found == [result.measurements for result in extract(texts, model=RELEASES / pipeline)]


def test_an_adapted_pipeline_keeps_its_site_s_convention():
    doc = spacy.load(RELEASES / "0.1.0/adapted")(
        "The left ventricular systolic function is normal. LVEF 60%."
    )
    assert [span.text for span in doc.ents] == ["LVEF", "60%"]


def test_an_adapted_pipeline_keeps_its_site_s_rules_and_statuses():
    doc = spacy.load(RELEASES / "0.2.0/adapted")("Registry feed\nLVEF: 62%\n\nPump index 41% today.")
    assert [(value.text, value.status) for value in doc._.lvef] == [("62%", "historical"), ("41%", "current")]


@pytest.mark.parametrize("release", ["0.1.0", "0.2.0"])
def test_saved_docs_keep_every_field(release):
    docs = DocBin().from_disk(RELEASES / release / "docs.spacy").get_docs(spacy.blank("en").vocab)
    for doc, then in zip(docs, srsly.read_jsonl(RELEASES / release / "docs_results.jsonl"), strict=True):
        now = {"measurements": [m.to_json() for m in doc._.lvef], "summary": doc._.lvef_summary.to_json()}
        assert holds(now, then)


def holds(now, then):
    """Later releases may add fields."""
    if isinstance(then, dict):
        return all(holds(now[name], part) for name, part in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == pytest.approx(then)  # the results were written with rounded floats


def test_a_labelled_file_opens_whole():
    written = map(notes_scheme, read_labelled(CORPUS / "echo_train")[:50])
    assert read_labelled(RELEASES / "0.1.0/labelled.jsonl") == [replace(note, meta={}) for note in written]


def test_a_sample_keeps_its_spans_patients_and_weights():
    path = RELEASES / "0.2.0/sample.jsonl"
    for note, then in zip(read_labelled(path), srsly.read_jsonl(path), strict=True):
        assert note.text == then["text"]
        assert holds(note.meta, then["meta"])
        assert holds(note.spans, [{k: v for k, v in span.items() if v is not None} for span in then["spans"]])
