"""The two yardsticks of reading notes: one regex, and spaCy's tokenizer alone."""

import re
from collections.abc import Callable

from . import Spans, System

_ONE_REGEX = r"(?i)\b(?:LVEF|EF|ejection fraction)\b\D{0,30}(\d{1,2})(?:\s*(?:-|to)\s*(\d\d))?"


def one_regex() -> System:
    findall: Callable[[str], list[tuple[str, str]]] = re.compile(_ONE_REGEX).findall

    def spans(found: list[tuple[str, str]]) -> Spans:
        return [{"label": "QUANT", "low": float(low), "high": float(high or low)} for low, high in found]

    return System(lambda texts: map(findall, texts), spans)


def blank(one_by_one: bool = False) -> System:
    import spacy

    nlp = spacy.blank("en")
    return System((lambda texts: map(nlp, texts)) if one_by_one else nlp.pipe)
