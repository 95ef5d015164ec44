"""A spaCy tokenizer that cuts where the engine does, so that every span is a whole number of tokens."""

import re
from weakref import WeakKeyDictionary

import numpy as np
from spacy.tokens import Doc
from spacy.util import DummyTokenizer
from spacy.vocab import Vocab

from ..text.characters import EDGE, NEWLINE
from ..text.tokens import tokenize

_SURROGATE = re.compile("[\ud800-\udfff]")
_texts: WeakKeyDictionary[Doc, str] = WeakKeyDictionary()


class Tokenizer(DummyTokenizer):
    """As in spaCy's own, one space belongs to the token before it, and other white space is a token."""

    def __init__(self, vocab: Vocab) -> None:
        self.vocab = vocab

    def __call__(self, text: str) -> Doc:
        if not text.isascii():
            text = _SURROGATE.sub("\ufffd", text)  # a Doc can't hold half of a pair
        tokens, (origin,) = tokenize([text])
        is_word = (tokens.kinds != NEWLINE) & (tokens.head != EDGE)
        starts, ends = tokens.starts[is_word] - origin, tokens.ends[is_word] - origin
        is_space = np.frombuffer(text.encode("ascii", "replace") + b"\0", np.uint8) == ord(" ")

        has_space = np.zeros(len(is_space), bool)  # by the offset at which the next token starts
        spaced = is_space[ends]
        has_space[ends + spaced] = spaced
        is_cut = np.zeros(len(is_space), bool)
        is_cut[0] = is_cut[-1] = is_cut[starts] = is_cut[ends + spaced] = True
        cuts = is_cut.nonzero()[0]
        spaces = has_space[cuts[1:]]
        bounds = zip(cuts[:-1].tolist(), (cuts[1:] - spaces).tolist(), strict=True)
        doc = Doc(self.vocab, [text[start:end] for start, end in bounds], spaces.tolist())
        _texts[doc] = text
        return doc


def text_of(doc: Doc) -> str:
    """`doc.text` joins the tokens anew, which takes longer than reading the note. Ours serves once."""
    return _texts.pop(doc, None) or doc.text
