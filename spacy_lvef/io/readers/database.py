"""The rows of a query, through SQLAlchemy: streamed, and in a transaction that is never committed."""

import re
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

from ...clinical.extractor import BATCH_CHARACTERS, BATCH_NOTES
from ...errors import LvefError
from ..extras import require
from ..notes import Chunk, Parsed, gather
from .source import ReadOptions, Table, decoded, open_source

_SELECT = re.compile(r"(?is)(\s|\(|--[^\n]*\n|/\*.*?\*/)*(select|with|table|values)\b")
_FIRST_ROWS = 64  # their length says how many to fetch at a time
# Of a failure to connect, only these words are shown: the rest may hold a piece of a misspelt URL.
_WHY_NOT_CONNECTED = re.compile(
    r"(?i)authentication failed|login failed|access denied|no password supplied|no pg_hba.conf entry|"
    r"connection refused|does not exist|timeout expired|timed out|name or service not known|"
    r"could not translate host name|failed to resolve host|unable to open database file|too many clients"
)
_ABOUT_THE_QUERY = re.compile(
    r"no such |ambiguous column|near .*syntax error|incomplete input|file is not a database|attempt to write"
)


def read(url: str, table: Table) -> Iterator[Chunk]:
    sqlalchemy, query = require("sqlalchemy", "database"), _statement(table.options)
    rows_read, engine = 0, _engine(sqlalchemy, url)
    with ExitStack() as stack:
        stack.callback(engine.dispose)
        try:
            connection = stack.enter_context(engine.connect())
        except Exception as error:  # drivers raise their own kinds for a bad URL
            why = _WHY_NOT_CONNECTED.search(str(error))
            raise LvefError(
                f"cannot connect to the {table.name}: {why[0].lower() if why else _kind(error)}."
            ) from None
        try:
            _make_read_only(connection)
            result = connection.exec_driver_sql(
                query, execution_options={"stream_results": True, "no_parameters": True}
            )
            layout, count = table.find(list(result.keys())), _FIRST_ROWS
            while rows := result.fetchmany(count):
                numbers = range(rows_read + 1, rows_read + 1 + len(rows))
                cells = partial(_column, list(zip(*rows, strict=True)))
                notes = gather(layout, cells, table.name, f"{table.name}, row ", numbers)
                length = sum(len(text) for text in notes.texts if isinstance(text, str))
                count = min(BATCH_NOTES, 8 * count, 1 + BATCH_CHARACTERS * len(rows) // (length + 1))
                rows_read += len(rows)
                yield Parsed([notes])
        except sqlalchemy.exc.SQLAlchemyError as error:
            raise LvefError(f"{table.name}: {_cause(sqlalchemy, error, query, rows_read)}.") from None


def sqlite_files(urls: Iterable[str]) -> list[Path]:
    parsed = (_parsed(require("sqlalchemy", "database"), url) for url in urls)
    return [Path(url.database) for url in parsed if _is_sqlite_file(url)]


def _statement(options: ReadOptions) -> str:
    query = options.query or ""
    if query.lower().endswith(".sql") and not _SELECT.match(query.replace(".", "_")):
        with open_source(Path(query), ReadOptions(options.columns)) as source:
            query = source.text().read()
    if not _SELECT.match(query):
        raise LvefError("--query takes one SELECT statement, or a .sql file that holds one.")
    return query.strip().removesuffix(";")


def _parsed(sqlalchemy: Any, url: str) -> Any:
    try:
        return sqlalchemy.make_url(url)
    except (sqlalchemy.exc.ArgumentError, ValueError):
        raise LvefError(
            "the database's URL is not of the form dialect://user:password@host:port/name."
        ) from None


def _is_sqlite_file(url: Any) -> bool:
    return url.get_backend_name() == "sqlite" and bool(url.database) and "uri" not in url.query


def _engine(sqlalchemy: Any, written: str) -> Any:
    url = _parsed(sqlalchemy, written)
    if "@" in (url.host or ""):
        raise LvefError("the database's URL has an @ in its password. Write it as %40.")
    if url.drivername in ("postgres", "postgresql"):  # SQLAlchemy 2.0 would look for another driver
        url = url.set(drivername="postgresql+psycopg")
    elif _is_sqlite_file(url):
        url = url.set(database=Path(url.database).resolve().as_uri()).update_query_dict(
            {"mode": "ro", "uri": "true"}
        )
    try:
        return sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool)
    except ImportError as error:
        raise LvefError(f"the driver for {url.drivername} is not installed. Install {error.name}.") from None
    except (sqlalchemy.exc.ArgumentError, ValueError):
        raise LvefError(
            f"SQLAlchemy has no dialect {url.drivername}, or can't use this URL with it."
        ) from None


def _make_read_only(connection: Any) -> None:
    """SQL Server and most warehouses have no such mode. There, what a query changes is rolled back."""
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql("PRAGMA query_only = ON")
        connection.connection.driver_connection.text_factory = decoded
    elif connection.dialect.name in ("postgresql", "mysql", "mariadb", "oracle"):
        connection.exec_driver_sql("SET TRANSACTION READ ONLY")


def _column(columns: list[tuple[Any, ...]], position: int) -> list[Any]:
    return [
        decoded(bytes(cell)) if isinstance(cell, bytes | memoryview) else cell for cell in columns[position]
    ]


def _kind(error: Exception) -> str:
    return type(getattr(error, "orig", None) or error).__name__


def _cause(sqlalchemy: Any, error: Exception, query: str, rows_read: int) -> str:
    """A database's message may quote a cell, so it is shown only when it is about the query itself."""
    if getattr(error, "connection_invalidated", False):
        return f"the connection was lost after {rows_read:,} rows"
    message = str(getattr(error, "orig", "")).partition("\n")[0]
    if not rows_read and (
        isinstance(error, sqlalchemy.exc.ProgrammingError) or _ABOUT_THE_QUERY.match(message)
    ):
        quoted = re.findall(r'"([^"]*)"', message)
        if all(piece.lower() in query.lower() for piece in quoted) and "Raise" not in _kind(error):
            return f"the query failed: {message.rstrip('.')}"
    return (
        f"the query failed after {rows_read:,} rows with {_kind(error)}."
        " Its message may quote a note, so run it in your SQL client to see it"
    )
