"""Pick the notes that would teach a model most: `sample --for-training`.

Each phrase that is or could be a span has some doubt, and words around it. A word is worth more the more
doubt stands beside it in other notes, so a common template outweighs an oddity. It is worth less for each
time that it was taught, by the bundled notes or by an earlier pick.
"""

import heapq
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from hashlib import blake2b
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from ..clinical.settings import Settings
from ..errors import LvefError
from ..labelled.sample import Candidate, Drawn, extractor_for
from ..learning.decoding import Scores
from ..learning.settings import MIN_PATIENTS
from ..model.bundle import Model
from ..model.prediction import predict
from ..rules.passages import Passages
from ..text.plain import plain_view
from ..text.tokens import Hashes, Indices, mix
from .bundled import bundled_notes

_POOL = 3000  # notes that are kept for their doubt, and as many at random
_OFFSETS = np.arange(-8, 5)[:, None]
_LEAST_DOUBT = 0.1  # of any value: a site's template can be misread with confidence
_LEAST_WORTH = 0.05  # of any word: a doubtful span teaches the other features too
_FADING = 0.5  # what a word keeps of its worth each time it is taught, once that is often enough to learn it
_SAME_PATIENT = 0.5  # what a note keeps of its worth for each pick of its patient
_ALIKE = 0.8  # the share of their runs of three words that two notes have in common
_MOST_ALIKE = MIN_PATIENTS + 1  # picks of one form, so that its words can be learnt
_WORD = re.compile(r"\w+")
_DIGIT = re.compile(r"\d")

_Doubts = dict[int, float]  # by word, the greatest doubt that it stands beside in a note


class Prospect(NamedTuple):
    lot: bytes
    doubt: float
    doubts: _Doubts
    note: Candidate


@dataclass(frozen=True)
class Teaching:
    """The notes' order and the workers change nothing. Only a note with a cue can be picked."""

    size: int
    seed: int
    settings: Settings

    def shortlist(self, candidates: list[Candidate]) -> list[Prospect]:
        notes = [note for note in candidates if note.has_cue]
        found = _doubts_by_word([note.text for note in notes], extractor_for(self.settings).model)
        return self._pool(
            Prospect(self._lot(note), sum(doubts.values()), doubts, note)
            for note, doubts in zip(notes, found, strict=True)
        )

    def choose(self, shortlists: Iterable[list[Prospect]]) -> list[Drawn]:
        pool: list[Prospect] = []
        for shortlist in shortlists:
            pool = self._pool(pool + shortlist)
        if not pool:
            raise LvefError("no note to pick has a word for the EF. Name your site's own in --rules.")
        picks = zip(range(self.size), self._best_first(pool), strict=False)
        return [Drawn(note, {"for_training": True}) for _, note in picks]

    def describe(self, drawn: Sequence[Drawn]) -> str:
        rest = " The others have no cue, or are near copies." if len(drawn) < self.size else ""
        return (
            f"Picked the {len(drawn):,} that would teach most. They are no fair sample to validate on.{rest}"
        )

    def _lot(self, note: Candidate) -> bytes:
        return blake2b(f"{self.seed} {note.id} {note.text}".encode(), digest_size=8).digest()

    def _pool(self, prospects: Iterable[Prospect]) -> list[Prospect]:
        by_lot, most = sorted(prospects, key=attrgetter("lot")), max(_POOL, self.size)
        doubtful = {prospect.lot for prospect in heapq.nlargest(most, by_lot, attrgetter("doubt"))}
        return [prospect for rank, prospect in enumerate(by_lot) if rank < most or prospect.lot in doubtful]

    def _best_first(self, pool: list[Prospect]) -> Iterator[Candidate]:
        """A note's gain only falls, so it is worked out again only when the note comes to the top."""
        total: Counter[int] = Counter()
        for prospect in pool:
            total.update(prospect.doubts)
        known = _doubts_by_word(
            [n.text for half in bundled_notes() for n in half], extractor_for(self.settings).model
        )
        taught = Counter(word for doubts in known for word in doubts)
        taught.update(dict.fromkeys(taught, MIN_PATIENTS))  # the model has learnt these
        patients: Counter[str] = Counter()
        picked: list[_Wording] = []

        def worth(word: int, own_doubt: float) -> float:
            return _LEAST_WORTH + (total[word] - own_doubt) * _FADING ** max(taught[word] - MIN_PATIENTS, 0)

        def entry(i: int) -> tuple[float, int]:
            _, _, doubts, note = pool[i]
            gain = sum(doubt * worth(word, doubt) for word, doubt in doubts.items())
            return -gain * _SAME_PATIENT ** patients[note.patient], i

        queue = sorted(map(entry, range(len(pool))))
        while queue:
            _, i = heapq.heappop(queue)
            if queue and (now := entry(i)) > queue[0]:
                heapq.heappush(queue, now)
            elif not (wording := _Wording.of(pool[i].note)).repeats(picked):
                picked.append(wording)
                taught.update(pool[i].doubts.keys())
                patients[pool[i].note.patient] += bool(pool[i].note.patient)
                yield pool[i].note


class _Wording(NamedTuple):
    runs: set[tuple[str, ...]]
    values: list[str]
    patient: str

    @classmethod
    def of(cls, note: Candidate) -> "_Wording":
        words = ["", "", *_WORD.findall(_DIGIT.sub("9", plain_view(note.text).text.lower()))]
        runs: set[tuple[str, ...]] = set(zip(words, words[1:], words[2:], strict=False))
        return cls(runs, [value.text for value in note.result.measurements], note.patient)

    def repeats(self, others: Iterable["_Wording"]) -> bool:
        """One form that is filled in for other patients, with other values, is no copy until it is learnt."""
        alike = [o for o in others if len(self.runs & o.runs) >= _ALIKE * max(len(self.runs), len(o.runs))]
        is_copy = any(o.values == self.values or o.patient == self.patient != "" for o in alike)
        return is_copy or len(alike) >= _MOST_ALIKE


def _doubts_by_word(texts: Sequence[str], model: Model) -> list[_Doubts]:
    found: list[_Doubts] = [{} for _ in texts]
    for passages in model.reader.portions(texts):
        doubts = _doubts_by_item(passages, model)
        items = (doubts >= _LEAST_DOUBT).nonzero()[0]
        items = items[doubts[items].argsort(kind="stable")]  # so that a word is left with its greatest
        notes, words = passages.item_offsets[0][items].tolist(), _words_around(passages, items).T.tolist()
        for note, doubt, own in zip(notes, doubts[items].tolist(), words, strict=True):
            found[note].update(dict.fromkeys(own, doubt))
    return found


def _doubts_by_item(passages: Passages, model: Model) -> Scores:
    """Roughly the chance of an error: from narrow leads, and from the weights' quarrels with the rules."""
    items, (tagged, values) = passages.items, predict(passages, model)
    is_span = np.zeros(len(items.symbols), bool)
    is_span[items.of_token[tagged.firsts]] = True
    doubts = 0.5 * (is_span != passages.ruling.is_span)
    if model.tagger:
        np.maximum.at(doubts, items.of_token, 1 - model.tagger.tag(passages).certainty)
    if values:
        statuses, leads, _ = values.decision
        own = (1 - np.tanh(leads)) / 2 + 0.25 * (statuses != values.statuses.by_rules)
        doubts[values.items] = np.maximum(doubts[values.items], np.maximum(own, _LEAST_DOUBT))
    return doubts


def _words_around(passages: Passages, items: Indices) -> Hashes:
    """[word, item]: each word with the side that it stands on, and each pair of them.

    A form repeats whole pairs, which sets it apart from free prose that merely has new words.
    """
    firsts = passages.items.firsts.take(items + _OFFSETS, mode="clip")
    words = mix(passages.tokens.words.take(firsts, mode="clip"), (np.sign(_OFFSETS) + 1).astype(np.uint64))
    return np.concatenate([words, mix(words[:-1], words[1:])])
