"""Input files for the command line, written as pandas writes them by default."""

from copy import copy
from functools import cache
from pathlib import Path

from .bench import Bench, require

NEEDS = {"parquet": ["pyarrow"], "xlsx": ["openpyxl"]}
_NOTES_PER_PATIENT = 10


@cache
def notes_file(bench: Bench, workload: str, notes: int, format: str) -> tuple[Path, float]:
    """The file, or for "txt" a folder of them, and the megabytes of text in it."""
    require("pandas", *NEEDS.get(format, ()))
    import pandas

    texts, path = copy(bench.workload(workload)), bench.scratch / f"{workload}{notes}.{format}"
    frame = pandas.DataFrame({"id": range(notes), "text": list(texts.take(notes))})
    frame["patient_id"] = frame["id"] // _NOTES_PER_PATIENT
    frame["note_date"] = "2024-03-1" + (frame["id"] % _NOTES_PER_PATIENT).astype(str)
    match format:
        case "txt":
            (path := path.with_suffix("")).mkdir()
            for number, text in enumerate(frame["text"]):
                (path / f"{number}.txt").write_bytes(text.encode())
        case "jsonl":
            frame.to_json(path, orient="records", lines=True)
        case "csv" | "csv.gz" | "tsv":
            packing = {"method": "gzip", "compresslevel": 1} if format == "csv.gz" else None
            frame.to_csv(path, index=False, sep="\t" if format == "tsv" else ",", compression=packing)
        case "parquet":
            frame.to_parquet(path)
        case "xlsx":
            frame.to_excel(path, index=False)
    return path, texts.megabytes
