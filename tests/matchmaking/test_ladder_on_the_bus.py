import asyncio
import random
import sys
from collections import Counter
from contextlib import AsyncExitStack, ExitStack

import pytest

from runebus.bus.partitions import ensure_partitions
from runebus.bus.streams.reading import newest_streams, stream_key
from runebus.features.matchmaking.leaderboards import rebuild
from runebus.features.matchmaking.profiles import profile_stream, read_history
from runebus.features.matchmaking.standings import Placing, read_leaderboard
from runebus_contracts import matchmaking as m
from runebus_contracts.ids import partition_of
from runebus_contracts.matchmaking_keys import leaderboard
from runebus_contracts.matchmaking_pairing import VoidMatch, pairing_of
from tests.archive.archives import sweep_all
from tests.matchmaking.live import ANN, BOB, CAT, DAN
from tests.matchmaking.wager import Declare
from tests.support.processes import until_ready
from tests.support.store import store_on
from tests.support.waiting import eventually

OPERATOR = "operator.eve"


async def duel(live, winner, loser):
    for player in (winner, loser):
        await live.ask(player, m.ConfirmAccount(), actor=OPERATOR)
        await live.ask(player, m.JoinQueue("wager", "ladder"))
    seating = await live.seated(winner)
    await live.client.send(seating.match, Declare(seating.seat), actor=winner)
    for player in (winner, loser):
        await live.finished(player, seating.match)
    return seating.match


async def archived(live, stream):
    async def is_so():
        await sweep_all(live.bus, partition=partition_of(stream))
        return not await live.redis.exists(stream_key(stream))

    await eventually(is_so)


async def board_is(live, expected):
    async def is_so():
        board = await read_leaderboard(store_on(live.redis), "wager")
        return {each.player: (each.rank, each.trophies) for each in board.placings} == expected

    await eventually(is_so)


async def test_the_leaderboard_and_the_history_follow_results_and_voids_and_the_board_can_be_rebuilt(live):
    await live.set_terms(queue={"gather_ms": 0, "window": 10**6})
    matches = [await duel(live, ANN, BOB), await duel(live, CAT, DAN), await duel(live, ANN, DAN)]
    await board_is(live, {ANN: (1, 60), CAT: (2, 30), BOB: (3, 0), DAN: (3, 0)})
    page = await read_leaderboard(store_on(live.redis), "wager", offset=3, limit=1, player=CAT)
    assert (page.players, page.placings[0].rank, page.own) == (4, 3, Placing(2, CAT, 30))

    await live.audit_passes()
    await archived(live, pairing_of(matches[2]))
    assert (await live.client.send(pairing_of(matches[2]), VoidMatch("collusion"))).ok
    after = {ANN: (1, 30), CAT: (1, 30), BOB: (3, 0), DAN: (3, 0)}
    await board_is(live, after)
    first = await read_history(store_on(live.redis), ANN, limit=1)
    second = await read_history(store_on(live.redis), ANN, before=first.next)
    history = [(each.result.match, each.voided) for each in (*first.matches, *second.matches)]
    assert (history, second.next) == ([(matches[2], True), (matches[0], False)], None)

    await live.redis.zadd(leaderboard("wager"), {"player.0.stranger": 99, BOB: 1_000})
    assert await rebuild(store_on(live.redis), ["wager"]) == 4
    await board_is(live, after)


class Crowd:
    """Players who join twice, cancel at random, and finish each match that they get."""

    def __init__(self, live):
        self.live, self.is_playing, self.matches = live, True, set()
        self.players = [f"player.{number % 2}.p{number}" for number in range(12)]

    async def __aenter__(self):
        await ensure_partitions(self.live.redis, 2)
        await self.live.set_terms(queue={"gather_ms": 0, "window": 10**6})
        self.tasks = asyncio.gather(*map(self.play, self.players))
        return self

    async def __aexit__(self, failure, *_):
        self.is_playing = False
        if failure:
            self.tasks.cancel()
        await asyncio.gather(self.tasks, return_exceptions=bool(failure))

    async def play(self, player):
        chance, stream = random.Random(player), profile_stream(player)

        def send(command, to=stream, actor=player):
            return self.live.client.send(to, command, actor=actor, timeout=90)

        await send(m.ConfirmAccount(), actor=OPERATOR)
        while (profile := await self.live.profile(player)).open or profile.playing or self.is_playing:
            for seating in profile.playing.values():
                await send(Declare(seating.seat, loot=100), seating.match)
                self.matches.add(seating.match)
            joins = self.is_playing and not (profile.open or profile.playing)
            if joins:
                await asyncio.gather(*(send(m.JoinQueue("wager", "ladder")) for _ in range(2)))
            await asyncio.sleep(chance.uniform(0.05, 0.3))
            # One chance for each ticket, or on a slow machine none would last until it is claimed.
            if (joins and chance.random() < 0.3) or not self.is_playing:
                await send(m.CancelTicket())

    async def more_matches(self, count):
        wanted = len(self.matches) + count
        await eventually(lambda: len(self.matches) >= wanted or self.tasks.done())

    async def check(self):
        live = self.live
        await live.audit_passes()
        seats = Counter()
        async for match in newest_streams(live.redis, "match"):
            seats.update((await live.client.read(match, until=1))[0].events[0]["seats"])
        for player in self.players:
            results = [
                each.result for each in (await read_history(store_on(live.redis), player, limit=200)).matches
            ]
            wallet = await live.wallet(player)
            assert len({each.match for each in results}) == len(results) == seats[player]
            gained = sum(each.runes + each.loot for each in results)
            assert not wallet.opened or (wallet.balance, wallet.held) == (10_000 + gained, 0)
        assert seats.total() == 2 * len(self.matches)


def process(live, *arguments):
    return until_ready(sys.executable, "-m", "tests.matchmaking.serve", live.bus.url, *arguments)


@pytest.mark.long
async def test_two_matchmakers_that_both_believe_they_are_alone_pair_and_pay_once(idle):
    with process(idle, "matchmaking", "rival"), process(idle, "matchmaking", "rival"):
        async with idle.running("match", "ledger"):
            async with Crowd(idle) as crowd:
                await crowd.more_matches(10)
            await crowd.check()


@pytest.mark.long
async def test_each_service_is_killed_in_the_middle_of_the_sagas_and_each_match_pays_once(idle):
    names = ["matchmaking", "ledger", "match"]
    async with AsyncExitStack() as survivors:
        with ExitStack() as stack:
            victims = [stack.enter_context(process(idle, name)) for name in names]
            async with Crowd(idle) as crowd:
                for name, victim in zip(names, victims, strict=True):
                    await crowd.more_matches(4)
                    victim.kill()
                    await survivors.enter_async_context(idle.running(name))
                await crowd.more_matches(4)
        await crowd.check()
