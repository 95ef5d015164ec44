"""A validation as a page to file. It has no script, and no note text unless it is given the mistakes."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import IO

from ...io.pages.page import Page
from ..mistakes import Mistake
from ..report import cautions, tables
from ..validation import Validation

_PAGE = Page(__package__, "report", "LVEF validation report")


def save_report(
    validation: Validation, sources: Mapping[str, str], mistakes: Sequence[Mistake], stream: IO[bytes]
) -> None:
    """`sources` names the files that the figures came from."""
    from importlib.metadata import version

    from jinja2 import Environment, StrictUndefined

    templates = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    body = templates.from_string(_PAGE.source("html")).render(
        validation=validation,
        sources={**sources, "Made": f"{date.today()}, by spacy-lvef {version('spacy-lvef')}"},
        cautions=list(cautions(validation)),
        tables=tables(validation)[::-1],
        mistakes=mistakes,
    )
    _PAGE.write_static(stream, body)
