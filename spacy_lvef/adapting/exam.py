"""Labelled notes on which many models are scored."""

from collections.abc import Sequence

from ..clinical.measurements import Reading, read_spans
from ..labelled.metrics import Spans
from ..model.bundle import Model
from ..model.notes import LabelledNote
from ..rules.passages import Passages
from ..rules.reader import Reader


class Exam:
    """The rules read the notes once for all the models that share a reader."""

    def __init__(self, notes: Sequence[LabelledNote]) -> None:
        self.notes = notes
        self._passages: dict[Reader, list[Passages]] = {}
        self._answers: dict[tuple[Reader, int, int], tuple[Model, list[Spans]]] = {}

    def answers(self, model: Model) -> list[Spans]:
        """Each note's spans."""
        if (key := (model.reader, id(model.tagger), id(model.status))) not in self._answers:
            if model.reader not in self._passages:
                self._passages[model.reader] = list(model.reader.portions([note.text for note in self.notes]))
            reading = Reading()
            for passages in self._passages[model.reader]:
                read_spans(passages, model, reading)
            found = (reading.spans.get(note, ()) for note in range(len(self.notes)))
            # The model is held, so that its parts' ids stay theirs.
            self._answers[key] = model, [[span.to_json() for span in spans] for spans in found]
        return self._answers[key][1]
