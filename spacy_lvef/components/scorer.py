"""Exact-match scores for `spacy train` and `spacy evaluate`."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from spacy.scorer import PRFScore
from spacy.tokens import Doc
from spacy.training import Example

from .corpus import spans_of


def score_spans(examples: Iterable[Example]) -> dict[str, Any]:
    """`p`, `r`, `f` and `per_type`. Character offsets are compared, so the tokenizer plays no part."""
    by_label: dict[str, PRFScore] = defaultdict(PRFScore)
    for example in examples:
        predicted, gold = _offsets(example.predicted), _offsets(example.reference)
        for label in predicted.keys() | gold.keys():
            by_label[label].score_set(predicted[label], gold[label])
    overall = sum(by_label.values(), PRFScore())
    return {**overall.to_dict(), "per_type": {label: by_label[label].to_dict() for label in sorted(by_label)}}


def _offsets(doc: Doc) -> dict[str, set[tuple[int, int]]]:
    offsets = defaultdict(set)
    for span in spans_of(doc):
        offsets[span["label"]].add((span["start"], span["end"]))
    return offsets
