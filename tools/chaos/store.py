"""The Redis under test: one server, or a primary and its replica that change places in a failover."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path

from redis.asyncio import Redis

from runebus.store.connection import CONNECTION_ERRORS
from tests.support.server import OwnServer
from tools.chaos.relay import Relay

# By default a primary waits 5 s for more replicas before it sends its data to one.
PROMPT_SYNC = ("--repl-diskless-sync-delay", "0")


def admin(server: OwnServer) -> Redis:
    """An operator's connection, which waits for no replica."""
    return Redis.from_url(server.url, socket_timeout=None)


class Store:
    """The replica follows the primary through `link`, which can be stalled."""

    def __init__(self, primary: OwnServer) -> None:
        self.primary = primary
        self.replica: OwnServer | None = None
        self.link = Relay(lambda: [self.primary.port])

    @property
    def following(self) -> tuple[str, ...]:
        return (*PROMPT_SYNC, "--replicaof", "127.0.0.1", str(self.link.port))

    async def replica_is_ready(self) -> None:
        """Until it has the data, and has it on its disk too: once promoted, it may be killed."""
        assert self.replica is not None
        while True:
            with suppress(*CONNECTION_ERRORS):
                async with admin(self.primary) as primary, admin(self.replica) as replica:
                    ours, theirs = await replica.info(), await primary.info("replication")
                if (
                    ours["master_link_status"] == "up"
                    and ours["master_replid"] == theirs["master_replid"]
                    and theirs.get("slave0", {}).get("state") == "online"
                    and not (ours["aof_rewrite_in_progress"] or ours["aof_rewrite_scheduled"])
                ):
                    return
            await asyncio.sleep(0.05)

    async def promote(self) -> OwnServer:
        """New connections go to the replica from here on. Returns the old primary."""
        assert self.replica is not None
        async with admin(self.replica) as replica:
            await replica.replicaof("NO", "ONE")
        self.primary, self.replica = self.replica, self.primary
        self.primary.options, self.replica.options = PROMPT_SYNC, self.following
        return self.replica


@asynccontextmanager
async def running_store(folder: Path, *, replicated: bool) -> AsyncIterator[Store]:
    async with AsyncExitStack() as stack:
        store = Store(stack.enter_context(OwnServer(folder / "redis", *PROMPT_SYNC)))
        if replicated:
            await store.link.start()
            stack.push_async_callback(store.link.close)
            store.replica = stack.enter_context(OwnServer(folder / "redis-2", *store.following))
        yield store
