"""The parts of one gateway, which its sockets and its routes share."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, replace

from runebus.analytics.feed import AnalystFeed
from runebus.bus.job import Bus
from runebus.extension.store import Store
from runebus.gateway.access.kind import OpenKind
from runebus.gateway.access.matches import MatchKind
from runebus.gateway.access.offered_matches import OfferedMatchKind
from runebus.gateway.access.services import ServiceKind
from runebus.gateway.accounts.attempts import Attempts
from runebus.gateway.accounts.id_tokens import IdTokens
from runebus.gateway.accounts.logins import Logins
from runebus.gateway.accounts.server_keys import REQUEST_COST, ServerKeys
from runebus.gateway.accounts.suspensions import end_suspensions
from runebus.gateway.clock import following_the_store
from runebus.gateway.content import CurrentContent
from runebus.gateway.rate_limits import RateLimiter
from runebus.gateway.read_turns import ReadTurns
from runebus.gateway.settings import GatewaySettings
from runebus.gateway.socket.presence import Presence
from runebus.gateway.socket.write_batching import WriteBatcher
from runebus.gateway.submit.submitter import Submitter
from runebus.gateway.subscriptions.intro import Intros
from runebus.gateway.subscriptions.live_streams import LiveStreams
from runebus.gateway.subscriptions.loader import StreamLoader
from runebus.gateway.viewer import Viewer
from runebus.host.deployment import GATEWAY, Deployment, find_deployment
from runebus.matches.finding import MatchFinder
from runebus.matches.reader import MatchReader
from runebus.store.connection import once_replicated
from runebus.tasks import cancel_all
from runebus_contracts.match import KIND as MATCH
from runebus_domain.kernel.aggregate import AggregateDecider
from runebus_domain.kernel.game import AnyGame

RECORDS_PER_REQUEST = 100


@dataclass(frozen=True)
class Gateway:
    bus: Bus
    settings: GatewaySettings
    games: Mapping[str, AnyGame]
    deployment: Deployment
    store: Store
    content: CurrentContent
    kinds: Mapping[str, OpenKind]
    logins: Logins
    id_tokens: IdTokens
    server_keys: ServerKeys
    attempts: Attempts
    rates: RateLimiter
    loader: StreamLoader
    live_streams: LiveStreams
    # The logs as analysts get them.
    screened: AnalystFeed
    submitter: Submitter
    turns: ReadTurns
    intros: Intros
    matches: MatchFinder
    presence: Presence
    write_batcher: WriteBatcher
    changes: asyncio.Task[None]

    @property
    def is_healthy(self) -> bool:
        return self.presence.has_store and self.live_streams.is_healthy and not self.changes.done()

    def charge_for_reading(self, viewer: Viewer, records: int) -> None:
        cost = 1 if viewer.scopes is None else REQUEST_COST
        self.rates.charge(viewer.actor, cost * records / RECORDS_PER_REQUEST, done=True)


@asynccontextmanager
async def open_gateway(
    bus: Bus, settings: GatewaySettings, deployment: Deployment | None = None
) -> AsyncIterator[Gateway]:
    """For `deployment`, or all that is installed."""
    deployment = find_deployment() if deployment is None else deployment
    bus = replace(bus, release=deployment.release.of(GATEWAY))
    games, content = dict(deployment.games), CurrentContent(bus.redis, deployment.bundled)
    reader = MatchReader(bus.redis, games)
    kinds: dict[str, OpenKind] = {
        MATCH: OfferedMatchKind(deployment, reader) if deployment.hidden else MatchKind(games, reader)
    }
    for name, aggregate in deployment.aggregates.items():
        if aggregate.players is not None:
            assert isinstance(aggregate.decider, AggregateDecider)
            kinds[name] = ServiceKind(aggregate.decider, aggregate.players, content, deployment.hidden)
    loader, presence = StreamLoader(bus), Presence(bus.redis)
    async with AsyncExitStack() as stack:
        await stack.enter_async_context(following_the_store(bus.redis))
        live_streams = LiveStreams(bus, loader, settings.max_streams)
        stack.push_async_callback(live_streams.close)
        submitter = Submitter(bus, deployment, live_streams, kinds, settings)
        stack.push_async_callback(submitter.close)
        changes = await once_replicated(presence.start)
        stack.push_async_callback(cancel_all, [changes])
        logins = await Logins.open(bus.redis, settings)
        stack.push_async_callback(cancel_all, [asyncio.create_task(end_suspensions(logins.directory))])
        yield Gateway(
            bus=bus,
            settings=settings,
            games=games,
            deployment=deployment,
            store=deployment.store(bus),
            content=content,
            kinds=kinds,
            logins=logins,
            id_tokens=IdTokens(settings.oidc),
            server_keys=ServerKeys(bus.redis),
            attempts=Attempts(bus.redis, settings.signups_per_minute),
            rates=RateLimiter(settings.rate),
            loader=loader,
            live_streams=live_streams,
            screened=AnalystFeed(bus.redis, deployment),
            submitter=submitter,
            turns=ReadTurns(submitter.moves_under_way),
            intros=Intros(bus.redis, games, content, logins.directory),
            matches=MatchFinder(bus.redis),
            presence=presence,
            write_batcher=WriteBatcher(),
            changes=changes,
        )
