"""The figures published by Kim, Garvin, Heavirland and Meystre, "Improving Heart Failure Information
Extraction by Domain Adaptation". Spans are in the order of `CONCEPTS`; scores add all three together."""

from statistics import harmonic_mean

from .schemes import ALL, CONCEPTS

_DOCUMENTS = {"echo_train": 275, "echo_test": 490, "notes_train": 275, "notes_test": 390}
_SPANS = {
    "echo_train": (723, 430, 439),
    "echo_test": (1250, 746, 759),
    "notes_train": (510, 455, 44),
    "notes_test": (844, 743, 66),
}
# (recall, precision): the echo-only model on echo_test, the others on notes_test.
_SCORES = {
    "echo": ((93.8, 97.1), (97.1, 96.9), (91.8, 96.7), (94.1, 96.9)),
    "src_only": ((81.6, 83.5), (87.2, 61.7), (51.5, 22.8), (82.9, 67.7)),
    "tgt_only": ((94.8, 95.8), (91.7, 93.3), (54.6, 97.3), (91.8, 94.7)),
    "union": ((95.5, 97.0), (90.7, 91.3), (57.6, 90.5), (91.8, 94.2)),
    "pred": ((96.5, 98.0), (90.0, 92.3), (53.0, 94.6), (91.8, 95.3)),
    "linint": ((94.9, 95.0), (90.2, 87.0), (45.5, 58.8), (90.8, 90.2)),
    "prior": ((95.7, 96.8), (92.1, 93.2), (54.6, 94.7), (92.4, 95.1)),
    "augment": ((94.9, 96.0), (91.7, 94.2), (54.6, 78.3), (91.8, 94.7)),
}


def corpus(part: str) -> dict[str, int]:
    return {"documents": _DOCUMENTS[part], **dict(zip(CONCEPTS, _SPANS[part], strict=True))}


def scores() -> dict[str, dict[str, dict[str, float]]]:
    """By system and concept. F1 is worked out from the published recall and precision."""
    return {
        system: {
            concept: {"recall": recall, "precision": precision, "f1": harmonic_mean([recall, precision])}
            for concept, (recall, precision) in zip([*CONCEPTS, ALL], pairs, strict=True)
        }
        for system, pairs in _SCORES.items()
    }
