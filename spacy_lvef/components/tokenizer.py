"""The tokenizer of our own pipelines, in whose Docs every span is a whole number of tokens.

It knows nothing of markup or of the engine. Where a span still starts or ends inside a token, as `EF` does
after an escaped line end in `\\nEF`, the pipe has that token split.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise
from weakref import WeakKeyDictionary

import numpy as np
from spacy.tokens import Doc, Token
from spacy.util import DummyTokenizer
from spacy.vocab import Vocab

# Each choice opens with one character that must be there, by which `re` passes over it at a glance.
_TOKEN = re.compile(
    r"""(
    [a-zA-Z][a-zA-Z]*+ (?![^\0-\x7f])                       # plain letters are told faster
    | [,:;()/%]
    | \d\d*+ (?:[.,]\d+)*+                                  # 35, 0.45, 42,5
    | \. (?: (?<![\w.%)].) \d+ (?:[.,]\d+)* | \.*+ )        # .45, or points
    | \s\s*+
    | --*+>*+ | __* | ==* | \*\** | ~~* | \#\#* | >>*       # a ruled line, an arrow
    | [^\W\d_]++                                            # any letters
    | \S
    )([ ]?+)""",
    re.VERBOSE,
)
_SURROGATE = re.compile("[\ud800-\udfff]")
_MOST_WORDS = 1 << 16
_texts: WeakKeyDictionary[Doc, str] = WeakKeyDictionary()  # of the Docs that this tokenizer made


class _Orths(dict[str, int | str]):
    """The vocabulary's ids of words. A Doc is made from ids five times faster than from strings."""

    def __init__(self, vocab: Vocab) -> None:
        self.vocab = vocab

    def __missing__(self, word: str) -> int | str:
        if getattr(self.vocab, "in_memory_zone", False):  # spaCy 3.8 forgets the word when the zone ends
            return word
        if len(self) >= _MOST_WORDS:
            self.clear()
        self[word] = orth = self.vocab.strings.add(word)
        return orth


class Tokenizer(DummyTokenizer):
    """As in spaCy's own, one space belongs to the token before it, and other white space is a token."""

    def __init__(self, vocab: Vocab) -> None:
        self.vocab, self._orths = vocab, _Orths(vocab)

    def __reduce__(self) -> tuple[type, tuple[Vocab]]:
        return Tokenizer, (self.vocab,)

    def __call__(self, text: str) -> Doc:
        try:
            text.encode()
        except UnicodeEncodeError:
            text = _SURROGATE.sub("\ufffd", text)  # a Doc can't hold half of a pair
        parts = _TOKEN.split(text)
        words = list(map(self._orths.__getitem__, parts[1::3]))
        doc = Doc(self.vocab, words=words, spaces=parts[2::3])  # type: ignore[arg-type]
        _texts[doc] = text
        return doc


def text_of(doc: Doc) -> str:
    """`doc.text` joins the tokens anew, which takes longer than reading the note."""
    return _texts.get(doc) or doc.text


def split_at(doc: Doc, offsets: Iterable[int]) -> None:
    """Cut the tokens that have one of these offsets inside.

    A host's tokens are never cut, nor those that an earlier pipe has made into spans or sentences.
    """
    if doc not in _texts or doc.spans or (len(doc) > 1 and doc.has_annotation("SENT_START")):
        return
    starts = doc.to_array("IDX")
    cuts: dict[Token, set[int]] = defaultdict(set)
    for offset in offsets:
        token = doc[int(starts.searchsorted(offset, "right")) - 1]
        if 0 < offset - token.idx < len(token):
            cuts[token].add(offset - token.idx)
    with doc.retokenize() as retokenizer:
        for token, inside in cuts.items():
            pieces = [token.text[start:end] for start, end in pairwise([0, *sorted(inside), len(token)])]
            retokenizer.split(token, pieces, heads=[(token, i) for i in range(len(pieces))])
    # Splitting marks the whole Doc as one sentence, which a later sentencizer would respect.
    doc.from_array(["SENT_START"], (np.arange(len(doc)) == 0).astype(np.uint64))
