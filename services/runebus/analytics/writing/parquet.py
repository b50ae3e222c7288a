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
from runebus.analytics.tables.views import quoted, rows_in
from runebus.archive.storage import Storage, StorageError
from runebus.host.core_rows import Rows, struct_type
from runebus_contracts.limits import MAX_EVENTS_BYTES

# One thread, since the services that players wait for may share this machine.
LIMITS = Limits(seconds=3_600, megabytes=1_024, threads=1)
# An event as a JSON string is at most twice its size.
MAX_ROW_BYTES = 2 * MAX_EVENTS_BYTES + 2**20

# DuckDB keeps freed memory by thread, so new files are all made on one.
_THREAD = ThreadPoolExecutor(1, "parquet")
_encode_lines = msgspec.json.Encoder().encode_lines


class _Line(msgspec.Struct, gc=False):
    entry: str
    row: msgspec.Struct


class PendingRows:
    """New rows, as JSON Lines for each table, each with the log entry that gave it."""

    def __init__(self) -> None:
        self.size = 0
        self.by_table: defaultdict[str, bytearray] = defaultdict(bytearray)

    def add(self, entry: str, table: str, row: msgspec.Struct) -> None:
        line = _encode_lines((_Line(entry, row),))
        self.by_table[table] += line
        self.size += len(line)


async def new_file(storage: Storage, rows: Rows, pending: PendingRows) -> bytes:
    types = {table: struct_type(row) for table, row in rows.items()}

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
        # A stretch with no rows still gets a file, which says that it has been read.
        tables = [table for table in types if table in pending.by_table] or list(types)
        sources = {table: result.with_name(f"{table}.jsonl") for table in tables}
        for table, source in sources.items():
            source.write_bytes(pending.by_table[table])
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


async def merged(storage: Storage, rows: Rows, pieces: Sequence[FileSlice]) -> bytes:
    def write(result: Path, connection: Connection) -> None:
        from runebus.analytics.tables.files import path_of

        # Table by table, so that a view can skip the row groups of the others.
        query = " UNION ALL ".join(
            f"SELECT * FROM ({scan}) WHERE row_of = {quoted(table)}"
            for table in rows
            for scan in rows_in(pieces, path_of)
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
