"""The mixed load: matches of every game straight on the bus, and pulls and ladders through the gateway."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from functools import partial
from random import Random
from typing import Any

import msgspec
from msgspec.structs import replace
from redis.asyncio import Redis
from redis.exceptions import RedisError

from runebus.bus.content.store import ContentStore
from runebus.bus.streams.reading import stream_key
from runebus.client import BusClient, Record
from runebus.client.gateway import GatewayClient
from runebus.host.content.loading import load_installed
from runebus.host.games import installed_games
from runebus.matches.finding import MatchFilter, MatchFinder
from runebus.matches.table import Table
from runebus.store.connection import connect
from runebus.store.retries import retry
from runebus.tasks import cancel_all
from runebus.testing.simulation.scenes import scenes_of
from runebus_contracts import keys
from runebus_contracts.envelope import Envelope
from runebus_contracts.gateway import MAX_PAGE
from runebus_contracts.players import stream_of
from runebus_domain import matchmaking
from tools.chaos.players import Player
from tools.chaos.scenes import SCENE_PLAYERS, LiveScene, added_services, scene_services
from tools.chaos.system import PARTITIONS, System, patient
from tools.chaos.told import Told
from tools.deployment import CONTENT, played_deployment

OPERATOR = "operator.chaos"
GAMES = ("army", "elementar", "tcg")
# One entry for each player. The TCG's ladder is the one with stakes, and the army's has a pot in gems.
LADDERS = ("tcg", "tcg", "tcg", "tcg", "army", "army", "elementar", "elementar")
SEATS = ("seat.0", "seat.1")
MOVES_IN_A_MATCH = 40
THINKING_SECONDS = 0.05
# Guests who stay away between visits, so that their streams go to the archive.
VISITORS = 3
VISITED = ("wallet", "album", "profile")
RETURNS = "visits_after_the_archive"
# Around the time that the archiver takes, so that a visit can meet it at work.
AWAY_SECONDS = (3, 8)
COLLECTOR = "player.0.collector"
# By service, the events that its scenes must have been answered with before a storm ends.
SCENES_BRING = {
    "inventory": ("offer_ordered", "bundle_given", "bundle_taken_back"),
    "rewards": ("reward_earned",),
    "payments": ("payment_delivered", "payment_taken_back"),
}


class Load:
    def __init__(self, bus: BusClient, seed: int) -> None:
        self.told = Told()
        self.stop = asyncio.Event()
        self.tasks: list[asyncio.Task[None]] = []
        self.players: list[str] = []
        # More counts that must not be 0 at the end.
        self.required = ["pots_won"]
        self._bus = bus
        self._random = Random(seed)

    async def send(self, stream: str, command: Any, actor: str = OPERATOR) -> Record:
        return await self.told.ask(actor, command, partial(self._bus.send, stream, actor=actor))

    async def until(self, **wanted: int) -> None:
        """Wait until each of these counts has risen by so much."""
        goals = {name: self.told.counts[name] + more for name, more in wanted.items()}

        async def wait() -> None:
            while any(self.told.counts[name] < goal for name, goal in goals.items()):
                for task in (await asyncio.wait(self.tasks, timeout=0.05))[0]:
                    task.result()

        await patient(wait(), f"more {', '.join(wanted)}")

    def keep_doing(self, job: Callable[[], Awaitable[None]]) -> None:
        async def repeat() -> None:
            while not self.stop.is_set():
                await job()

        self.tasks.append(asyncio.create_task(repeat()))

    async def play_a_match(self, game: str, partition: int) -> None:
        """A table in memory plays along, and must agree with each outcome."""
        seed = self._random.randrange(2**48)
        stream, table = f"match.{partition}.{seed:x}", Table(installed_games()[game], seed=seed)
        await self.send(stream, {"type": "create_match", "game": game, "seats": SEATS, "seed": seed})
        while not table.finished:
            seat = table.waiting[0]
            move: Any = table.bot_move(seat)
            if len(table.changes) > MOVES_IN_A_MATCH or self.stop.is_set():
                move = {"type": "resign"}
            elif self._random.random() < 0.1:
                move = {"type": "undo"}
            version, record = len(table.changes), await self.send(stream, move, SEATS[seat])
            table.play(seat, move)
            # A long move goes on in pieces, and the outcome has only the first.
            first = table.changes[version : version + 1]
            events = msgspec.json.encode([event for change in first for event in change.events])
            if (record.version, record.events) != (version + len(first), msgspec.json.decode(events)):
                raise AssertionError(f"{stream}@{record.version} is not what the rules give for {move}")
            await asyncio.sleep(THINKING_SECONDS)
        self.told.counts[f"{game}_matches"] += 1

    async def seat(self, client: GatewayClient, number: int, game: str | None) -> None:
        """Without a game, a player who only shops, and often can't pay."""
        await client.register(f"player{number}", "a password for the chaos run")
        player = Player(client, self.told, Random(self._random.random()), self.stop)
        self.players.append(player.actor)
        wallet = stream_of(player.actor, "wallet")
        await player.send("album", "take_starter_pack")

        async def live() -> None:
            amount = 20_000 if game else 2_000
            await self.send(wallet, {"type": "grant_runes", "amount": amount, "reason": "chaos"})
            await player.shop()
            await (player.climb(game) if game else asyncio.sleep(THINKING_SECONDS * 5))

        self.keep_doing(live)

    async def seat_visitor(self, client: GatewayClient, redis: Redis, *, waits_for_archive: bool) -> None:
        """Each visit is paid for by a grant, and also repeats the grant of the visit before."""
        await client.join_as_guest()
        random = Random(self._random.random())
        player = Player(client, self.told, random, self.stop)
        wallet, grants = stream_of(player.actor, "wallet"), list[str]()
        grant = {"type": "grant_runes", "amount": 5_000, "reason": "chaos"}
        sending = partial(self._bus.send, wallet, actor=OPERATOR)
        await player.send("album", "take_starter_pack")

        async def is_archived() -> bool:
            with suppress(RedisError):
                return not await redis.exists(
                    *(stream_key(stream_of(player.actor, kind)) for kind in VISITED)
                )
            return False

        async def stay_away(seconds: float) -> None:
            with suppress(TimeoutError):
                await asyncio.wait_for(self.stop.wait(), seconds)

        async def visit() -> None:
            grants.append(f"visit-{len(grants)}")
            for id in random.sample(grants[-2:], len(grants[-2:])):
                await self.told.ask(OPERATOR, grant, sending, id)
            await player.shop()
            await player.look_in()
            self.told.counts["visits"] += 1
            self.told.counts[RETURNS] += waits_for_archive and len(grants) > 1
            await stay_away(random.uniform(*AWAY_SECONDS))
            while waits_for_archive and not self.stop.is_set() and not await is_archived():
                await stay_away(0.5)

        self.keep_doing(visit)
        self.tasks.append(asyncio.create_task(player.watch(wallet)))

    async def end_scenes_matches(self, redis: Redis) -> None:
        """A scene doesn't wait long for its match, which may then begin with nobody to play it."""
        finder = MatchFinder(redis)
        for player in SCENE_PLAYERS:
            search = partial(finder.search, MatchFilter(status="running", player=player), None, MAX_PAGE)
            for match in (await retry(search, (RedisError,))).matches:
                await self.send(match.stream, {"type": "abort_match", "reason": "the storm is over"})
                self.told.counts["matches_left_by_scenes"] += 1

    async def open_a_pack_of_items(self) -> None:
        album, cause = stream_of(COLLECTOR, "album"), f"chaos:{self._random.getrandbits(64):x}"
        await self.send(album, {"type": "grant_packs", "banner": "trinkets", "packs": 1, "cause": cause})
        pull = {"type": "pull", "banner": "trinkets", "seed": cause, "unopened": True}
        self.told.counts["item_packs_opened"] += (await self.send(album, pull, COLLECTOR)).ok
        await asyncio.sleep(THINKING_SECONDS * 20)

    def play_scenes(self, service: str, redis: Redis) -> None:
        """An added service gets the ladders' and the shop's players, so that it has results to react to."""
        players = self.players if service in added_services() else SCENE_PLAYERS
        deployment, random = played_deployment(), Random(self._random.random())
        scripts, awaited = scenes_of(deployment)[service].scripts, SCENES_BRING.get(service, ())

        async def send(each: Envelope) -> Record:
            sending = partial(self._bus.send, each.stream, actor=each.actor, expect=each.expect)
            record = await self.told.ask(each.actor, each.command, sending, each.id)
            self.told.counts[f"{service}_commands_accepted"] += record.ok
            self.told.counts.update(event["type"] for event in record.events if event["type"] in awaited)
            return record

        async def play_a_scene() -> None:
            (script,) = random.choices(list(scripts), list(scripts.values()))
            await LiveScene(deployment, random, players, redis, send).play(script)
            await asyncio.sleep(THINKING_SECONDS)

        if scripts:
            self.required += [f"{service}_commands_accepted", *awaited]
            self.keep_doing(play_a_scene)


async def _let_anyone_meet(redis: Redis) -> None:
    """The ladder's own terms would soon keep so few players apart, and void most of their short matches."""
    content = load_installed(matchmaking.NAME, matchmaking.CONTENT, CONTENT)
    queue = replace(content.terms.queue, window=10**6, arena_gap=0)
    ladder = replace(content.terms.ladder, daily_meetings=10**6, min_turns=1, leaver_wait_seconds=0)
    terms = replace(content.terms, queue=queue, ladder=ladder)
    digest = await ContentStore(redis).put(msgspec.json.encode(replace(content, terms=terms)))
    await redis.hset(keys.CURRENT_CONTENT, matchmaking.NAME, digest)


@asynccontextmanager
async def mixed_load(system: System, seed: int) -> AsyncIterator[Load]:
    """It plays for the length of the block. Then every client finishes what it has begun."""
    async with AsyncExitStack() as stack:
        async with connect(system.store.primary.url) as redis:
            await _let_anyone_meet(redis)
        load = Load(await stack.enter_async_context(BusClient(system.relayed_url)), seed)
        clients = [
            await stack.enter_async_context(GatewayClient(system.gateway_url)) for _ in (*LADDERS, None)
        ]
        visitors = [
            await stack.enter_async_context(GatewayClient(system.gateway_url)) for _ in range(VISITORS)
        ]
        reader = await stack.enter_async_context(connect(system.steady_url))
        stack.push_async_callback(cancel_all, load.tasks)
        for number, (client, game) in enumerate(zip(clients, (*LADDERS, None), strict=True)):
            await load.seat(client, number, game)
        for number, client in enumerate(visitors):
            await load.seat_visitor(client, reader, waits_for_archive=number == 0)
        for game in GAMES:
            for partition in range(PARTITIONS):
                load.keep_doing(partial(load.play_a_match, game, partition))
        if system.of("inventory"):
            load.required.append("item_packs_opened")
            load.keep_doing(load.open_a_pack_of_items)
        for service in filter(system.of, scene_services()):
            load.play_scenes(service, reader)
        yield load
        load.stop.set()
        await patient(asyncio.gather(*load.tasks), "the clients to finish")
        await patient(load.end_scenes_matches(reader), "the scenes' matches to end")
