"""Kinds whose readers all see the same, such as a wallet."""

from collections.abc import Awaitable, Callable
from typing import Any

from runebus.gateway.kinds.kind import StreamVersion, for_players
from runebus.gateway.viewer import Viewer
from runebus_contracts.gateway import Part, Update
from runebus_contracts.messages import Event
from runebus_contracts.players import owner_of, stream_of
from runebus_domain.kernel.aggregate import AggregateDecider


class Owned:
    """Its owner sends its `PlayerCommand`s and reads it. An operator may read it as the owner does.

    `view` gets the state, and what `content` gave when the stream was loaded.
    """

    replays_views = False

    def __init__(
        self,
        decider: AggregateDecider[Any],
        redact: Callable[[Event], Event | None],
        view: Callable[[Any, Any], Any],
        *,
        content: Callable[[], Awaitable[Any]] | None = None,
    ) -> None:
        self.decider = decider
        self.commands = for_players(decider.commands.values())
        self._redact = redact
        self._view = view
        self._content = content

    def own(self, viewer: Viewer) -> str | None:
        return stream_of(viewer.actor, self.decider.kind)

    def may_send(self, viewer: Viewer, stream: str) -> bool:
        return owner_of(stream) == viewer.actor

    def may_read(self, viewer: Viewer, stream: str) -> bool:
        return owner_of(stream) == viewer.actor or viewer.role == "operator"

    def audience(self, viewer: Viewer, moment: StreamVersion, include: frozenset[Part]) -> None:
        return None

    async def content(self, state: Any) -> Any:
        return None if self._content is None else await self._content()

    def show(self, moment: StreamVersion, audience: None, include: frozenset[Part]) -> Update:
        change = moment.change
        events = tuple(shown for event in (change.events if change else ()) if (shown := self._redact(event)))
        view = self._view(moment.state, moment.content) if "view" in include else None
        return Update(moment.stream, moment.version, events, moment.at, view)


class Posted(Owned):
    """Nobody owns these: whoever knows a stream's id may read it, and no player commands it."""

    def own(self, viewer: Viewer) -> None:
        return None

    def may_send(self, viewer: Viewer, stream: str) -> bool:
        return False

    def may_read(self, viewer: Viewer, stream: str) -> bool:
        return True
