"""How every command that uses the store reaches it."""

import asyncio
import os
import shlex
import signal
import sys
from collections.abc import Callable, Coroutine
from contextlib import nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, TypeVar

import uvloop
from cyclopts import Parameter
from redis.exceptions import MovedError, OutOfMemoryError, RedisError

from runebus.archive.storage.location import default_data_folder, follow_data_folder, require_archive_at
from runebus.bus.job import Bus
from runebus.bus.settings import BusSettings
from runebus.errors import RunebusError
from runebus.store.connection import connect, without_secrets
from runebus.store.embedded.folder import DataFolder
from runebus.store.embedded.server import embedded_server
from runebus.store.layout import check_layout
from runebus.store.topology import unconfirmed
from runebus.store.topology.address import with_replicas
from runebus_contracts.archive import RESTORING

T = TypeVar("T")


@Parameter(name="*", group="Store")
@dataclass(frozen=True, kw_only=True)
class StoreFlags:
    """
    Parameters
    ----------
    redis
        The server, as in redis://127.0.0.1:6379, or a redis+cluster:// or redis+sentinel:// URL.
        Without it, Runebus runs one of its own.
    replicas
        Pass nothing on until this many replicas have it, and all that are attached. By default, as many
        as the primary has had. With 0 none is waited for, and a failover can lose acknowledged moves.
    data
        Where that server keeps its files. By default, in your user data directory.
    archive
        Where history is kept: a folder, or s3://bucket/prefix. The store remembers it, so give it once.
        By default, a folder in the data directory.
    """

    redis: Annotated[str | None, Parameter(env_var="RUNEBUS_REDIS")] = field(default=None, repr=False)
    replicas: Annotated[int | None, Parameter(env_var="RUNEBUS_REPLICAS")] = None
    data: Annotated[Path | None, Parameter(env_var="RUNEBUS_DATA")] = None
    archive: Annotated[str | None, Parameter(env_var="RUNEBUS_ARCHIVE")] = None

    def flags(self) -> str:
        """What another command needs in order to reach the same store, for hints."""
        if self.redis:
            return f" --redis {shlex.quote(without_secrets(self.redis))}"
        return f" --data {shlex.quote(str(self.data))}" if self.data else ""


DEFAULT_STORE = StoreFlags()


def run(
    store: StoreFlags,
    work: Callable[[Bus], Coroutine[Any, Any, T]],
    settings: BusSettings | None = None,
    *,
    restoring: bool = False,
) -> T:
    """Run `work` against the store. SIGINT and SIGTERM cancel it, and then raise KeyboardInterrupt."""

    async def connected(url: str) -> T:
        task = asyncio.current_task()
        assert task is not None
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, task.cancel)
        async with connect(url) as redis:
            await check_layout(unconfirmed(redis))
            if not restoring and await unconfirmed(redis).exists(RESTORING):
                raise RunebusError("a restore into this store hasn't finished; wait, or run it again")
            if not store.redis:
                await follow_data_folder(redis, data)
            if store.archive:
                await require_archive_at(unconfirmed(redis), store.archive)
            return await work(Bus(url, redis, settings or BusSettings(), archive=store.archive, data=data))

    if store.replicas and not store.redis:
        raise RunebusError("--replicas needs --redis: the embedded server has none")
    data = store.data or default_data_folder()
    files = DataFolder(data.expanduser()).store
    is_new = not (store.redis or os.path.exists(files))  # noqa: PTH110  # It never raises.
    with nullcontext(store.redis) if store.redis else embedded_server(data) as url:
        if is_new:
            # Or a mistyped --data would pass for a store in which nothing has happened.
            print(f"Made a new, empty store in {data}", file=sys.stderr)
        replicas = store.replicas if store.redis else 0
        try:
            return uvloop.run(connected(url if replicas is None else with_replicas(url, replicas)))
        except asyncio.CancelledError:
            raise KeyboardInterrupt from None
        except MovedError:
            raise RunebusError(
                f"a key isn't at {without_secrets(url)}: a cluster's URL begins with redis+cluster://"
            ) from None
        except OutOfMemoryError:
            raise RunebusError(
                f"Redis at {without_secrets(url)} is full: run `runebus serve archive`, or raise maxmemory"
            ) from None
        except RedisError as error:
            raise RunebusError(f"Redis at {without_secrets(url)} failed: {error}") from None
