"""The paper's seven methods by name, trained on labelled notes without spaCy."""

import copy
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Self

from ..errors import LvefError
from ..model.bundle import Model
from ..model.features import PosTags
from ..model.notes import LabelledNote
from ..model.tagger import AnyTagger, Interpolation, Tagger
from ..model.trainer import SOURCE, TARGET, Adaptation, Instance, Trainer, TrainerSettings
from ..model.training import labels_of

METHODS = {
    "src_only": "SrcOnly",
    "tgt_only": "TgtOnly",
    "union": "Union",
    "pred": "Pred",
    "linint": "LinInt",
    "prior": "Prior",
    "augment": "Augment",
}
_PREPARED_AT_ONCE = 200  # notes, which bounds the memory that features take while they are made


class Methods:
    """Trains each method when it is first asked for, and works out each note's features once.

    `base` gives the models their reader, status weights and calibration. Its tagger, if it has one, is the
    source model; otherwise one is trained on `source`. Union and Augment need `source` itself.
    `pos` tags a list of texts, for the POS features. `domain_weights` are Union's.
    """

    def __init__(
        self,
        source: Sequence[LabelledNote],
        target: Sequence[LabelledNote],
        settings: TrainerSettings | None = None,
        base: Model | None = None,
        pos: Callable[[list[str]], PosTags] | None = None,
        domain_weights: Mapping[str, float] | None = None,
    ) -> None:
        self.notes = {SOURCE: source, TARGET: target}
        self.settings, self.base = settings or TrainerSettings(), base or Model()
        self._pos, self._domain_weights = pos, domain_weights or {}
        self._chosen = set(range(len(target)))
        self._trained: dict[str, AnyTagger] = {"src_only": self.base.tagger} if self.base.tagger else {}
        self._prepared: dict[tuple[Any, ...], tuple[Any, list[Instance]]] = {}

    def on(self, chosen: Iterable[int], seed: int | None = None) -> Self:
        """The same methods with only these target notes, by position. The source model is shared."""
        subset = copy.copy(self)
        subset._chosen = set(chosen)
        has_source = self.base.tagger or self.notes[SOURCE]
        subset._trained = {"src_only": self.tagger("src_only")} if has_source else {}
        if seed is not None:
            subset.settings = replace(self.settings, seed=seed)
        return subset

    def model(self, method: str, alpha: float = 0.5) -> Model:
        """`alpha` is the source model's share in LinInt."""
        return replace(self.base, tagger=self.tagger(method, alpha))

    def tagger(self, method: str, alpha: float = 0.5) -> AnyTagger:
        if method == "linint":
            return Interpolation(self.tagger("src_only"), self.tagger("tgt_only"), alpha)
        if method not in self._trained:
            self._trained[method] = self._train(method)
        return self._trained[method]

    def _train(self, method: str) -> Tagger:
        match method:
            case "src_only":
                return self._fit([SOURCE])
            case "tgt_only":
                return self._fit([TARGET])
            case "union":
                return self._fit([SOURCE, TARGET], domain_weights=self._domain_weights)
            case "augment":
                return self._fit([SOURCE, TARGET], augment=True)
            case "pred":
                return self._fit([TARGET], earlier=(self.tagger("src_only"),))
            case "prior":
                if not isinstance(start := self.tagger("src_only"), Tagger):
                    raise LvefError("Prior starts from one set of weights, and the source model mixes two.")
                return self._fit([TARGET], start=start)
        raise LvefError(f"Unknown method {method!r}. The methods are: {', '.join(METHODS)}.")

    def _fit(self, domains: list[str], **adaptation: Any) -> Tagger:
        if missing := [domain for domain in domains if not self.notes[domain]]:
            raise LvefError(f"This method trains on {missing[0]} notes, and there are none.")
        labels = labels_of(note for domain in domains for note in self.notes[domain])
        trainer = Trainer(labels, self.settings, Adaptation(**adaptation))
        instances = [instance for domain in domains for instance in self._instances(trainer, domain)]
        return trainer.fit([i for i in instances if i.domain == SOURCE or i.note in self._chosen])

    def _instances(self, trainer: Trainer, domain: str) -> list[Instance]:
        key = (domain, trainer.labels, frozenset(trainer.groups), *map(id, trainer.earlier))
        if key not in self._prepared:
            instances = []
            for first in range(0, len(self.notes[domain]), _PREPARED_AT_ONCE):
                notes = self.notes[domain][first : first + _PREPARED_AT_ONCE]
                texts = [note.text for note in notes]
                pos = self._pos(texts) if self._pos else None
                spans, domains = [note.offsets for note in notes], [domain] * len(notes)
                prepared, _ = trainer.prepare(self.base.reader(texts), spans, domains, pos)
                instances += [instance._replace(note=first + instance.note) for instance in prepared]
            self._prepared[key] = trainer.earlier, instances  # held, so that their ids stay theirs
        return self._prepared[key][1]
