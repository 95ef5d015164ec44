"""What every pipe does: read a batch with the engine, annotate, score, save and load."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import srsly
from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc
from spacy.training import Example

from ..clinical.extractor import Extractor
from ..clinical.records import Result
from ..clinical.settings import Settings
from ..errors import LvefError
from ..model.bundle import FILE_NAME, Model
from ..model.features import PosTags
from ..rules.meanings import MENTION_LABELS, VALUE_LABELS
from ..rules.site import SiteRules
from ..text.batches import batches
from .annotations import SPANS_KEY, annotate
from .reading import ReaderSettings
from .scorer import score_spans
from .settings import PipeSettings
from .tokenizer import text_of

_FILES_READ = "files.json"  # the settings whose files the saved weights already hold
_BATCH_TOKENS = 300_000  # some 40 MB of Docs; more at once are read no faster


class LvefPipe(Pipe):
    """Runs any `Model`, and saves it whole. Only a status that it never learnt comes from the shipped one."""

    def __init__(self, nlp: Language, name: str, settings: PipeSettings) -> None:
        self.vocab, self.name, self.set_ents, self.files = nlp.vocab, name, settings.set_ents, settings.files
        self.reading = ReaderSettings(settings.terms, settings.cues)
        engine = Settings(threshold=settings.threshold, date_order=settings.date_order)  # type: ignore[arg-type]
        self.extractor = Extractor(Model(), engine)
        model, fault = self.first_model(), None
        try:
            model = with_files(model, self.files)
        except (LvefError, OSError) as error:
            # spaCy makes a pipe before it loads it, and a saved pipeline must load without these files.
            fault = f"The pipe {name!r}: {error}"
        self.use(model)
        self._fault = fault

    def first_model(self) -> Model:
        return Model.load()

    @property
    def model(self) -> Model:
        return self.extractor.model

    @property
    def labels(self) -> tuple[str, ...]:
        return self.model.tagger.labels if self.model.tagger else MENTION_LABELS + VALUE_LABELS

    def use(self, model: Model) -> None:
        """Read with this model from now on, under the pipe's own settings."""
        self.extractor.model = replace(model, reader=self.reading.reader(model.reader))
        self._fault = None

    def check_ready(self) -> None:
        if self._fault:
            raise LvefError(self._fault)

    def __call__(self, doc: Doc) -> Doc:
        self.set_annotations([doc], self.predict([doc]))
        return doc

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 1000) -> Iterator[Doc]:
        for docs in batches(stream, len, _BATCH_TOKENS, batch_size):
            try:
                self.set_annotations(docs, self.predict(docs))
            except Exception as error:
                self.get_error_handler()(self.name, self, docs, error)
            else:
                yield from docs

    def predict(self, docs: Sequence[Doc]) -> list[Result]:
        self.check_ready()
        return self.extractor([text_of(doc) for doc in docs], self.pos_tags(docs))

    def set_annotations(self, docs: Sequence[Doc], results: Sequence[Result]) -> None:
        for doc, result in zip(docs, results, strict=True):
            annotate(doc, result.to_json(), self.set_ents, split_tokens=True)

    def pos_tags(self, docs: Sequence[Doc]) -> PosTags | None:
        if not (self.model.tagger and self.model.tagger.needs_pos):
            return None
        if any(len(doc) and not doc.has_annotation("TAG") for doc in docs):
            raise LvefError(
                f"The pipe {self.name!r} has POS features, but no tagger has run before it. Add one (in "
                "training, also to annotating_components), or leave 'pos' out of its feature groups."
            )
        return [(doc.to_array("IDX").astype(np.intp), doc.to_array("TAG").view(np.uint64)) for doc in docs]

    def score(self, examples: Iterable[Example], **_: Any) -> dict[str, Any]:
        prefixes = [f"spans_{SPANS_KEY}", "ents"] if self.set_ents else [f"spans_{SPANS_KEY}"]
        scores = score_spans(examples)
        return {f"{prefix}_{name}": score for prefix in prefixes for name, score in scores.items()}

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        self.check_ready()
        return self.model.to_bytes()

    def from_bytes(self, content: bytes, *, exclude: Iterable[str] = ()) -> Self:
        self.use(Model.from_bytes(content, f"The pipe {self.name!r}"))
        return self

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        content = self.to_bytes()
        Path(path).mkdir(parents=True, exist_ok=True)
        (Path(path) / FILE_NAME).write_bytes(content)
        srsly.write_json(Path(path) / _FILES_READ, self.files)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        """A file is read only if it was named after saving, as with `spacy.load(..., config=...)`."""
        record = Path(path) / _FILES_READ
        held = srsly.read_json(record) if record.exists() else {}
        new = {setting: file for setting, file in self.files.items() if held.get(setting) != file}
        self.use(with_files(Model.load(path), self.files if "model" in new else new))
        return self


class RulerPipe(LvefPipe):
    """The rules alone."""

    def first_model(self) -> Model:
        return Model()

    def use(self, model: Model) -> None:
        super().use(Model(model.reader))


def with_files(model: Model, files: dict[str, str]) -> Model:
    """The model that the settings name, or else this one, with the rules that they name."""
    if "model" in files:
        model = Model.load(files["model"])
    return model.with_rules(SiteRules.read(files["rules"])) if "rules" in files else model
