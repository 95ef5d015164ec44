"""The pipe inside medspaCy, which needs an older spaCy. `.ci/lowest` installs it."""

import pytest
import spacy

from spacy_lvef import extract

medspacy = pytest.importorskip("medspacy")
TargetRule = pytest.importorskip("medspacy.ner").TargetRule

NOTE = "Past Medical History: CHF (EF 20-25% in 2019).\nAssessment: No evidence of pneumonia. Today LVEF>55%."


def host(**config):
    nlp = medspacy.load()
    nlp.get_pipe("medspacy_target_matcher").add(TargetRule("pneumonia", "PROBLEM"))
    nlp.add_pipe("lvef", before="medspacy_context", config=config)
    nlp.add_pipe("medspacy_sectionizer")
    return nlp


def test_both_give_their_own_results():
    (doc,) = host().pipe([NOTE])
    assert doc._.lvef == next(extract([NOTE])).measurements
    assert [(value.low, value.status) for value in doc._.lvef] == [(20, "historical"), (55, "current")]
    assert [(ent.text, ent._.is_negated) for ent in doc.ents] == [("pneumonia", True)]


def test_medspacy_annotates_our_entities():
    doc = host(set_ents=True)(NOTE)
    values = [(ent._.lvef[0].low, ent._.section_category) for ent in doc.ents if ent.label_ == "QUANT"]
    assert values == [(20, "past_medical_history"), (55, "observation_and_plan")]
    assert "pneumonia" in [ent.text for ent in doc.ents]


def test_the_host_saves_and_loads(tmp_path):
    nlp = host(threshold=20)
    nlp.replace_pipe("medspacy_pyrush", "sentencizer")  # medspaCy can't save its own
    nlp.to_disk(tmp_path)
    assert spacy.load(tmp_path)(NOTE)._.lvef_summary == nlp(NOTE)._.lvef_summary
