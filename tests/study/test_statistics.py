import numpy as np
import pytest

from spacy_lvef.study.findings import FAILS, HOLDS, INCONCLUSIVE, judge
from spacy_lvef.study.significance import interval, pairwise_tests, resampled_f1

# Of 100 documents, how many each method gets wrong, as in the paper's findings.
WRONG = {"src_only": 90, "tgt_only": 20, "union": 20, "pred": 20, "linint": 40, "prior": 10, "augment": 20}


def missing(*misses):
    """Counts for documents of five spans each."""
    return np.array([(5 - n, 5, 5 - n) for n in misses])


def test_t_tests_against_one_worked_by_hand():
    # The differences 1, 2, 3 have mean 2 and standard error 1/√3. With 2 degrees of freedom,
    # p = 1 - t / √(t² + 2).
    worse, same, _ = pairwise_tests({"a": missing(2, 2, 4), "b": missing(1, 0, 1), "c": missing(2, 2, 4)})
    p = 1 - (12 / 14) ** 0.5
    assert (worse["first"], worse["second"], worse["extra_errors_of_first"]) == ("a", "b", 6)
    assert [worse["t"], worse["p"], worse["sidak_p"]] == pytest.approx([12**0.5, p, 1 - (1 - p) ** 3])
    assert (same["t"], same["sidak_p"], same["significant"]) == (None, 1, False)


def test_the_correction_decides_significance():
    counts = {"a": missing(1, 2, 2, 3), "b": missing(0, 0, 0, 0)}
    assert pairwise_tests(counts)[0]["significant"]
    assert not pairwise_tests(counts | {"c": counts["b"], "d": counts["b"]})[0]["significant"]


def test_the_bootstrap_resamples_whole_documents():
    # 400 documents, each all right or all wrong: the standard error is 2.5 points.
    counts = np.array([(5, 5, 5), (0, 5, 5)] * 200)
    assert interval(resampled_f1(counts)) == pytest.approx([45.1, 54.9], abs=0.5)
    assert interval(resampled_f1(counts) - resampled_f1(counts)) == [0, 0]


def verdicts(wrong=None, qualitative=None, mentions=10):
    def first(documents):
        return (np.arange(100) < documents).astype(int)

    def counts(changes):
        return {method: missing(*first(n)) for method, n in (WRONG | changes).items()}

    causes = {"LVSF grades": first(50), "LVSF mentions": first(mentions), "the rest": first(5)}
    found = judge(counts(wrong or {}), counts({"prior": 20} | (qualitative or {})), causes)
    return [row["verdict"] for row in found]


def test_findings_hold_when_their_intervals_are_clear():
    assert verdicts() == [HOLDS] * 5


@pytest.mark.parametrize(
    ("finding", "change", "verdict"),
    [
        (0, {"wrong": {"src_only": 30}}, FAILS),
        (0, {"wrong": {"src_only": 63}}, INCONCLUSIVE),
        (1, {"mentions": 70}, FAILS),
        (1, {"mentions": 49}, INCONCLUSIVE),
        (2, {"wrong": {"augment": 10}}, FAILS),
        (2, {"wrong": {"augment": 19}}, INCONCLUSIVE),
        (2, {"wrong": {"prior": 19}}, INCONCLUSIVE),
        (3, {"wrong": {"linint": 20}}, FAILS),
        (3, {"wrong": {"linint": 21}}, INCONCLUSIVE),
        (4, {"qualitative": {"pred": 5}}, FAILS),
        (4, {"qualitative": {"pred": 19}}, INCONCLUSIVE),
    ],
)
def test_a_finding_is_inconclusive_when_an_interval_spans_both_answers(finding, change, verdict):
    assert verdicts(**change) == [verdict if i == finding else HOLDS for i in range(5)]
