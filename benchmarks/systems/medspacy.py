"""medspaCy's default pipeline, with EF rules written from the labelling scheme and the training notes.

The target matcher finds mentions, numbers and words for a level. A value is kept if a mention is close to it
in its sentence, and medspaCy's own ConText rules give its status.
"""

from typing import Any

import medspacy
from loguru import logger
from medspacy.ner import TargetRule

from . import Spans, System

_VENTRICLE = r"(?:left[- ]ventric\w+|LV|(?:bi)?ventricular)"
_FIGURE = r"(?:\d\d?(?:\.\d+)?|\.\d\d)"
_UNIT = r"\s?(?:%|percent|per cent)"
_COMPARATOR = r"(?:(?:[<>≤≥~]=?|(?:less|greater|more) than(?: or equal to)?|at least|below|above|over)\s?)?"
_DEGREE = r"(?:very )?(?:mild|moderate|severe|slight|marked|significant)(?:ly)?"
_DEGREES = rf"{_DEGREE}(?:(?:[- ]to[- ]|-){_DEGREE})?"
_LOWERED = r"(?:reduced|depressed|decreased|impaired|diminished)"
_RULES = {
    "LVEF": [rf"\b(?:{_VENTRICLE} )?(?:ejection\sfractions?|EF)\b", r"\b(?:LVEF|FEVI)\b"],
    "LVSF": [
        rf"\b(?:{_VENTRICLE}|systolic)(?: (?:systolic|global|contractile|and diastolic))*"
        r" (?:function|dysfunction|performance|impairment)\b",
        r"\bLVS[DF]\b",
    ],
    "OTHER": [
        r"\b(?:right[- ]ventric\w+|RV|gallbladder|atrial) (?:systolic )?"
        r"(?:ejection fraction|EF|\w*function)\b",
        r"\b(?:RVEF|fractional shortening|shortening fraction|FS|GLS|strain|saturation|stenosis)\b",
    ],
    "QUANT": [
        rf"{_COMPARATOR}(?<![\d.]){_FIGURE}(?:(?:{_UNIT})?\s?(?:-|–|to)\s?{_FIGURE})?{_UNIT}",
        rf"(?<=between ){_FIGURE}(?:{_UNIT})? and {_FIGURE}{_UNIT}",
        # Without a unit, only straight after the mention.
        r"(?:(?<=EF )|(?<=EF: )|(?<=EF of )|(?<=fraction )|(?<=fraction of )|(?<=fraction is ))"
        rf"{_COMPARATOR}{_FIGURE}(?:\s?(?:-|–|to)\s?{_FIGURE})?\b",
    ],
    "QUAL": [
        rf"\b(?:{_DEGREES} )?{_LOWERED}\b",
        rf"\b{_DEGREES}(?: (?:depression|reduction|impairment)\b"
        rf"|(?= (?:global )?(?:{_VENTRICLE}|systolic) \w*\s?(?:dysf|systolic|impair)))",
        r"\b(?:(?:low|borderline|lower limits? of)[- ]normal|within normal limits|(?:well[- ])?preserved)\b",
        r"\b(?:normal|good|poor|hyperdynamic|low)\b",
    ],
}
# How many tokens before and after a value its mention may be.
_REACH = {"QUANT": (20, 2), "QUAL": (4, 4)}
_STATUSES = {"is_hypothetical": "hypothetical", "is_family": "other_person", "is_historical": "historical"}


def read(own_splitter: bool = True) -> System:
    """medspaCy's own sentence splitter takes most of its time, and spaCy's can stand in for it."""
    logger.remove()  # the sentence splitter logs every token
    nlp = medspacy.load()
    if not own_splitter:
        nlp.replace_pipe("medspacy_pyrush", "sentencizer")
    rules = [
        TargetRule(label, label, pattern=regex) for label, regexes in _RULES.items() for regex in regexes
    ]
    nlp.get_pipe("medspacy_target_matcher").add(rules)
    return System(lambda texts: map(_spans, nlp.pipe(texts)), list)


def _spans(doc: Any) -> Spans:
    spans, ents = [], doc.ents
    for ent in ents:
        span = {"start": ent.start_char, "end": ent.end_char, "label": ent.label_}
        if ent.label_ in ("LVEF", "LVSF"):
            spans.append(span)
        elif ent.label_ in _REACH and _is_of_left_ventricle(ent, ents):
            statuses = (status for flag, status in _STATUSES.items() if ent._.get(flag))
            spans.append(span | {"status": next(statuses, "current")})
    return spans


def _is_of_left_ventricle(value: Any, ents: Any) -> bool:
    before, after = _REACH[value.label_]
    near = [
        ent
        for ent in ents
        if ent.label_ not in _REACH
        and (0 <= value.start - ent.end <= before or 0 <= ent.start - value.end <= after)
        and ent.sent == value.sent
    ]
    nearest = min(near, key=lambda ent: max(value.start - ent.end, ent.start - value.end + 1), default=None)
    return nearest is not None and nearest.label_ != "OTHER"
