"""Results as flat rows: the one definition behind CSV, Parquet, pandas and Spark."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import fields
from itertools import takewhile
from typing import Any, get_args

from ..clinical.records import NOTHING, Measurement, Result, Span
from .snippets import as_shown, one_line, snippet

Row = tuple[Any, ...]
Schema = dict[str, type]


def _cell_type(annotation: Any) -> type:
    kind, *_ = get_args(annotation) or [annotation]
    return str if kind is Span else kind


def _cell(part: Any) -> Any:
    part = part.text if isinstance(part, Span) else part
    return one_line(part) if isinstance(part, str) else part


_TYPES = {("value" if f.name == "text" else f.name): _cell_type(f.type) for f in fields(Measurement)}
VALUE: Schema = {name: _TYPES[name] for name in ("value", "low", "high", "comparator", "grade")}
# A row leads with the value, and has what only locates it after the confidence. Later fields come last.
_LEADING = (
    *VALUE,
    *takewhile("confidence".__ne__, (n for n in _TYPES if n not in ("start", "end", "mention"))),
)
_ORDER = (*_LEADING, "confidence", "start", "end", "mention", "snippet", *_TYPES)
MEASUREMENT: Schema = {name: _TYPES.get(name, str) for name in _ORDER}


def prefixed(prefix: str, schema: Schema) -> Schema:
    return {f"{prefix}_{name}": kind for name, kind in schema.items()}


NOTE: Schema = {
    "measurements": int,
    **prefixed("current", VALUE),
    **prefixed("lowest", VALUE),
    **{"band": str, "improved": bool, "quality_measure": bool},
    **{f"{answer}_snippet": str for answer in ("current", "lowest", "band", "improved", "quality_measure")},
}
_NO_ANSWER = (0, *[None] * (len(NOTE) - 1))


def schema_of(per_note: bool) -> Schema:
    return NOTE if per_note else MEASUREMENT


def carried_names(keep: Iterable[str], taken: Container[str], first: Sequence[str] = ("id",)) -> list[str]:
    """The output's names for the id and the kept columns. One that is taken gets `input_` before it."""
    names = list(first)
    for name in keep:
        while name.lower() in taken or name.lower() in map(str.lower, names):
            name = f"input_{name}"
        names.append(name)
    return names


def tabulate(texts: Sequence[str], results: Sequence[Result], per_note: bool) -> tuple[list[int], list[Row]]:
    """The index of each row's note, and the rows."""
    if per_note:
        pairs = zip(texts, results, strict=True)
        return list(range(len(texts))), [_NO_ANSWER if r is NOTHING else _note_row(t, r) for t, r in pairs]
    found = measurements_of(results)
    return [index for index, _ in found], [_measurement_row(texts[index], value) for index, value in found]


def measurements_of(results: Sequence[Result]) -> list[tuple[int, Measurement]]:
    return [
        (i, value)
        for i, result in enumerate(results)
        if result is not NOTHING
        for value in result.measurements
    ]


def value_cells(value: Measurement | None) -> Row:
    if value is None:
        return (None,) * len(VALUE)
    return one_line(value.text), value.low, value.high, value.comparator, value.grade


def _measurement_row(text: str, value: Measurement) -> Row:
    value = as_shown(text, value)
    return tuple(
        snippet(text, value)
        if name == "snippet"
        else _cell(getattr(value, "text" if name == "value" else name))
        for name in MEASUREMENT
    )


def evidence_of(result: Result) -> tuple[Measurement | None, ...]:
    """What the five answers of a note's summary rest on."""
    s = result.summary
    return s.current, s.lowest, s.band_evidence, s.improved_evidence, s.quality_measure_evidence


def _note_row(text: str, result: Result) -> Row:
    summary = result.summary
    return (
        len(result.measurements),
        *value_cells(summary.current and as_shown(text, summary.current)),
        *value_cells(summary.lowest and as_shown(text, summary.lowest)),
        *(summary.band, summary.improved, summary.quality_measure),
        *(value and snippet(text, value) for value in evidence_of(result)),
    )
