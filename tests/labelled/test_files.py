import codecs
import gzip
import json
import pickle
from collections import Counter

import pytest
import spacy
from spacy.tokens import DocBin

from spacy_lvef import LvefError
from spacy_lvef.components.corpus import to_doc
from spacy_lvef.labelled.files import BadLabels, read_labelled
from spacy_lvef.labelled.formats.marks import from_marks
from spacy_lvef.labelled.metrics import LABELS

TEXT = "Mr Quorvath, café owner.\nEjection\nfraction 35-40% today."
OFFSETS = [(25, 42, "LVEF"), (43, 49, "QUANT")]
SPANS = [{"start": start, "end": end, "label": label} for start, end, label in OFFSETS]


def jsonl(folder, *records):
    path = folder / "notes.jsonl"
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def brat(folder, ann, text=TEXT, name="n1"):
    (folder / f"{name}.txt").write_bytes(text.encode())
    (folder / f"{name}.ann").write_bytes(ann.encode())
    return folder


def faults(path):
    with pytest.raises(BadLabels) as caught:
        read_labelled(path, LABELS)
    assert "\n" not in str(caught.value)
    assert not any("Quorvath" in fault for fault in caught.value.faults)
    return caught.value.faults


def words(note):
    return [(" ".join(note.text[start:end].split()), label) for start, end, label in note.offsets]


def test_our_jsonl_keeps_fields_and_fills_in_numbers(tmp_path):
    spans = [SPANS[1] | {"status": "historical"}, SPANS[0]]
    (note,) = read_labelled(jsonl(tmp_path, {"id": 7, "text": TEXT, "spans": spans, "meta": {"genre": "x"}}))
    assert (note.id, note.text, note.meta) == ("7", TEXT, {"genre": "x"})
    assert note.spans == [SPANS[0], SPANS[1] | {"status": "historical", "low": 35, "high": 40}]


@pytest.mark.parametrize(
    "saved",
    [
        lambda line: codecs.BOM_UTF8 + line.encode() + b"\r\n\r\n",
        lambda line: line.encode("utf-16"),
        lambda line: line.encode("cp1252"),
        lambda line: gzip.compress(line.encode()),
    ],
)
def test_jsonl_as_people_save_it(tmp_path, saved):
    path = tmp_path / "notes.jsonl"
    path.write_bytes(saved(json.dumps({"text": TEXT, "spans": SPANS}, ensure_ascii=False)))
    (note,) = read_labelled(path)
    assert (note.text, note.offsets) == (TEXT, OFFSETS)


def test_prodigy_export(tmp_path):
    tokens = [{"text": "EF", "start": 0, "end": 2, "id": 0}, {"text": "55", "start": 3, "end": 5, "id": 1}]
    task = {
        "text": "EF 55",
        "tokens": tokens,
        "_input_hash": -1,
        "_view_id": "ner_manual",
        "answer": "accept",
    }
    spans = [
        {"start": 0, "end": 2, "token_start": 0, "token_end": 0, "label": "LVEF"},
        {"token_start": 1, "token_end": 1, "label": "QUANT"},
        {"start": 0, "end": 5, "label": "QUAL", "answer": "reject"},
    ]
    records = [task | {"spans": spans, "answer": answer} for answer in ("reject", "accept", "ignore")]
    passed_over = Counter()
    marked, unmarked = read_labelled(jsonl(tmp_path, *records, task), LABELS, passed_over)
    assert (marked.id, marked.offsets) == ("line 2", [(0, 2, "LVEF"), (3, 5, "QUANT")])
    assert unmarked.spans == []
    assert passed_over == {"rejected note": 1, "ignored note": 1, "rejected span": 1}


def test_fields_as_people_type_them(tmp_path):
    typed = {"start": "43", "end": 49.0, "label": "QUANT", "status": "Other person ", "of": "", "low": "35"}
    (note,) = read_labelled(jsonl(tmp_path, {"text": TEXT, "spans": [typed | {"high": 40}]}))
    assert note.spans == [SPANS[1] | {"status": "other_person", "low": 35, "high": 40}]


def test_spaces_at_a_span_s_edges_and_repeats_change_nothing(tmp_path):
    spans = [SPANS[0] | {"start": 24, "end": 43}, SPANS[1], SPANS[1]]
    assert read_labelled(jsonl(tmp_path, {"text": TEXT, "spans": spans}))[0].offsets == OFFSETS


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"start": 40}, "the LVEF span at 25-42 overlaps the QUANT span at 40-49"),
        ({"end": 99}, "out of range"),
        ({"start": -3}, "out of range"),
        ({"end": 43}, "holds no text"),
        ({"start": 50}, "holds no text"),
        ({"label": "EF_VALUE"}, "unknown label 'EF_VALUE'"),
        ({"label": None}, "span 2 is not an object"),
        ({"start": True}, "whole numbers"),
        ({"start": 43.5}, "whole numbers"),
        ({"text": "Quorvath"}, "not what the note has"),
        ({"status": "Quorvath"}, "'status'"),
        ({"of": ["LVEF"]}, "'of'"),
        ({"low": "n/a"}, "not a number"),
    ],
)
def test_a_bad_span_names_its_document(tmp_path, change, cause):
    (fault,) = faults(jsonl(tmp_path, {"id": "n7", "text": TEXT, "spans": [SPANS[0], SPANS[1] | change]}))
    assert "notes.jsonl, line 1, document n7" in fault
    assert cause in fault


def test_every_fault_is_listed(tmp_path):
    whole = {"start": 0, "end": 55, "label": "QUAL"}
    path = jsonl(
        tmp_path,
        {"id": "a", "text": TEXT, "spans": [whole, *SPANS]},
        {"id": "b", "spans": SPANS},
        {"id": "c", "text": TEXT},
        {"id": "d", "text": TEXT, "spans": SPANS[:1], "answer": "accept", "_view_id": "ner"},
    )
    path.write_text(path.read_text() + '{"text": "Quorvath\n')
    causes = [
        "overlaps",
        "overlaps",
        "--keep text",
        "no list of 'spans'",
        "yes-or-no",
        "line 5: not valid JSON",
    ]
    assert [cause in fault for cause, fault in zip(causes, faults(path), strict=True)] == [True] * 6
    assert pickle.loads(pickle.dumps(BadLabels(["a", "b"]))).faults == ["a", "b"]


def test_any_label_goes_unless_labels_are_given(tmp_path):
    path = jsonl(tmp_path, {"text": TEXT, "spans": [SPANS[0] | {"label": "RVEF"}]})
    assert read_labelled(path)[0].offsets == [(25, 42, "RVEF")]


def test_docbin_with_our_span_group_or_with_ents(tmp_path):
    nlp = spacy.blank("en")
    ours = from_marks("{E|EF}{Nh|>55%} in 2019", "n1")
    plain = nlp("EF is 20")
    plain.ents = [plain.char_span(0, 2, "LVEF"), plain.char_span(6, 8, "QUANT")]
    DocBin(docs=[to_doc(ours, nlp), plain]).to_disk(tmp_path / "notes.spacy")
    first, second = read_labelled(tmp_path / "notes.spacy")
    assert first == ours
    assert (second.id, second.offsets) == ("2", [(0, 2, "LVEF"), (6, 8, "QUANT")])


def test_docbin_with_overlapping_spans(tmp_path):
    doc = spacy.blank("en")("LV EF 20")
    doc.spans["lvef"] = [doc.char_span(0, 5, "LVEF"), doc.char_span(3, 5, "LVEF")]
    DocBin(docs=[doc]).to_disk(tmp_path / "notes.spacy")
    assert "document 1: the LVEF span at 0-5 overlaps" in faults(tmp_path / "notes.spacy")[0]


@pytest.mark.parametrize("counted", ["\n", "\r\n"])
@pytest.mark.parametrize("stored", ["\n", "\r\n"])
@pytest.mark.parametrize(("mark", "shift"), [("", 0), ("\ufeff", 0), ("\ufeff", 1)])
def test_brat_with_any_line_ends_and_byte_order_mark(tmp_path, counted, stored, mark, shift):
    def place(word):
        start = TEXT.replace("\n", counted).index(word) + shift
        return f"{start} {start + len(word)}"

    ann = f"T1\tLVEF {place('Ejection')};{place('fraction')}\tEjection fraction\n"
    ann += f"T2\tQUANT {place('35-40%')}\t35-40%\n"
    (note,) = read_labelled(brat(tmp_path, *(mark + part.replace("\n", stored) for part in (ann, TEXT))))
    assert (note.id, words(note)) == ("n1", [("Ejection fraction", "LVEF"), ("35-40%", "QUANT")])


def test_brat_attributes_give_statuses(tmp_path):
    ann = (
        "A1\tStatus T1 Historical\nT1\tQUANT 3 5\t20\nT2\tQUANT 6 8\t30\nT3\tQUANT 9 11\t40\nA2\tNegated T2\n"
    )
    ann += "A3\tUnsure T3\nR1\tNext Arg1:T1 Arg2:T2\t\n#1\tAnnotatorNotes T1\tcheck\n"
    brat(tmp_path, "", "No EF here.", "n2")
    passed_over = Counter()
    first, second = read_labelled(brat(tmp_path, ann, "EF 20 30 40"), LABELS, passed_over)
    assert [span["status"] for span in first.spans] == ["historical", "negated", "current"]
    assert second.spans == []
    assert passed_over == {"brat Unsure attribute": 1, "brat relation": 1, "brat comment": 1}


@pytest.mark.parametrize(
    ("ann", "cause"),
    [
        ("T1\tLVEF 25 33;43 49\tEjection 35-40%", "T1 is discontinuous"),
        ("T1\tLVEF 20 28\tQuorvath", "the text of T1 is not"),
        ("T1\tLVEF Quorvath", "line 1 is not a brat annotation"),
        ("T1\tLVEF 25 33\tEjection\nT1\tQUANT 43 49\t35-40%", "uses the id T1 again"),
        ("A1\tStatus T9 historical", "not in the file"),
        ("T1\tQUANT 43 49\t35-40%\nA1\tNegated T1\nA2\tHistorical T1", "a second status"),
    ],
)
def test_bad_brat_names_its_file(tmp_path, ann, cause):
    (fault,) = faults(brat(tmp_path, ann))
    assert "n1.ann" in fault
    assert cause in fault


def test_half_a_brat_pair_is_a_fault(tmp_path):
    (tmp_path / "a.ann").write_text("")
    (tmp_path / "b.txt").write_text("EF 20%")
    no_text, no_labels = faults(tmp_path)
    assert "no a.txt" in no_text
    assert "b.txt is not labelled" in no_labels


def test_marked_text(tmp_path):
    (tmp_path / "part.txt").write_bytes(b"@@ n1 echo\r\n{E|EF} {N|55%}\r\n")
    assert read_labelled(tmp_path) == [from_marks("{E|EF} {N|55%}", "n1", {"note_type": "echo"})]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.jsonl", None, "no such file"),
        ("a.jsonl", "", "no labelled note"),
        ("a.json", '[{"text": "Quorvath"}]', "not JSON Lines"),
        ("a.csv", "id,text\n1,Quorvath", "not JSON Lines"),
        ("a.spacy", "Quorvath", "not a DocBin"),
        ("a.txt", "Quorvath", "has no labels"),
    ],
)
def test_a_file_of_another_kind_is_named(tmp_path, name, content, cause):
    if content is not None:
        (tmp_path / name).write_text(content)
    with pytest.raises(LvefError, match=f"{name}.*{cause}") as caught:
        read_labelled(tmp_path / name)
    assert "Quorvath" not in str(caught.value)


@pytest.mark.parametrize(("label", "with_entities"), [("LVEF", False), ("LVEF", True), ("EF_NAME", False)])
def test_a_docbin_with_spans_under_another_key_names_it(tmp_path, label, with_entities):
    doc = spacy.blank("en")("Quorvath has an EF of 30%")
    doc.spans["gold"] = [doc.char_span(16, 18, label)]
    doc.ents = [doc.char_span(0, 8, "PERSON")] if with_entities else []
    DocBin(docs=[doc]).to_disk(tmp_path / "notes.spacy")
    with pytest.raises(LvefError, match=r"notes.spacy: The spans are under doc.spans\['gold'\].*'lvef'"):
        read_labelled(tmp_path / "notes.spacy")


def test_other_span_groups_beside_labelled_entities_are_no_fault(tmp_path):
    docs = list(spacy.blank("en").pipe(["The EF is low", "Ankle sprain"]))
    for doc in docs:
        doc.spans["sentences"] = [doc[:]]
    docs[0].ents = [docs[0].char_span(4, 6, "LVEF")]
    DocBin(docs=docs).to_disk(tmp_path / "notes.spacy")
    assert [note.offsets for note in read_labelled(tmp_path / "notes.spacy")] == [[(4, 6, "LVEF")], []]
