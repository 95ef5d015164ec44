"""The paper's two labelling schemes, derived from notes that have all four labels."""

from collections.abc import Callable
from dataclasses import replace

from ..model.notes import LabelledNote

# The three concepts that the paper scores, by our label.
CONCEPTS = {"LVEF": "Mentions", "QUANT": "Quantitative", "QUAL": "Qualitative"}
ALL = "all"  # the three together

Scheme = Callable[[LabelledNote], LabelledNote]


def echo_scheme(note: LabelledNote) -> LabelledNote:
    """Everything is labelled, and a mention of systolic function counts as one of the LVEF."""
    spans = [span | {"label": "LVEF"} if span["label"] == "LVSF" else span for span in note.spans]
    return replace(note, spans=spans)


def notes_scheme(note: LabelledNote) -> LabelledNote:
    """Systolic function and the words that grade it are not labelled."""
    return replace(note, spans=[span for span in note.spans if "LVSF" not in (span["label"], span.get("of"))])
