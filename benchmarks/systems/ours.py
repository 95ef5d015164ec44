"""This package's Python interfaces, and its training."""

import atexit
import os
import sys
from collections.abc import Iterable
from itertools import count
from pathlib import Path
from time import perf_counter
from typing import TYPE_CHECKING, Any

from . import System

if TYPE_CHECKING:
    from spacy_lvef.model.notes import LabelledNote


def extract(model: Path | None = None) -> System:
    from spacy_lvef.clinical.extractor import Extractor, extract
    from spacy_lvef.clinical.settings import Settings

    # `extract(model=...)` reads the file on every call, and loading has its own column.
    read = Extractor.load(Settings(model)).stream if model else extract
    return System(read, lambda result: [span.to_json() for span in result.spans])


def pipeline(one_by_one: bool = False) -> System:
    import spacy

    from spacy_lvef.components.corpus import spans_of

    nlp = spacy.load("en_lvef")
    return System((lambda texts: map(nlp, texts)) if one_by_one else nlp.pipe, spans_of)


def pandas() -> System:
    from pandas import DataFrame

    from spacy_lvef.io.pandas import extract

    return System(lambda frame: [extract(frame)], prepare=lambda texts: DataFrame({"text": list(texts)}))


def spark() -> System:
    """From a Parquet file to Spark's sink that computes every row and keeps none."""
    import pyarrow.parquet
    from pyspark.sql import SparkSession

    from spacy_lvef.io.spark import extract

    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable)
    session = SparkSession.builder.master("local[1]").config("spark.ui.enabled", "false").getOrCreate()
    java = session.sparkContext._gateway.proc  # type: ignore[union-attr]
    atexit.register(java.communicate)  # only a process that was waited for counts towards peak memory
    files = (f"spark{number}.parquet" for number in count())

    def prepare(texts: Iterable[str]) -> Any:
        notes, file = list(texts), next(files)
        pyarrow.parquet.write_table(pyarrow.table({"id": range(len(notes)), "text": notes}), file)
        return session.read.parquet(file)

    return System(
        lambda frame: [extract(frame).write.format("noop").mode("overwrite").save()], prepare=prepare
    )


def train(
    method: str, source: list["LabelledNote"], target: list["LabelledNote"], model: Path
) -> dict[str, Any]:
    """Ten passes, from texts to weights. The time includes the source model, if the method has one."""
    from spacy_lvef.adapting.methods import Methods

    start = perf_counter()
    trained = Methods(source, target).model(method)
    seconds = perf_counter() - start
    model.write_bytes(trained.to_bytes())
    return {"passes": [seconds]}
