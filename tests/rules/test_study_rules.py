"""The examples of studies.toml, read by the rules alone, and the shortcut by which those rules are tried."""

import re
from pathlib import Path

import pytest

from spacy_lvef import LvefError
from spacy_lvef.clinical.extractor import Extractor
from spacy_lvef.io.charts import read_entry
from spacy_lvef.io.patient_rows import COHORT, Cohort
from spacy_lvef.labelled.files import read_labelled
from spacy_lvef.model.bundle import Model
from spacy_lvef.patients.chart import Chart
from spacy_lvef.rules.openings import openings_of
from spacy_lvef.rules.reader import Reader
from spacy_lvef.rules.rulebook import our_rules
from spacy_lvef.rules.wordings import Wordings
from spacy_lvef.text.characters import lowered
from spacy_lvef.text.search import Openings

RULES = our_rules().of("studies")


def hold(examples, book=None):
    """Whether each example reads as it says."""
    read = Extractor(Model(Reader(book=book)))

    def part(example, name):
        texts = [*example.get("after", ()), example["text"]]
        results = list(read(texts))
        if "after" in example:
            notes = enumerate(zip(texts, results, strict=True))
            entries = [read_entry(n, f"{2020 + n}-01-15", text, result, None) for n, (text, result) in notes]
            found = Cohort().rows(Chart.of("p", entries))[0][list(COHORT).index(name)]
        else:
            summary, values = results[0].summary, results[0].measurements
            found = getattr(summary if hasattr(summary, name) else values[-1], name)
        return getattr(found, "text", found) or False

    return [
        all(part(example, name) == example[name] for name in example.keys() - {"text", "after"})
        for example in examples
    ]


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.name)
def test_a_rules_examples_hold_and_one_fails_without_it(rule):
    assert all(hold(rule.matches))
    assert not any(hold(rule.never))
    assert not all(hold(rule.matches, our_rules().without(rule.name)))


@pytest.mark.parametrize(
    ("source", "openings"),
    [
        (r"\b(?:echo|c?mr)\b", {"echo ", "cmr ", "mr "}),
        (r"(?<!at\s)pre-?op", {"pre op", "preop"}),
        (r"\d ?(?:mo|yr)|#", {"0mo", "0yr", "0 mo", "0 yr", "#"}),
        (r"echocardi\w+|re\w*", {"echocard", "re"}),
    ],
)
def test_openings_are_derived_from_a_wording(source, openings):
    assert openings_of(source) == openings


def test_a_malformed_wording_names_its_rule():
    book = our_rules().without("study:ECHO_STUDY")
    object.__setattr__(
        next(rule for rule in book.rules if rule.name == "study:ECHO_STUDY"), "wording", "(echo"
    )
    with pytest.raises(
        LvefError, match=re.escape("studies.toml, rule study:ECHO_STUDY: its wording is malformed")
    ):
        Wordings(book)


def test_openings_lead_to_every_match():
    notes = read_labelled(Path(__file__).parents[2] / "assets/corpus/whole_dev.jsonl")
    text = lowered("\n".join(note.text for note in notes[:25]))
    wordings = Wordings(our_rules())
    for means in ("relative", "date", "method", "technique", "set_apart", "introduction", "correction"):
        pattern = wordings[means].pattern
        starts = {found.start() for found in re.finditer(rf"(?<![a-z0-9])(?=[a-z0-9])(?={pattern})", text)}
        assert set() < starts <= {at for at, _ in Openings(list(openings_of(pattern))).find(text)}
