"""spaCy's own commands on our configs."""

import json

import pytest
import spacy
import srsly
from spacy.cli.train import train
from spacy.tokens import DocBin

from spacy_lvef import LvefError
from spacy_lvef.components.corpus import to_doc
from spacy_lvef.components.pipeline import with_pos
from spacy_lvef.labelled.formats.marks import from_marks, read_marked
from spacy_lvef.model.features import DEFAULT_GROUPS
from spacy_lvef.model.trainer import Trainer, TrainerSettings

SURNAME = "Zorblatsky"
METHODS = ["src_only", "tgt_only", "union", "pred", "linint", "prior", "augment"]


@pytest.fixture(scope="module")
def target(root):
    named = from_marks(f"Mr {SURNAME} has an {{E|EF}} of {{N|30%}}.", "named")
    return [*read_marked(root / "assets/corpus/notes_train")[:40], named]


@pytest.fixture(scope="module")
def paths(root, target, python, tmp_path_factory):
    """The target's notes as a DocBin, the source's as JSONL, and a source model from the real command."""
    folder = tmp_path_factory.mktemp("corpus")
    nlp = spacy.blank("en")
    DocBin(docs=[to_doc(note, nlp) for note in target]).to_disk(folder / "target.spacy")
    source = [*read_marked(root / "assets/corpus/echo_train")[:40], target[-1]]
    srsly.write_jsonl(folder / "source.jsonl", map(vars, source))
    names = {
        "train": "target.spacy",
        "dev": "target.spacy",
        "source_train": "source.jsonl",
        "source_model": "source/model-best",
    }
    paths = {f"paths.{key}": str(folder / name) for key, name in names.items()}
    overrides = [f"--{key}={path}" for key, path in paths.items()]
    python("-m", "spacy", "train", root / "configs/src_only.cfg", "-o", folder / "source", *overrides)
    return paths


def test_spacy_evaluate_gives_the_score_of_training(paths, python, tmp_path):
    model, output = paths["paths.source_model"], tmp_path / "scores.json"
    printed = python("-m", "spacy", "evaluate", model, paths["paths.dev"], "--spans-key=lvef", "-o", output)
    scores = json.loads(output.read_text())
    assert 0.5 < scores["spans_lvef_f"] == spacy.load(model).meta["performance"]["spans_lvef_f"]
    assert "QUANT" in printed


@pytest.mark.parametrize("name", [*METHODS[1:], "full_features"])
def test_each_config_trains(root, paths, files_with, tmp_path, name):
    train(root / f"configs/{name}.cfg", tmp_path, overrides=paths)
    nlp = spacy.load(tmp_path / "model-best")
    assert nlp.meta["performance"]["spans_lvef_f"] > 0.85
    assert [ent.text for ent in nlp("LVEF 35%.").ents] == ["LVEF", "35%"]
    assert files_with(SURNAME, tmp_path) == []


@pytest.mark.parametrize("name", METHODS)
def test_the_methods_have_the_papers_features_and_learner(root, name):
    config = spacy.util.load_config(root / f"configs/{name}.cfg")
    assert config["components"]["lvef"]["margin"] == 0
    assert set(with_pos(config)["components"]["lvef"]["groups"]) == {
        "word",
        "pos",
        "shape",
        "affix",
        "morphology",
        "rules",
    }


def test_spacy_train_gives_the_learners_own_weights(root, paths, target, tmp_path):
    train(
        root / "configs/full_features.cfg", tmp_path, overrides={**paths, "components.lvef.min_patients": 1}
    )
    model = spacy.load(tmp_path / "model-best").get_pipe("lvef").model
    trainer = Trainer(model.tagger.labels, TrainerSettings(DEFAULT_GROUPS))
    instances, _ = trainer.prepare(model.reader([n.text for n in target]), [n.offsets for n in target])
    assert (trainer.fit(instances).weights.gains == model.tagger.weights.gains).all()


@pytest.mark.parametrize("name", ["tgt_only", "full_features"])
def test_one_patient_s_name_and_dates_leave_no_trace_in_the_weights(root, tmp_path, name):
    def weights(surname, day):
        marked = f"{surname} ({day}): {{E|EF}} {{N|30%}} {surname}"
        notes = [from_marks(marked + " well." * i, meta={"patient_id": 7}) for i in range(8)]
        srsly.write_jsonl(path := tmp_path / f"{surname}.jsonl", map(vars, notes))
        overrides = {"paths.train": str(path), "paths.dev": str(path)}
        train(root / f"configs/{name}.cfg", tmp_path / surname, overrides=overrides)
        return (tmp_path / surname / "model-last/lvef/weights.npz").read_bytes()

    assert weights(SURNAME, "12/25/1950") == weights("Pym", "11/17/1962")


def test_pred_takes_a_list_of_models(root, paths, tmp_path):
    both = [paths["paths.source_model"], "en_lvef"]
    train(root / "configs/pred.cfg", tmp_path, overrides={**paths, "paths.source_model": both})
    assert len(spacy.load(tmp_path / "model-best").get_pipe("lvef").model.tagger.earlier) == 2


def test_a_forgotten_path_is_an_error(root, paths):
    with pytest.raises(LvefError, match="no path for its source notes"):
        train(root / "configs/union.cfg", overrides={**paths, "paths.source_train": None})


def test_pos_features_from_a_frozen_tagger(root, paths, files_with, tmp_path):
    host = spacy.blank("en")
    host.add_pipe("tok2vec")
    host.add_pipe("tagger").add_label("RARE_TAG")
    host.initialize()
    host.to_disk(tmp_path / "host")
    config = with_pos(spacy.util.load_config(root / "configs/tgt_only.cfg"), str(tmp_path / "host"))
    config.to_disk(tmp_path / "pos.cfg")
    train(tmp_path / "pos.cfg", tmp_path, overrides=paths)
    nlp = spacy.load(tmp_path / "model-best")
    assert nlp.get_pipe("lvef").model.tagger.needs_pos
    assert nlp("LVEF=35%.")._.lvef[0].text == "35%"
    assert files_with(SURNAME, tmp_path) == []


def test_a_config_with_only_our_reader_saves_no_note(root, paths, files_with, tmp_path):
    config = spacy.util.load_config(root / "configs/tgt_only.cfg")
    del config["nlp"]["tokenizer"], config["nlp"]["after_creation"]
    config.to_disk(tmp_path / "stock.cfg")
    train(tmp_path / "stock.cfg", tmp_path, overrides=paths)
    assert (tmp_path / "model-best/vocab/strings.json").exists()
    assert files_with(SURNAME, tmp_path) == []


def test_a_sites_rules_are_trained_with_and_saved(root, paths, tmp_path):
    rules = tmp_path / "site.toml"
    rules.write_text('terms.LVEF = ["pump index"]')
    train(root / "configs/prior.cfg", tmp_path, overrides={**paths, "components.lvef.rules": str(rules)})
    rules.unlink()
    assert spacy.load(tmp_path / "model-best")("Pump index 30%.")._.lvef[0].mention.text == "Pump index"


def test_a_package_needs_the_plugin_and_has_no_patient_text(paths, python, files_with, tmp_path):
    python("-m", "spacy", "package", paths["paths.source_model"], tmp_path, "--name=lvef", "--build=wheel")
    (wheel,) = tmp_path.rglob("en_lvef-*.whl")
    assert wheel.name in files_with("Requires-Dist: spacy-lvef", tmp_path) + files_with(
        "Requires-Dist: spacy_lvef", tmp_path
    )
    assert files_with(SURNAME, tmp_path) == []
