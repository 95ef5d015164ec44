"""What a rule can say of a span: its label, status, method, grade or timing."""

from enum import IntEnum

MENTION_LABELS = ("LVEF", "LVSF")
VALUE_LABELS = ("QUANT", "QUAL")
# The first four are the spans that the rules report. The rest say what was ruled out.
RULE_LABELS = (*MENTION_LABELS, *VALUE_LABELS, "OTHER_MENTION", "OTHER_VALUE", "UNTICKED", "CHANGE")
# How a value was reached, so that the tagger can learn how far to trust each way.
ROUTES = ("first", "next", "before", "of_function", "option", "column", "listed", "of_study", "row", "again")
STATUSES = ("current", "historical", "hypothetical", "negated", "other_person")
FINDING_STATUSES = ("current", "historical")
METHODS = ("echo", "mri", "nuclear", "angiography", "ct")
TECHNIQUES = ("biplane", "3d", "visual", "teichholz", "blood_pool", "spect", "pet")  # of echo, then nuclear
# Best to worst. "reduced" states no degree, so it ranks at the least that it can mean.
GRADES = (
    "hyperdynamic",
    "normal",
    "low_normal",
    "reduced",
    "mild",
    "mild_to_moderate",
    "moderate",
    "moderate_to_severe",
    "severe",
)
# The grade of a level that is denied or names no place on the scale; the band of a value that spans two.
INDETERMINATE = "indeterminate"


class Timing(IntEnum):
    """What the words around a value say of its place in time, from the least claim to be the latest."""

    UNDER_STRESS = 0  # the resting value is the patient's LVEF
    EARLIER = 1
    UNMARKED = 2
    LATER = 3
    LATEST = 4
