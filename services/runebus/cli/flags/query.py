"""How `sql`, `stats` and `export` reach the tables."""

import sys
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, TypeVar

import uvloop
from cyclopts import Parameter

from runebus.analytics.tables.editions import Tables
from runebus.analytics.tables.engine import Limits
from runebus.analytics.tables.file_names import FOLDER
from runebus.analytics.tables.lateness import tables_to_read
from runebus.analytics.writing.catching_up import catch_up_tables
from runebus.archive.storage import Storage
from runebus.bus.job import Bus
from runebus.cli.flags.store import StoreFlags, run
from runebus.cli.output.printing import progress_bar
from runebus.cli.running import running_deployment
from runebus.errors import RunebusError
from runebus.host.deployment import find_deployment

T = TypeVar("T")

_WHERE = "`runebus tables` says where the archive is"


@Parameter(name="*", group="Querying")
@dataclass(frozen=True, kw_only=True)
class QueryFlags:
    """
    Parameters
    ----------
    offline
        Read the tables in --archive as they are, without Redis.
    timeout
        Stop the query after this many seconds. By default 60, and 3,600 for an export.
    memory
        The most memory for the query, in MiB.
    """

    offline: Annotated[bool, Parameter(env_var="RUNEBUS_OFFLINE")] = False
    timeout: Annotated[float | None, Parameter(env_var="RUNEBUS_QUERY_TIMEOUT")] = None
    memory: Annotated[int, Parameter(env_var="RUNEBUS_QUERY_MEMORY")] = Limits.megabytes

    def limits(self, seconds: float = Limits.seconds) -> Limits:
        return Limits(seconds=seconds if self.timeout is None else self.timeout, megabytes=self.memory)


DEFAULT_QUERYING = QueryFlags()


@contextmanager
def counting_records() -> Iterator[Callable[[], None]]:
    with progress_bar() as bar:
        yield partial(bar.advance, bar.add_task("Records written to the tables", total=None))


def on_tables(store: StoreFlags, querying: QueryFlags, work: Callable[[Tables], Coroutine[Any, Any, T]]) -> T:
    async def offline(tables: Tables) -> T:
        if not any(await tables.listing()):
            raise RunebusError(f"there are no tables in {tables.storage.path(FOLDER)}; {_WHERE}")
        return await work(tables)

    async def online(bus: Bus) -> T:
        # An archive that can't be reached is one error, and not a fault of each log.
        await bus.storage()
        deployment = await running_deployment(bus)
        with counting_records() as on_record:
            faults = await catch_up_tables(bus, deployment, on_record)
        for fault in faults:
            print(f"The tables may be behind: {fault}", file=sys.stderr)
        tables = await tables_to_read(bus, deployment)
        if late := tables.behind:
            print(f"The tables are behind on {', '.join(late)}; see `runebus status`.", file=sys.stderr)
        return await work(tables)

    if not querying.offline:
        return run(store, online)
    if store.archive is None:
        raise RunebusError(f"--offline needs --archive; {_WHERE}")
    return uvloop.run(offline(Tables(find_deployment(), Storage(store.archive))))
