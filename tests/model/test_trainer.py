"""Each adaptation method's defining property, and the feature groups."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from spacy_lvef import LvefError
from spacy_lvef.labelled.formats.marks import from_marks, read_marked
from spacy_lvef.learning.bio import legal_transitions
from spacy_lvef.model.features import GROUPS, featurize
from spacy_lvef.model.tagger import Interpolation
from spacy_lvef.model.trainer import SOURCE, TARGET, Adaptation, Trainer, TrainerSettings
from spacy_lvef.rules.reader import Reader
from spacy_lvef.text.windows import Cues

CORPUS = Path(__file__).parents[2] / "assets" / "corpus"
ECHO, NOTES = (read_marked(CORPUS / part)[:60] for part in ("echo_train", "notes_train"))
READER = Reader()
PROBE = READER([note.text for note in ECHO[30:] + NOTES[30:]])


def train(notes, labels=("LVEF", "LVSF", "QUANT", "QUAL"), domains=None, passes=3, **adaptation):
    trainer = Trainer(labels, TrainerSettings(groups=("word",), passes=passes), Adaptation(**adaptation))
    spans = [[span for span in note.offsets if span[2] in labels] for note in notes]
    instances, _ = trainer.prepare(READER([note.text for note in notes]), spans, domains)
    return trainer.fit(instances)


def tags(tagger):
    return tagger.tag(PROBE).tags.tolist()


@pytest.fixture(scope="module")
def source():
    return train(ECHO[:30])


@pytest.fixture(scope="module")
def target():
    return train(NOTES[:30])


def test_linint_runs_from_one_model_to_the_other(source, target):
    assert tags(source) != tags(target)
    assert tags(Interpolation(source, target, 1)) == tags(source)
    assert tags(Interpolation(source, target, 0)) == tags(target)
    mixed = Interpolation(source, target, 0.3).probabilities(PROBE)
    np.testing.assert_allclose(mixed, 0.3 * source.probabilities(PROBE) + 0.7 * target.probabilities(PROBE))


def test_linint_decodes_legal_tags_from_models_with_other_labels(source):
    mixture = Interpolation(train(NOTES[:30], labels=("QUANT", "LVEF")), source)
    found = np.array(tags(mixture))
    assert found.any()
    assert legal_transitions(4)[found[:-1], found[1:]].all()


def test_prior_with_no_passes_is_the_source_model(source):
    assert tags(train(NOTES[:30], passes=0, start=source)) == tags(source)
    assert tags(train(NOTES[:30], start=source)) != tags(source)
    fewer_labels = train(ECHO[:30], labels=("LVEF", "QUANT"))
    assert tags(train(NOTES[:30], passes=0, start=fewer_labels)) == tags(fewer_labels)


def test_augment_keeps_the_source_copy_from_target_text():
    notes = [from_marks("{E|EF} was {Q|splendid} today"), from_marks("{E|EF} was splendid today")]
    trainer = Trainer(["LVEF", "QUAL"], TrainerSettings(passes=20), Adaptation(augment=True))
    passages = READER([note.text for note in notes])
    trainer.fit(trainer.prepare(passages, [note.offsets for note in notes], [SOURCE, TARGET])[0])
    assert 3 in trainer.tagger(SOURCE).tag(passages).tags
    assert 3 not in trainer.tagger(TARGET).tag(passages).tags


def test_pred_follows_its_source_models(source, target):
    pred = train(NOTES[:30], earlier=(source, target))
    assert tags(pred) != tags(replace(pred, earlier=(source, train(NOTES[:1]))))


def test_union_ignores_a_domain_of_weight_zero(target):
    notes, domains = ECHO[:30] + NOTES[:30], [SOURCE] * 30 + [TARGET] * 30
    only_target = train(notes, domains=domains, domain_weights={SOURCE: 0})
    seen = featurize(READER([note.text for note in NOTES[:30]]), ("word",)).matrix()
    assert np.isin(only_target.weights.slots, seen).all()
    assert not np.isin(train(notes, domains=domains).weights.slots, seen).all()


@pytest.mark.parametrize("group", GROUPS)
def test_each_group_adds_features_of_its_own(group):
    passages = READER(["The LVEF is 35%. The gauge shows 45%."])
    pos = [(np.array([0, 4, 9]), np.array([1, 2, 3], np.uint64))]
    rest = [other for other in GROUPS if other != group]
    assert set(featurize(passages, GROUPS, pos).matrix().flat) > set(
        featurize(passages, rest, pos).matrix().flat
    )


def test_pos_features_without_a_tagger_are_an_error():
    with pytest.raises(LvefError, match="spaCy tagger"):
        featurize(PROBE, ["pos"])


def test_spans_outside_every_window_are_reported():
    note = from_marks("Squeeze is {N|35%}. " + "Nothing else of note. " * 20 + "{E|EF} as above.")
    trainer = Trainer(["LVEF", "QUANT"], TrainerSettings())
    assert trainer.prepare(READER([note.text]), [note.offsets])[1] == [(0, (11, 14, "QUANT"))]
    assert trainer.prepare(Reader(cues=Cues())([note.text]), [note.offsets])[1] == []
