"""The options that every command which reads notes has."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any

from ..clinical.settings import QUALITY_THRESHOLD
from . import options


@dataclass(frozen=True)
class Run:
    """The options for which notes to read, and how. A field here is an option of every such command."""

    inputs: options.Paths = None
    query: options.Query = None
    text_column: options.TextColumn = None
    id_column: options.IdColumn = None
    patient_column: options.PatientColumn = None
    date_column: options.DateColumn = None
    line_column: options.LineColumn = None
    date_order: options.DateOrder = None
    input_format: options.InputFormat = None
    encoding: options.Encoding = None
    sheet: options.SheetName = None
    model: options.Model = None
    rules: options.Rules = None
    threshold: options.Threshold = QUALITY_THRESHOLD
    workers: options.Workers = 1
    skip_bad: options.SkipBad = False


def reads_notes(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the options of `Run`, after its own. It gets them as its first argument."""
    shared = inspect.signature(Run).parameters
    _, *own = inspect.signature(command).parameters.values()

    @wraps(command)
    def with_shared_options(**given: Any) -> None:
        command(Run(**{name: given.pop(name) for name in shared}), **given)

    parameters = [one.replace(kind=one.KEYWORD_ONLY) for one in (*own, *shared.values())]
    with_shared_options.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    with_shared_options.__annotations__ = {one.name: one.annotation for one in parameters}
    return with_shared_options
