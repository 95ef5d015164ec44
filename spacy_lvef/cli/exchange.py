"""The options and messages of FHIR and OMOP, which `extract` and `timeline` both write."""

from typing import Annotated

import typer

from ..io.writers.fhir import STATUSES
from .messages import say
from .options import one_of

FhirStatus = Annotated[
    str, one_of(STATUSES, "The Observations' status. Measures pass over preliminary ones.")
]
OmopConceptId = Annotated[int, typer.Option(min=0, help="OMOP's concept for an LVEF.")]
OmopFirstId = Annotated[int, typer.Option(min=0, help="The id of the OMOP table's first row.")]


def say_undated(studies: int) -> None:
    which = "1 study that has" if studies == 1 else f"{studies:,} studies that have"
    say(f"Left out {which} no date, as MEASUREMENT needs one. NOTE_NLP, from extract, has every value.")
