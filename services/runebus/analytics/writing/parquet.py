"""Makes Parquet files. One file holds every table's rows for its stretch of log, so they appear together.

A row names its table in `row_of`, and has its values in the struct column of that name.
"""

import asyncio
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

from runebus.analytics.tables.engine import (
    Connection,
    Limits,
    QueryError,
    new_database,
    with_connection,
    with_files,
)
from runebus.analytics.tables.file_names import FileSlice
from runebus.analytics.tables.rows import Row, rows_of, struct_type
from runebus.analytics.tables.views import quoted, rows_in
from runebus.archive.storage import Storage, StorageError
from runebus_contracts.limits import MAX_EVENTS_BYTES

# One thread, since the services that players wait for may share this machine.
LIMITS = Limits(seconds=3_600, megabytes=1_024, threads=1)
# An event as a JSON string is at most twice its size.
MAX_ROW_BYTES = 2 * MAX_EVENTS_BYTES + 2**20

# DuckDB keeps freed memory by thread, so new files are all made on one.
_THREAD = ThreadPoolExecutor(1, "parquet")
_encode = msgspec.json.Encoder().encode


class _Line(msgspec.Struct, gc=False):
    entry: str
    row: Row


class PendingRows:
    """New rows, as JSON Lines for each table, each with the log entry that gave it."""

    def __init__(self) -> None:
        self.size = 0
        self.by_table: defaultdict[str, bytearray] = defaultdict(bytearray)

    def add(self, entry: str, row: Row) -> None:
        sheet = self.by_table[row.table]
        sheet += (line := _encode(_Line(entry, row)))
        sheet += b"\n"
        self.size += len(line)


async def from_sheets(storage: Storage, kind: str, sheets: PendingRows) -> bytes:
    types = {row.table: struct_type(row) for row in rows_of(kind)}

    def select(table: str, source: Path) -> str:
        structs = ", ".join(
            f'{"line.row" if name == table else f"NULL::{sql_type}"} AS "{name}"'
            for name, sql_type in types.items()
        )
        return f"""SELECT {quoted(table)} AS row_of, split_part(entry, '-', 1)::UBIGINT AS entry_ms,
                          split_part(entry, '-', 2)::UBIGINT AS entry_number, {structs}
                   FROM read_json({quoted(str(source))}, format = 'newline_delimited',
                                  columns = {{entry: 'VARCHAR', 'row': {quoted(types[table])}}},
                                  maximum_object_size = {MAX_ROW_BYTES}) AS line"""

    def write(result: Path, connection: Connection) -> None:
        sources = {table: result.with_name(f"{table}.jsonl") for table in types if table in sheets.by_table}
        for table, source in sources.items():
            source.write_bytes(sheets.by_table[table])
        connection.execute("SET enable_progress_bar = false")
        _copy(" UNION ALL ".join(map(select, sources, sources.values())), result, connection)

    with _scratch_file() as result:
        try:
            await with_connection(
                storage, lambda: _database().cursor(), partial(write, result), LIMITS, _THREAD
            )
        except QueryError:
            # After a fatal error, a database refuses everything.
            _database.cache_clear()
            raise
        return await asyncio.to_thread(result.read_bytes)


async def merged(storage: Storage, kind: str, pieces: Sequence[FileSlice]) -> bytes:
    def write(result: Path, connection: Connection) -> None:
        from runebus.analytics.tables.files import path_of

        # Table by table, so that a view can skip the row groups of the others.
        query = " UNION ALL ".join(
            f"SELECT * FROM ({rows}) WHERE row_of = {quoted(row.table)}"
            for row in rows_of(kind)
            for rows in rows_in(pieces, path_of)
        )
        _copy(query, result, connection)

    with _scratch_file() as result:
        await with_files(storage, [piece.part for piece in pieces], partial(write, result), LIMITS, [result])
        return await asyncio.to_thread(result.read_bytes)


@cache
def _database() -> Connection:
    """One for all new files. Closing it would give its memory back, to be faulted in again for the next."""
    database = new_database(LIMITS)
    database.execute("SET GLOBAL enable_external_file_cache = false")
    return database


def _copy(query: str, result: Path, connection: Connection) -> None:
    options = "FORMAT parquet, COMPRESSION zstd, ROW_GROUP_SIZE 61440"
    connection.execute(f"COPY ({query}) TO {quoted(str(result))} ({options})")


@contextmanager
def _scratch_file() -> Iterator[Path]:
    try:
        with TemporaryDirectory(prefix="runebus-") as folder:
            yield Path(folder, "rows.parquet")
    except OSError as error:
        raise StorageError(f"can't write a temporary file: {error}") from None
