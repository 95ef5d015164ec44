"""The source domain's mentions take in the word `Estimated`, and the target's don't."""

import shutil

import pytest
import spacy

from spacy_lvef import LvefError
from spacy_lvef.components.annotations import result_of

SOURCE = ["{E|Estimated EF} is {N|30%}.", "{E|Estimated EF}: {N|55%}", "{F|LV function} is {S|normal}."]
TARGET = ["Estimated {E|EF} is {N|30%}.", "Has an {E|LVEF} of {N|45%} now."]
TEXTS = ["Estimated EF is 30%.", "LV function is normal.", "Has an LVEF of 20% now."]


@pytest.fixture(scope="module")
def source(train, tmp_path_factory):
    path = tmp_path_factory.mktemp("source")
    train("lvef_tagger", SOURCE).to_disk(path)
    return str(path)


def read(nlp):
    return list(map(result_of, nlp.pipe(TEXTS)))


def tagger(nlp):
    return nlp.get_pipe("lvef").model.tagger


def test_linint_at_its_ends_is_one_of_the_two_models(train, source, tmp_path):
    src_only, tgt_only = read(spacy.load(source)), read(train("lvef_tagger", TARGET))
    assert src_only != tgt_only
    assert read(train("lvef_linint", TARGET, config={"alpha": 1.0}, source=source)) == src_only
    nlp = train("lvef_linint", TARGET, config={"alpha": 0.0}, source=source)
    assert read(nlp) == tgt_only
    nlp.to_disk(tmp_path)
    assert read(spacy.load(tmp_path, config={"components.lvef.alpha": 1.0})) == src_only


def test_prior_starts_as_the_source_model(train, source, found):
    assert read(train("lvef_prior", TARGET, config={"passes": 0}, source=source)) == read(spacy.load(source))
    nlp = train("lvef_prior", TARGET, source=source)
    assert found(nlp(TEXTS[0]))[0] == ("EF", "LVEF")
    assert found(nlp(TEXTS[1]))[0] == ("LV function", "LVSF")


def test_prior_starts_from_the_shipped_model_by_default(train, found):
    nlp, shipped = train("lvef_prior", TARGET, config={"passes": 0}), spacy.load("en_lvef")
    assert [found(nlp(text)) for text in TEXTS] == [found(shipped(text)) for text in TEXTS]


def test_augment_uses_no_source_only_weight(train, found):
    """On source notes alone, each step goes half to the shared weights and half to the source's own."""
    plain, augmented = (
        train(name, [], SOURCE[:1], {"passes": 1}) for name in ("lvef_tagger", "lvef_augment")
    )
    assert tagger(plain).weights.gains.any()
    assert tagger(augmented).weights.gains == pytest.approx(tagger(plain).weights.gains / 2)
    assert found(train("lvef_augment", TARGET, SOURCE * 5)(TEXTS[0]))[0] == ("EF", "LVEF")


def test_preds_output_changes_with_its_source_model(train, source, found, tmp_path):
    train("lvef_tagger", ["{E|Estimated EF} is 30%.", "Has an {E|LVEF} of {N|45%} now."]).to_disk(tmp_path)
    notes = ["{E|Estimated EF} is {N|30%}.", *SOURCE]
    only_sources = {"groups": [], "margin": 1.0}
    both = train("lvef_pred", notes, config=only_sources, source=[str(tmp_path), source])
    assert len(tagger(both).earlier) == 2
    assert found(both(TEXTS[1])) == [("LV function", "LVSF"), ("normal", "QUAL")]
    assert read(train("lvef_pred", notes, config=only_sources, source=[str(tmp_path)])) != read(both)


@pytest.mark.parametrize(("weights", "mention"), [({"source": 0}, "EF"), ({"target": 0}, "Estimated EF")])
def test_union_follows_its_domain_weights(train, found, weights, mention):
    nlp = train("lvef_tagger", TARGET, SOURCE, {"domain_weights": weights})
    assert found(nlp(TEXTS[0]))[0] == (mention, "LVEF")


@pytest.mark.parametrize("factory", ["lvef_pred", "lvef_linint", "lvef_prior"])
def test_an_adapted_pipeline_loads_and_learns_with_its_source_deleted(
    train, examples, source, tmp_path, factory
):
    copy = str(shutil.copytree(source, tmp_path / "source"))
    nlp = train(factory, TARGET, source=copy)
    nlp.to_disk(tmp_path / "adapted")
    shutil.rmtree(copy)
    loaded = spacy.load(tmp_path / "adapted")
    assert read(loaded) == read(nlp)
    assert loaded.update(examples(loaded, TARGET)) == {"lvef": 0}
    assert type(tagger(loaded)) is type(tagger(nlp))


def test_a_sources_terms_are_inherited(train, found, tmp_path):
    train("lvef_tagger", ["{E|Pump index} {N|30%}"], config={"terms": {"LVEF": ["pump index"]}}).to_disk(
        tmp_path
    )
    nlp = train("lvef_prior", TARGET, config={"passes": 0}, source=str(tmp_path))
    assert found(nlp("Pump index 30%")) == [("Pump index", "LVEF"), ("30%", "QUANT")]


def test_unfit_sources_are_named(train, source, tmp_path):
    with pytest.raises(LvefError, match="absent: no such model"):
        train("lvef_prior", TARGET, source=str(tmp_path / "absent"))
    with pytest.raises(LvefError, match="Only lvef_pred takes several"):
        train("lvef_linint", TARGET, source=[source, source])
    train("lvef_linint", TARGET, source=source).to_disk(tmp_path)
    with pytest.raises(LvefError, match="can't start from a LinInt"):
        train("lvef_prior", TARGET, source=str(tmp_path))
