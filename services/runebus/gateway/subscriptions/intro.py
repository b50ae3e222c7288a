"""What a match's page needs besides its updates, so that opening it takes one message and no request."""

import asyncio
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any, cast

from cachetools import LRUCache
from msgspec import Raw
from redis.asyncio import Redis

from runebus.bus.budget import GUARD
from runebus.bus.streams.folding import events_of
from runebus.bus.streams.reading import read_pages
from runebus.gateway.access.kind import StreamVersion
from runebus.gateway.accounts.directory import Directory
from runebus.gateway.content import CurrentContent
from runebus.gateway.socket.outbox import as_text
from runebus.gateway.subscriptions.visibility import FROM_EVENTS, Visibility
from runebus.gateway.viewer import Viewer
from runebus_contracts.gateway import VERSIONS_IN_INTRO, MatchIntro
from runebus_domain.kernel.decider import Change
from runebus_domain.kernel.game import AnyGame
from runebus_domain.kernel.versions import game_of

MOST_KEPT = 256


@dataclass
class _Story:
    """How a match came to one state: its latest events, and each audience's sentences for them."""

    state: Any
    reading: asyncio.Lock = field(default_factory=asyncio.Lock)
    change: Change | None = None
    narrations: dict[Hashable, Raw] = field(default_factory=dict)


class Intros:
    def __init__(
        self, redis: Redis, games: Mapping[str, AnyGame], content: CurrentContent, directory: Directory
    ) -> None:
        self._redis = redis
        self._games = games
        self._content = content
        self._directory = directory
        self._stories: LRUCache[str, _Story] = LRUCache(MOST_KEPT)

    async def intro(self, viewer: Viewer, visibility: Visibility, present: StreamVersion) -> MatchIntro:
        created = present.state.created
        narration = await self._narration(visibility, present)
        players = [actor for actor in created.seats if actor.startswith("player.")]
        return MatchIntro(
            names=await self._directory.names(players, suspended=viewer.role == "operator"),
            content=created.content and Raw(await self._content.blob(created.content)),
            undo=bool(game_of(self._games, created).undo.reversible),
            narration=cast(Any, narration),
        )

    async def _narration(self, visibility: Visibility, present: StreamVersion) -> Raw:
        stream, audience = present.stream, visibility.audience
        # The very object, since after a rollback the same version may be another state.
        if (story := self._stories.get(stream)) is None or story.state is not present.state:
            story = self._stories[stream] = _Story(present.state)
        if story.change is None:
            async with story.reading:
                story.change = story.change or await self._latest(visibility, present)
        if audience not in story.narrations:
            moment = StreamVersion(stream, present.version, present.state, present.content, story.change)
            show, arguments = visibility.kind.show, (moment, audience, FROM_EVENTS)
            update = GUARD.run(stream, present.version, "intro", audience, show, *arguments)
            story.narrations[audience] = Raw(as_text(update.narration))
        return story.narrations[audience]

    async def _latest(self, visibility: Visibility, present: StreamVersion) -> Change:
        """As one change, which takes one call into the game to tell, and not one for each version."""
        stream, after = present.stream, max(present.version - VERSIONS_IN_INTRO, 0)
        pages = read_pages(self._redis, stream, after, present.version)
        entries = [entry async for page in pages for entry in page]
        arguments = visibility.kind.decider, present.state, stream, after, entries
        events = GUARD.run(stream, present.version, "read", after, events_of, *arguments)
        return Change(present.version, "", 0, events)
