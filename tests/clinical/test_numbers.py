import pytest

from spacy_lvef import extract
from spacy_lvef.clinical.extractor import Extractor
from spacy_lvef.model.bundle import Model

VALUES = [
    ("35%", 35, 35, None),
    ("35", 35, 35, None),
    ("0.35", 35, 35, None),
    (".57", 57, 57, None),
    ("~35", 35, 35, None),
    ("42.5 %", 42.5, 42.5, None),
    ("42,5%", 42.5, 42.5, None),
    ("0,45", 45, 45, None),
    ("５５％", 55, 55, None),
    ("55 per cent", 55, 55, None),
    ("35 ± 5%", 35, 35, None),
    ("35 +/- 5%", 35, 35, None),
    ("35-40%", 35, 40, None),
    ("35%–40%", 35, 40, None),
    ("5-10%", 5, 10, None),
    ("50% to 55%", 50, 55, None),
    (".35 to .40", 35, 40, None),
    ("~0.60-0.65", 60, 65, None),
    ("fifty-five percent", 55, 55, None),
    ("twenty five to thirty percent", 25, 30, None),
    ("<20%", None, 20, "<"),
    ("less than 20%", None, 20, "<"),
    ("≤20%", None, 20, "<="),
    ("<= 20%", None, 20, "<="),
    ("</=20%", None, 20, "<="),
    ("20% or less", None, 20, "<="),
    ("no more than 20%", None, 20, "<="),
    ("less than or equal to 20%", None, 20, "<="),
    ("> 55%", 55, None, ">"),
    ("greater than 55 percent", 55, None, ">"),
    (">55-60%", 55, None, ">"),
    ("≥55%", 55, None, ">="),
    ("at least 55", 55, None, ">="),
    ("55% or better", 55, None, ">="),
    ("70+%", 70, None, ">="),
    ("30s", 30, 39, None),
    ("low 30s", 30, 33, None),
    ("lower 30's", 30, 33, None),
    ("mid-30s", 34, 36, None),
    ("upper 30s", 37, 39, None),
    ("mid to high 30s", 34, 39, None),
    ("high 40s to low 50s", 47, 53, None),
    ("thirties", 30, 39, None),
]


@pytest.fixture(params=["shipped", "ruler"])
def read(request):
    extractor = Extractor(Model.load() if request.param == "shipped" else Model())
    return lambda text: extractor([text])[0].measurements


@pytest.mark.parametrize(("written", "low", "high", "comparator"), VALUES)
def test_each_way_of_writing_a_value(read, written, low, high, comparator):
    (value,) = read(f"The LVEF is {written}.")
    assert (value.text, value.low, value.high, value.comparator) == (written, low, high, comparator)
    assert (value.label, value.of, value.mention.text) == ("QUANT", "LVEF", "LVEF")


@pytest.mark.parametrize(
    "written", ["450%", "450", "35-400%", "350-40%", "0%", "1,450%", "4500%", "0.45%", "135.5%"]
)
def test_an_impossible_value_is_dropped_and_never_cut_to_fit(read, written):
    assert read(f"The LVEF is {written}.") == ()


def test_the_threshold_is_a_setting():
    texts = ["EF 40%", "EF <40%"]
    assert [r.summary.quality_measure for r in extract(texts)] == [True, True]
    assert [r.summary.quality_measure for r in extract(texts, threshold=39.9)] == [False, True]
