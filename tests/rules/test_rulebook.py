"""Changing our own rules, as a contributor would."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from spacy_lvef import LvefError
from spacy_lvef.clinical.extractor import Extractor
from spacy_lvef.labelled.files import read_labelled
from spacy_lvef.model.bundle import Model
from spacy_lvef.rules.reader import Reader
from spacy_lvef.rules.rulebook import DATA, Rulebook, our_rules

NOTES = [
    note.text for note in read_labelled(Path(__file__).parents[2] / "assets/corpus/whole_train/epic1.txt")
]
PROSE = 'why = "A test."\nmatches = ["{EF}"]\n'


@pytest.fixture
def edited(tmp_path):
    """The shipped weights on our rules with one edit."""

    def edit(file, new, old=""):
        folder = shutil.copytree(DATA, tmp_path / "data")
        text = (folder / file).read_text("utf-8")
        (folder / file).write_text(text.replace(old, new, 1) if old else f"{text}\n{new}", "utf-8")
        return Extractor(replace(Model.load(), reader=Reader(book=Rulebook.read(folder))))

    return edit


def test_every_pattern_compiles():
    grammar = Reader().grammar
    assert all(grammar.choices(name) for name, (stage, _) in our_rules().parts.items() if stage != "studies")


def test_a_new_name_for_the_ef_takes_one_edit(edited):
    (result,) = edited("phrases.toml", "pumping FRACTION | FRACTION OF EJECTION", "FRACTION OF EJECTION")(
        ["Pumping fraction 35%."]
    )
    assert [span.text for span in result.spans] == ["Pumping fraction", "35%"]


def test_a_new_status_cue_takes_one_edit_and_binds_the_weights(edited):
    rule = f'[OLD_CHART]\npattern = "archived [^END]*"\nstatus = "historical"\n{PROSE}'
    (result,) = edited("scopes.toml", rule)(["Archived: EF 35%. EF 50%."])
    assert [m.status for m in result.measurements] == ["historical", "current"]


@pytest.mark.parametrize(
    ("file", "rule"),
    [
        ("scopes.toml", 'pattern = "[LVEF patient with] [^END]*"'),
        ("layout.toml", 'heading = "e"\nwithin = ["line", "block", "title"]'),
        ("links.toml", 'pattern = "zebra (?P<it> VALUE)"\nlabel = "QUANT"'),
    ],
)
def test_a_rule_that_states_nothing_of_a_note_changes_nothing_in_it(edited, file, rule):
    extractor = edited(file, f"[UNUSED]\n{rule}\n{PROSE}")
    assert extractor(NOTES) == Extractor(Model.load())(NOTES)
    assert extractor.model.reader.grammar.book.fingerprint() != our_rules().fingerprint()


def test_an_unseen_link_has_just_the_effect_that_it_states(edited):
    rule = f'[SQUEEZE]\npattern = "squeezes (?P<it> VALUE)"\nlabel = "QUANT"\n{PROSE}'
    text = ["EF is unknown. Sats 91%. The cat sat there. It squeezes 30% or so."]
    (before,), (after,) = Extractor(Model.load())(text), edited("links.toml", rule)(text)
    assert [span.text for span in after.spans] == [*(span.text for span in before.spans), "30%"]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        (f'pattern = "NEGATON RESULT"\n{PROSE}', "NEGATON is not a class"),
        (f'pattern = "[NEGATON] RESULT"\n{PROSE}', "NEGATON is not a class"),
        (f'pattern = "(NEGATION RESULT"\n{PROSE}', "malformed"),
        (f'pattern = "NEGATION MINE"\n{PROSE}', "contains itself"),
        (f'pattern = "RESULT"\nstatus = "old"\n{PROSE}', "status is 'old', and not one of current"),
        (f'patern = "RESULT"\n{PROSE}', "unknown field 'patern'"),
        (f'pattern = "RESULT"\npriority = "high"\n{PROSE}', "priority must be of type int"),
        ('pattern = "RESULT"', "a line on `why`"),
    ],
)
def test_a_mistake_is_reported_with_its_file_and_rule(edited, fields, cause):
    with pytest.raises(LvefError, match=f"scopes.toml, rule MINE: .*{cause}"):
        edited("scopes.toml", f"[MINE]\n{fields}")(["EF 35%"])
