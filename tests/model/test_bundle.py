"""The weights file."""

import io
import json
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from spacy_lvef import LvefError, extract
from spacy_lvef.clinical.extractor import Extractor
from spacy_lvef.labelled.formats.marks import from_marks
from spacy_lvef.model.bundle import SHIPPED, Model
from spacy_lvef.model.tagger import Interpolation
from spacy_lvef.model.trainer import Adaptation, Trainer, TrainerSettings
from spacy_lvef.rules.reader import Reader
from spacy_lvef.rules.rulebook import our_rules
from spacy_lvef.rules.site import SiteRules

VERSION_1 = Path(__file__).parents[1] / "released" / "0.1.0" / "every_part.npz"
NOTES = [
    from_marks("Seen with Mrs Quenneville. {E|Estimated EF} {N|35%}."),
    from_marks("The {E|pump score} is {N|55-60%}, sats 95%."),
]


def small_model():
    """Uses every part of the format."""
    reader = Reader(SiteRules.from_json({"terms.LVEF": ["pump score"]}))

    def fit(**adaptation):
        trainer = Trainer(["LVEF", "QUANT"], TrainerSettings(), Adaptation(**adaptation))
        return trainer.fit(trainer.prepare(reader([n.text for n in NOTES]), [n.offsets for n in NOTES])[0])

    return Model(reader, Interpolation(fit(), fit(earlier=(fit(),))), None, (0, 0.5, 0, 0, 0, 1, 1))


def spans(model):
    results = Extractor(model)([note.text for note in NOTES])
    return [[(span.start, span.end, span.label) for span in result.spans] for result in results]


def test_only_a_tagger_with_a_floor_drops_a_doubtful_value_that_no_rule_supports():
    reader, note = Reader(), from_marks("{E|EF} {N|30%}. Nothing to add. The gauge shows {N|45%}.")
    trainer = Trainer(["LVEF", "QUANT"], TrainerSettings(margin=0, cap=0.001))  # narrow leads
    tagger = trainer.fit(trainer.prepare(reader([note.text]), [note.offsets])[0])
    for each, values in (
        (tagger, ["30%", "45%"]),
        (replace(tagger, floor=Model.load().tagger.floor), ["30%"]),
    ):
        (result,) = Extractor(Model.from_bytes(Model(reader, each).to_bytes()))([note.text])
        assert [value.text for value in result.measurements] == values


def test_a_model_round_trips_to_the_same_bytes():
    content = small_model().to_bytes()
    assert content == small_model().to_bytes() == Model.from_bytes(content).to_bytes()
    assert spans(Model.from_bytes(content)) == [note.offsets for note in NOTES]


def test_a_model_saved_in_version_1_still_reads_what_it_learnt():
    assert spans(Model.load(VERSION_1)) == [note.offsets for note in NOTES]


def test_the_file_holds_no_word_of_the_notes():
    with zipfile.ZipFile(io.BytesIO(small_model().to_bytes())) as archive:
        assert not any(b"quennevi" in archive.read(name).lower() for name in archive.namelist())


def test_the_shipped_model_is_small_and_calibrated():
    assert SHIPPED.stat().st_size < 5_000_000
    plain, doubtful = (r.measurements[-1] for r in extract(["The LVEF is 55%.", "Echo 2015: EF 55%."]))
    assert 0 < doubtful.confidence < plain.confidence <= 1


def with_header(**changes):
    arrays = dict(np.load(VERSION_1))
    header = json.loads(arrays["header"].tobytes()) | changes
    file = io.BytesIO()
    np.savez(file, **arrays | {"header": np.frombuffer(json.dumps(header).encode(), np.uint8)})
    return file.getvalue()


def flipped(content):
    return content[:300] + bytes([content[300] ^ 255]) + content[301:]


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: b"", "damaged"),
        (lambda: b"not weights", "damaged"),
        (lambda: VERSION_1.read_bytes()[:-200], "damaged"),
        (lambda: flipped(VERSION_1.read_bytes()), "damaged"),
        (lambda: with_header(tagger={"labels": []}), "damaged"),
        (lambda: with_header(version=99), "format version 99"),
    ],
)
def test_bad_weights_give_one_line_with_the_file_and_the_cause(tmp_path, make, cause):
    path = tmp_path / "weights.npz"
    path.write_bytes(make())
    with pytest.raises(LvefError, match=cause) as error:
        Model.load(tmp_path)
    assert str(path) in str(error.value)
    assert "\n" not in str(error.value)


def test_a_missing_model_is_named():
    with pytest.raises(LvefError, match="no_such_model: no such model"):
        Model.load("no_such_model")


def test_the_shipped_weights_were_trained_on_these_rules():
    """After a change to the rules, run `python -m spacy project run train-shipped`."""
    assert Model.load().rules_fingerprint == our_rules().fingerprint()


def test_a_model_that_learnt_no_status_uses_the_shipped_one():
    shipped = Model.load()
    assert Model.load(VERSION_1.with_name("adapted")).status is shipped.status
    assert Model.from_bytes(Model(status=shipped.status).to_bytes()).status is shipped.status
