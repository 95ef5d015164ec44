import io
import json
import pickle
from functools import partial
from pathlib import Path

import numpy as np
import pytest
import spacy
from spacy import displacy
from spacy.tokens import DocBin, Span

from spacy_lvef import LvefError, extract
from spacy_lvef.components.annotations import result_of
from spacy_lvef.components.pipeline import build_pipeline
from spacy_lvef.labelled.formats.marks import read_marked
from spacy_lvef.model.bundle import Model

NOTE = "CHF (EF 20-25% in 2019). Today LVEF>55%."


def host(factory="lvef", **config):
    nlp = spacy.blank("en")
    nlp.add_pipe(factory, "lvef", config=config)
    return nlp


@pytest.fixture(scope="module")
def en_lvef():
    return spacy.load("en_lvef")


@pytest.fixture(scope="module")
def texts(root):
    return [note.text for note in read_marked(root / "assets/corpus/notes_train")[:60]] + ["", " ", NOTE]


def test_en_lvef_sets_spans_entities_measurements_and_summary(en_lvef):
    doc = en_lvef(NOTE)
    expected = [("EF", "LVEF"), ("20-25%", "QUANT"), ("LVEF", "LVEF"), (">55%", "QUANT")]
    assert [(span.text, span.label_) for span in doc.spans["lvef"]] == expected
    assert [(ent.text, ent.label_) for ent in doc.ents] == expected
    assert [(m.low, m.high, m.comparator) for m in doc._.lvef] == [(20, 25, None), (55, None, ">")]
    assert doc._.lvef_summary.current == doc._.lvef[1]
    assert displacy.render(doc, style="ent", jupyter=False).count("<mark") == 4


def test_en_lvef_takes_the_options_of_spacy_load():
    nlp = spacy.load("en_lvef", config={"components": {"lvef": {"threshold": 35}}, "nlp.batch_size": 7})
    assert nlp("LVEF is 38%.")._.lvef_summary.quality_measure is False
    assert (nlp.batch_size, nlp.meta["name"]) == (7, "lvef")
    assert spacy.load("en_lvef", disable=["lvef"]).pipe_names == []


def test_all_interfaces_give_the_same_results(en_lvef, texts, python, tmp_path):
    expected = list(extract(texts))
    assert sum(len(result.spans) for result in expected) > 100
    for nlp in (en_lvef, host()):
        assert [result_of(nlp(text)) for text in texts] == expected
        assert list(map(result_of, nlp.pipe(texts, batch_size=7))) == expected
    assert [[(ent.start_char, ent.end_char) for ent in doc.ents] for doc in en_lvef.pipe(texts)] == [
        [(span.start, span.end) for span in result.spans] for result in expected
    ]
    notes, output = tmp_path / "notes.jsonl", tmp_path / "out.jsonl"
    notes.write_text("".join(json.dumps({"id": i, "text": text}) + "\n" for i, text in enumerate(texts)))
    python("-m", "spacy_lvef.cli", "extract", notes, "-o", output)
    written = [json.loads(line)["spans"] for line in output.read_text("utf-8").splitlines()]
    assert written == [result.to_json()["spans"] for result in expected]


def test_two_processes(en_lvef, texts):
    assert list(map(result_of, en_lvef.pipe(texts, n_process=2, batch_size=16))) == list(extract(texts))


@pytest.mark.parametrize("factory", ["lvef", "lvef_ruler"])
@pytest.mark.parametrize(
    ("text", "mention", "value", "widened"),
    [("EF>55%", (0, 2), (2, 6), "EF>55"), ("LVEF=35-40%", (0, 4), (5, 11), "LVEF=35")],
)
def test_offsets_are_exact_under_the_stock_tokenizer(factory, text, mention, value, widened):
    doc = host(factory)(text)
    (measurement,) = doc._.lvef
    assert (measurement.mention.start, measurement.mention.end) == mention
    assert (measurement.start, measurement.end) == value
    assert [span.text for span in doc.spans["lvef"]] == [widened, text]
    assert [token.text for token in doc] == [token.text for token in spacy.blank("en")(text)]


@pytest.mark.parametrize(
    ("config", "entities"), [({}, ["Ann", "EF"]), ({"set_ents": True}, ["Ann", "EF", "30%"])]
)
def test_a_hosts_entities_stay(config, entities):
    nlp = host(**config)
    doc = nlp.make_doc("Ann has EF 30%.")
    doc.ents = [Span(doc, 0, 1, "PERSON"), Span(doc, 2, 3, "ORG")]
    assert [ent.text for ent in nlp(doc).ents] == entities
    assert doc.ents[1].label_ == ("LVEF" if config else "ORG")


def test_the_date_order_is_a_setting():
    note = "Echo 03/04/2021: LVEF 30%."
    dates = [host(date_order=order)(note)._.lvef[0].date_iso for order in ("mdy", "dmy")]
    assert dates == ["2021-03-04", "2021-04-03"]


def test_a_span_leads_to_its_measurements(en_lvef):
    doc = en_lvef(NOTE)
    earlier, today = doc._.lvef
    assert [ent._.lvef for ent in doc.ents] == [(earlier,), (earlier,), (today,), (today,)]
    assert (doc[:]._.lvef, doc[:3]._.lvef) == ((earlier, today), ())
    doc = host()("EF>35%,EF>40%")  # a host's token may hold two values
    assert [value.low for value in doc[:1]._.lvef] == [35, 40]


def test_a_blank_pipeline_loads_none_of_the_engine(python):
    program = "import sys, spacy; spacy.blank('en'); print(*(n for n in sys.modules if 'spacy_lvef.' in n))"
    loaded = {name.rpartition(".")[2] for name in python("-c", program).split()}
    assert loaded == {"errors", "components", "factories", "extensions", "clinical", "learning", "settings"}


def test_a_doc_that_was_not_read_differs_from_one_with_no_ef(en_lvef):
    assert en_lvef("No complaints.")._.lvef == ()
    assert en_lvef("No complaints.")._.lvef_summary.band is None
    with pytest.raises(LvefError, match="No lvef pipe has read"):
        _ = en_lvef.make_doc("EF 30%")._.lvef


def test_a_docbin_keeps_results_for_a_fresh_process(python, tmp_path):
    DocBin(docs=[host()(NOTE)]).to_disk(tmp_path / "docs.spacy")
    program = """
import spacy
(doc,) = spacy.tokens.DocBin().from_disk("docs.spacy").get_docs(spacy.blank("en").vocab)
print(doc._.lvef_summary.lowest.text, doc._.lvef[1].text, doc._.lvef[1].start)
"""
    assert python("-c", program, cwd=tmp_path).split() == ["20-25%", ">55%", "35"]


def test_a_ruler_takes_a_sites_terms_and_keeps_them(found, tmp_path):
    text = "Pump index 30%."
    assert found(host("lvef_ruler")(text)) == []
    host("lvef_ruler", terms={"LVEF": ["pump index"]}).to_disk(tmp_path)
    assert found(spacy.load(tmp_path)(text)) == [("Pump index", "LVEF"), ("30%", "QUANT")]
    assert [span.text for span in next(extract([text], model=tmp_path)).spans] == ["Pump index", "30%"]


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ({"threshold": 0.4}, "in percent"),
        ({"terms": {"LVEF": "FEVI"}}, "list"),
        ({"cues": {"word": ["ef"]}}, "cues.word"),
        ({"cues": {"words": "ef"}}, "list of words"),
        ({"cues": {"before": -1}}, "number of characters"),
        ({"date_order": "ymd"}, "date order"),
        ({"treshold": 35}, "treshold"),
        ({"threshold": "low"}, "threshold"),
    ],
)
def test_bad_settings_are_named(config, cause):
    with pytest.raises(ValueError, match=cause):
        host(**config)


def test_a_saved_pipeline_has_its_own_weights(train, found, tmp_path):
    model = train("lvef_tagger", ["{E|Estimated EF} is 30%."]).get_pipe("lvef").model
    nlp = build_pipeline(model)
    nlp.to_disk(tmp_path)
    copies = [
        spacy.load(tmp_path),
        build_pipeline().from_bytes(nlp.to_bytes()),
        pickle.loads(pickle.dumps(nlp)),
    ]
    for copy in copies:
        assert found(copy("Estimated EF is 30%.")) == [("Estimated EF", "LVEF")]
        assert copy.max_length == nlp.max_length


@pytest.fixture
def weights(train, tmp_path):
    """A model that marks `Estimated EF`, and no value."""
    path = tmp_path / "private_folder.npz"
    path.write_bytes(train("lvef_tagger", ["{E|Estimated EF} is 30%."]).get_pipe("lvef").to_bytes())
    return path


def ours(**config):
    return spacy.load("en_lvef", config={"components": {"lvef": config}})


@pytest.mark.parametrize("make", [host, ours])
def test_another_model_is_saved_whole(make, weights, found, files_with, tmp_path):
    nlp = make(model=str(weights))
    weights.unlink()
    nlp.to_disk(tmp_path / "saved")
    from_bytes = spacy.util.load_model_from_config(nlp.config).from_bytes(nlp.to_bytes())
    for copy in (nlp, spacy.load(tmp_path / "saved"), from_bytes):
        assert found(copy("Estimated EF is 30%.")) == [("Estimated EF", "LVEF")]
    assert bool(files_with("private_folder", tmp_path)) == (make is host)  # a host's config is its own


def test_a_saved_model_gives_way_only_to_a_newly_named_one(weights, found, tmp_path):
    host(model=str(weights)).to_disk(tmp_path / "saved")
    weights.write_bytes(Model.load().to_bytes())
    assert found(spacy.load(tmp_path / "saved")("Estimated EF is 30%.")) == [("Estimated EF", "LVEF")]
    overridden = spacy.load(tmp_path / "saved", config={"components.lvef.model": "en_lvef"})
    assert overridden("Estimated EF is 30%.")._.lvef[0].low == 30
    with pytest.raises(LvefError, match="no_such"):
        spacy.load(tmp_path / "saved", config={"components.lvef.model": "no_such"})


def test_a_missing_model_is_never_replaced_by_the_shipped_one():
    nlp = host(model="no_such")
    for use in (
        lambda: nlp(NOTE),
        lambda: list(nlp.pipe([NOTE])),
        nlp.to_bytes,
        lambda: ours(model="no_such"),
    ):
        with pytest.raises(LvefError, match="no_such: no such model"):
            use()


SITE_NOTE = "Per outside chart, pump index 30%."


@pytest.fixture
def rules(tmp_path):
    path = tmp_path / "private_folder.toml"
    path.write_text('terms.LVEF = ["pump index"]\nstatus.historical.before = ["per outside chart"]')
    return path


def statuses(nlp):
    return [value.status for value in nlp(SITE_NOTE)._.lvef]


@pytest.mark.parametrize("make", [host, partial(host, "lvef_ruler"), ours], ids=["host", "ruler", "ours"])
@pytest.mark.parametrize("spoil", [Path.unlink, lambda path: path.write_text("ignore = ['pump index']")])
def test_a_saved_pipeline_keeps_the_rules_that_it_had(make, spoil, rules, files_with, tmp_path):
    nlp = make(rules=str(rules))
    nlp.to_disk(tmp_path / "saved")
    spoil(rules)
    spacy.load(tmp_path / "saved").to_disk(tmp_path / "again")
    from_bytes = spacy.util.load_model_from_config(nlp.config).from_bytes(nlp.to_bytes())
    for copy in (nlp, spacy.load(tmp_path / "again"), from_bytes):
        assert statuses(copy) == ["historical"]
    assert next(extract([SITE_NOTE], model=tmp_path / "saved")).measurements == nlp(SITE_NOTE)._.lvef
    assert bool(files_with("private_folder", tmp_path)) == (make is not ours)


def test_rules_are_added_to_a_saved_or_a_named_model(rules, tmp_path):
    saved = tmp_path / "saved"
    ours().to_disk(saved)
    assert statuses(spacy.load(saved)) == []
    assert statuses(spacy.load(saved, config={"components.lvef.rules": str(rules)})) == ["historical"]
    assert statuses(host(model=str(saved), rules=str(rules))) == ["historical"]


@pytest.mark.parametrize("factory", ["lvef", "lvef_ruler", "lvef_tagger"])
def test_nothing_is_read_or_trained_without_the_rules_that_were_named(factory, rules):
    rules.write_text("term.LVEF = ['pump index']")
    nlp = host(factory, rules=str(rules))
    with pytest.raises(LvefError, match=r"private_folder\.toml, rule term\.LVEF"):
        nlp.initialize()
        nlp(SITE_NOTE)


def test_the_shipped_model_and_the_threshold_are_saved(texts, tmp_path):
    host(threshold=35).to_disk(tmp_path)
    assert Model.load(tmp_path).to_bytes() == Model.load().to_bytes()
    assert list(map(result_of, spacy.load(tmp_path).pipe(texts))) == list(extract(texts, threshold=35))


def of_version_99(_):
    file = io.BytesIO()
    np.savez(file, header=np.frombuffer(b'{"version": 99}', np.uint8))
    return file.getvalue()


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [(lambda content: content[:5000], "damaged"), (lambda _: b"", "damaged"), (of_version_99, "version 99")],
)
def test_spoilt_weights_give_one_line(en_lvef, tmp_path, spoil, cause):
    en_lvef.to_disk(tmp_path)
    weights = tmp_path / "lvef/weights.npz"
    weights.write_bytes(spoil(weights.read_bytes()))
    with pytest.raises(LvefError, match=cause) as error:
        spacy.load(tmp_path)
    assert str(weights) in str(error.value)
    assert "\n" not in str(error.value)


def test_missing_weights_are_not_replaced_by_the_shipped_ones(en_lvef, tmp_path):
    en_lvef.to_disk(tmp_path)
    (tmp_path / "lvef/weights.npz").unlink()
    with pytest.raises(LvefError, match=r"weights\.npz"):
        spacy.load(tmp_path)


def test_a_note_may_be_longer_than_spacys_usual_limit(en_lvef):
    (measurement,) = en_lvef("Seen today.  " * 100_000 + "LVEF 30%")._.lvef
    assert measurement.start == 1_300_005


@pytest.mark.skipif(not hasattr(spacy.Language, "memory_zone"), reason="spaCy 3.7 has no memory zones")
def test_a_memory_zone_forgets_words_and_keeps_records(en_lvef):
    en_lvef(NOTE)
    for _ in range(2):
        with en_lvef.memory_zone():
            (records,) = [doc._.lvef for doc in en_lvef.pipe(["Mr Quillfeather has LVEF 31%."])]
        assert "Quillfeather" not in en_lvef.vocab.strings
        assert records[0].text == "31%"
