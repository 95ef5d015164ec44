"""The names that configs use."""

from collections.abc import Callable
from dataclasses import asdict, fields
from importlib import import_module
from inspect import Parameter, signature
from typing import Any

from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.util import registry

from .settings import LinIntSettings, ModelSettings, PipeSettings, TaggerSettings

TOKENIZER = "spacy_lvef.Tokenizer.v1"
KEEP_NOTES_OUT = "spacy_lvef.KeepNotesOut.v1"


def _register(factory: str, module: str, pipe_class: str, record: type[PipeSettings]) -> Callable[..., Pipe]:
    """A factory that hands the pipe its settings as one record."""

    def make(nlp: Language, name: str, **config: Any) -> Pipe:
        return getattr(import_module(module, __package__), pipe_class)(nlp, name, record(**config))

    # spaCy checks a config's keys and types against the factory's signature.
    *own, _ = signature(make).parameters.values()
    settings = [
        Parameter(field.name, Parameter.KEYWORD_ONLY, annotation=field.type) for field in fields(record)
    ]
    make.__signature__ = signature(make).replace(parameters=[*own, *settings])  # type: ignore[attr-defined]
    return Language.factory(
        factory,
        func=make,
        default_config=asdict(record()),
        assigns=["doc.spans", "doc._.lvef", "doc._.lvef_summary", "span._.lvef"],
        default_score_weights={
            "spans_lvef_f": 1.0,
            "spans_lvef_p": 0.0,
            "spans_lvef_r": 0.0,
            "spans_lvef_per_type": None,
        },
    )


make_lvef = _register("lvef", ".base", "LvefPipe", ModelSettings)
make_ruler = _register("lvef_ruler", ".base", "RulerPipe", PipeSettings)
make_tagger = _register("lvef_tagger", ".trainable", "TaggerPipe", TaggerSettings)
make_pred = _register("lvef_pred", ".adapted", "PredPipe", TaggerSettings)
make_prior = _register("lvef_prior", ".adapted", "PriorPipe", TaggerSettings)
make_augment = _register("lvef_augment", ".adapted", "AugmentPipe", TaggerSettings)
make_linint = _register("lvef_linint", ".adapted", "LinIntPipe", LinIntSettings)


@registry.callbacks(KEEP_NOTES_OUT)
def create_keep_notes_out() -> Callable[[Language], Language]:
    """For `[nlp.after_creation]`."""
    from .privacy import keep_notes_out

    return keep_notes_out


@registry.tokenizers(TOKENIZER)
def create_tokenizer() -> Callable[[Language], Callable]:
    from .privacy import keep_notes_out
    from .tokenizer import Tokenizer

    def create(nlp: Language) -> Tokenizer:
        nlp.max_length = 1_500_000  # the densest such note needs under 2 GB, and no config can set this
        keep_notes_out(nlp)  # a pipeline with our tokenizer is ours, even if its config names no callback
        return Tokenizer(nlp.vocab)

    return create
