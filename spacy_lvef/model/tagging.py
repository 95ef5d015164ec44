"""The spans that a model finds in a batch, as runs of tokens."""

from collections.abc import Set
from typing import NamedTuple

import numpy as np

from ..learning.bio import to_spans
from ..learning.decoding import Scores
from ..rules.meanings import ROUTES, RULE_LABELS, VALUE_LABELS
from ..rules.passages import LABEL_CODES, Passages
from ..text.characters import DIGIT, NEWLINE
from ..text.tokens import Indices
from .features import PosTags
from .tagger import AnyTagger

# No tagger may report an unticked option, or a number that belongs to another chamber, organ or measure.
_FORBIDDEN = np.isin(("", *RULE_LABELS), ("UNTICKED", "OTHER_VALUE", "OTHER_MENTION"))
_BY_RULE = 0.99  # the certainty of a span that only a rule gives
_DISPUTED = 0.5  # of one that a rule gives against the weights
_IS_DIRECT = np.isin(ROUTES, ("option", "column", "listed"))


class Tagged(NamedTuple):
    firsts: Indices
    stops: Indices
    labels: list[str]
    certainty: Scores


def tag_by_rules(passages: Passages) -> Tagged:
    labels, firsts = passages.ruling.labels, passages.items.firsts
    items = passages.ruling.is_span.nonzero()[0]
    names = [RULE_LABELS[number - 1] for number in labels[items].tolist()]
    return Tagged(firsts[items], firsts[items + 1], names, np.ones(len(items)))


def tag_by_tagger(passages: Passages, tagger: AnyTagger, pos: PosTags | None) -> Tagged:
    tags, certainty = tagger.tag(passages, pos)
    firsts, stops, labels = to_spans(tags)
    # The token after a span counts too: it could have been part of it.
    least = np.minimum.reduceat(certainty, np.array([firsts, stops + 1]).T.ravel())[::2]
    kinds = passages.tokens.kinds
    firsts, stops = firsts + (kinds[firsts] == NEWLINE), stops - (kinds[stops - 1] == NEWLINE)
    # A `%` in a column of its own stays outside.
    stops -= (passages.symbols[stops - 1] == passages.grammar.symbol("DOT")) & (kinds[stops - 2] == DIGIT)
    items, ruled = passages.items.of_token[firsts], passages.ruling.labels
    kept = (firsts < stops) & ~_FORBIDDEN[ruled[items]]
    if "QUANT" in tagger.labels:  # millimetres, dates, codes and an amount of change are no LVEF
        is_other = passages.grammar.mask("NO_VALUE")[passages.items.symbols[items]]
        is_other |= ruled[items] == LABEL_CODES["CHANGE"]
        kept &= ~is_other | (labels != tagger.labels.index("QUANT"))
    kept &= passages.ruling.is_span[items] | (least >= tagger.floor) | ~_are_values(tagger, labels)
    found = Tagged(firsts[kept], stops[kept], [tagger.labels[k] for k in labels[kept].tolist()], least[kept])
    if tagger.floor:  # the shipped weights were never taught a site's reasons to pass over such a number
        found = _overrule(found, passages, tagger, _dropped_though_direct(passages, tags), _DISPUTED)
    if passages.grammar.book.names - tagger.rules:  # a rule that it has never seen does just what it states
        found = _overrule(found, passages, tagger, by_unseen_rules(passages, tagger.rules), _BY_RULE)
    return found


def _dropped_though_direct(passages: Passages, tags: Indices) -> list[int]:
    """The untagged numbers that are a ticked option, listed under the mention, or as plain as `LVEF: 9%`."""
    ruling, items = passages.ruling, passages.items
    is_number = ruling.labels == LABEL_CODES["QUANT"]
    dropped = np.flatnonzero(is_number & (tags[items.firsts[:-1]] == 0)).tolist()
    return [
        item for item in dropped if _IS_DIRECT[ruling.routes[item] // 4] or _is_stated(passages, tags, item)
    ]


def _is_stated(passages: Passages, tags: Indices, value: int) -> bool:
    items, mention = passages.items, passages.ruling.mentions.get(value, -1)
    is_next = value == mention + 1 or (value == mention + 2 and items.is_a("[COLON EQUALS OPEN]", value - 1))
    if mention < 0 or not is_next or not items.is_a("PLAIN_PERCENT", value):
        return False
    # The letters alone may mean something else, which is for the tagger to say.
    is_kept = items.is_a("ANY_EF", mention) and tags.item(items.firsts[mention]) > 0
    return is_kept or items.is_a("[LEFT_EF HF_TYPE]", mention)


def _are_values(tagger: AnyTagger, labels: Indices) -> np.ndarray:
    return np.array([label in VALUE_LABELS for label in tagger.labels])[labels]


def by_unseen_rules(passages: Passages, known: Set[str]) -> list[int]:
    """The items whose label comes from a rule that is not among these."""
    items, ruling = passages.items, passages.ruling
    is_new = np.array([False, *(rule.name not in known for rule in items.phrase_rules)])
    found = {*(is_new[items.phrase_numbers] & (ruling.labels > 0)).nonzero()[0].tolist()}
    found.update(
        i for rules in (items.owner_rules, ruling.rules) for i, r in rules.items() if r.name not in known
    )
    return sorted(found)


def _overrule(found: Tagged, passages: Passages, tagger: AnyTagger, items: list[int], sure: float) -> Tagged:
    """Give these items the rules' label, with the certainty `sure`. A wider span may stand."""
    if not items:
        return found
    spans: list[tuple[int, int, str, float] | None] = list(zip(*found, strict=True))
    for item in items:
        first, stop = passages.items.firsts[item : item + 2]
        label = ("", *RULE_LABELS)[passages.ruling.labels[item]]
        overlapping = range(found.stops.searchsorted(first, "right"), found.firsts.searchsorted(stop))
        is_wanted = label in tagger.labels
        if is_wanted and any(found.firsts[i] <= first and stop <= found.stops[i] for i in overlapping):
            continue
        if is_wanted or not passages.ruling.is_span[item]:
            spans[overlapping.start : overlapping.stop] = [None] * len(overlapping)
            spans += [(first, stop, label, sure)] * is_wanted
    firsts, stops, labels, certainty = list(zip(*sorted(filter(None, spans)), strict=True)) or [()] * 4
    return Tagged(np.array(firsts, np.intp), np.array(stops, np.intp), list(labels), np.array(certainty))
