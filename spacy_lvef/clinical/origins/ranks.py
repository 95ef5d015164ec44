"""How much authority a value has among those of its study."""

from ...rules.meanings import Timing
from ...rules.wordings import Wordings
from ...text.structure import Reach
from ..records import Rank
from .ties import Tie, ToldStudy, Value

_BEFORE, _AFTER = 150, 28  # characters of a value's sentence that are read
_LONGEST_STAGE = 32  # characters in a heading such as "Peak stress"
_HEADER = 300  # characters around a report's title in which it says that it is preliminary
_ONE_TEST = 2000  # characters on each side of a value that may be of its test
_STAGES, _READS = ("at_rest", "with_stress"), ("preliminary", "correction")


def rank_of(text: str, value: Value, tie: Tie, told: ToldStudy | None, wordings: Wordings) -> Rank:
    """`text` is the note in lower case."""
    stage = stage_of(text, value, tie, wordings)
    if stage == "with_stress" and not any(wordings.find("stress_test", text, *_around(value))):
        stage = None
    if stage == "with_stress" or (stage is None and value.timing is Timing.UNDER_STRESS):
        return Rank.UNDER_STRESS
    if read := _nearest(_READS, text, value, tie, wordings):
        is_corrected = read == "preliminary" or tie.is_apart  # "revised from 45%"
        return Rank.PRELIMINARY if is_corrected else Rank.CORRECTION
    pending = tie.cues.last("read_pending", value.end, value.end + _BEFORE)
    if (
        pending
        and value.status == "current"
        and wordings["still_of_value"].fullmatch(text, value.end, pending[0])
    ):
        return Rank.PRELIMINARY
    if value.is_number and wordings["corrects_after"].match(text, value.end):
        return Rank.CORRECTION
    if (addendum := tie.cues.last("addendum", 0, value.start)) and tie.cues.last(
        "preliminary", addendum[0], value.start
    ):
        return Rank.CORRECTION
    if rank := _read_named_above(text, value, tie, told, wordings):
        return rank
    doubt = tie.cues.last("doubted", value.end, value.end + 2 * _AFTER)
    if doubt and not set(text[value.end : doubt[0]]) & set(".;%\n"):
        return Rank.TABLE
    return part_of(value, wordings)


def part_of(value: Value, wordings: Wordings) -> Rank:
    """The rank of the part of its report in which it stands."""
    for heading in value.place.headings:
        if heading.reach is Reach.TITLE:
            break
        meant = wordings.of_heading(heading.text)
        if "conclusion" in meant and "measurements" not in meant:
            return Rank.CONCLUSION
        if value.place.row or "measurements" in meant:
            return Rank.TABLE
        if heading.reach >= Reach.BLOCK:
            break
    return Rank.TEXT


def _read_named_above(
    text: str, value: Value, tie: Tie, told: ToldStudy | None, wordings: Wordings
) -> Rank | None:
    """A first or a corrected read, as the sentence before, a heading or a report's header says."""
    cue = tie.cues.last("correction", tie.sentence - _BEFORE // 2, tie.sentence)
    is_next = cue and "%" not in text[cue[1] : value.start] and value.start - tie.sentence < _AFTER
    if is_next and value.status == "current" and not (tie.is_apart or tie.says("news", value, _AFTER)):
        return Rank.CORRECTION
    if not (told and told.is_report):
        # A note that opens "Provisional report" need not have a report's title.
        is_first_read = told and value.status == "current" and value.start < _ONE_TEST
        return Rank.PRELIMINARY if is_first_read and _opens_as_preliminary(text, wordings) else None
    if tie.cues.last("addendum", 0, value.start):
        return Rank.CORRECTION
    for heading in value.place.headings:
        meant = wordings.of_heading(heading.text)
        is_correction = "correction" in meant and "preliminary" not in meant
        if "addendum" in meant or (
            is_correction and "correction" in wordings.of_heading(heading.text.partition("\n")[0])
        ):
            return Rank.CORRECTION
        if "preliminary" in meant and heading.start > told.end and heading.reach is Reach.BLOCK:
            return Rank.PRELIMINARY
    header = max(told.end - _HEADER, 0), min(told.end + _HEADER, value.start)
    if any(wordings.find("preliminary", text, *header)) and not wordings["final"].search(text, *header):
        return Rank.PRELIMINARY
    return None


def _opens_as_preliminary(text: str, wordings: Wordings) -> bool:
    opening = wordings["preliminary"].match(text)
    return bool(
        opening
        and text.startswith(" report", opening.end())
        and not wordings["final"].search(text, 0, _HEADER)
    )


def _around(value: Value) -> tuple[int, int]:
    return max(value.start - _ONE_TEST, 0), value.end + _ONE_TEST


def stage_of(text: str, value: Value, tie: Tie, wordings: Wordings) -> str | None:
    """ "at_rest" or "with_stress", if the value's sentence or a short heading says which."""
    is_in_pair = "/" in (text[value.start - 1], text[value.end : value.end + 1])
    if is_in_pair and (
        pair := wordings["two_stages"].search(text, max(value.start - _BEFORE, 0), value.start)
    ):
        return _STAGES[bool(pair[1]) == bool(pair[2])]
    is_second = tie.since > tie.sentence and "at_rest" in tie.cues and value.is_number
    if is_second and wordings["from_rest"].search(text, max(tie.sentence, tie.since - _AFTER), value.start):
        return "with_stress"
    if stage := _nearest(_STAGES, text, value, tie, wordings):
        return stage
    for heading in value.place.headings:
        if (
            len(heading.text) < _LONGEST_STAGE
            and heading.reach <= Reach.BLOCK
            and heading.reach is not Reach.SIBLING
        ):
            meant = wordings.of_heading(heading.text)
            if stage := next((stage for stage in _STAGES if stage in meant), None):
                return stage
    return None


def _nearest(pair: tuple[str, str], text: str, value: Value, tie: Tie, wordings: Wordings) -> str | None:
    """Which of two cues is the value's: one that is tied to it from behind, or else the last before it."""
    if tie.cues.keys().isdisjoint(pair):
        return None
    for means in pair:
        if (
            (after := tie.cues.last(means, value.end, value.end + _AFTER))
            and "\n" not in text[value.end : after[0]]
            and (
                wordings["value_then_stage"].fullmatch(text, value.end, after[0])
                or wordings["value_then_study"].fullmatch(text, value.end, after[0])
            )
            and not wordings["leads_on"].match(text, after[1])
        ):
            return means
    start = max(tie.since, value.start - _BEFORE)
    start = max(start, text.rfind(";", start, value.start))
    before = [(cue, means) for means in pair if (cue := tie.cues.last(means, start, value.start))]
    if not before:
        return None
    cue, means = max(before)
    is_left = means == "correction" and wordings["leaves_correction"].search(text, cue[1], value.start)
    return None if is_left else means
