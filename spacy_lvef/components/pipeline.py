"""Whole pipelines: `en_lvef`, and a training config with POS features."""

from typing import Any, cast

from spacy.language import Language
from spacy.util import dict_to_dot, load_model_from_config
from thinc.api import Config

from ..model.bundle import Model
from ..model.features import DEFAULT_GROUPS
from .base import LvefPipe
from .factories import KEEP_NOTES_OUT, TOKENIZER

PIPE_NAME = "lvef"
_POS_PIPES = ["tok2vec", "tagger"]


def build_pipeline(
    model: Model | None = None, config: dict[str, Any] | None = None, **options: Any
) -> Language:
    """Our tokenizer and one pipe around a model, by default the shipped one.

    `config` has overrides, and `options` are `meta` and those of `spacy.load`.
    """
    whole = Config(
        {
            "nlp": {
                "lang": "en",
                "pipeline": [PIPE_NAME],
                "tokenizer": {"@tokenizers": TOKENIZER},
                "after_creation": {"@callbacks": KEEP_NOTES_OUT},
            },
            "components": {PIPE_NAME: {"factory": "lvef", "set_ents": True, "terms": {}, "cues": {}}},
        }
    )
    whole = Config().from_str(whole.to_str(), overrides=dict_to_dot(config or {}, for_overrides=True))
    nlp = load_model_from_config(whole, auto_fill=True, **{"meta": {"name": "lvef"}, **options})
    if nlp.has_pipe(PIPE_NAME):
        pipe = cast(LvefPipe, nlp.get_pipe(PIPE_NAME))
        if model:
            pipe.use(model)
        pipe.check_ready()
    return nlp


def with_pos(config: Config, source: str = "en_core_web_sm") -> Config:
    """One of our training configs, with POS features from the frozen tagger of the pipeline `source`.

    The tagger gets the stock tokenizer, on whose tokens it was trained.
    """
    groups = config["components"][PIPE_NAME].get("groups", DEFAULT_GROUPS)
    return config.merge(
        {
            "nlp": {
                "pipeline": [*_POS_PIPES, PIPE_NAME],
                "tokenizer": {"@tokenizers": "spacy.Tokenizer.v1"},
                "after_creation": {"@callbacks": KEEP_NOTES_OUT},
            },
            "components": {
                **{name: {"source": source} for name in _POS_PIPES},
                PIPE_NAME: {"groups": [*groups, "pos"]},
            },
            "training": {
                "frozen_components": _POS_PIPES,
                "annotating_components": _POS_PIPES,
                "score_weights": {"tag_acc": None, "pos_acc": None},
            },
        }
    )
