"""The errors that `adapt` leaves after 50 picked notes, and 50 random ones: `python -m benchmarks.teaching`.

Each seed parts a site's notes anew, into an export to choose from and a third to score on. All have a cue.
"""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import typer

from spacy_lvef.adapting.adaptation import adapt, count_errors
from spacy_lvef.adapting.methods import Methods
from spacy_lvef.adapting.teaching import Teaching
from spacy_lvef.clinical.extractor import Extractor
from spacy_lvef.clinical.settings import Settings
from spacy_lvef.labelled.files import read_labelled
from spacy_lvef.labelled.formats.marks import from_marks
from spacy_lvef.labelled.metrics import predict
from spacy_lvef.labelled.sample import Candidate, notes_with_a_cue
from spacy_lvef.model.bundle import Model
from spacy_lvef.model.notes import LabelledNote
from spacy_lvef.model.training import fit_status

CORPUS = Path(__file__).parents[1] / "assets" / "corpus"
SIZE = 50
# Lines that a site's own forms might add to a note, with the share of its notes that have each.
FORMS = {
    "Registry feed\n{E|LVEF}: {Nh|#%}": 0.08,
    "Pathway entry value, {E|EF} {Ny|#%}": 0.05,
    "Donor offer sheet: {E|LVEF} {No|#%}": 0.03,
    "{E|LVEF} {Nn|#%} (autofill, unverified)": 0.02,
}


def sites() -> Iterator[tuple[str, Model, list[LabelledNote]]]:
    clinical = read_labelled(CORPUS / "notes_train") + read_labelled(CORPUS / "extra_train")[::2]
    yield "forms", Model.load(), list(with_forms(clinical))
    echo = read_labelled(CORPUS / "echo_train")
    of_echo = Methods(echo, ()).model("src_only")
    yield "clinical", replace(of_echo, status=fit_status(echo, of_echo.reader)), clinical


def with_forms(notes: Sequence[LabelledNote]) -> Iterator[LabelledNote]:
    chance = random.Random(0)
    for note in notes:
        (form,) = chance.choices([*FORMS, ""], [*FORMS.values(), 1 - sum(FORMS.values())])
        added, shift = from_marks(form.replace("#", str(chance.randrange(15, 66)))), len(note.text) + 2
        spans = [span | {"start": span["start"] + shift, "end": span["end"] + shift} for span in added.spans]
        yield replace(note, text=f"{note.text}\n\n{added.text}", spans=note.spans + spans)


def pick(notes: Sequence[LabelledNote], model: Model, seed: int) -> list[LabelledNote]:
    results = Extractor(model).stream(note.text for note in notes)
    candidates = [Candidate(str(i), notes[i].text, "", "", result, True) for i, result in enumerate(results)]
    with TemporaryDirectory() as folder:
        (weights := Path(folder) / "weights.npz").write_bytes(model.to_bytes())
        selection = Teaching(SIZE, seed, Settings(weights))
        return [notes[int(drawn.note.id)] for drawn in selection.choose([selection.shortlist(candidates)])]


def trial(model: Model, notes: list[LabelledNote], seed: int) -> list[int]:
    notes = random.Random(seed).sample(notes, len(notes))
    unseen, export = notes[: len(notes) // 3], notes[len(notes) // 3 :]
    adapted = (adapt(chosen, model, seed).model for chosen in (export[:SIZE], pick(export, model, seed)))
    return [count_errors(unseen, predict(each, unseen)) for each in (model, *adapted)]


def main(seeds: int = 5, only: str = "") -> None:
    for name, model, notes in sites():
        if only in name:
            with_cue = sorted(notes_with_a_cue(Extractor(model), [note.text for note in notes]))
            trials = [trial(model, [notes[i] for i in with_cue], seed) for seed in range(seeds)]
            start, drawn, picked = np.mean(trials, 0)
            print(
                f"{name}: {start:.0f} errors at the start, {drawn:.0f} after random notes and {picked:.0f} "
                f"after picked ones, a ratio of {picked / drawn:.2f}. By seed: {trials}",
                flush=True,
            )


if __name__ == "__main__":
    typer.run(main)
