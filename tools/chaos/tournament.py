"""A Swiss tournament of bots under kills. It is checked from the records, and not by its own rules."""

import asyncio
import signal
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import cycle
from pathlib import Path
from random import Random
from typing import Any

from redis.asyncio import Redis
from redis.exceptions import RedisError

from runebus.bus.job import Bus
from runebus.bus.settings import BusSettings
from runebus.client import BusClient
from runebus.errors import RunebusError
from runebus.extension import Record, Store
from runebus.host.deployment import find_deployment
from runebus.operations.audit import audit
from runebus.operations.status import read_status
from runebus.store.connection import connect
from runebus.tasks import cancel_all
from runebus_contracts import tournaments as messages
from runebus_contracts.bundles import Bundle
from runebus_contracts.players import stream_of
from runebus_domain.tournaments.decider import TOURNAMENT
from runebus_domain.tournaments.state import Tournament
from runebus_domain.tournaments.viewer import TournamentReport, report
from tools.chaos.faults import kill_redis
from tools.chaos.report import Report, Violated
from tools.chaos.system import PARTITIONS, PATIENCE_SECONDS, System, patient, running

STREAM = "tournament.0.chaos"
SERVICES = ("tournaments", "matchmaking", "match", "ledger", "inventory")
SETTINGS = {"RUNEBUS_PARTITIONS": PARTITIONS}
MOST_ACCOUNTS = 32
FEE, RAKE, SHARES = 101, 5, (50, 30, 20)
PRIZES = (Bundle({"runes": 1_000}, {"golden_rune": 2}), Bundle(items={"golden_rune": 1}))
# A match of about five moves.
GOAL = 20
LOOK_SECONDS = 0.5
FIGURES = ("tournament_prizes", "runes_in_escrow")


async def tournament(
    folder: Path, seed: int, entrants: int, rounds: int, say: Callable[[str], None]
) -> Report:
    accounts = [f"player.{n % PARTITIONS}.bot{n}" for n in range(min(entrants // 2, MOST_ACCOUNTS))]
    terms = messages.TournamentTerms(
        "race",
        "swiss",
        rounds=rounds,
        max_entrants=entrants,
        bots=entrants - len(accounts),
        bot="random",
        fee=FEE,
        shares=SHARES,
        rake=RAKE,
        prizes=PRIZES,
        setup={"goal": GOAL},
        turn_seconds=3_600,
    )
    async with (
        running(folder, find_deployment().names, settings=SETTINGS) as system,
        connect(url := system.store.primary.url) as redis,
        BusClient(url, timeout=PATIENCE_SECONDS) as client,
    ):
        store = find_deployment().store(Bus(url, redis, BusSettings()))
        if error := (await client.send(STREAM, messages.CreateTournament(terms))).error:
            raise Violated(f"the tournament was refused: {error.message}")
        await asyncio.gather(
            *(client.send(STREAM, messages.JoinTournament(), actor=each) for each in accounts)
        )
        state, kills = await _play_under_kills(system, store, client, Random(seed), say)
        await system.all_ready()
        say("checking the store")
        violations, figures = await _audit(system, redis)
        records = [each async for each in store.records(STREAM)]
        shown = report(STREAM, state)
        violations += _faults_in_rounds(shown, records, entrants, rounds)
        violations += await _faults_in_standings(store, shown)
        violations += await _faults_in_prizes(store, shown, accounts)
    counts = {"entrants": entrants, "rounds": rounds, "boards": sum(map(len, shown.rounds))}
    return Report(violations, {**counts, **{f"kills_of_{name}": n for name, n in kills.items()}, **figures})


async def _play_under_kills(
    system: System, store: Store, client: BusClient, random: Random, say: Callable[[str], None]
) -> tuple[Tournament, Counter[str]]:
    """The tournaments' process is killed as each round ends, and two others while its matches are played."""
    victims, kills = cycle(random.sample([*SERVICES, "redis"], len(SERVICES) + 1)), Counter[str]()
    players: dict[str, asyncio.Task[None]] = {}
    version, changed_at, stage = 0, time.monotonic(), 0

    async def kill(name: str) -> None:
        kills[name] += 1
        if name == "redis":
            await kill_redis(system, random.random())
        else:
            await patient(system.of(name)[0].ready.wait(), f"{name} to start")
            system.of(name)[0].signal(signal.SIGKILL)

    try:
        while True:
            await asyncio.sleep(LOOK_SECONDS)
            if time.monotonic() - changed_at > PATIENCE_SECONDS:
                raise Violated(f"the tournament stood still for {PATIENCE_SECONDS} s")
            try:
                if await store.version(STREAM) == version:
                    continue
                loaded = await store.load(TOURNAMENT, STREAM)
            except (RedisError, RunebusError):
                continue
            state, version, changed_at = loaded.state, loaded.version, time.monotonic()
            assert state is not None
            boards = state.boards(len(state.rounds)) if state.rounds else []
            for board in (each for each in boards if each.match and each.match not in players):
                players[str(board.match)] = asyncio.create_task(
                    _play(client, str(board.match), board.players)
                )
            # Thirds of rounds that are done.
            done = 3 * len(state.rounds) - -(-3 * state.progress.open_boards // max(len(boards), 1))
            for reached in range(stage + 1, done + 1):
                await kill(name := next(victims) if reached % 3 else "tournaments")
                say(f"round {len(state.rounds)}: {state.progress.open_boards} matches left, killed {name}")
            stage = max(stage, done)
            if state.is_over:
                # The prizes are on their way.
                for name in ("ledger", "inventory"):
                    await kill(name)
                return state, kills
    finally:
        await cancel_all(players.values())


async def _play(client: BusClient, match: str, seats: tuple[str, ...]) -> None:
    """The bot of the entrants who are players. Its ids make a move that is sent again only a retry."""
    while any(each.startswith("player.") for each in seats):
        with suppress(RedisError, RunebusError):
            async for record in client.follow(match):
                if record.events[-1]["type"] == "match_finished":
                    return
                if (actor := seats[(record.version - 1) % 2]).startswith("player."):
                    move = {"type": "add", "amount": Random(f"{match} {record.version}").randint(1, 9)}
                    await client.send(match, move, actor=actor, id=f"move-{record.version}")
        await asyncio.sleep(LOOK_SECONDS)


async def _audit(system: System, redis: Redis) -> tuple[list[str], dict[str, int]]:
    async def caught_up() -> None:
        calm = 0
        while calm < 4:
            await asyncio.sleep(LOOK_SECONDS)
            calm = 0 if any(lag.backlog for lag in (await read_status(redis)).jobs) else calm + 1

    await patient(caught_up(), "every service to catch up")
    services = find_deployment().services.values()
    checks = [each() for service in services for each in service.checks]
    found = await audit(redis, find_deployment().deciders, checks=checks, grace_seconds=0, whole_store=True)
    dead = (await read_status(redis)).dead_letters
    return [
        *system.surprises(),
        *(f"{name} has {count} dead letters" for name, count in dead.items()),
        *(f"the audit: {each.where}: {each.cause}" for each in found.differences),
    ], {"log_records": found.log_records, **{name: found.figures[name] for name in FIGURES}}


def _events(records: list[Record], *types: str) -> list[dict[str, Any]]:
    return [event for record in records for event in record.events if event["type"] in types]


def _faults_in_rounds(
    shown: TournamentReport, records: list[Record], entrants: int, rounds: int
) -> Iterator[str]:
    if (paired := [each["round"] for each in _events(records, "round_paired")]) != list(range(1, rounds + 1)):
        yield f"the rounds were paired as {paired}, and the tournament is {shown.status}"
    field = sorted(each.player for each in shown.standings)
    for number, boards in enumerate(shown.rounds, 1):
        if len(set(field)) != entrants or sorted(each for board in boards for each in board.players) != field:
            yield f"round {number} doesn't have each of the {entrants} entrants once"
    groups = [board.players for boards in shown.rounds for board in boards]
    if len(set(map(frozenset, groups))) < len(groups):
        yield "a pair met twice, or somebody had two byes"
    lead = Counter(pair[0] for pair in groups if len(pair) == 2)
    lead.subtract(pair[1] for pair in groups if len(pair) == 2)
    if (worst := max(map(abs, lead.values()), default=0)) > 2:
        yield f"somebody moved first {worst} times more or less than second"


async def _faults_in_standings(store: Store, shown: TournamentReport) -> list[str]:
    faults, points = [], Counter[str]()
    pairs = [board for boards in shown.rounds for board in boards if len(board.players) == 2]
    points.update(board.players[0] for boards in shown.rounds for board in boards if len(board.players) == 1)
    for board in pairs:
        records = [each async for each in store.records(str(board.match))]
        [created], [finished] = _events(records, "match_created"), _events(records, "match_finished")
        points[created["seats"][finished["ranks"].index(1)]] += 1
        if tuple(created["seats"]) != board.players or finished["reason"] != "goal":
            faults.append(f"{board.match} wasn't played to its end by {board.players}")
    if (count := len([each async for each in store.streams("match")])) != len(pairs):
        faults.append(f"{count} matches were made for {len(pairs)} pairs")
    if [each.points for each in shown.standings] != sorted(each.points for each in shown.standings)[::-1]:
        faults.append("the standings aren't in the order of the points")
    wrong = (each for each in shown.standings if each.points != points[each.player])
    return faults + [
        f"{each.player} has {each.points} points, and won {points[each.player]}" for each in wrong
    ]


async def _faults_in_prizes(store: Store, shown: TournamentReport, accounts: list[str]) -> list[str]:
    faults, paid = [], 0
    people = [each for each in shown.standings if each.player in accounts]
    for place, placing in enumerate(people):
        wallet = [each async for each in store.records(stream_of(placing.player, "wallet"))]
        inventory = [each async for each in store.records(stream_of(placing.player, "inventory"))]
        moved = [
            each for each in _events(wallet, "runes_credited", "runes_debited") if STREAM in each["account"]
        ]
        prize = placing.prize.amount + placing.prize.rake if placing.prize else 0
        wanted = [("entry_fee", FEE), *([("prize", prize)] if prize else [])]
        if (found := [(each["purpose"], each["amount"]) for each in moved]) != wanted:
            faults.append(f"{placing.player}'s wallet has {found}, and not {wanted}")
        given = [
            each["bundle"]["items"] for each in _events(inventory, "bundle_given") if each["cause"] == STREAM
        ]
        if given != [each.items for each in PRIZES[place : place + 1]]:
            faults.append(f"{placing.player}, in place {place + 1} among the accounts, was given {given}")
        paid += prize
    if paid != FEE * len(accounts):
        faults.append(f"the fees were {FEE * len(accounts)} runes, and the prizes {paid}")
    return faults
