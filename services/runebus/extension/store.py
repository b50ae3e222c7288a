"""How a service's watches, routes and commands reach the running system."""

from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Iterable, Mapping
from contextlib import asynccontextmanager
from functools import cached_property, partial
from typing import Any, TypeVar

import msgspec
from cachetools import LRUCache

from runebus.bus.budget import GUARD
from runebus.bus.clock import partition_time, store_time
from runebus.bus.content.sources import StoreSources, loading
from runebus.bus.content.store import ContentStore
from runebus.bus.job import Bus
from runebus.bus.observers.observer import address
from runebus.bus.observers.progress import has_heard, has_read
from runebus.bus.online import by_gateway, send_signal
from runebus.bus.process_pool import ProcessPool, seconds_in_call
from runebus.bus.publish import publish_all
from runebus.bus.settings import BusSettings
from runebus.bus.streams import reading
from runebus.bus.streams.folding import Step, replay
from runebus.bus.worker.cache import LoadedAggregate
from runebus.bus.worker.reading import AggregateReader
from runebus.matches.finding import MatchFilter, MatchFinder
from runebus.matches.listing import Summary
from runebus.matches.reader import MatchReader, MatchStep
from runebus.store.connection import connect
from runebus.store.personal import PersonalData
from runebus_contracts import gateway_keys
from runebus_contracts.envelope import Envelope
from runebus_contracts.ids import partition_of
from runebus_contracts.messages import Event
from runebus_contracts.record import Record, StoredRecord, decode_record
from runebus_domain.kernel.decider import Decider, Sources
from runebus_domain.kernel.game import AnyGame
from runebus_domain.kernel.reaction import SendCommand, events_in

E = TypeVar("E", bound=Event)
S = TypeVar("S")
T = TypeVar("T")

_PAGE = 50
_ACCOUNTS_PAGE = 1_000
_MOST_MATCHES_KEPT = 2_000
_RECORD = msgspec.json.Decoder(Record)


class Store:
    """Streams read the same whether they are in Redis or in the archive.

    `redis` is for keys of the service's own. Begin them with `rb:`, and backups take them too.
    """

    def __init__(
        self,
        bus: Bus,
        games: Mapping[str, AnyGame],
        bundled: Mapping[str, bytes],
        hidden: frozenset[str] = frozenset(),
        deployment: Any = None,
    ) -> None:
        # For the public modules that build on this one. A worker process has none.
        self._deployment = deployment
        self.redis = bus.redis
        self.personal = PersonalData(bus.redis)
        self.games = games
        self._bundled = bundled
        # Those of `games` that --games leaves out, of which players should see nothing.
        self.hidden = hidden
        # How many streams' states a process should keep in memory, at the most.
        self.cache_size = bus.settings.cache_size
        self._aggregates = AggregateReader(bus.redis)
        self._sources = StoreSources(bus.redis, ContentStore(bus.redis, bundled))
        self._steps: LRUCache[str, MatchStep] = LRUCache(min(max(self.cache_size, 1), _MOST_MATCHES_KEPT))
        opening = partial(_open_store, bus.url, bus.settings, games, bundled, hidden)
        self._pool = ProcessPool(opening) if bus.has_workers else None

    @cached_property
    def matches(self) -> MatchReader:
        return MatchReader(self.redis, self.games)

    @cached_property
    def _finder(self) -> MatchFinder:
        return MatchFinder(self.redis)

    async def running_match(self, player: str) -> Summary | None:
        """The newest unfinished match, of an offered game, in which the player has a seat."""
        return next(iter(await self.running_matches(player, 1)), None)

    async def running_matches(self, player: str, most: int) -> list[Summary]:
        """The newest of them, however they were made."""
        wanted, found = MatchFilter(status="running", player=player, hidden_games=self.hidden), []
        async for match in self._finder.candidates(wanted, expected=most):
            if wanted.admits(match):
                found.append(match)
                if len(found) == most:
                    break
        return found

    async def online(self, players: Iterable[str]) -> set[str]:
        """Those of the players who have a socket on any gateway."""
        return set().union(*(await by_gateway(self.redis, players)).values())

    async def signal(self, players: Iterable[str], event: Event) -> set[str]:
        """Send an event that is stored nowhere to those of the players who are online, and return them."""
        return await send_signal(self.redis, players, event)

    async def now(self, stream: str | None = None) -> int:
        """In ms since 1970. Given a stream, it is by the clock that stamps that stream's records."""
        if stream is None:
            return await store_time(self.redis)
        return await partition_time(self.redis, partition_of(stream))

    async def load(self, decider: Decider[S], stream: str) -> LoadedAggregate[S]:
        """A stream's `state` and `version`. One that has no record has the initial state, and version 0."""
        return await self._aggregates.load(decider, stream)

    async def version(self, stream: str) -> int:
        return await reading.stream_version(self.redis, stream)

    async def records(self, stream: str, after: int = 0, until: int | None = None) -> AsyncIterator[Record]:
        """The records after version `after`, up to and including `until`. Raises `DamagedStream`."""
        async for _, fields in reading.read_entries(self.redis, stream, after, until):
            after += 1
            try:
                record = decode_record(fields.get(b"json", b""), _RECORD)
            except (ValueError, RecursionError) as error:
                raise reading.DamagedStream(stream, after, error) from None
            yield record

    async def latest(self, stream: str, *types: type[E]) -> E | None:
        """The stream's newest event of one of these types."""
        until = await self.version(stream)
        while until > 0:
            after = max(until - _PAGE, 0)
            page = [record async for record in self.records(stream, after, until)]
            if found := [event for record in page for event in events_in(record, *types)]:
                return found[-1]
            until = after
        return None

    async def still_has(self, record: StoredRecord) -> bool:
        """False if the store has lost a step's record since it was read, as it can in a failover."""
        stream, version = record.stream, record.version
        entries = [entry async for entry in reading.read_entries(self.redis, stream, version - 1, version)]
        return any(reading.read_record(stream, version, entry) == record for entry in entries)

    async def current_step(self, match: str) -> MatchStep:
        """A match as it is now. Of one that it was lately asked for, it folds only the new records."""
        earlier = self._steps.get(match)
        step = (earlier and await self.matches.latest_since(earlier)) or await self.matches.step_at(match)
        self._steps[match] = step
        return step

    def replay(self, decider: Decider[S], stream: str, until: int | None = None) -> AsyncIterator[Step[S]]:
        """Each record, with its `change` and the `state` after it."""
        return replay(self.redis, decider, stream, until)

    def streams(self, kind: str) -> AsyncIterator[str]:
        """Every stream of a kind, the newest first."""
        return reading.newest_streams(self.redis, kind)

    async def named_players(self) -> set[str]:
        """Every player who has an account and is no guest."""
        found: set[str] = set()
        for key in (gateway_keys.NAMES, gateway_keys.EXTERNAL_IDS):
            found |= {actor.decode() async for _, actor in self.redis.hscan_iter(key, count=_ACCOUNTS_PAGE)}
        return found

    async def erased_players(self) -> set[str]:
        """Their streams stay, but nobody is left to give anything to."""
        erased = self.redis.sscan_iter(gateway_keys.ERASED, count=_ACCOUNTS_PAGE)
        return {actor.decode() async for actor in erased}

    @property
    def kinds(self) -> Collection[str]:
        """The deployment's. A worker process doesn't know them."""
        return self._deployment.aggregates.keys() if self._deployment else ()

    async def has_read(self, name: str, kind: str, until: int) -> bool:
        """Whether the reactors and watches of this name have dealt with all of a kind from before a time."""
        return await has_read(self.redis, name, kind, until)

    async def has_heard_accounts(self, service: str, until: int) -> bool:
        """The same for the announcements that a service's `accounts` answers."""
        return await has_heard(self.redis, service, until)

    def has_content(self, name: str) -> bool:
        """It is false for the content of a service that the deployment leaves out."""
        return name in self._bundled

    async def with_content(self, read: Callable[[Sources], T]) -> T:
        """Call `read` with the content that is in force. It may be called again, so it must be pure."""
        self._sources.forget()
        return await loading(partial(read, self._sources))

    def within_budget(self, record: StoredRecord, label: str, work: Callable[[], T]) -> T:
        """Run a game's code under the limits of a decision. A failure names `record` and `label`."""
        return GUARD.run(record.stream, record.version, label, None, work)

    def steps(self, count: int) -> Iterable[int]:
        """Within `within_budget`, a `range` in which each step has a whole budget: a bot's `steps`."""
        return GUARD.steps(count)

    async def in_worker(self, sort: str, work: Callable[..., Awaitable[T]], *args: Any) -> T:
        """`await work(store, *args)` in a worker process, which has a `Store` of its own.

        `work` is a module's own function, and may be run again. Calls of one `sort` take about as long, and
        a slow sort holds up no quick one. Raises `StoreUnavailable`, or a `GameFault` for any other failure.
        """
        return await (work(self, *args) if self._pool is None else self._pool.run(sort, work, *args))

    def seconds_in_worker(self) -> float:
        """The processor time that the present `work` has taken. On the simulated bus it is always 0."""
        return seconds_in_call()

    async def answer(self, name: str, cause: Record, commands: Iterable[SendCommand]) -> None:
        """Publish as the reactor `name` would, so that answering the same record again is harmless."""
        await publish_all(self.redis, address(name, cause, commands))

    async def answer_all(self, name: str, answers: Iterable[tuple[Record, Iterable[SendCommand]]]) -> None:
        """As `answer`, for many records in one write."""
        await publish_all(
            self.redis, [each for cause, sends in answers for each in address(name, cause, sends)]
        )

    async def publish(self, envelopes: Iterable[Envelope]) -> None:
        """It doesn't wait for the outcomes."""
        addressed = [(partition_of(each.stream), msgspec.json.encode(each)) for each in envelopes]
        await publish_all(self.redis, addressed)


@asynccontextmanager
async def _open_store(
    url: str,
    settings: BusSettings,
    games: Mapping[str, AnyGame],
    bundled: Mapping[str, bytes],
    hidden: frozenset[str],
) -> AsyncIterator[Store]:
    async with connect(url) as redis:
        yield Store(Bus(url, redis, settings, has_workers=False), games, bundled, hidden)
