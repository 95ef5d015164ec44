"""The names that configs use. Every `spacy.blank()` imports this, so it loads no weights and no rules."""

from collections.abc import Callable
from functools import partial
from typing import Any

from spacy.language import Language
from spacy.util import registry

from ..clinical.extractor import MAX_NOTE_LENGTH
from ..clinical.summary import QUALITY_THRESHOLD
from ..model.bundle import Model
from ..model.tagger import Interpolation
from ..model.trainer import Settings
from .adapted import AugmentPipe, LinIntPipe, PredPipe, PriorPipe
from .base import LvefPipe, RulerPipe
from .reading import ReaderSettings
from .tokenizer import Tokenizer
from .trainable import TaggerPipe

TOKENIZER = "spacy_lvef.Tokenizer.v1"
_READING = {"terms": {}, "cues": {}, "threshold": QUALITY_THRESHOLD, "set_ents": False}
_LEARNING = {**_READING, **vars(Settings()), "groups": list(Settings.groups), "domain_weights": {}}

_factory = partial(
    Language.factory,
    assigns=["doc.spans", "doc._.lvef", "doc._.lvef_summary"],
    default_score_weights={
        "spans_lvef_f": 1.0,
        "spans_lvef_p": 0.0,
        "spans_lvef_r": 0.0,
        "spans_lvef_per_type": None,
    },
)


@registry.tokenizers(TOKENIZER)
def create_tokenizer() -> Callable[[Language], Tokenizer]:
    def create(nlp: Language) -> Tokenizer:
        nlp.max_length = MAX_NOTE_LENGTH  # spaCy's lower limit is for its parser, and no config can set it
        return Tokenizer(nlp.vocab)

    return create


@_factory("lvef", default_config=_READING)
def make_lvef(
    nlp: Language,
    name: str,
    terms: dict[str, list[str]],
    cues: dict[str, Any] | None,
    threshold: float,
    set_ents: bool,
) -> LvefPipe:
    return LvefPipe(nlp, name, Model.load(), ReaderSettings(terms, cues), threshold, set_ents)


@_factory("lvef_ruler", default_config=_READING)
def make_ruler(
    nlp: Language,
    name: str,
    terms: dict[str, list[str]],
    cues: dict[str, Any] | None,
    threshold: float,
    set_ents: bool,
) -> RulerPipe:
    return RulerPipe(nlp, name, Model(), ReaderSettings(terms, cues), threshold, set_ents)


def _trainable(pipe_class: Callable[..., TaggerPipe]) -> Callable[..., TaggerPipe]:
    def make(
        nlp: Language,
        name: str,
        terms: dict[str, list[str]],
        cues: dict[str, Any] | None,
        threshold: float,
        set_ents: bool,
        groups: list[str],
        passes: int,
        cap: float,
        margin: float,
        average: bool,
        seed: int,
        domain_weights: dict[str, float],
    ) -> TaggerPipe:
        settings = Settings(tuple(groups), passes, cap, margin, average, seed)
        return pipe_class(
            nlp, name, ReaderSettings(terms, cues), threshold, set_ents, settings, domain_weights
        )

    return make


make_tagger = _factory("lvef_tagger", default_config=_LEARNING)(_trainable(TaggerPipe))
make_pred = _factory("lvef_pred", default_config=_LEARNING)(_trainable(PredPipe))
make_prior = _factory("lvef_prior", default_config=_LEARNING)(_trainable(PriorPipe))
make_augment = _factory("lvef_augment", default_config=_LEARNING)(_trainable(AugmentPipe))


@_factory("lvef_linint", default_config={**_LEARNING, "alpha": Interpolation.alpha})
def make_linint(
    nlp: Language,
    name: str,
    terms: dict[str, list[str]],
    cues: dict[str, Any] | None,
    threshold: float,
    set_ents: bool,
    groups: list[str],
    passes: int,
    cap: float,
    margin: float,
    average: bool,
    seed: int,
    domain_weights: dict[str, float],
    alpha: float,
) -> TaggerPipe:
    make = _trainable(partial(LinIntPipe, alpha=alpha))
    return make(
        nlp,
        name,
        terms,
        cues,
        threshold,
        set_ents,
        groups,
        passes,
        cap,
        margin,
        average,
        seed,
        domain_weights,
    )
