"""How many notes keep their readings when saved in another form: `python -m benchmarks.resaving NOTES...`."""

import re
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from spacy_lvef import extract
from spacy_lvef.labelled.files import read_labelled
from spacy_lvef.rules.meanings import FINDING_STATUSES

from .resavers import RESAVERS, hard_wrap

Readings = set[tuple[float | None, float | None]]


def readings(texts: Iterable[str]) -> list[Readings]:
    return [
        {(m.low, m.high) for m in result.measurements if m.label == "QUANT" and m.status in FINDING_STATUSES}
        for result in extract(texts)
    ]


def share_kept(expected: Sequence[Readings], texts: Iterable[str]) -> float:
    return sum(a == b for a, b in zip(expected, readings(texts), strict=True)) / len(expected)


def main(paths: Sequence[str]) -> None:
    texts = [re.sub(r"\r\n?", "\n", note.text) for path in paths for note in read_labelled(Path(path))]
    expected, wrapped = readings(texts), list(map(hard_wrap, texts))
    print(f"| {len(texts)} notes, saved | Alone | After a hard wrap |\n|---|---|---|")
    for name, resave in RESAVERS.items():
        shares = (share_kept(expected, map(resave, form)) for form in (texts, wrapped))
        print(f"| {name} | {' | '.join(f'{share:.1%}' for share in shares)} |")


if __name__ == "__main__":
    main(sys.argv[1:])
