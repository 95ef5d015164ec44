"""The one engine behind `extract`, the command line and the spaCy pipes."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from ..errors import LvefError
from ..model.bundle import Model
from ..model.features import PosTags
from ..rules.site import SiteRules
from ..text.batches import batches
from .measurements import Reading, read_spans
from .quotes import quotes_of
from .records import NOTHING, Measurement, Result
from .settings import DEFAULTS, QUALITY_THRESHOLD, DateOrder, Settings
from .summary import summarize

MAX_NOTE_LENGTH = 20_000_000  # characters
_TOO_LONG = f"longer than the limit of {MAX_NOTE_LENGTH:,} characters"
BATCH_CHARACTERS, BATCH_NOTES = 4 << 20, 4096


class Extractor:
    def __init__(self, model: Model, settings: Settings = DEFAULTS) -> None:
        self.model, self.settings = model, settings

    @classmethod
    def load(cls, settings: Settings = DEFAULTS) -> "Extractor":
        """With the model and the rules that the settings name."""
        model = Model.load(settings.model)
        return cls(model.with_rules(SiteRules.read(settings.rules)) if settings.rules else model, settings)

    def __call__(self, texts: Sequence[str], pos: PosTags | None = None) -> list[Result]:
        """One batch."""
        if max(map(len, texts), default=0) > MAX_NOTE_LENGTH:
            raise LvefError(f"A note is {_TOO_LONG}.")
        reader, reading = self.model.reader, Reading(date_order=self.settings.date_order)
        for passages in reader.portions(texts):
            read_spans(passages, self.model, reading, pos)
        results = [NOTHING] * len(texts)
        for note, spans in reading.spans.items():
            measurements = tuple([span for span in spans if isinstance(span, Measurement)])
            quotes = quotes_of(measurements, reading.clues.get(note, ()))
            summary = summarize(quotes, self.settings.threshold, self.settings.date_order)
            results[note] = Result(tuple(spans), measurements, summary, quotes)
        return results

    def stream(self, texts: Iterable[str]) -> Iterator[Result]:
        """The notes before a bad one are still read."""
        faults: list[str] = []

        def until_fault() -> Iterator[str]:
            for number, text in enumerate(texts, 1):
                if not isinstance(text, str) or len(text) > MAX_NOTE_LENGTH:
                    fault = (
                        _TOO_LONG if isinstance(text, str) else f"of type {type(text).__name__}, not a string"
                    )
                    faults.append(f"Note {number} is {fault}.")
                    return
                yield text

        for batch in batches(until_fault(), len, BATCH_CHARACTERS, BATCH_NOTES):
            yield from self(batch)
        if faults:
            raise LvefError(faults[0])


def extract(
    texts: Iterable[str],
    *,
    model: str | Path | None = None,
    rules: str | Path | None = None,
    threshold: float = QUALITY_THRESHOLD,
    date_order: DateOrder | None = None,
) -> Iterator[Result]:
    """One result for each text, in order. Texts are taken a batch at a time, as results are asked for.

    `model` is a pipeline's folder or name, or a weights file; without it, the shipped model reads.
    `rules` is a site's TOML file. `date_order`, "mdy" or "dmy", says how to read 03/04/2021.
    """
    # Iterating over these would read letters, keys or column names as notes.
    if isinstance(texts, str | Mapping) or hasattr(texts, "columns"):
        raise LvefError(
            f"extract() takes a list or other iterable of notes, not a {type(texts).__name__}. "
            "For one note, pass [text]; for a table, pass its text column."
        )
    return Extractor.load(Settings(model, rules, threshold, date_order)).stream(texts)
