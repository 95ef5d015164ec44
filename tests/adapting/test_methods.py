from pathlib import Path

import pytest

from spacy_lvef import LvefError
from spacy_lvef.adapting.methods import METHODS, Methods
from spacy_lvef.labelled.files import read_labelled
from spacy_lvef.labelled.metrics import count, predict, score
from spacy_lvef.model.bundle import Model
from spacy_lvef.model.trainer import TrainerSettings

CORPUS = Path(__file__).parents[2] / "assets" / "corpus"
SOURCE, TARGET = (read_labelled(CORPUS / part)[::6] for part in ("echo_train", "notes_train"))
QUICK = TrainerSettings(passes=3)


def test_each_method_trains_its_own_model_that_reads_unseen_notes():
    methods, unseen = Methods(SOURCE, TARGET[:25], QUICK), TARGET[25:]
    models = [methods.model(name) for name in METHODS]
    assert len({model.to_bytes() for model in models}) == 7
    assert min(score(count(unseen, predict(model, unseen))).f1 for model in models) > 75


@pytest.mark.parametrize("name", ["prior", "pred", "augment"])
def test_a_subset_learns_nothing_from_the_other_notes(name):
    everything = Methods(SOURCE, TARGET, QUICK)
    everything.model(name)
    alone = Methods(SOURCE, TARGET[:25], QUICK)
    assert everything.on(range(25)).model(name).to_bytes() == alone.model(name).to_bytes()


def test_a_source_model_stands_in_for_source_notes_except_in_union():
    methods = Methods((), TARGET, QUICK, Model.load())
    assert methods.tagger("src_only") is Model.load().tagger
    with pytest.raises(LvefError, match="trains on source notes"):
        methods.model("union")
