"""Makes Parquet files. One file holds every table's rows for its stretch of log, so they appear together.

A row names its table in `row_of`, and has its values in the struct column of that name.
"""

import asyncio
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

from runebus.reading.tables.cover import Piece, Position
from runebus.reading.tables.engine import Connection, Limits, with_files
from runebus.reading.tables.rows import Row, rows_of, struct_type
from runebus.reading.tables.views import quoted, rows_in
from runebus.storage import Storage, StorageError
from runebus_contracts.limits import MAX_EVENTS_BYTES

# One thread, since the services that players wait for may share this machine.
LIMITS = Limits(seconds=3_600, megabytes=1_024, threads=1)
# An event as a JSON string is at most twice its size.
MAX_ROW_BYTES = 2 * MAX_EVENTS_BYTES + 2**20

_encode_lines = msgspec.json.Encoder().encode_lines


def json_lines(position: Position, rows: Sequence[Row]) -> bytes:
    ms, number = position
    return _encode_lines(
        [{"row_of": row.table, "entry_ms": ms, "entry_number": number, row.table: row} for row in rows]
    )


async def from_lines(storage: Storage, kind: str, lines: Sequence[bytes]) -> bytes:
    columns = {"row_of": "VARCHAR", "entry_ms": "UBIGINT", "entry_number": "UBIGINT"}
    columns |= {row.table: struct_type(row) for row in rows_of(kind)}
    types = ", ".join(f"{quoted(name)}: {quoted(sql_type)}" for name, sql_type in columns.items())

    def query(scratch: Path) -> str:
        with scratch.open("wb") as file:
            file.writelines(lines)
        return f"""SELECT * FROM read_json({quoted(str(scratch))}, format = 'newline_delimited',
                       columns = {{{types}}}, maximum_object_size = {MAX_ROW_BYTES})
                   ORDER BY row_of, entry_ms, entry_number"""

    return await _parquet(storage, [], query)


async def merged(storage: Storage, kind: str, pieces: Sequence[Piece]) -> bytes:
    def query(scratch: Path) -> str:
        from runebus.reading.tables.files import path_of

        # Table by table, so that a view can skip the row groups of the others.
        return " UNION ALL ".join(
            f"SELECT * FROM ({rows}) WHERE row_of = {quoted(row.table)}"
            for row in rows_of(kind)
            for rows in rows_in(pieces, path_of)
        )

    return await _parquet(storage, pieces, query)


async def _parquet(storage: Storage, pieces: Sequence[Piece], query: Callable[[Path], str]) -> bytes:
    try:
        with TemporaryDirectory(prefix="runebus-") as folder:
            scratch, result = Path(folder, "rows.jsonl"), Path(folder, "rows.parquet")

            def work(connection: Connection) -> None:
                options = "FORMAT parquet, COMPRESSION zstd, ROW_GROUP_SIZE 61440"
                connection.execute(f"COPY ({query(scratch)}) TO {quoted(str(result))} ({options})")

            await with_files(storage, [piece.part for piece in pieces], work, LIMITS, [scratch, result])
            return await asyncio.to_thread(result.read_bytes)
    except OSError as error:
        raise StorageError(f"can't write a temporary file: {error}") from None
