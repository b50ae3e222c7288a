"""A service's kind is open to players as its aggregate's `SeenBy` says."""

from collections.abc import Mapping
from typing import Any

from runebus.bus.budget import GUARD
from runebus.extension.players import OWNER, SeenBy, ViewContext
from runebus.gateway.access.kind import StreamVersion, for_players, not_yours_to_see
from runebus.gateway.clock import now_ms
from runebus.gateway.content import ContentSnapshot, CurrentContent
from runebus.gateway.viewer import Viewer
from runebus_contracts.gateway import Part, Update
from runebus_contracts.messages import Command
from runebus_contracts.players import owner_of, stream_of
from runebus_domain.kernel.aggregate import AggregateDecider


class ServiceKind:
    """An operator may read any of its streams, and sees what its members do."""

    replays_views = False

    def __init__(
        self,
        decider: AggregateDecider[Any],
        seen_by: SeenBy,
        content: CurrentContent,
        hidden: frozenset[str] = frozenset(),
    ) -> None:
        self.decider = decider
        self.commands = for_players(decider.commands.values())
        self.is_owned = seen_by.members is OWNER
        self.players_create = not self.is_owned
        self.readers_change = callable(seen_by.members)
        self._seen_by = seen_by
        self._content = content
        self._hidden = hidden
        # Every subscriber is checked against the same state in turn, so its members are worked out once.
        self._last_members: tuple[object, frozenset[str]] = (object(), frozenset())

    def own(self, viewer: Viewer) -> str | None:
        return stream_of(viewer.actor, self.decider.kind) if self.is_owned and viewer.scopes is None else None

    def may_send(self, viewer: Viewer, stream: str) -> bool:
        return not self.is_owned or owner_of(stream) == viewer.actor

    def may_read(self, viewer: Viewer, stream: str) -> bool:
        return self.may_send(viewer, stream) or self._reads_any(viewer)

    def _reads_any(self, viewer: Viewer) -> bool:
        return viewer.role == "operator" or (viewer.role == "support" and self._seen_by.support)

    def needs_name(self, command: Mapping[str, Any]) -> bool:
        if self._seen_by.needs_name is None:
            return False
        decoded = self.decider.read_command(self.decider.initial, command)
        return isinstance(decoded, Command) and self._seen_by.needs_name(decoded)

    def recipient(self, command: Mapping[str, Any]) -> str | None:
        if self._seen_by.recipient is None:
            return None
        decoded = self.decider.read_command(self.decider.initial, command)
        return self._seen_by.recipient(decoded) if isinstance(decoded, Command) else None

    def audience(self, viewer: Viewer, moment: StreamVersion, include: frozenset[Part]) -> None:
        members = self._seen_by.members
        if not callable(members) or self._reads_any(viewer):
            return
        if self._last_members[0] is not moment.state:
            actors = GUARD.run(moment.stream, moment.version, "members", None, members, moment.state)
            self._last_members = moment.state, frozenset(actors)
        if viewer.actor not in self._last_members[1]:
            raise not_yours_to_see(moment.stream)

    async def content(self, state: Any) -> ContentSnapshot:
        return await self._content.snapshot()

    def show(self, moment: StreamVersion, audience: None, include: frozenset[Part]) -> Update:
        view, redact = self._seen_by.view, self._seen_by.redact
        events: tuple[Any, ...] = ()
        if redact is not None and moment.change is not None:
            events = tuple(shown for shown in map(redact, moment.change.events) if shown is not None)
        seen = None
        if view is not None and "view" in include:
            seen = view(moment.state, ViewContext(moment.stream, now_ms(), moment.content, self._hidden))
        return Update(moment.stream, moment.version, events, moment.at, seen)
