"""The tagger that `spacy train` trains. SrcOnly, TgtOnly and Union are this pipe on different data."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import fields, replace
from itertools import pairwise
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import logger

from ..errors import LvefError
from ..learning.settings import MiraSettings
from ..model.bundle import Model
from ..model.features import DEFAULT_GROUPS
from ..model.fingerprints import fingerprints
from ..model.masking import Masked, Masker
from ..model.notes import LabelledNote
from ..model.tagger import AnyTagger, Tagger
from ..model.trainer import TARGET, Adaptation, Instance, LabelledSpan, Trainer, TrainerSettings
from ..model.training import labels_of
from ..text.tokens import Indices
from .base import LvefPipe, with_files
from .corpus import from_doc
from .settings import TaggerSettings

GetExamples = Callable[[], Iterable[Example]]
_Key = tuple[str, tuple[LabelledSpan, ...], str]  # all that a note's instances depend on


class TaggerPipe(LvefPipe):
    """Each `update` makes `passes` passes over its examples, so one on a whole corpus is a training."""

    augment = False

    def __init__(self, nlp: Language, name: str, settings: TaggerSettings) -> None:
        groups = DEFAULT_GROUPS if settings.groups is None else tuple(settings.groups)
        learner = {field.name: getattr(settings, field.name) for field in fields(MiraSettings)}
        self.settings, self.domain_weights = TrainerSettings(groups, **learner), settings.domain_weights
        self.min_patients = settings.min_patients
        super().__init__(nlp, name, settings)

    def first_model(self) -> Model:
        return Model()

    @property
    def is_trainable(self) -> bool:
        return True

    @property
    def labels(self) -> tuple[str, ...]:
        return self.model.tagger.labels if self.model.tagger else ()

    def use(self, model: Model) -> None:
        super().use(model)
        self._trainer: Trainer | None = None
        self._numbers: dict[_Key, int] = {}  # the corpus's order, which spaCy's shuffling must not change
        self._instances: dict[_Key, list[Instance]] = {}
        self._masker = Masker(self.model.reader, self.min_patients)
        self._counted: set[tuple[_Key, str]] = set()  # with their patients

    def initialize(
        self, get_examples: GetExamples, *, nlp: Language | None = None, labels: Sequence[str] = ()
    ) -> None:
        """`labels` are added to those of the examples."""
        self.begin(get_examples, labels)

    def begin(
        self,
        get_examples: GetExamples,
        labels: Sequence[str],
        sources: Sequence[Model] = (),
        **adaptation: Any,
    ) -> None:
        """Start anew. Users' data rarely has statuses, so those weights are a source's or shipped."""
        status = next(model.status for model in (*sources, Model.load()) if model.status)
        reader = self.reading.reader(*(model.reader for model in sources))
        trained_on = frozenset(note for model in sources for note in model.trained_on)
        self.use(with_files(Model(reader, status=status, trained_on=trained_on), self.files))
        notes = self._notes(get_examples())
        self._start(sorted({*labels, *labels_of(notes)}), **adaptation)

    def update(
        self, examples: Iterable[Example], *, losses: dict[str, float] | None = None, **_: Any
    ) -> dict[str, float]:
        """The loss is the number of wrong tags in the last pass."""
        examples = list(examples)
        notes = self._notes(examples)
        trainer = self._trainer or self._start(labels_of(notes), start=self.trained_part())
        self._prepare(trainer, notes, [example.predicted for example in examples])
        keys = sorted(map(_key, notes), key=self._numbers.__getitem__)
        instances = [instance for key in keys for instance in self._instances[key]]
        loss = 0
        for _pass in range(self.settings.passes):
            loss = trainer.learn(instances)
        self._publish(trainer)
        losses = {} if losses is None else losses
        losses[self.name] = losses.get(self.name, 0.0) + loss
        return losses

    def finish_update(self, optimizer: object) -> None:
        """MIRA sets its own step sizes, and `update` has applied them."""

    def trained_part(self) -> Tagger:
        """The weights from which a loaded pipe goes on learning."""
        return linear(self._tagger())

    def assemble(self, trained: Tagger) -> AnyTagger:
        return trained

    def check_ready(self) -> None:
        self._tagger()

    def _tagger(self) -> AnyTagger:
        if self.model.tagger is None:
            raise LvefError(
                f"The pipe {self.name!r} has no weights: train it, or use the shipped pipe 'lvef'."
            )
        return self.model.tagger

    def _start(self, labels: Sequence[str], **adaptation: Any) -> Trainer:
        method = Adaptation(augment=self.augment, domain_weights=self.domain_weights, **adaptation)
        self._trainer = Trainer(labels, self.settings, method)
        self._publish(self._trainer)
        return self._trainer

    def _publish(self, trainer: Trainer) -> None:
        self.extractor.model = replace(self.model, tagger=self.assemble(trainer.tagger()), calibration=None)

    def _notes(self, examples: Iterable[Example]) -> list[LabelledNote]:
        """A note without an id goes by its number in the corpus."""
        notes = []
        for example in examples:
            note = from_doc(example.reference)
            number = self._numbers.setdefault(_key(note), len(self._numbers) + 1)
            notes.append(replace(note, id=note.id or f"number {number}"))
            _check_no_overlap(notes[-1])
        if new := {seen: note for note in notes if (seen := (_key(note), note.patient)) not in self._counted}:
            self._counted.update(new)
            self._masker.count(new.values())
            self._instances.clear()  # a word that was rare may be so no longer
        return notes

    def _prepare(self, trainer: Trainer, notes: list[LabelledNote], docs: list[Doc]) -> None:
        """Compute the features of the notes that are new."""
        new = {key: i for i, key in enumerate(map(_key, notes)) if key not in self._instances}
        if not new:
            return
        keys, places = list(new), list(new.values())
        texts, _, domains = zip(*keys, strict=True)
        self.extractor.model = replace(self.model, trained_on=self.model.trained_on | fingerprints(texts))
        masked = [self._masker.mask(notes[i]) for i in places]
        if pos := self.pos_tags([docs[i] for i in places]):
            pos = [(_moved(starts, each), tags) for (starts, tags), each in zip(pos, masked, strict=True)]
        passages, spans = self.model.reader([m.note.text for m in masked]), [m.note.offsets for m in masked]
        instances, uncovered = trainer.prepare(passages, spans, domains, pos)
        self._instances |= {key: [] for key in keys}
        for instance in instances:
            self._instances[keys[instance.note]].append(instance)
        if hidden := sum(len(each.hidden) for each in masked):
            logger.warning(
                f"A word in {hidden} of the spans is in fewer than {self.min_patients} patients' notes. "
                "It could be a name, so it isn't learnt. If it is a term, add it to the pipe's rules."
            )
        for note, span in uncovered:
            start, end, label = notes[places[note]].offsets[spans[note].index(span)]
            logger.warning(
                f"Document {notes[places[note]].id}: no cue window covers the {label} at {start}-{end}, "
                "so it can't be learnt or found. Add a cue or a term, or set cues to null."
            )


def linear(tagger: AnyTagger) -> Tagger:
    if not isinstance(tagger, Tagger):
        raise LvefError("Training can't start from a LinInt model, which mixes two taggers. Use lvef_pred.")
    return tagger


def _moved(starts: Indices, masked: Masked) -> Indices:
    return np.array([masked.view.to_plain(start, start)[0] for start in starts.tolist()], np.intp)


def _key(note: LabelledNote) -> _Key:
    return note.text, tuple(note.offsets), note.meta.get("domain", TARGET)


def _check_no_overlap(note: LabelledNote) -> None:
    for (start, end, _), (next_start, next_end, _) in pairwise(note.offsets):
        if next_start < end:
            raise LvefError(
                f"Document {note.id}: the spans {start}-{end} and {next_start}-{next_end} overlap."
            )
