from pathlib import Path

from spacy_lvef.labelled.files import read_labelled
from spacy_lvef.model.bundle import Model
from spacy_lvef.model.fingerprints import count_seen, fingerprints

NOTE = "{} was seen in clinic today.\nThe echo shows an LVEF of 35-40% with mild MR, and she is on 25 mg."


def test_nothing_that_identifies_a_patient_changes_a_fingerprint():
    people = [
        "Ann Quorvath, MRN 0012345, born 3/4/1950, phone 555-201-3344,",
        "MARY-JO O'BRIEN MAY, MRN X99-120-1, born 1961-11-30, phone (555) 867.5309,",
        "de la cruz, born 04.03.50,",
    ]
    assert len(fingerprints(NOTE.format(person) for person in people)) == 1


def test_a_note_is_known_again_whatever_its_line_ends_but_not_with_another_value():
    known = fingerprints([NOTE])
    assert count_seen([NOTE.replace("\n", "\r\n"), NOTE.replace("35-40", "30")], known) == 1


def test_a_short_note_counts_only_among_other_training_notes():
    short = [f"The LVEF is {value}%." for value in range(20, 40)]
    assert count_seen(short, fingerprints(short[:4])) == 0
    assert count_seen(short, fingerprints(short)) == 20


def test_the_shipped_model_knows_its_bundled_training_notes():
    notes = read_labelled(Path(__file__).parents[2] / "assets/corpus/echo_train")
    assert count_seen([note.text for note in notes], Model.load().trained_on) > 0.95 * len(notes)
