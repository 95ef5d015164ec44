"""Results as flat rows: the one definition behind CSV, Parquet, pandas and Spark."""

from collections.abc import Container, Iterable, Sequence
from typing import Any

from ..clinical.records import NOTHING, Measurement, Result
from .snippets import one_line, snippet

Row = tuple[Any, ...]
Schema = dict[str, type]

VALUE: Schema = {"value": str, "low": float, "high": float, "comparator": str, "grade": str}
MEASUREMENT: Schema = {
    **VALUE,
    **{"label": str, "of": str, "status": str, "method": str, "date": str, "date_iso": str},
    **{"confidence": float, "start": int, "end": int, "mention": str, "snippet": str},
}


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


def carried_names(keep: Iterable[str], taken: Container[str]) -> list[str]:
    """The output's names for the id and the kept columns. One that is taken gets `input_` before it."""
    names = ["id"]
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
    return (
        *value_cells(value),
        *(value.label, value.of, value.status, value.method, value.date and one_line(value.date)),
        *(value.date_iso, value.confidence, value.start, value.end),
        *(value.mention and one_line(value.mention.text), snippet(text, value)),
    )


def evidence_of(result: Result) -> tuple[Measurement | None, ...]:
    """What the five answers of a note's summary rest on."""
    s = result.summary
    return s.current, s.lowest, s.band_evidence, s.improved_evidence, s.quality_measure_evidence


def _note_row(text: str, result: Result) -> Row:
    summary = result.summary
    return (
        len(result.measurements),
        *value_cells(summary.current),
        *value_cells(summary.lowest),
        *(summary.band, summary.improved, summary.quality_measure),
        *(value and snippet(text, value) for value in evidence_of(result)),
    )
