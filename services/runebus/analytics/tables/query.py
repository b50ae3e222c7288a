"""An analyst's own query: one SELECT, with its result as plain values."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any, NamedTuple

import msgspec

from runebus.analytics.tables.editions import Tables
from runebus.analytics.tables.engine import DEFAULT_LIMITS, Connection, Limits, QueryError, with_tables

MAX_QUERY_CHARS = 100_000
MAX_ROWS = 1_000_000
DEFAULT_ROWS = 10_000
FETCH_ROWS = 2_048


class Answer(NamedTuple):
    columns: list[str]
    rows: list[Sequence[Any]]
    has_more: bool


def one_select(connection: Connection, query: str) -> str:
    import duckdb

    if len(query) > MAX_QUERY_CHARS:
        raise QueryError(f"a query may have at most {MAX_QUERY_CHARS:,} characters")
    if "\0" in query or query.encode(errors="replace").decode() != query:
        raise QueryError("the query isn't valid UTF-8 text")
    found = connection.extract_statements(query)
    if len(found) != 1:
        raise QueryError(f"give one query, not {len(found)}")
    if found[0].type != duckdb.StatementType.SELECT:
        raise QueryError(
            "only a query that reads is allowed: SELECT, FROM, WITH, DESCRIBE, SHOW, SUMMARIZE, "
            "or a PIVOT that lists its values with IN"
        )
    return query


def select(connection: Connection, query: str) -> tuple[list[str], Iterator[Sequence[Any]]]:
    """The columns' names, made unique, and the rows. Times are in UTC, and JSON is parsed."""
    result = connection.execute(one_select(connection, query))
    columns: list[str] = []
    for name, *_ in result.description:
        while name in columns:
            name += "_"
        columns.append(name)
    is_json = [str(column[1]) == "JSON" for column in result.description]

    def rows() -> Iterator[Sequence[Any]]:
        while page := result.fetchmany(FETCH_ROWS):
            for row in page:
                yield [_json(value) if j else _plain(value) for value, j in zip(row, is_json, strict=True)]

    return columns, rows()


async def ask(
    tables: Tables, query: str, most: int = DEFAULT_ROWS, limits: Limits = DEFAULT_LIMITS
) -> Answer:
    if not 1 <= most <= MAX_ROWS:
        raise QueryError(f"limit must be from 1 to {MAX_ROWS:,} rows, not {most}")

    def work(connection: Connection) -> Answer:
        columns, rows = select(connection, query)
        first = [row for _, row in zip(range(most), rows, strict=False)]
        return Answer(columns, first, next(rows, None) is not None)

    return await with_tables(tables, work, limits)


def as_text(value: Any) -> str:
    """A plain value as a cell."""
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, datetime):
        return value.replace(tzinfo=None).isoformat(" ", "milliseconds")
    builtin = msgspec.to_builtins(value)
    return builtin if isinstance(builtin, str) else msgspec.json.encode(builtin).decode()


def _json(text: str | None) -> Any:
    try:
        return None if text is None else msgspec.json.decode(text)
    except (msgspec.DecodeError, RecursionError):  # DuckDB's JSON has NaN, and any depth.
        return text


def _plain(value: Any) -> Any:
    match value:
        case datetime(tzinfo=None):
            return value.replace(tzinfo=UTC)
        case Decimal():
            return int(value) if value == value.to_integral_value() else float(value)
        case list() | tuple():
            return [_plain(each) for each in value]
        case dict():
            return {as_text(_plain(key)): _plain(each) for key, each in value.items()}
    return value
