"""Train the shipped model: `python -m spacy_lvef.study.shipped TRAIN.jsonl`.

Every run writes the same bytes.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import typer

from ..adapting.calibrating import fit_calibration
from ..labelled.files import read_labelled
from ..labelled.formats.marks import read_marked
from ..model.augmentation import augment
from ..model.bundle import SHIPPED, Model
from ..model.fingerprints import fingerprints
from ..model.notes import LabelledNote
from ..model.trainer import Settings, Trainer
from ..model.training import fit_status, labels_of
from ..rules.reader import Reader
from ..rules.rulebook import our_rules
from ..text.windows import Cues

TRAINING_FOLDERS = ("echo_train", "notes_train", "extra_train", "whole_train")
# These narratives dwell on rare wordings. They help status, but made the tagger guess on real prose.
STATUS_FOLDER = "status_train"
_FOLDS = 3
_PERCENTAGE = re.compile(r"(?<=\s)\S[^%]{0,70}\d ?%[^%]{0,50}(?=\s)")
_CLEARANCE = 250  # characters from the nearest window


def train(notes: Sequence[LabelledNote], status_notes: Sequence[LabelledNote]) -> Model:
    """The model of all the notes, with its confidence calibrated by cross-validation."""
    rests = ([note for i, note in enumerate(notes) if i % _FOLDS != fold] for fold in range(_FOLDS))
    held_back = ((_fit(rest, status_notes), notes[fold::_FOLDS]) for fold, rest in enumerate(rests))
    # Any site has notes as short as "EF 35%".
    trained_on = fingerprints((note.text for note in (*notes, *status_notes)), shortest=4)
    return replace(
        _fit(notes, status_notes),
        calibration=fit_calibration(held_back),
        trained_on=trained_on,
        rules_fingerprint=our_rules().fingerprint(),
    )


def _fit(notes: Sequence[LabelledNote], status_notes: Sequence[LabelledNote]) -> Model:
    reader, trainer = Reader(), Trainer(labels_of(notes), Settings())
    varied = [*notes, *augment(notes)]
    instances, _ = trainer.prepare(reader([note.text for note in varied]), [note.offsets for note in varied])
    others = list(_other_percentages(notes, reader))
    instances += trainer.prepare(Reader(cues=Cues())(others), [[]] * len(others))[0]
    return Model(reader, trainer.fit(instances), fit_status([*notes, *status_notes], reader))


def _other_percentages(notes: Sequence[LabelledNote], reader: Reader) -> Iterator[str]:
    """Percentages far from any cue. They teach the tagger what else is measured in percent."""
    for note in notes:
        claimed = [(start, end) for _, start, end in reader.windows([note.text])]
        claimed += [(start, end) for start, end, _ in note.offsets]
        for match in _PERCENTAGE.finditer(note.text):
            if all(
                match.end() < start - _CLEARANCE or match.start() > end + _CLEARANCE for start, end in claimed
            ):
                yield match[0]


def main(real_training_file: Path, corpus: Path = Path("assets/corpus"), output: Path = SHIPPED) -> None:
    notes = read_labelled(real_training_file)
    notes += [note for folder in TRAINING_FOLDERS for note in read_marked(corpus / folder)]
    status_notes = read_marked(corpus / STATUS_FOLDER)
    output.write_bytes(train(notes, status_notes).to_bytes())
    print(f"Trained on {len(notes + status_notes):,} documents, and wrote {output}.")


if __name__ == "__main__":
    typer.run(main)
