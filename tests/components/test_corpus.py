import pytest
import spacy
from spacy.tokens import DocBin, Span

from spacy_lvef.components.corpus import from_doc, to_doc
from spacy_lvef.labelled.formats.marks import from_marks

NOTE = from_marks("{E|EF}{N|>55%}, was {E|LVEF}={Nh|35-40%}.", "n7", {"note_type": "echo"})


@pytest.mark.parametrize("tokenizing", [lambda nlp: nlp, lambda nlp: nlp.vocab], ids=["stock", "ours"])
def test_a_note_survives_a_docbin_exactly(tokenizing):
    content = DocBin(docs=[to_doc(NOTE, tokenizing(spacy.blank("en")))]).to_bytes()
    (doc,) = DocBin().from_bytes(content).get_docs(spacy.blank("en").vocab)
    assert from_doc(doc) == NOTE


def test_edits_to_the_span_group_count():
    doc = to_doc(NOTE, spacy.blank("en"))
    doc.spans["lvef"][3] = doc.char_span(8, 11, "QUAL")
    assert from_doc(doc).offsets == [(0, 2, "LVEF"), (2, 6, "QUANT"), (8, 11, "QUAL"), (12, 16, "LVEF")]


@pytest.mark.parametrize("key", ["lvef", "sc", None])
def test_docs_made_by_other_tools(key):
    doc = spacy.blank("en")("The EF is low")
    doc.user_data.update(id=12, domain="source")
    if key:
        doc.spans[key] = [Span(doc, 1, 2, "LVEF")]
    else:
        doc.ents = [Span(doc, 1, 2, "LVEF")]
    note = from_doc(doc)
    assert (note.id, note.offsets, note.meta) == ("12", [(4, 6, "LVEF")], {"domain": "source"})
