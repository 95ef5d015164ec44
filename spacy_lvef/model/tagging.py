"""The spans that a model finds in a batch, as runs of tokens."""

from typing import NamedTuple

import numpy as np

from ..learning.bio import to_spans
from ..learning.decoding import Scores
from ..rules.linking import RULE_LABELS
from ..rules.reader import Passages
from ..text.characters import NEWLINE
from ..text.tokens import Indices
from .features import PosTags
from .tagger import AnyTagger

# No tagger may report an unticked option, or a number that belongs to another chamber, organ or measure.
_FORBIDDEN = np.isin(("", *RULE_LABELS), ("UNTICKED", "OTHER_VALUE"))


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
    items = passages.items.of_token[firsts]
    kept = (firsts < stops) & ~_FORBIDDEN[passages.ruling.labels[items]]
    if "QUANT" in tagger.labels:  # millimetres, days and an amount of change are no LVEF
        is_amount = passages.grammar.mask("AMOUNT")[passages.items.symbols[items]]
        is_amount |= passages.ruling.labels[items] == RULE_LABELS.index("CHANGE") + 1
        kept &= ~is_amount | (labels != tagger.labels.index("QUANT"))
    return Tagged(firsts[kept], stops[kept], [tagger.labels[k] for k in labels[kept].tolist()], least[kept])
