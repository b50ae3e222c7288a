"""The one way from a client onto the bus. It stamps the actor, and says "busy" before a backlog can grow."""

import asyncio
import hashlib
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import TypeAlias

import msgspec
from msgspec.structs import replace
from redis.exceptions import RedisError

from runebus.bus.cursor import Cursor
from runebus.bus.duty import Bus
from runebus.bus.present import store_time
from runebus.bus.tasks import cancel_all
from runebus.client import OutcomeUnknown
from runebus.client.line import Line
from runebus.gateway.accounts.directory import Directory
from runebus.gateway.denial import Denied, busy
from runebus.gateway.feeds import Feeds
from runebus.gateway.kinds.kind import Kind
from runebus.gateway.settings import GatewaySettings
from runebus.gateway.sight import locate
from runebus.gateway.viewer import Viewer
from runebus_contracts import matchmaking
from runebus_contracts.envelope import Envelope, read_envelope
from runebus_contracts.errors import Code, Refusal
from runebus_contracts.gateway import GatewayCode, Outcome, Send
from runebus_contracts.gateway_http import Account, CommandRequest
from runebus_contracts.ids import partition_of
from runebus_contracts.keys import PartitionKeys
from runebus_contracts.limits import MAX_COMMAND_BYTES
from runebus_contracts.matchmaking_pairing import KIND as PAIRING
from runebus_contracts.messages import type_name
from runebus_contracts.players import stream_of
from runebus_contracts.record import StoredRecord

Request: TypeAlias = Send | CommandRequest
Answer: TypeAlias = Callable[[Outcome], None]

ACTOR = "service.gateway"
OUTCOME_SECONDS = 10.0
LAG_CHECK_SECONDS = 0.2
# A dropped connection is mended sooner than this, and turns nobody away.
STUCK_SECONDS = 1.0

_encode = msgspec.json.Encoder().encode
_JOIN_QUEUE = type_name(matchmaking.JoinQueue)
_UNKNOWN = Refusal(GatewayCode.OUTCOME_UNKNOWN, "no outcome yet; send the command again under the same id")
_FAILED = Refusal(Code.INTERNAL_ERROR, "the server failed on this command")


class _Backlog:
    """One partition's: our commands that have no outcome, and the age of the oldest that nobody has read."""

    def __init__(self, bus: Bus, stream: str, line: Line[StoredRecord]) -> None:
        keys = PartitionKeys(partition_of(stream))
        self.line = line
        self.pending = 0
        self.check: asyncio.Task[None] | None = None
        self._redis = bus.redis
        self._cursor = Cursor(bus.redis, bus.library, keys.position, keys.commands)
        self._lag = 0.0
        self._next_check = 0.0

    def lag(self) -> float:
        """As last measured: a command never waits for the store's answer."""
        if (now := time.monotonic()) >= self._next_check and (self.check is None or self.check.done()):
            self._next_check = now + LAG_CHECK_SECONDS
            self.check = asyncio.create_task(self._measure())
        return self._lag

    async def _measure(self) -> None:
        with suppress(RedisError):
            oldest = await self._cursor.first_unread()
            waited_ms = (
                0 if oldest is None else await store_time(self._redis) - int(oldest.partition(b"-")[0])
            )
            self._lag = waited_ms / 1000


class Inlet:
    """Outcomes come from the logs, which the gateway reads anyway, so its commands ask for no reply."""

    def __init__(self, bus: Bus, feeds: Feeds, kinds: Mapping[str, Kind], settings: GatewaySettings) -> None:
        self._bus = bus
        self._feeds = feeds
        self._kinds = kinds
        self._settings = settings
        self._accounts = Directory(bus.redis)
        self._backlogs: dict[str, _Backlog] = {}

    async def as_player(self, viewer: Viewer, request: Request, answer: Answer) -> None:
        """Raises `Denied`, or queues the command and later calls `answer`."""
        stream = self._allowed(viewer, request)
        if _joins_ladder(request):
            await self.vouch_for(await self._accounts.get(viewer.actor))
        await self._submit(viewer.actor, stream, request, answer)

    def at_once(self, viewer: Viewer, request: Request, answer: Answer) -> bool:
        """As `as_player`, or False, with nothing done, if the store would have to be asked first."""
        stream = self._allowed(viewer, request)
        if (backlog := self._backlogs.get(stream.rpartition(".")[0])) is None or _joins_ladder(request):
            return False
        self._queue(backlog, viewer.actor, stream, request, answer)
        return True

    async def as_operator(self, viewer: Viewer, request: Request, answer: Answer) -> None:
        """Any command. A kind alone stands for a new stream, whose id is the same in each retry."""
        if viewer.role != "operator":
            raise Denied(Code.FORBIDDEN, "this is for operators")
        stream = request.stream if "." in request.stream else new_stream(request.stream, viewer, request.id)
        if (name := stream.partition(".")[0]) not in (known := (*self._kinds, PAIRING)):
            raise Denied(GatewayCode.NOT_FOUND, f"there is no kind {name}; there are: {', '.join(known)}")
        await self._submit(viewer.operator, stream, request, answer)

    async def vouch_for(self, account: Account) -> None:
        """Tell matchmaking that this is no guest. It may fail: it is said again with each ladder ticket."""
        if not account.guest:
            command = msgspec.to_builtins(matchmaking.ConfirmAccount())
            request = CommandRequest("account-named", stream_of(account.actor, matchmaking.KIND), command)
            with suppress(Denied):
                await self._submit(ACTOR, request.stream, request, lambda outcome: None)

    async def close(self) -> None:
        await cancel_all(backlog.check for backlog in self._backlogs.values() if backlog.check)

    def _allowed(self, viewer: Viewer, request: Request) -> str:
        """The stream that a player's command is for."""
        kind, stream = locate(self._kinds, viewer, request.stream)
        name = request.command.get("type")
        if not isinstance(name, str):
            raise Denied(Code.BAD_COMMAND, "the command needs a `type`, as a string")
        if name not in kind.commands:
            raise Denied(Code.FORBIDDEN, f"players have no command {name[:64]!r} for a {kind.decider.kind}")
        if not kind.may_send(viewer, stream):
            raise Denied(Code.FORBIDDEN, f"{stream} is not yours")
        return stream

    async def _submit(self, actor: str, stream: str, request: Request, answer: Answer) -> None:
        # Not every request came through `decode_bounded`, and the line needs it as its record will have it.
        if isinstance(envelope := read_envelope(_encode(_envelope(actor, stream, request))), Refusal):
            raise Denied(envelope.code, envelope.message)
        request = replace(request, command=envelope.command)
        partition = stream.rpartition(".")[0]
        if (backlog := self._backlogs.get(partition)) is None:
            follower = await self._feeds.follower_of(stream)
            await follower.start()
            backlog = self._backlogs.setdefault(partition, _Backlog(self._bus, stream, follower.line))
        self._queue(backlog, actor, stream, request, answer)

    def _queue(self, backlog: _Backlog, actor: str, stream: str, request: Request, answer: Answer) -> None:
        if backlog.lag() > self._settings.max_lag_seconds or backlog.pending >= self._settings.max_pending:
            raise busy("the server is behind")
        if backlog.line.stuck_seconds > STUCK_SECONDS:
            raise busy("the store is full or away")
        raw = _encode(envelope := _envelope(actor, stream, request))
        if len(raw) > MAX_COMMAND_BYTES:
            raise Denied(
                Code.TOO_LARGE, f"written out in full, the command passes {MAX_COMMAND_BYTES:,} bytes"
            )
        backlog.line.send(envelope, raw, OUTCOME_SECONDS, partial(_settle, backlog, answer))
        backlog.pending += 1


def new_stream(kind: str, viewer: Viewer, command_id: str) -> str:
    """In the viewer's own partition, since the number of partitions may grow between two tries."""
    token = hashlib.blake2b(f"{viewer.actor} {command_id}".encode(), digest_size=10).hexdigest()
    return f"{kind}.{partition_of(viewer.actor).number}.{token}"


def _envelope(actor: str, stream: str, request: Request) -> Envelope:
    return Envelope(request.id, stream, actor, request.command, request.expect)


def _joins_ladder(request: Request) -> bool:
    return request.command["type"] == _JOIN_QUEUE and request.command.get("mode") == "ladder"


def _settle(backlog: _Backlog, answer: Answer, record: StoredRecord | OutcomeUnknown) -> None:
    backlog.pending -= 1
    if not isinstance(record, StoredRecord):
        answer(Outcome(record.id, record.stream, error=_UNKNOWN, retry_after=1.0))
        return
    # A crash's own text could quote a hidden card.
    error = _FAILED if record.error is not None and record.error.code == Code.INTERNAL_ERROR else record.error
    answer(Outcome(record.id, record.stream, record.version, error, record.retry))
