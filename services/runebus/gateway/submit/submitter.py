"""The one way from a client onto the bus. It stamps the actor, and says "busy" before a backlog can grow."""

import hashlib
from collections.abc import Mapping
from contextlib import suppress
from typing import TypeAlias

import msgspec
from msgspec.structs import replace

from runebus.bus.job import Bus
from runebus.gateway.access.kind import OpenKind
from runebus.gateway.accounts.directory import Directory
from runebus.gateway.accounts.players import is_erased, player_exists, require_recipient
from runebus.gateway.denial import Denied, Outdated
from runebus.gateway.settings import GatewaySettings
from runebus.gateway.submit.backlog import Backlog
from runebus.gateway.submit.hidden_games import HiddenGames
from runebus.gateway.submit.naming import naming_commands
from runebus.gateway.submit.sender import Answer
from runebus.gateway.subscriptions.live_streams import LiveStreams
from runebus.gateway.subscriptions.visibility import kind_of, stream_at
from runebus.gateway.viewer import Viewer
from runebus.host.deployment import Deployment
from runebus.tasks import cancel_all
from runebus_contracts.envelope import Envelope, read_envelope
from runebus_contracts.errors import Code, Refusal
from runebus_contracts.gateway import GatewayCode, Send
from runebus_contracts.gateway_http import CommandRequest
from runebus_contracts.ids import partition_of
from runebus_contracts.limits import MAX_COMMAND_BYTES
from runebus_contracts.match import KIND as MATCH
from runebus_contracts.players import owner_of

Request: TypeAlias = Send | CommandRequest

OUTCOME_SECONDS = 10.0

_MATCHES = f"{MATCH}."
_encode = msgspec.json.Encoder().encode


class _UnknownCommand(Denied):
    def __init__(self, kind: str, name: str) -> None:
        super().__init__(Code.FORBIDDEN, f"players have no command {name[:64]!r} for a {kind}")
        self.kind = kind


class Submitter:
    """Outcomes come from the feeds, which the gateway reads anyway, so its commands ask for no reply."""

    def __init__(
        self,
        bus: Bus,
        deployment: Deployment,
        live_streams: LiveStreams,
        kinds: Mapping[str, OpenKind],
        settings: GatewaySettings,
    ) -> None:
        self._bus = bus
        self._deployment = deployment
        self._live_streams = live_streams
        self._kinds = kinds
        self._settings = settings
        self._accounts = Directory(bus.redis)
        self._hidden_games = HiddenGames(bus, deployment)
        self._backlogs: dict[str, Backlog] = {}

    def moves_under_way(self) -> int:
        return sum(
            each.sender.unanswered for name, each in self._backlogs.items() if name.startswith(_MATCHES)
        )

    async def as_player(self, viewer: Viewer, request: Request, answer: Answer) -> None:
        """Raises `Denied`, or queues the command and later calls `answer`."""
        try:
            kind, stream = self._allowed(viewer, request)
        except _UnknownCommand as unknown:
            survey = await self._bus.release.survey(self._bus.redis)
            if survey.newer_is_running(unknown.kind):
                raise Outdated(has_successor=survey.has_successor()) from None
            raise
        if kind.needs_name(request.command):
            await self._announce_name(viewer.actor, stream)
        if (recipient := kind.recipient(request.command)) is not None:
            await self._require_present(recipient)
        await self._submit(viewer.actor, stream, request, answer)

    def at_once(self, viewer: Viewer, request: Request, answer: Answer) -> bool:
        """As `as_player`, or False, with nothing done, if the store would have to be asked first."""
        try:
            kind, stream = self._allowed(viewer, request)
        except _UnknownCommand:
            return False
        backlog = self._backlogs.get(stream.rpartition(".")[0])
        if (
            backlog is None
            or kind.needs_name(request.command)
            or kind.recipient(request.command)
            or self._hidden_games.concern(stream, request.command)
        ):
            return False
        self._queue(backlog, viewer.actor, stream, request, answer)
        return True

    async def as_operator(self, viewer: Viewer, request: Request, answer: Answer) -> None:
        """Any command. A kind alone stands for a new stream, whose id is the same in each retry."""
        if viewer.role != "operator":
            raise Denied(Code.FORBIDDEN, "this is for operators")
        stream = request.stream if "." in request.stream else new_stream(request.stream, viewer, request.id)
        if (name := stream.partition(".")[0]) not in (known := self._deployment.aggregates):
            raise Denied(GatewayCode.NOT_FOUND, f"there is no kind {name}; there are: {', '.join(known)}")
        kind, command = self._kinds.get(name), str(request.command.get("type"))
        # A studio's own player may begin with a command of their own, or by being named.
        is_owned = name in self._deployment.owned_kinds
        if kind and is_owned and command not in (*kind.commands, *self._naming_types(stream)):
            await self._live_streams.follower_of(stream)
            await require_recipient(self._bus.redis, self._deployment.owned_kinds, owner_of(stream), command)
        await self._submit(viewer.operator, stream, request, answer)

    async def as_service(self, service: str, request: Request, answer: Answer) -> None:
        """For a route that has checked its caller in a way of its own."""
        await self._submit(f"service.{service}", request.stream, request, answer)

    async def _require_present(self, player: str) -> None:
        """Or a player could make streams for any id, in partitions that no worker reads."""
        redis = self._bus.redis
        if await is_erased(redis, player) or not await player_exists(
            redis, self._deployment.owned_kinds, player
        ):
            raise Denied(GatewayCode.NOT_FOUND, "there is no such player")

    async def _announce_name(self, player: str, stream: str) -> None:
        """A command that closely follows a sign-up must not overtake the announcement of the name."""
        seen_by = self._deployment.aggregates[stream.partition(".")[0]].players
        if not (await self._accounts.get(player)).guest:
            for sender, request in naming_commands(self._deployment, player, stream):
                with suppress(Denied):
                    await self._submit(sender, stream, request, lambda outcome: None)
        elif seen_by is not None and seen_by.refuses_guests:
            raise Denied(Code.FORBIDDEN, "this needs a named account, and you are a guest")

    def _naming_types(self, stream: str) -> list[str]:
        sent = naming_commands(self._deployment, owner_of(stream), stream)
        return [request.command["type"] for _, request in sent]

    async def close(self) -> None:
        await cancel_all(backlog.check for backlog in self._backlogs.values() if backlog.check)

    def _allowed(self, viewer: Viewer, request: Request) -> tuple[OpenKind, str]:
        """The kind and the stream that a player's command is for."""
        kind = kind_of(self._kinds, request.stream)
        if kind.players_create and "." not in request.stream:
            stream = new_stream(request.stream, viewer, request.id)
        else:
            stream = stream_at(kind, viewer, request.stream)
        name = request.command.get("type")
        if not isinstance(name, str):
            raise Denied(Code.BAD_COMMAND, "the command needs a `type`, as a string")
        if name not in kind.commands:
            raise _UnknownCommand(kind.decider.kind, name)
        if not kind.may_send(viewer, stream):
            raise Denied(Code.FORBIDDEN, f"{stream} is not yours")
        return kind, stream

    async def _submit(self, actor: str, stream: str, request: Request, answer: Answer) -> None:
        # Not every request came through `decode_bounded`, and the sender needs it as its record will have it.
        raw = _encode(_envelope(actor, stream, request))
        if isinstance(envelope := read_envelope(raw), Refusal):
            raise Denied(envelope.code, envelope.message)
        request = replace(request, command=envelope.command)
        partition = stream.rpartition(".")[0]
        if (backlog := self._backlogs.get(partition)) is None:
            follower = await self._live_streams.follower_of(stream)
            backlog = self._backlogs.setdefault(
                partition, Backlog(self._bus, stream, follower.sender, self._settings)
            )
        await self._hidden_games.check(stream, request.command)
        self._queue(backlog, actor, stream, request, answer)

    def _queue(self, backlog: Backlog, actor: str, stream: str, request: Request, answer: Answer) -> None:
        backlog.check_room()
        raw = _encode(envelope := _envelope(actor, stream, request))
        if len(raw) > MAX_COMMAND_BYTES:
            raise Denied(
                Code.TOO_LARGE, f"written out in full, the command passes {MAX_COMMAND_BYTES:,} bytes"
            )
        backlog.sender.send(envelope, raw, OUTCOME_SECONDS, answer)


def new_stream(kind: str, viewer: Viewer, command_id: str) -> str:
    """In the viewer's own partition, since the number of partitions may grow between two tries."""
    token = hashlib.blake2b(f"{viewer.actor} {command_id}".encode(), digest_size=10).hexdigest()
    return f"{kind}.{partition_of(viewer.actor).number}.{token}"


def _envelope(actor: str, stream: str, request: Request) -> Envelope:
    return Envelope(request.id, stream, actor, request.command, request.expect)
