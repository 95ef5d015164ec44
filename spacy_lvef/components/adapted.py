"""The pipes of the adaptation methods.

Source models are named under `[initialize]`, which only training reads. Their weights become part of
the new model, so it loads without them. A source of None is the shipped model.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from spacy.language import Language

from ..errors import LvefError
from ..model.bundle import Model
from ..model.tagger import AnyTagger, Interpolation, Tagger
from .settings import LinIntSettings
from .trainable import GetExamples, TaggerPipe, linear


class SourcedPipe(TaggerPipe):
    def initialize(
        self,
        get_examples: GetExamples,
        *,
        nlp: Language | None = None,
        labels: Sequence[str] = (),
        source: str | list[str | None] | None = None,
    ) -> None:
        sources = source if isinstance(source, list) else [source]
        if not sources:
            raise LvefError(f"The pipe {self.name!r} needs a source model, and its list is empty.")
        models, taggers = zip(*map(_load_source, sources), strict=True)
        self.begin(get_examples, labels, models, **self.adopt(taggers))

    def adopt(self, taggers: Sequence[AnyTagger]) -> dict[str, Any]:
        """Take in the sources' taggers. Returns the fields of the learner's `Adaptation`."""
        raise NotImplementedError


class PredPipe(SourcedPipe):
    """The tags of one or more earlier models are features."""

    def adopt(self, taggers: Sequence[AnyTagger]) -> dict[str, Any]:
        return {"earlier": tuple(taggers)}


class PriorPipe(SourcedPipe):
    """Training starts from the source model's weights."""

    def adopt(self, taggers: Sequence[AnyTagger]) -> dict[str, Any]:
        return {"start": linear(_only(taggers))}


class LinIntPipe(SourcedPipe):
    """Trains a target model, and mixes its probabilities with the source's, whose share is `alpha`."""

    def __init__(self, nlp: Language, name: str, settings: LinIntSettings) -> None:
        self.alpha = settings.alpha
        super().__init__(nlp, name, settings)

    def adopt(self, taggers: Sequence[AnyTagger]) -> dict[str, Any]:
        self._source = _only(taggers)
        return {}

    def use(self, model: Model) -> None:
        if isinstance(mixed := model.tagger, Interpolation):
            self._source, self._target = mixed.source, mixed.target
            model = replace(model, tagger=replace(mixed, alpha=self.alpha))
        elif mixed:
            raise LvefError(f"The pipe {self.name!r} mixes two taggers, and these weights hold one.")
        super().use(model)

    def trained_part(self) -> Tagger:
        self._tagger()
        return linear(self._target)

    def assemble(self, trained: Tagger) -> AnyTagger:
        return Interpolation(self._source, trained, self.alpha)


class AugmentPipe(TaggerPipe):
    """Each feature has a shared weight and one for each domain. The saved model is the target's."""

    augment = True


def _load_source(source: str | None) -> tuple[Model, AnyTagger]:
    model = Model.load(source)
    if model.tagger is None:
        raise LvefError(f"{source}: a source model needs a trained tagger, and this one has only rules.")
    return model, model.tagger


def _only(taggers: Sequence[AnyTagger]) -> AnyTagger:
    if len(taggers) > 1:
        raise LvefError("Only lvef_pred takes several source models.")
    return taggers[0]
