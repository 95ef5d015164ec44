"""A site's own rules."""

import pytest

from spacy_lvef import LvefError, extract
from spacy_lvef.clinical.extractor import Extractor
from spacy_lvef.model.bundle import Model
from spacy_lvef.rules.site import SiteRules

RULES = """
other_measures = ["wobble index", "first-phase EF"]
ignore = ["Our laboratory accepts an EF of 20% (see policy 4)."]
terms.LVEF = ["pump index"]
terms.LVSF = ["squeeze"]
grades.severe = ["rubbish"]
status.historical.before = ["per St Elsewhere"]
status.historical.headings = ["Carried forward"]
status.hypothetical.after = ["(simulated)"]
"""


@pytest.fixture
def file(tmp_path):
    (tmp_path / "site.toml").write_text(RULES.replace("\n", "\r\n"), "utf-8-sig", newline="")
    return tmp_path / "site.toml"


@pytest.mark.parametrize("base", [Model, Model.load], ids=["ruler", "shipped"])
@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("Pump index of 35%.", [("35%", None, "current")]),
        ("The squeeze is rubbish.", [("rubbish", "severe", "current")]),
        ("EF 55%, wobble index 30%.", [("55%", None, "current")]),
        ("LVEF 55%. First-phase EF is 22%.", [("55%", None, "current")]),
        ("EF 55%. OUR LABORATORY accepts an EF\nof 20% (see policy 4).", [("55%", None, "current")]),
        ("Per St Elsewhere, EF 30%. EF 55%.", [("30%", None, "historical"), ("55%", None, "current")]),
        ("CARRIED FORWARD:\nEcho: EF 30%\n\nEF 55%", [("30%", None, "historical"), ("55%", None, "current")]),
        ("EF 55%; EF 30% (simulated).", [("55%", None, "current"), ("30%", None, "hypothetical")]),
    ],
)
def test_each_kind_of_rule_has_its_effect_and_is_saved(file, base, text, values):
    model = Model.from_bytes(base().with_rules(SiteRules.read(file)).to_bytes())
    (result,) = Extractor(model)([text])
    assert [(m.text, m.grade, m.status) for m in result.measurements] == values


def test_notes_without_the_site_s_words_read_as_before(file):
    notes = ["Pump running, index case. St Mary's echo per report: EF 30%, was 20%. Normal LV function."]
    assert list(extract(notes, rules=file)) == list(extract(notes))


@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        ('terms.RVEF = ["x"]', "rule terms.RVEF: unknown. Use one of: terms.LVEF"),
        ('grades.awful = ["x"]', "rule grades.awful: unknown"),
        ('terms.LVEF = ["%"]', "rule terms.LVEF: phrase 1 needs a word"),
        ('ignore = ["a", " "]', "rule ignore: phrase 2 is empty"),
        ("ignore = [1]", "rule ignore: give a list of phrases"),
        ("ignore = [", "not valid TOML"),
    ],
)
def test_a_mistake_is_reported_with_its_file_and_rule(file, rules, cause):
    file.write_text(rules)
    with pytest.raises(LvefError, match=f"site.toml.*{cause}"):
        extract(["EF 35%"], rules=file)
