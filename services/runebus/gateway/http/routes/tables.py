"""The analysts' tables, each as one CSV file."""

import asyncio
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from tempfile import TemporaryFile
from typing import IO, Annotated, TypeVar

import msgspec
from litestar import get
from litestar.params import PathParameter
from litestar.response import Stream

from runebus.analytics.catalog import catalog_of
from runebus.analytics.spreadsheet import write_csv
from runebus.analytics.tables.engine import Connection, Limits, with_tables
from runebus.analytics.tables.lateness import tables_to_read
from runebus.analytics.tables.query import select
from runebus.errors import RunebusError
from runebus.gateway.denial import Denied, busy
from runebus.gateway.http.request import GatewayRequest
from runebus_contracts.errors import Code
from runebus_contracts.gateway import GatewayCode

T = TypeVar("T")

# Players' sockets share this process.
LIMITS = Limits(seconds=600, megabytes=512, threads=1)
ROWS_AT_A_TIME = 50
CHUNK_BYTES = 256 * 1024


class AnalystTable(msgspec.Struct, frozen=True):
    """`holds` says what it has a row for."""

    name: str
    holds: str


@get("/v1/analyst/tables", access="analyst", scope="read")
async def list_tables(request: GatewayRequest) -> list[AnalystTable]:
    """The tables that `runebus sql` can query."""
    views = catalog_of(request.gateway.deployment).views
    return [AnalystTable(name, each.view.holds) for name, each in views.items()]


@get("/v1/analyst/tables/{name:str}", access="analyst", scope="read", media_type="text/csv")
async def download_table(request: GatewayRequest, name: Annotated[str, PathParameter()]) -> Stream:
    """A whole table, as `runebus export` writes it in CSV. A gateway makes one file at a time."""
    gateway = request.gateway
    if name not in catalog_of(gateway.deployment).views:
        raise Denied(GatewayCode.NOT_FOUND, f"there is no table {name[:64]!r}")
    turn: asyncio.Lock = request.app.state.setdefault("download_turn", asyncio.Lock())
    if turn.locked():
        raise busy("another table is being written out")

    def write(connection: Connection) -> int:
        file.seek(0)
        file.truncate()
        columns, rows = select(connection, f'FROM "{name}"')
        write_csv(columns, _giving_way(rows), file)
        return file.tell()

    # The file is whole before its first byte is sent, so that a failure is never taken for a short table.
    with ExitStack() as unless_sent:
        file = unless_sent.enter_context(TemporaryFile(prefix="runebus-"))
        async with turn:
            try:
                size = await with_tables(await tables_to_read(gateway.bus, gateway.deployment), write, LIMITS)
            except (RunebusError, OSError) as error:
                raise Denied(Code.INTERNAL_ERROR, f"the table can't be written out: {error}") from None
        unless_sent.pop_all()
    headers = {"content-disposition": f'attachment; filename="{name}.csv"', "content-length": str(size)}
    return Stream(_chunks(file), headers=headers, media_type="text/csv")


def _giving_way(rows: Iterable[T]) -> Iterator[T]:
    """Or the event loop would wait 5 ms for the interpreter after each of its system calls."""
    for number, row in enumerate(rows):
        if number % ROWS_AT_A_TIME == 0:
            time.sleep(0)
        yield row


def _chunks(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        while chunk := file.read(CHUNK_BYTES):
            yield chunk


ROUTES = [list_tables, download_table]
