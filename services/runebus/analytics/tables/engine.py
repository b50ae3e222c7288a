"""Runs DuckDB: on a thread, within limits, and shut off from every file that it wasn't given."""

import asyncio
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeAlias, TypeVar

from runebus.analytics.tables.editions import Tables
from runebus.analytics.tables.file_names import FileSlice, Series, TableFile, cover, end_of
from runebus.analytics.tables.views import UNBUILT, quoted, stored_statements
from runebus.archive.storage import Storage
from runebus.errors import RunebusError

if TYPE_CHECKING:
    import duckdb

Connection: TypeAlias = "duckdb.DuckDBPyConnection"
T = TypeVar("T")

ATTEMPTS = 3
REBUILD_HINT = "`runebus tables rebuild` makes the tables again from history"


class QueryError(RunebusError):
    pass


class NotBuiltYet(QueryError):
    """There is no whole answer to give yet."""

    def __init__(self, unbuilt: Iterable[Series]) -> None:
        logs = ", ".join(sorted({str(series.log) for series in unbuilt}))
        super().__init__(
            f"the tables are still being built, and lack part of {logs}. "
            "Ask again once the analytics service has caught up; `runebus status` shows how far it is"
        )


class _Covers(NamedTuple):
    whole: dict[Series, list[FileSlice]]
    unbuilt: list[Series]


@dataclass(frozen=True, kw_only=True)
class Limits:
    seconds: float = 60
    megabytes: int = 1_024
    # None is one for each core.
    threads: int | None = None

    def __post_init__(self) -> None:
        if not 0 < self.seconds <= 86_400:
            raise RunebusError(f"timeout must be above 0 and at most 86,400 seconds, not {self.seconds:g}")
        if not 64 <= self.megabytes <= 1_048_576:
            raise RunebusError(f"memory must be from 64 to 1,048,576 MiB, not {self.megabytes}")


DEFAULT_LIMITS = Limits()


async def with_tables(
    tables: Tables,
    work: Callable[[Connection], T],
    limits: Limits = DEFAULT_LIMITS,
    local: Sequence[Path] = (),
    *,
    needs_all: bool = False,
) -> T:
    """Run `work` on the views as they are now. If a file is removed under it, it is run again.

    It fails when it reads a table that is still being built, or with `needs_all` at once if there is one.
    """

    def on_views(connection: Connection) -> T:
        from runebus.analytics.tables.files import path_of

        for statement in stored_statements(tables.catalog, covers, unbuilt, path_of):
            connection.execute(statement)
        _create_views(connection, tables)
        return work(connection)

    attempts = 0
    while True:
        covers, unbuilt = await _covers(tables)
        if unbuilt and needs_all:
            raise NotBuiltYet(unbuilt)
        parts = [piece.part for pieces in covers.values() for piece in pieces]
        try:
            return await with_files(tables.storage, parts, on_views, limits, local)
        except QueryError as error:
            if unbuilt and UNBUILT in str(error):
                raise NotBuiltYet(unbuilt) from None
            attempts += 1
            listed = {part for found in (await tables.listing()).parts.values() for part in found}
            if attempts == ATTEMPTS or listed.issuperset(parts):
                raise


def _create_views(connection: Connection, tables: Tables) -> None:
    import duckdb

    for name, (view, services) in tables.catalog.views.items():
        try:
            connection.execute(f'CREATE VIEW "{name}" AS {view.query}')
        except (duckdb.ParserException, duckdb.BinderException, duckdb.CatalogException) as error:
            authors = " or ".join(services) or "Runebus"
            raise QueryError(f"the table {name} has faulty SQL from {authors}: {error}") from None


async def _covers(tables: Tables) -> _Covers:
    """Of the deployment's own series. The files of a service that is left out are passed over."""
    # A listing isn't atomic: it can miss a file that is written meanwhile, and yet show the next one.
    for _ in range(ATTEMPTS):
        listing = await tables.listing()
        parts, goals = listing
        logs = sorted({series.log for series in (*parts, *goals)})
        wanted = [
            group.series(log)
            for group in tables.catalog.stored_groups
            for log in logs
            if log.kind == group.kind
        ]
        covers = {series: cover(parts[series]) for series in wanted}
        gaps = [each for each in wanted if any(end_of(covers[each]) < part.last for part in parts[each])]
        unbuilt = [
            each
            for each in wanted
            if not listing.has_begun(each) or any(end_of(covers[each]) < goal for goal in goals[each])
        ]
        if not gaps and not unbuilt:
            break
    if gaps:
        raise QueryError(
            f"the tables lack {gaps[0].log}'s log after entry {end_of(covers[gaps[0]])}. "
            f"The analytics service fills such a gap, and {REBUILD_HINT}"
        )
    return _Covers({series: pieces for series, pieces in covers.items() if series not in unbuilt}, unbuilt)


async def with_files(
    storage: Storage,
    parts: Iterable[TableFile],
    work: Callable[[Connection], T],
    limits: Limits,
    local: Sequence[Path] = (),
) -> T:
    """`work` may read `parts`, and read and write the `local` files. Cancelling this interrupts it."""
    return await with_connection(
        storage, partial(_connect, storage, list(parts), limits, local), work, limits
    )


async def with_connection(
    storage: Storage,
    connect: Callable[[], Connection],
    work: Callable[[Connection], T],
    limits: Limits,
    threads: Executor | None = None,
) -> T:
    opened: list[Connection] = []

    def run() -> T:
        import duckdb  # It takes a tenth of a second, which most commands have no need to spend.

        try:
            with connect() as connection:
                opened.append(connection)
                try:
                    return work(connection)
                finally:
                    opened.clear()
        except duckdb.OutOfMemoryException:
            raise QueryError(f"the query needs more than its {limits.megabytes:,} MiB of memory") from None
        except duckdb.Error as error:
            raise QueryError(_explain(storage, error)) from None

    running = asyncio.get_running_loop().run_in_executor(threads, run)
    try:
        await asyncio.wait([running], timeout=limits.seconds)
        if running.done():
            return running.result()
        raise QueryError(f"the query was stopped after its {limits.seconds:g} s")
    finally:
        # An interrupt between two statements is lost, so repeat it.
        while not running.done():
            for connection in opened[:]:
                connection.interrupt()
            await asyncio.wait([running], timeout=0.02)
        running.exception()


def new_database(limits: Limits) -> Connection:
    """It can open any file, so it is not for a user's query."""
    import duckdb

    return duckdb.connect(
        config={
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "python_enable_replacements": False,
            "temp_directory": "",
            "memory_limit": f"{limits.megabytes}MiB",
            **({"threads": limits.threads} if limits.threads else {}),
        }
    )


def _connect(storage: Storage, parts: list[TableFile], limits: Limits, local: Sequence[Path]) -> Connection:
    from runebus.analytics.tables.files import CoverFiles, path_of

    connection = new_database(limits)
    connection.register_filesystem(CoverFiles(storage, parts))
    allowed = ", ".join(quoted(path) for path in [*map(path_of, parts), *map(str, local)])
    connection.execute(
        f"""SET TimeZone = 'UTC'; SET enable_progress_bar = false; SET parquet_metadata_cache = true;
            SET allowed_paths = [{allowed}]; SET enable_external_access = false;
            SET lock_configuration = true"""
    )
    return connection


def _explain(storage: Storage, error: Exception) -> str:
    from runebus.analytics.tables.files import PROTOCOL

    text = str(error).strip()
    # DuckDB gives the whole traceback of an error in our file system, and then the place in the query.
    if text.startswith("Traceback"):
        return "a file of the tables can't be read: " + text.partition("\n\nLINE ")[0].splitlines()[-1]
    if f"{PROTOCOL}://" not in text:
        return text
    cause = text.partition("\n")[0].replace(f"{PROTOCOL}://", f"{storage.url.partition('?')[0]}/")
    return f"{cause}. If that file is damaged, {REBUILD_HINT}"
