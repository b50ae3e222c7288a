"""A `Redis` that sends each command to its key's primary, and can wait for that primary's replicas.

redis-py's cluster client is another type with other errors, repeats writes whose answers were lost, and
can't send WAIT on the connection that a read came from.
"""

import asyncio
from collections.abc import Sequence
from time import monotonic
from typing import Any, Protocol, TypeAlias

from redis.asyncio import Redis
from redis.asyncio.client import Pipeline
from redis.exceptions import AskError, ConnectionError, DataError, MovedError, ResponseError, TimeoutError

from runebus.store.topology.cluster import beside
from runebus.store.topology.fence import Fence
from runebus.tasks import cancel_all
from runebus_contracts.archive import PREFIX

Command: TypeAlias = tuple[tuple[Any, ...], dict[str, Any]]

MAX_REDIRECTS = 5

_PREFIXES: dict[type, Any] = {str: PREFIX, bytes: PREFIX.encode()}
# The server ran nothing, and may later. Callers wait these out as they do a lost connection.
_NOT_NOW = {"ASK", "CLUSTERDOWN", "MASTERDOWN", "MOVED", "NOREPLICAS", "READONLY", "TRYAGAIN", "UNBLOCKED"}


class Servers(Protocol):
    def client(self, name: str) -> Redis: ...

    def mark_stale(self) -> None:
        """Keys may have moved."""

    def is_primary(self, name: str) -> bool: ...

    async def owner(self, key: bytes) -> str: ...

    async def primaries(self) -> dict[str, Redis]: ...


class OneServer:
    def __init__(self, client: Redis) -> None:
        self._client = client

    def client(self, name: str) -> Redis:
        return self._client

    def mark_stale(self) -> None:
        """Every key is here."""

    def is_primary(self, name: str) -> bool:
        return True

    async def owner(self, key: bytes) -> str:
        return ""

    async def primaries(self) -> dict[str, Redis]:
        return {"": self._client}


class Fences:
    """A fence for each primary that is used, which watches it from then on."""

    def __init__(self, servers: Servers, asked: int | None) -> None:
        self.asked = asked
        self._servers = servers
        self._watched: dict[str, tuple[Fence, asyncio.Task[None]]] = {}

    def of(self, name: str) -> Fence:
        if name not in self._watched or self._watched[name][1].done():
            fence, pool = Fence(self.asked), self._servers.client(name).connection_pool
            watching = fence.watch(pool, lambda: self._servers.is_primary(name))
            self._watched[name] = fence, asyncio.create_task(watching)
        return self._watched[name][0]

    def shortage(self) -> str:
        return max((fence.shortage for fence, task in self._watched.values() if not task.done()), default="")

    async def close(self) -> None:
        await cancel_all(task for _, task in self._watched.values())


class Routed(Redis):
    """With `fences`, no answer about a key is returned before the replicas have what it tells of."""

    def __init__(self, servers: Servers, fences: Fences | None = None) -> None:
        super().__init__(connection_pool=servers.client("").connection_pool)
        self.servers = servers
        self.response_callbacks = servers.client("").response_callbacks
        self.fences = fences
        self.unconfirmed: Redis = Routed(servers) if fences else self

    async def execute_command(self, *args: Any, **options: Any) -> Any:
        if _key_in(args):
            return (await self.run([(args, options)]))[0]
        if args[0] in ("FUNCTION", "PING", "TIME"):
            return (await self.run([(args, options)]))[0]
        clients: list[Any] = list((await self.servers.primaries()).values())
        if len(clients) > 1 and args[0] not in ("FUNCTION LOAD", "SCRIPT LOAD"):
            raise DataError(f"{args[0]} names no key, so on a cluster it must be sent to each primary")
        sent = (client.execute_command(*args, **options) for client in clients)
        answers = await asyncio.gather(*sent, return_exceptions=True)
        # A primary that is away is given the code when it next misses it.
        for answer in answers:
            if isinstance(answer, ResponseError):
                raise answer
        if not (given := [answer for answer in answers if not isinstance(answer, BaseException)]):
            raise next(iter(answers), ConnectionError("the cluster has no primary"))
        return given[0]

    def pipeline(self, transaction: bool = True, shard_hint: str | None = None) -> Pipeline:
        return _RoutedPipeline(self, transaction)

    async def run(self, commands: Sequence[Command], *, atomic: bool = False) -> list[Any]:
        """One command or one transaction, wherever its slot is by now."""
        name, asking = await self.servers.owner(_key_in(commands[0][0])), False
        for redirects in range(MAX_REDIRECTS + 1):
            try:
                answers = await self._exchange(name, commands, atomic=atomic, asking=asking)
                if not atomic and isinstance(answers[0], ResponseError):
                    raise answers[0]
                break
            except ResponseError as error:
                if error.status_code not in _NOT_NOW:
                    raise
                self.servers.mark_stale()
                if not isinstance(error, AskError) or redirects == MAX_REDIRECTS:
                    raise ConnectionError(f"{error.status_code}: {error}") from None
                name, asking = beside(name, error.host, error.port), not isinstance(error, MovedError)
        return answers

    async def run_each(self, commands: Sequence[Command]) -> list[Any]:
        """One round trip to each primary. The commands for one key keep their order."""
        places: dict[str, list[int]] = {}
        # A new map must not come between two commands for one key.
        owners = {key: await self.servers.owner(key) for key in {_key_in(args) for args, _ in commands}}
        for place, (args, _) in enumerate(commands):
            places.setdefault(owners[_key_in(args)], []).append(place)
        answers: dict[int, Any] = {}
        for name, own in places.items():
            answers.update(zip(own, await self._exchange(name, [commands[at] for at in own]), strict=True))
        for place, answer in answers.items():
            if isinstance(answer, ResponseError) and answer.status_code in _NOT_NOW:
                try:
                    (answers[place],) = await self.run([commands[place]])
                except ResponseError as error:
                    answers[place] = error
        return [answers[place] for place in range(len(commands))]

    async def _exchange(
        self, name: str, commands: Sequence[Command], *, atomic: bool = False, asking: bool = False
    ) -> list[Any]:
        pool = self.servers.client(name).connection_pool
        try:
            connection = await pool.get_connection()  # type: ignore[no-untyped-call]
            try:
                if asking:
                    await connection.send_command("ASKING")
                    await connection.read_response()
                lent: Any = _BorrowedConnection(connection)
                pipeline = Pipeline(lent, self.response_callbacks, atomic, None)
                pipeline.command_stack = [(args, dict(options)) for args, options in commands]
                answers = await pipeline.execute(raise_on_error=False)
                fence = self.fences and self.fences.of(name)
                if fence and monotonic() >= fence.alone_until and (key := _key_told_of(commands, answers)):
                    await fence.confirm(connection, key, asking=asking)
                return answers
            finally:
                await pool.release(connection)
        except (ConnectionError, TimeoutError, asyncio.CancelledError):
            # A caller may give up on a primary that hangs before the socket does.
            self.servers.mark_stale()
            raise


class FencedServer(Routed):
    """One primary. While it has no replicas, commands go straight to redis-py's own client."""

    def __init__(self, client: Redis, fences: Fences) -> None:
        super().__init__(OneServer(client), fences)
        self.unconfirmed = client
        self._fence = fences.of("")
        self._send: Any = client.execute_command

    async def execute_command(self, *args: Any, **options: Any) -> Any:
        if monotonic() >= self._fence.alone_until:
            return await super().execute_command(*args, **options)
        answer = await self._send(*args, **options)
        # A replica may have attached while a read was blocked.
        if monotonic() >= self._fence.alone_until and (key := _key_told_of([(args, options)], [answer])):
            await self.run([(("EXISTS", key), {})])
        return answer

    def pipeline(self, transaction: bool = True, shard_hint: str | None = None) -> Pipeline:
        is_alone = monotonic() < self._fence.alone_until
        return self.unconfirmed.pipeline(transaction) if is_alone else super().pipeline(transaction)


class _RoutedPipeline(Pipeline):
    def __init__(self, client: Routed, transaction: bool) -> None:
        super().__init__(client.connection_pool, client.response_callbacks, transaction, None)
        self._client = client

    async def watch(self, *names: Any) -> Any:  # type: ignore[override]
        """From here on it is an ordinary pipeline on one primary. Read its writes back to confirm them."""
        servers = self._client.servers
        servers.mark_stale()
        self.connection_pool = servers.client(await servers.owner(_key_in(names))).connection_pool
        return await super().watch(*names)

    async def execute(self, raise_on_error: bool = True) -> list[Any]:
        if self.watching or not self.command_stack:
            return await super().execute(raise_on_error)
        commands: Any
        commands, self.command_stack = self.command_stack, []
        client = self._client
        answers = await (
            client.run(commands, atomic=True) if self.is_transaction else client.run_each(commands)
        )
        if raise_on_error:
            self.raise_first_error(commands, answers)
        return answers


class _BorrowedConnection:
    """A pool of one connection, which its lender goes on using afterwards."""

    def __init__(self, connection: Any) -> None:
        self._connection = connection

    async def get_connection(self) -> Any:
        return self._connection

    async def release(self, connection: Any) -> None:
        """The lender does."""


def _key_in(args: Sequence[Any]) -> bytes:
    """The first key, or nothing. Every key has the prefix, and nothing before a command's keys has."""
    if args[0] not in ("SCAN", "KEYS"):
        for word in args:
            if (prefix := _PREFIXES.get(type(word))) and word.startswith(prefix):
                return word if isinstance(word, bytes) else str(word).encode()
    return b""


def _key_told_of(commands: Sequence[Command], answers: Sequence[Any]) -> bytes:
    """A refusal tells of nothing, and nor does a wait for entries in which none came."""
    for (args, _), answer in zip(commands, answers, strict=True):
        if not isinstance(answer, ResponseError) and (answer or args[0] != "XREAD"):
            return _key_in(args)
    return b""
