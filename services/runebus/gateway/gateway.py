"""The parts of one gateway, which its sockets and its routes share."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass

from runebus.analytics.feed import AnalystFeed
from runebus.bus.job import Bus
from runebus.gateway.accounts.attempts import Attempts
from runebus.gateway.accounts.logins import Logins
from runebus.gateway.clock import following_the_store
from runebus.gateway.kinds import open_kinds
from runebus.gateway.kinds.kind import Kind
from runebus.gateway.published import Published
from runebus.gateway.rate_limits import RateLimiter
from runebus.gateway.settings import GatewaySettings
from runebus.gateway.socket.presence import Presence
from runebus.gateway.socket.write_batching import WriteBatcher
from runebus.gateway.submit.submitter import Submitter
from runebus.gateway.subscriptions.live_streams import LiveStreams
from runebus.gateway.subscriptions.loader import StreamLoader
from runebus.gateway.viewer import Viewer
from runebus.host.games import installed_games
from runebus.store.connection import once_replicated
from runebus.tasks import cancel_all
from runebus_domain.kernel.game import AnyGame

RECORDS_PER_REQUEST = 100


@dataclass(frozen=True)
class Gateway:
    bus: Bus
    settings: GatewaySettings
    games: Mapping[str, AnyGame]
    published: Published
    kinds: Mapping[str, Kind]
    logins: Logins
    attempts: Attempts
    rates: RateLimiter
    history: StreamLoader
    feeds: LiveStreams
    # The logs as analysts get them.
    screened: AnalystFeed
    submitter: Submitter
    presence: Presence
    flushes: WriteBatcher
    changes: asyncio.Task[None]

    @property
    def is_healthy(self) -> bool:
        return self.presence.has_store and self.feeds.is_healthy and not self.changes.done()

    def charge_for_reading(self, viewer: Viewer, records: int) -> None:
        self.rates.charge(viewer.actor, records / RECORDS_PER_REQUEST, done=True)


@asynccontextmanager
async def open_gateway(
    bus: Bus, settings: GatewaySettings, games: Mapping[str, AnyGame] | None = None
) -> AsyncIterator[Gateway]:
    """For `games`, or every installed game."""
    games = installed_games() if games is None else games
    published = Published(bus.redis, games)
    kinds, history, presence = open_kinds(bus.redis, games, published), StreamLoader(bus), Presence(bus.redis)
    async with AsyncExitStack() as stack:
        await stack.enter_async_context(following_the_store(bus.redis))
        feeds = LiveStreams(bus.redis, history, settings.max_streams)
        stack.push_async_callback(feeds.close)
        submitter = Submitter(bus, feeds, kinds, settings)
        stack.push_async_callback(submitter.close)
        changes = await once_replicated(presence.start)
        stack.push_async_callback(cancel_all, [changes])
        yield Gateway(
            bus=bus,
            settings=settings,
            games=games,
            published=published,
            kinds=kinds,
            logins=await Logins.open(bus.redis, settings),
            attempts=Attempts(bus.redis, settings.signups_per_minute),
            rates=RateLimiter(settings.rate),
            history=history,
            feeds=feeds,
            screened=AnalystFeed(bus.redis, games),
            submitter=submitter,
            presence=presence,
            flushes=WriteBatcher(),
            changes=changes,
        )
