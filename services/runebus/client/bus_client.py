import asyncio
import itertools
import secrets
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import AsyncExitStack
from types import TracebackType
from typing import Any, Self

import msgspec
from redis.asyncio import Redis

from runebus.bus.partitions import partition_count
from runebus.bus.streams.following import follow_stream
from runebus.bus.streams.reading import read_entries
from runebus.client.errors import InvalidCommand, OutcomeUnknown, Refused
from runebus.client.sender import BusSender
from runebus.errors import RunebusError
from runebus.store.connection import StoreUnavailable, connect, retry_read
from runebus_contracts import match
from runebus_contracts.envelope import Envelope, read_envelope
from runebus_contracts.errors import Code, Refusal
from runebus_contracts.ids import partition_of
from runebus_contracts.messages import Command
from runebus_contracts.record import Record, decode_record

_encode = msgspec.json.Encoder().encode
_RECORD = msgspec.json.Decoder(Record)


class BusClient:
    """Sends commands and follows streams. Use it as `async with BusClient(url) as bus`.

    One client serves any number of tasks, actors and streams at once. `actor` and `timeout` are the defaults
    for `send`.
    """

    def __init__(self, url: str, *, actor: str = "operator.admin", timeout: float = 15.0) -> None:
        self.actor = actor
        self.timeout = timeout
        self._url = url
        self._exit = AsyncExitStack()
        self._connection: Redis | None = None
        self._senders: dict[str, BusSender] = {}
        self._id_prefix = secrets.token_hex(6)
        self._id_numbers = itertools.count(1)

    async def __aenter__(self) -> Self:
        self._connection = await self._exit.enter_async_context(connect(self._url))
        return self

    async def __aexit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        self._connection = None
        self._senders.clear()
        await self._exit.aclose()

    async def send(
        self,
        stream: str,
        command: Command | Mapping[str, Any],
        *,
        actor: str | None = None,
        id: str | None = None,
        expect: int | None = None,
        correlation: str | None = None,
        timeout: float | None = None,
    ) -> Record:
        """Publish a command and wait for its record, which has an `error` if it was refused.

        The command is sent again under the same `id` until an outcome comes, so it is applied at most once.
        For an `id` that was sent before, the record is the first outcome, events included, with `retry` set.
        Raises `OutcomeUnknown` after `timeout` seconds, and `InvalidCommand` for what can't be sent.
        """
        record = await (
            await self.submit(
                stream, command, actor=actor, id=id, expect=expect, correlation=correlation, timeout=timeout
            )
        )
        return await self._first_outcome(record) if record.retry and record.ok else record

    async def submit(
        self,
        stream: str,
        command: Command | Mapping[str, Any],
        *,
        actor: str | None = None,
        id: str | None = None,
        expect: int | None = None,
        correlation: str | None = None,
        timeout: float | None = None,
    ) -> asyncio.Future[Record]:
        """Queue a command as `send` does, and return its future record, in which a retry has no events.

        Commands that are submitted in turn to one partition are published in that order.
        """
        if (sender := self._senders.get(stream.rpartition(".")[0])) is None:
            sender = await self._open_sender(stream)
        if id is None:
            id = f"{self._id_prefix}-{next(self._id_numbers)}"
        body: Any = command if isinstance(command, Command | dict) else dict(command)
        try:
            raw = _encode(
                Envelope(id, stream, actor or self.actor, body, expect, sender.reply_token, correlation)
            )
        except (TypeError, ValueError, RecursionError) as error:
            raise InvalidCommand(Refusal(Code.BAD_JSON, str(error))) from None
        envelope = read_envelope(raw)
        if isinstance(envelope, Refusal):
            raise InvalidCommand(envelope)
        return sender.ask(envelope, raw, self.timeout if timeout is None else timeout)

    async def new_stream(self, kind: str = match.KIND) -> str:
        """A stream id that nobody has used, in a random partition."""
        return f"{kind}.{secrets.randbelow(await self._partition_count())}.{secrets.token_hex(6)}"

    async def create_match(
        self,
        game: str,
        seats: Sequence[str],
        *,
        setup: Mapping[str, Any] | None = None,
        seed: int | str | None = None,
        undo: bool = True,
        turn_seconds: int | None = None,
        bank: match.TimeBank | None = None,
    ) -> str:
        """Start a match and return its stream id. Raises `Refused`."""
        options = None if setup is None else dict(setup)
        return await self._begin(
            match.CreateMatch(
                game, tuple(seats), options, seed, undo=undo, turn_seconds=turn_seconds, bank=bank
            )
        )

    async def fork_match(self, origin: str, at: int, *, seats: Sequence[str] | None = None) -> str:
        """Start an unrated match from `origin` at version `at`, and return its id. Raises `Refused`."""
        return await self._begin(match.ForkMatch(origin, at, None if seats is None else tuple(seats)))

    async def read(self, stream: str, *, after: int = 0, until: int | None = None) -> list[Record]:
        """The stream's records after version `after`, up to and including `until`."""

        async def attempt() -> list[Record]:
            entries = read_entries(self._redis, stream, after, until)
            return [decode_record(fields[b"json"], _RECORD) async for _, fields in entries]

        return await retry_read(attempt, self.timeout)

    async def follow(self, stream: str, *, after: int = 0) -> AsyncIterator[Record]:
        """Each record after version `after`, then each new one. A lost connection causes no gap or repeat."""
        async for _, fields in follow_stream(self._redis, stream, after):
            yield decode_record(fields[b"json"], _RECORD)

    @property
    def _redis(self) -> Redis:
        if self._connection is None:
            raise RunebusError("the client isn't connected: use `async with BusClient(url) as bus`")
        return self._connection

    async def _partition_count(self) -> int:
        return await retry_read(lambda: partition_count(self._redis), self.timeout)

    async def _begin(self, command: Command) -> str:
        record = await self.send(await self.new_stream(), command)
        if record.error is not None:
            raise Refused(record.error)
        return record.stream

    async def _open_sender(self, stream: str) -> BusSender:
        try:
            partition = partition_of(stream)
        except ValueError as error:
            raise InvalidCommand(Refusal(Code.BAD_ENVELOPE, str(error))) from None
        # Nobody would ever answer on a partition that doesn't exist.
        if partition.number and partition.number >= (count := await self._partition_count()):
            raise InvalidCommand(
                Refusal(Code.WRONG_PARTITION, f"{stream}: the last partition is {count - 1}")
            )
        name = str(partition)
        if name not in self._senders:
            self._senders[name] = BusSender(self._redis, partition)
            self._exit.push_async_callback(self._senders[name].close)
        return self._senders[name]

    async def _first_outcome(self, retry: Record) -> Record:
        try:
            first = await self.read(retry.stream, after=retry.version - 1, until=retry.version)
        except StoreUnavailable as error:
            raise OutcomeUnknown(retry.stream, retry.id, str(error)) from None
        return msgspec.structs.replace(first[0], retry=True) if first else retry
