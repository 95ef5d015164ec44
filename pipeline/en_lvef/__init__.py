"""The pipeline `en_lvef`. Its weights are the ones that spacy-lvef ships."""

from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.util import get_model_meta

from spacy_lvef.components.pipeline import build_pipeline


def load(**options: Any) -> Language:
    return build_pipeline(meta=get_model_meta(Path(__file__).parent), **options)
