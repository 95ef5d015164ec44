"""Labelled notes, from which models learn."""

from dataclasses import dataclass, field
from typing import Any

from .trainer import LabelledSpan


@dataclass(frozen=True)
class LabelledNote:
    """Each span has `start`, `end` and `label`. A value may have `of`, `status`, `low` and `high`."""

    id: str
    text: str
    spans: list[dict[str, Any]]
    meta: dict[str, Any] = field(default_factory=dict)

    @property
    def patient(self) -> str:
        """Empty if unknown."""
        patient = self.meta.get("patient_id")
        return "" if patient is None else str(patient).strip()

    @property
    def offsets(self) -> list[LabelledSpan]:
        return [(span["start"], span["end"], span["label"]) for span in self.spans]
