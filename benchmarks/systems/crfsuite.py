"""CRFsuite's passive-aggressive learner, on our windows, tokens and features."""

from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import pycrfsuite

from spacy_lvef.labelled.metrics import LABELS
from spacy_lvef.learning.bio import to_spans
from spacy_lvef.learning.weights import NO_FEATURE, Slots
from spacy_lvef.model.features import featurize
from spacy_lvef.model.notes import LabelledNote
from spacy_lvef.model.trainer import Trainer, TrainerSettings
from spacy_lvef.rules.reader import Reader

from . import Spans, System

_BATCH = 200  # notes


def train(notes: list[LabelledNote], model: Path) -> None:
    settings, passages = TrainerSettings(), Reader()([note.text for note in notes])
    instances, _ = Trainer(LABELS, settings).prepare(passages, [note.offsets for note in notes])
    trainer = pycrfsuite.Trainer("pa", {"max_iterations": settings.passes, "epsilon": 0}, verbose=False)
    for instance in instances:
        trainer.append(_attributes(instance.features), list(map(str, instance.tags)))
    trainer.train(str(model))


def read(model: Path) -> System:
    reader, tagger = Reader(), pycrfsuite.Tagger()
    tagger.open(str(model))

    def tag(texts: Iterable[str]) -> Iterator[Spans]:
        texts = iter(texts)
        while batch := list(islice(texts, _BATCH)):
            passages = reader(batch)
            features = featurize(passages, TrainerSettings().groups).matrix()
            tags = np.zeros(len(passages.tokens), np.intp)
            for first, stop in zip(*passages.token_ranges(), strict=True):
                tags[first:stop] = tagger.tag(_attributes(features[:, first:stop]))
            # CRFsuite allows an I tag that continues nothing. It opens a span.
            tags -= (tags > 0) & (tags % 2 == 0) & ((np.roll(tags, 1) + 1) // 2 != tags // 2)
            firsts, stops, labels = to_spans(tags)
            found: list[Spans] = [[] for _ in batch]
            for note, start, end, label in zip(*passages.locate_stored(firsts, stops), labels, strict=True):
                found[note].append({"start": int(start), "end": int(end), "label": LABELS[label]})
            yield from found

    return System(tag, list)


def _attributes(features: Slots) -> list[list[bytes]]:
    return [[b"%x" % slot for slot in token if slot != NO_FEATURE] for token in features.T.tolist()]
