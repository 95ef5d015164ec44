import pytest

from spacy_lvef import LvefError
from spacy_lvef.labelled.formats.marks import from_marks
from spacy_lvef.model.masking import Masker, mask_notes
from spacy_lvef.rules.reader import Reader
from spacy_lvef.rules.site import SiteRules

NAMES = ["Wu", "Featherstonehaugh", "O'Dowd", "Ruiz-Okafor", "J. R. Pym", "Ana Lúcia Sá", "McTavish", "Жуков"]


def masked(marked, patients=None, reader=None):
    metas = [{"patient_id": patient} for patient in patients] if patients else [{}] * len(marked)
    notes = [from_marks(text, "", meta) for text, meta in zip(marked, metas, strict=True)]
    return [each.note for each in mask_notes(notes, reader or Reader())]


def is_kept(word, marked, patients=None, reader=None):
    return any(word in note.text for note in masked(marked, patients, reader))


def with_word(word, n):
    return [f"{word} has an {{E|EF}} of {{N|{20 + i}%}}." for i in range(n)]


@pytest.mark.parametrize(
    "note",
    [
        "NAME, MRN ID: {E|EF} {N|30%} per NAME's cardiologist.",
        "<p>ID <b>NAME</b></p><p>{E|LVEF} is {N|30%}</p>",
        "Mrs NAME (ID)\r\n{E|LVEF}: {N|30%}",
    ],
)
def test_nothing_is_left_of_a_name_or_an_id(note):
    results = [
        masked([note.replace("NAME", name).replace("ID", str(17**i + 10**5))])[0]
        for i, name in enumerate(NAMES)
    ]
    assert all(result == results[0] for result in results)
    assert [results[0].text[start:end][-2:] for start, end, _ in results[0].offsets] == ["EF", "0%"]


def test_patients_are_counted_and_not_their_notes():
    assert is_kept("Quorvath", with_word("Quorvath", 5), "abcde")
    assert not is_kept("Quorvath", with_word("Quorvath", 40), "abcd" * 10)
    assert not is_kept("Quorvath", with_word("Quorvath", 1) * 40)


def test_without_ids_what_looks_like_a_name_needs_more_notes():
    others = with_word("She", 50)
    assert not is_kept("Quorvath", with_word("Quorvath", 9) + others)
    assert is_kept("Quorvath", with_word("Quorvath", 20) + others)
    assert is_kept("quorvath", with_word("quorvath", 5) + others)


@pytest.mark.parametrize("introduction", ["Dr. Quorvath saw her.", "Name: Quorvath, Ida DOB: 1/2/1950"])
def test_what_is_called_a_name_goes_however_common(introduction):
    assert not is_kept("Quorvath", [introduction, *with_word("Quorvath", 30)])


def test_a_rule_s_word_stays_unless_it_has_a_title():
    (note,) = masked(["Mr Low has a {Q|low} {E|ejection fracion}. Hepatobiliary scan."])
    assert note.text.endswith("has a low ejection fracion. Hepatobiliary scan.")
    assert "Low" not in note.text
    site = Reader(SiteRules.from_json({"status.historical.before": ["zorbed value"]}))
    assert is_kept("Zorbed", with_word("Zorbed", 1), reader=site)


def test_a_rare_word_in_a_span_is_masked_and_reported():
    (each,) = mask_notes([from_marks("Ann Pym {E|Zorbex} {N|30%}")], Reader())
    assert [span["label"] for span in each.hidden] == ["LVEF"]
    assert [each.note.text[start:end] for start, end, _ in each.note.offsets] == each.note.text.split()[-2:]
    assert "Zorbex" not in each.note.text


def test_one_patient_is_enough_only_if_asked():
    note = from_marks("Mr Pym, <b>{E|EF}</b> {N|30%}")
    assert Masker(Reader(), 1).mask(note).note is note
    with pytest.raises(LvefError, match="min_patients is 1 or more"):
        Masker(Reader(), 0)
