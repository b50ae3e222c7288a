"""Writes a query's result to a file for other tools."""

import shutil
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO, Literal, TypeAlias

import msgspec

from runebus.analytics.spreadsheet import write_csv
from runebus.analytics.tables.editions import Tables
from runebus.analytics.tables.engine import Connection, Limits, with_tables
from runebus.analytics.tables.query import one_select, select
from runebus.analytics.tables.views import quoted
from runebus.archive.storage.durable import durable_file
from runebus.errors import RunebusError

Format: TypeAlias = Literal["parquet", "jsonl", "csv"]


async def export(
    tables: Tables,
    queries: dict[Path, str],
    form: Format,
    limits: Limits,
    on_file: Callable[[], None] = lambda: None,
) -> dict[Path, int]:
    """Each file appears whole, and all come from one state of the tables. Returns how many rows each has."""
    with TemporaryDirectory(prefix="runebus-") as folder:
        scratch = Path(folder, "export.parquet")

        def write(connection: Connection, query: str, file: BinaryIO) -> int:
            if form != "parquet":
                return (write_csv if form == "csv" else _write_lines)(*select(connection, query), file)
            rows_of = f"FROM query({quoted(one_select(connection, query))})"
            options = "FORMAT parquet, COMPRESSION zstd, USE_TMP_FILE false"
            [(rows,)] = connection.execute(
                f"COPY ({rows_of}) TO {quoted(str(scratch))} ({options})"
            ).fetchall()
            with scratch.open("rb") as written:
                shutil.copyfileobj(written, file)
            scratch.unlink()
            return int(rows)

        def work(connection: Connection) -> dict[Path, int]:
            counts = {}
            for path, query in queries.items():
                try:
                    with durable_file(path) as file:
                        counts[path] = write(connection, query, file)
                except OSError as error:
                    raise RunebusError(f"can't write {path}: {error.strerror or error}") from None
                on_file()
            return counts

        return await with_tables(tables, work, limits, [scratch], needs_all=len(queries) > 1)


def _write_lines(columns: list[str], rows: Iterable[Sequence[Any]], file: BinaryIO) -> int:
    count = 0
    for row in rows:
        file.write(msgspec.json.encode(dict(zip(columns, row, strict=True))) + b"\n")
        count += 1
    return count
