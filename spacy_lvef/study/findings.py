"""Whether the paper's findings hold. Each test follows the paper's wording, not our results."""

from collections.abc import Mapping, Sequence
from typing import Any

from ..adapting.methods import METHODS
from .schemes import ALL

BASELINES = ("src_only", "tgt_only", "union")
ADAPTED = tuple(method for method in METHODS if method not in ("src_only", "tgt_only"))
_FAR = 5  # points of F1
_GOAL = 0.5  # the best method's errors, as a share of TgtOnly's

Scores = Mapping[str, Mapping[str, Mapping[str, Any]]]  # by method, concept and rate


def judge(scores: Scores, src_only_errors: Mapping[str, int]) -> list[dict[str, Any]]:
    f1, recall = ({m: scores[m][ALL][rate] for m in METHODS} for rate in ("f1", "recall"))
    qualitative = {method: scores[method]["QUAL"]["f1"] for method in METHODS}
    better_recall = [method for method in ADAPTED if recall[method] > recall["tgt_only"]]
    baseline = max(BASELINES, key=qualitative.__getitem__)
    challenger = max((method for method in METHODS if method not in BASELINES), key=qualitative.__getitem__)

    def listed(rates: Mapping[str, float], *methods: str) -> str:
        return ", ".join(f"{METHODS[method]} {rates[method]:.2f}" for method in methods)

    findings = [
        (
            "SrcOnly is far worse",
            f"Its F1 is {_FAR} points or more below TgtOnly's",
            f1["tgt_only"] - f1["src_only"] >= _FAR,
            listed(f1, "src_only", "tgt_only"),
        ),
        (
            "SrcOnly fails above all on LVSF grades, which the target doesn't label",
            "They are the largest of three kinds of error",
            src_only_errors["lvsf_grades"] > max(src_only_errors["lvsf_mentions"], src_only_errors["other"]),
            "{lvsf_grades} LVSF grades, {lvsf_mentions} LVSF mentions, {other} others".format(
                **src_only_errors
            ),
        ),
        (
            "Prior alone beats TgtOnly's recall",
            "Prior's recall is higher, and no other adapted model's is",
            better_recall == ["prior"],
            listed(recall, "tgt_only", *ADAPTED),
        ),
        (
            "LinInt loses",
            "Its F1 is below TgtOnly's",
            f1["linint"] < f1["tgt_only"],
            listed(f1, "linint", "tgt_only"),
        ),
        (
            "No method beats the baselines on qualitative values",
            "The best qualitative F1 is SrcOnly's, TgtOnly's or Union's",
            qualitative[baseline] >= qualitative[challenger],
            listed(qualitative, baseline, challenger),
        ),
    ]
    return [dict(zip(("finding", "test", "holds", "evidence"), row, strict=True)) for row in findings]


def halving(rows: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """For each trial with few notes: does the best adaptation method make at most half TgtOnly's errors?"""
    verdicts = []
    for trial in dict.fromkeys(row["trial"] for row in rows):
        errors = {row["method"]: row["errors"] for row in rows if row["trial"] == trial}
        best = min(ADAPTED, key=errors.__getitem__)
        ratio = errors[best] / errors["tgt_only"] if errors["tgt_only"] else None
        met = ratio is not None and ratio <= _GOAL
        verdicts.append({"trial": trial, "errors": errors, "best": best, "ratio": ratio, "met": met})
    return verdicts
