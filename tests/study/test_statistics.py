import numpy as np
import pytest

from spacy_lvef.study import paper
from spacy_lvef.study.findings import ADAPTED, halving, judge
from spacy_lvef.study.significance import interval, pairwise_tests, resampled_f1

CAUSES = {"lvsf_grades": 9, "lvsf_mentions": 5, "other": 5}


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


def test_the_papers_own_table_bears_out_its_findings():
    assert [row["holds"] for row in judge(paper.scores(), CAUSES)] == [True] * 5


@pytest.mark.parametrize(
    ("method", "concept", "rate", "finding"),
    [
        ("src_only", "all", "f1", 0),
        ("augment", "all", "recall", 2),
        ("linint", "all", "f1", 3),
        ("pred", "QUAL", "f1", 4),
    ],
)
def test_a_finding_fails_when_the_numbers_say_so(method, concept, rate, finding):
    scores = paper.scores()
    scores[method][concept][rate] = 99
    assert [i for i, row in enumerate(judge(scores, CAUSES)) if not row["holds"]] == [finding]


def test_lvsf_grades_must_be_the_largest_cause():
    assert not judge(paper.scores(), CAUSES | {"lvsf_mentions": 10})[1]["holds"]


@pytest.mark.parametrize(
    ("tgt_only", "ratio", "met"), [(40, 0.5, True), (32, 0.625, False), (0, None, False)]
)
def test_halving_compares_the_best_adapted_model_with_tgt_only(tgt_only, ratio, met):
    errors = dict.fromkeys(ADAPTED, 30) | {"src_only": 1, "prior": 20, "tgt_only": tgt_only}
    (verdict,) = halving([{"trial": "t", "method": method, "errors": n} for method, n in errors.items()])
    assert (verdict["best"], verdict["ratio"], verdict["met"]) == ("prior", ratio, met)
