"""Bring the header of an earlier weights file up to the present format. The arrays never change."""

import json
import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np

SHIPPED_STATUS = "shipped"

# Version 1 copied the shipped status weights and the default cues into every model. These are their CRC-32s.
_COPIED_STATUS = 3151691531
_COPIED_CUES = {"words": 1354489115, "heads": 2590988091, "near": 4013789491}
# The rules that its weights were trained with, by their present names.
_RULES = """
RIGHT_MENTION_PHRASE OTHER_MENTION_PHRASE LEFT_EF_PHRASE ANY_EF_PHRASE BOTH_SIDES_PHRASE
LEFT_FUNCTION_PHRASE ANY_FUNCTION_PHRASE HF_TYPE_PHRASE LEFT_CHAMBER_PHRASE RIGHT_CHAMBER_PHRASE DATE_PHRASE
AMOUNT_PHRASE VALUE_PHRASE LEVEL_PHRASE TICKED_PHRASE UNTICKED_PHRASE RIGHT_FUNCTION RIGHT_EF SECOND_EF
OTHER_ORGAN_EF OTHER_AFTER OTHER_AGAIN LEFT_HEAD LEFT_HEAD_BEFORE OTHER_MEASURE STUDY_NUMBER OTHER_NUMBER
FUNCTION_NUMBER FIRST_LEVEL NEXT_LEVEL LEVEL_BEFORE FIRST_NUMBER NEXT_NUMBER IN_LIST FIRST_OPTION
NEXT_OPTION IN_COLUMN NUMBER_BEFORE ANOTHER_THING AMOUNT_OF_CHANGE NOT_A_LEVEL UNTICKED_OPTION
OTHER_CHAMBER_COLUMN REFERENCE_RANGE REFERENCE_COLUMN GRADING_KEY HOPED CONDITIONAL CRITERION
GIVEN_AS_REASON SUSPECTED DENIED NOT_REACHED ANSWERED_NO DENIED_IN_LIST OF_RELATIVE PATIENTS_OWN PRESENT
CHANGED_FROM CHANGED_TO WAS PAST_AFTER THEN_AND_NOW TIME_AGO PAST_HISTORY PAST_STUDY AT_ONSET BEFORE_NOW
PAST_NEARBY DATED INTRODUCED FOLLOW_UP UNDER_STRESS MOST_RECENT"""


def from_version_1(header: dict[str, Any], arrays: Mapping[str, np.ndarray]) -> dict[str, Any]:
    status = header["status"]
    if status:
        is_copy = zlib.crc32(arrays[status["gains"]].tobytes()) == _COPIED_STATUS
        status = SHIPPED_STATUS if is_copy else {"weights": status, "rules": _RULES.split(), "doubted": []}
    cues = {
        name: own
        for name, own in header["cues"].items()
        if zlib.crc32(json.dumps(own).encode()) != _COPIED_CUES.get(name)
    }
    return {
        "version": 2,
        "site_rules": {
            "terms": {label: list(filter(str.strip, own)) for label, own in header["terms"].items()}
        },
        "cues": cues,
        "rules_fingerprint": None,
        "tagger": header["tagger"] and _with_rules(header["tagger"]),
        "status": status,
        "calibration": header["calibration"],
    }


def _with_rules(tagger: dict[str, Any]) -> dict[str, Any]:
    inner = {part: list(map(_with_rules, tagger[part])) for part in ("mixed", "earlier") if part in tagger}
    return tagger | inner | {"rules": _RULES.split(), "floor": 0}
