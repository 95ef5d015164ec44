"""Train the shipped model: `python -m spacy_lvef.study.shipped REAL_CORPUS_FOLDER`.

Every run writes the same bytes.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import typer

from ..adapting.calibrating import fit_calibration
from ..labelled.files import read_labelled
from ..model.augmentation import augment, without_repeats
from ..model.bundle import SHIPPED, Model
from ..model.fingerprints import fingerprints
from ..model.loose import with_loose_values
from ..model.notes import LabelledNote
from ..model.status import StatusWeights
from ..model.tagger import Tagger
from ..model.trainer import Trainer, TrainerSettings
from ..model.training import fit_status, labels_of
from ..rules.meanings import STATUSES
from ..rules.reader import Reader
from ..rules.rulebook import our_rules
from ..text.windows import Cues
from .splicing import other_percentages, splice, unlabelled_percentages, with_sequels

TRAINING_FOLDERS = ("echo_train", "notes_train", "extra_train", "whole_train", "whole_dev.jsonl")
# These narratives dwell on rare wordings. They teach status and loose values, but no other spans.
STATUS_FOLDER = "status_train"
_HELD_BACK = 3  # every third note
_WITH_SEQUEL = 5  # every fifth of our own sentences
_CAP = 0.004  # small steps keep one odd label from undoing many plain ones
_FLOOR = 0.6  # the least certainty of a value that no rule supports
# Head starts for the rarer statuses, chosen on development notes.
_LEADS = {"historical": 0.15, "negated": 0.25, "other_person": 0.1}
_WHOLE_DOCUMENT = 600  # characters, at least
_PERCENTAGE = re.compile(r"(?<=\s)\S[^%]{0,70}\d ?%[^%]{0,50}(?=\s)")
_CLEARANCE = 250  # characters from the nearest window


def train(notes: Sequence[LabelledNote], stories: Sequence[LabelledNote], sentences: Sequence[str]) -> Model:
    """The model of all the notes. Its confidence is calibrated on a third of them, by a model of the rest."""
    rest = [note for i, note in enumerate(notes) if i % _HELD_BACK]
    held_back = [note for note in notes[::_HELD_BACK] if len(note.text) >= _WHOLE_DOCUMENT]
    return replace(
        _fit(notes, stories, sentences),
        calibration=fit_calibration([(_fit(rest, stories, sentences), held_back)]),
        trained_on=fingerprints((note.text for note in (*notes, *stories)), shortest=4),
        rules_fingerprint=our_rules().fingerprint(),
    )


def _fit(notes: Sequence[LabelledNote], stories: Sequence[LabelledNote], sentences: Sequence[str]) -> Model:
    reader = Reader()
    # Real notes count twice for status, or the far more numerous model-written ones would swamp them.
    real = [note for note in notes if "repo" in note.meta]
    status = fit_status([*notes, *real, *stories], reader)
    return Model(reader, fit_tagger(notes, stories, sentences), _with_leads(status))


def _with_leads(status: StatusWeights) -> StatusWeights:
    """Unaided, the weights miss more of these than they invent."""
    transitions = status.weights.transitions.copy()
    transitions[0] += [_LEADS.get(name, 0) for name in STATUSES]
    return replace(status, weights=replace(status.weights, transitions=transitions))


def fit_tagger(
    notes: Sequence[LabelledNote], stories: Sequence[LabelledNote], sentences: Sequence[str]
) -> Tagger:
    """The rules are nearly always right on plain notes. Spliced ones show the tagger when to doubt them."""
    reader, trainer = Reader(), Trainer(labels_of(notes), TrainerSettings(cap=_CAP))
    # One that opens with a figure may be a table's row, which says nothing of itself.
    own = [sentence for sentence in unlabelled_percentages(notes) if sentence[0].isalpha()]
    spliced = splice(notes, [*sentences, *sentences, *own])
    varied = [*notes, *augment(notes), *spliced]
    instances, _ = trainer.prepare(reader([note.text for note in varied]), [note.offsets for note in varied])
    far = list(_far_percentages(notes, reader))
    instances += trainer.prepare(Reader(cues=Cues())(far), [[]] * len(far))[0]
    told = [*notes, *stories, *without_repeats([*notes, *stories])]
    told += splice(notes, [*sentences, *own, *with_sequels([*sentences, *own[::_WITH_SEQUEL]], told)])
    return replace(with_loose_values(trainer.fit(instances), told, reader), floor=_FLOOR)


def _far_percentages(notes: Sequence[LabelledNote], reader: Reader) -> Iterator[str]:
    """Percentages far from any cue. They teach the tagger what else is measured in percent."""
    for note in notes:
        claimed = [(start, end) for _, start, end in reader.windows([note.text])]
        claimed += [(start, end) for start, end, _ in note.offsets]
        for match in _PERCENTAGE.finditer(note.text):
            if all(
                match.end() < start - _CLEARANCE or match.start() > end + _CLEARANCE for start, end in claimed
            ):
                yield match[0]


def main(real: Path, corpus: Path = Path("assets/corpus"), output: Path = SHIPPED) -> None:
    notes = read_labelled(real / "train.jsonl")
    notes += [note for folder in TRAINING_FOLDERS for note in read_labelled(corpus / folder)]
    stories = read_labelled(corpus / STATUS_FOLDER)
    sentences = other_percentages(read_labelled(real / "background.jsonl"), for_training=True)
    output.write_bytes(train(notes, stories, sentences).to_bytes())
    print(f"Trained on {len(notes + stories):,} documents, and wrote {output}.")


if __name__ == "__main__":
    typer.run(main)
