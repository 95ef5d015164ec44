"""The grade behind a QUAL. A word never becomes a number."""

import re
from functools import lru_cache

from ..rules.meanings import INDETERMINATE
from ..text.characters import plain

_MILD, _MODERATE = "mild|slight|minimal|modest|somewhat|mid.?range|grade (1|i)\\b", "mod"
_SEVERE = "sev|marked|profound|critical|extreme|serious|advanced|end.stage|very (low|poor|depr|red|weak)"
_NORMAL = (
    "norm|\\bnl|nml|wnl|preserv|pres\\b|good|conserv|excellent|adequate|satisf|accept|intact|maintain|retain|"
    "unremark|\\bok|fine"
)
_ABNORMAL = (
    "abnorm|subnorm|below|than|red|dec|depr|impair|dimin|comprom|low|poor|weak|affect|alter|restrict|down|↓|"
    "deterior|sig|substantial|major|important|prominent"
)
# The first that matches. The patterns are stems, so that most misspellings read right.
_GRADES = [
    (re.compile(pattern), grade)
    for pattern, grade in (
        (f"({_MODERATE}).*({_SEVERE})", "moderate_to_severe"),
        (f"({_MILD}).*({_MODERATE})", "mild_to_moderate"),
        (f"({_NORMAL}).*({_MILD})", INDETERMINATE),
        (_SEVERE, "severe"),
        (_MODERATE, "moderate"),
        (_MILD, "mild"),
        ("hyp|supra|super|vigorous", "hyperdynamic"),
        (f"borderline|(\\blow(?!er than)|near|almost).*({_NORMAL})", "low_normal"),
        (_ABNORMAL, "reduced"),
        (_NORMAL, "normal"),
    )
]


@lru_cache(maxsize=4096)
def parse_grade(text: str) -> str:
    text = plain(text)
    return next((grade for pattern, grade in _GRADES if pattern.search(text)), INDETERMINATE)
