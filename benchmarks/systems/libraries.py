"""Each input read by its library alone, as a short script would: no checks, dates or later versions."""

from base64 import b64decode
from collections.abc import Callable, Iterator

Reading = Callable[[], Iterator[str]]  # the text of each note


def postgresql(name: str, query: str) -> Reading:
    import psycopg

    def read() -> Iterator[str]:
        with psycopg.connect(name) as connection, connection.cursor("streamed") as cursor:
            cursor.execute(query)
            while rows := cursor.fetchmany(1000):
                yield from (row[-1] for row in rows)

    return read


def fhir(name: str) -> Reading:
    """fhir.resources would be an easier yardstick: it validates every field, and is far slower."""
    import orjson

    def read() -> Iterator[str]:
        with open(name, "rb") as file:
            for line in file:
                yield b64decode(orjson.loads(line)["content"][0]["attachment"]["data"]).decode()

    return read


def hl7(name: str) -> Reading:
    from hl7 import parse

    def read() -> Iterator[str]:
        with open(name, encoding="utf-8", newline="\n") as file:  # a message on each line
            for message in file:
                yield "\n".join(str(result[5]) for result in parse(message).segments("OBX"))

    return read
