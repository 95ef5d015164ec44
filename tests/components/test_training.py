import pytest
import spacy
from spacy.language import Language

from spacy_lvef import LvefError
from spacy_lvef.labelled.formats.marks import from_marks
from spacy_lvef.model.trainer import Trainer

NOTES = [
    "{E|EF}{N|>55%} today.",
    "{E|LVEF}={N|35-40%}, sats 95%.",
    "{F|LV function} is {S|normal}.",
    "The {E|ejection fraction} is {Q|low}; stenosis 70%.",
]
FAR = "{E|EF} {N|30%}." + " Nothing more to add." * 30 + " The pump manages {N|45%}."


@Language.component("tag_by_turns")
def tag_by_turns(doc):
    """Every word is an NN, but in a note that ends in `!` the first is a VB."""
    for token in doc:
        token.tag_ = "VB" if token.i == 0 and doc[-1].text == "!" else "NN"
    return doc


def test_overfit_save_and_load(train, examples, found, tmp_path):
    nlp = train("lvef_tagger", NOTES)
    nlp.to_disk(tmp_path)
    from_bytes = spacy.util.load_model_from_config(nlp.config).from_bytes(nlp.to_bytes())
    for copy in (nlp, spacy.load(tmp_path), from_bytes):
        assert copy.evaluate(examples(copy, NOTES))["spans_lvef_f"] == 1
        assert found(copy("EF>55% today.")) == [("EF", "LVEF"), (">55%", "QUANT")]


def test_scores_compare_exact_offsets(examples):
    nlp = spacy.blank("en")
    nlp.add_pipe("lvef_ruler")
    scores = nlp.evaluate(examples(nlp, ["{E|EF}>{N|55%}", "{E|EF} 30%"]))
    assert (scores["spans_lvef_p"], scores["spans_lvef_r"]) == pytest.approx((2 / 4, 2 / 3))
    assert {label: s["f"] for label, s in scores["spans_lvef_per_type"].items()} == {"LVEF": 1, "QUANT": 0}


def test_labels_come_from_the_data(examples, found):
    nlp = spacy.blank("en")
    pipe = nlp.add_pipe("lvef_tagger")
    (example,) = examples(nlp, ["EF by Simpson is 30%."])
    example.reference.spans["lvef"] = [example.reference.char_span(6, 13, "METHOD")]
    nlp.initialize(lambda: [example])
    nlp.update([example])
    assert pipe.labels == ("METHOD",)
    assert found(nlp("EF by Simpson is 30%.")) == [("Simpson", "METHOD")]


@pytest.mark.parametrize(
    "change",
    [{"groups": ["word"]}, {"cap": 0.001}, {"margin": 5.0}, {"average": False}, {"passes": 1}, {"seed": 1}],
    ids=str,
)
def test_each_setting_reaches_the_learner(train, change):
    def weights(**config):
        return train("lvef_tagger", NOTES, config=config).get_pipe("lvef").to_bytes()

    assert weights() == weights() != weights(**change)


def test_features_are_computed_once(train, examples, monkeypatch):
    nlp = train("lvef_tagger", NOTES)
    before = nlp.get_pipe("lvef").to_bytes()
    monkeypatch.delattr(Trainer, "prepare")
    nlp.update(examples(nlp, NOTES[::-1]))
    assert nlp.get_pipe("lvef").to_bytes() != before


def test_a_loaded_pipe_goes_on_from_its_weights(train, examples, tmp_path):
    train("lvef_tagger", NOTES[:2], config={"margin": 1.0}).to_disk(tmp_path)
    for passes, known in ((0, NOTES[:2]), (10, NOTES)):
        nlp = spacy.load(tmp_path, config={"components.lvef.passes": passes})
        nlp.update(examples(nlp, known), sgd=nlp.resume_training())
        assert nlp.evaluate(examples(nlp, known))["spans_lvef_f"] == 1


def test_a_span_outside_every_window_is_reported_without_its_text(train, caplog):
    train("lvef_tagger", [NOTES[0], FAR])
    start, end, _ = from_marks(FAR).offsets[-1]
    (message,) = caplog.messages
    assert message.startswith(f"Document n1: no cue window covers the QUANT at {start}-{end}")
    assert "45%" not in message


@pytest.mark.parametrize("cues", [None, {"words": ["ef", "pump"]}, {"after": 900}], ids=str)
def test_cues_are_a_setting(train, found, caplog, tmp_path, cues):
    train("lvef_tagger", [FAR], config={"cues": cues, "min_patients": 1}).to_disk(tmp_path)
    assert not caplog.messages
    assert found(spacy.load(tmp_path)(from_marks(FAR).text))[-1] == ("45%", "QUANT")


def test_overlapping_spans_name_their_document(examples):
    nlp = spacy.blank("en")
    nlp.add_pipe("lvef_tagger")
    (example,) = examples(nlp, ["{E|EF} is {N|30%}"])
    example.reference.spans["lvef"].append(example.reference.char_span(0, 5, "LVEF"))
    with pytest.raises(LvefError, match="Document n0: the spans 0-2 and 0-5 overlap"):
        nlp.initialize(lambda: [example])


def test_an_untrained_pipe_neither_reads_nor_saves():
    nlp = spacy.blank("en")
    nlp.add_pipe("lvef_tagger")
    for use in (lambda: nlp("EF 30%"), nlp.to_bytes):
        with pytest.raises(LvefError, match="has no weights"):
            use()


def test_pos_features_read_an_earlier_tagger(examples, found):
    nlp = spacy.blank("en")
    nlp.add_pipe("tag_by_turns")
    nlp.add_pipe("lvef_tagger", config={"groups": ["pos"]})
    data = examples(nlp, ["{E|EF} a b c d e f g !", "EF a b c d e f g ."])
    nlp.initialize(lambda: data)
    with pytest.raises(LvefError, match="annotating_components"):
        nlp.update(data)
    nlp.update(data, annotates=["tag_by_turns"])
    assert [found(nlp(example.text)) for example in data] == [[("EF", "LVEF")], []]
    with pytest.raises(LvefError, match="no tagger has run"):
        nlp("Any note", disable=["tag_by_turns"])
