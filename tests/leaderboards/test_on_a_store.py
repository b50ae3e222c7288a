"""A real kill, and what pages, commands and analysts read."""

import asyncio
import json
from functools import partial

import msgspec
import pytest

from runebus.bus.content.store import ContentStore
from runebus.bus.job import Bus
from runebus.bus.settings import BusSettings
from runebus.extension import events_in
from runebus.features.leaderboards import ranks
from runebus.features.leaderboards.reading import read_board
from runebus.features.matchmaking.profiles import profile_view
from runebus.features.matchmaking.standings import read_leaderboard
from runebus.host.deployment import find_deployment
from runebus.host.jobs import jobs_of
from runebus.host.running import hosting
from runebus_contracts import keys, ledger, match, matchmaking, social
from runebus_contracts import leaderboards as m
from runebus_contracts import matchmaking_pairing as pairings
from runebus_contracts.players import stream_of
from runebus_domain.games.race import Add
from runebus_domain.leaderboards.decider import BOARD
from runebus_domain.matchmaking import PROFILE
from tests.leaderboards.arena import ADA, ANN, BOB, CAT, DAN, REWARDS, content_of, time_of
from tests.support.processes import RUNEBUS, runebus, until_ready
from tests.support.waiting import eventually

HALF = "reset = { keep_percent = 50 }"


class Live:
    def __init__(self, url, redis, client):
        self.bus, self.client, self.deployment = Bus(url, redis, BusSettings()), client, find_deployment()
        self.store = self.deployment.store(self.bus)

    def serving(self, *names):
        services = self.deployment.services
        return hosting(
            self.bus, [job for name in names for job in jobs_of(services[name], self.bus, self.deployment)]
        )

    async def publish(self, **files):
        digest = await ContentStore(self.store.redis, {}).put(msgspec.json.encode(content_of(**files)))
        await self.store.redis.hset(keys.CURRENT_CONTENT, "leaderboards", digest)

    async def until(self, decider, stream, holds):
        async def look():
            return holds((await self.store.load(decider, stream)).state)

        return await eventually(look)

    async def events(self, stream, *types):
        return [each async for record in self.store.records(stream) for each in events_in(record, *types)]

    async def begin(self, *players):
        for each in players:
            await self.client.send(
                stream_of(each, "profile"), matchmaking.JoinQueue("race", "ladder"), actor=each
            )
        ((stream, seating),) = (
            await self.until(PROFILE, stream_of(players[0], "profile"), lambda each: each.playing)
        ).items()
        for seat in (0, 1, 0, 1):
            assert (await self.client.send(stream, Add(1), actor=seating.seats[seat])).ok
        return stream

    async def end(self, stream, winner, loser):
        assert (await self.client.send(stream, match.Resign(), actor=loser)).ok
        for each in (winner, loser):
            await self.until(PROFILE, stream_of(each, "profile"), lambda profile: stream in profile.recent)

    async def paid(self, player):
        credits = await self.events(stream_of(player, "wallet"), ledger.RunesCredited)
        return sorted(each.amount for each in credits if each.purpose == m.PURPOSE)

    async def shows(self, board, wanted, **options):
        async def look():
            page = await read_board(self.store, board, **options)
            return [(each.rank, each.player, each.score) for each in page.places] == wanted

        await eventually(look)


@pytest.fixture
def live(url, redis, client):
    return Live(url, redis, client)


async def test_seasons_that_end_while_the_service_is_down_killed_and_in_mid_match_pay_each_reward_once(
    live, url
):
    starts = [await live.store.now() // 1000 * 1000 - 60_000]

    async def schedule():
        then = ", ".join(f"{{ starts = {time_of(at)} }}" for at in starts[1:])
        more = f"then = [{then}]" if then else 'every = "year"'
        await live.publish(seasons=f"[race]\nstarts = {time_of(starts[0])}\n{more}\n{HALF}\n{REWARDS}")

    async def end_season_in(seconds):
        starts.append((await live.store.now() // 1000 + seconds) * 1000)
        await schedule()

    async def has_ended():
        return await live.store.now() > starts[-1]

    async with live.serving("match", "matchmaking", "ledger", "inventory"):
        await schedule()
        await live.end(await live.begin(ANN, BOB), ANN, BOB)
        await end_season_in(1)
        await eventually(has_ended)
        await live.end(await live.begin(BOB, CAT), BOB, CAT)
        under_way = await live.begin(ANN, BOB)
        first, second = m.period_stream("ladder-race", starts[0]), m.period_stream("ladder-race", starts[1])
        await end_season_in(4)

        command = (*RUNEBUS, "serve", "leaderboards", "--redis", url)
        process = until_ready(*command)
        await asyncio.to_thread(process.__enter__)
        try:
            await live.until(BOARD, first, lambda period: period.status in ("closed", "paid"))
        finally:
            process.__exit__(None, None, None)
        await eventually(has_ended)
        await live.end(under_way, ANN, BOB)

        async with live.serving("leaderboards"):
            await live.until(BOARD, second, lambda period: period.status == "paid")

            async def are_paid():
                return [await live.paid(each) for each in (ANN, BOB, CAT)] == [[100], [7, 100], [7]]

            await eventually(are_paid)
            await live.shows("ladder-race", [(1, ANN, 30), (2, BOB, 0)], starts=starts[0])
            await live.shows("ladder-race", [(1, ANN, 37), (2, BOB, 0)])
    assert [each.trophies for each in (await read_leaderboard(live.store, "race")).placings] == [37, 0]
    report = json.loads((await asyncio.to_thread(runebus, "audit", "--json", "--redis", url)).stdout)
    assert '"board_prizes": 4' in json.dumps(report)

    await end_season_in(1)
    await eventually(has_ended)
    assert (await profile_view(live.store, ANN)).standings["race"].trophies == 18
    assert (await read_leaderboard(live.store, "race")).players == 0


async def test_a_void_reaches_a_removed_board_that_never_ends(live):
    wins = 'event = "match_finished"\ncredit = "winner"\nscore = "sum"\nmin_moves = 2'
    await live.publish(boards=f'[wins]\nname = "N"\ntext = "T"\n{wins}')
    async with live.serving("match", "matchmaking", "ledger", "inventory", "leaderboards"):
        await live.end(played := await live.begin(ANN, BOB), ANN, BOB)
        await live.shows("wins", [(1, ANN, 1)])
        await live.publish(boards="")
        assert (
            await live.client.send(pairings.pairing_of(played), pairings.VoidMatch("cheating"), actor=ADA)
        ).ok
        removed = await eventually(lambda: live.events(m.period_stream("wins", 0), m.ScoresRemoved))
    assert removed == [m.ScoresRemoved(played)]


async def test_pages_commands_and_tables_agree_through_voids_suspensions_and_repeats(live, url):
    common = 'name = "N"\ntext = "T"\nkind = "wallet"\nevent = "runes_debited"\nvalue = "amount"'
    ways = {"sum": 'score = "sum"', "low": 'score = "best"\norder = "lowest"', "last": 'score = "latest"'}
    await live.publish(boards="\n".join(f"[{id}]\n{common}\n{text}" for id, text in ways.items()))
    big = m.MAX_SCORE
    steps = [
        m.AddScores("a", 5, {ANN: 3, BOB: big, CAT: 4, DAN: 1}),
        m.AddScores("b", 2, {ANN: 4, BOB: 7, CAT: 3}),
        m.AddScores("void", 9, {ANN: -50, "player.0.eve": 2}),
        m.RemoveScores("void"),
        m.AddScores("c", 3, {ANN: 0}),
    ]
    async with live.serving("leaderboards", "social"):
        await live.client.send(m.PLAYERS, m.SetBarred(DAN, True), actor=ADA)
        for id in ways:
            for step in steps:
                assert (await live.client.send(m.period_stream(id, 0), step, actor=ADA)).ok
        await live.shows("sum", [(1, BOB, big + 7), (2, CAT, 7), (2, ANN, 7)])
        await live.client.send(m.PLAYERS, m.SetBarred(DAN, False), actor=ADA)
        await live.client.send(m.PLAYERS, m.SetBarred(BOB, True), actor=ADA)
        await live.shows("low", [(1, ANN, 0), (2, DAN, 1), (3, CAT, 3)])
        for player, other in ((ANN, CAT), (CAT, ANN)):
            await live.client.send(stream_of(player, "social"), social.AddFriend(other), actor=player)
        await eventually(lambda: live.events("social.0.ann", social.FriendAdded))

    # As a process that was paused would.
    for stream in (m.period_stream("sum", 0), m.PLAYERS):
        await ranks.Ranks(live.store).on_records([each async for each in live.store.records(stream, until=1)])
    await live.shows("sum", [(1, CAT, 7), (1, ANN, 7), (3, DAN, 1)])
    await live.shows("last", [(1, CAT, 4), (2, ANN, 3), (3, DAN, 1)])
    await live.shows("last", [(2, ANN, 3), (3, DAN, 1)], player=DAN, around=True, limit=2)

    show = partial(asyncio.to_thread, runebus, "boards", "show", "low", "--player", ANN, "--redis", url)
    places = json.loads((await show("--friends", "--json")).stdout)["places"]
    assert [(each["rank"], each["player"]) for each in places] == [(1, ANN), (3, CAT)]
    assert f"{ANN} is 1 of 3, with 0." in (await show()).stdout

    query = "SELECT board, list([rank, score] ORDER BY rank) AS r FROM board_ranks GROUP BY board"
    rows = json.loads((await asyncio.to_thread(runebus, "sql", query, "--json", "--redis", url)).stdout)
    assert {each["board"]: each["r"] for each in rows} == {
        "sum": [[1, 7], [1, 7], [3, 1]],
        "low": [[1, 0], [2, 1], [3, 3]],
        "last": [[1, 4], [2, 3], [3, 1]],
    }


async def test_only_the_last_periods_are_kept_for_players(live):
    async with live.serving("leaderboards"):
        for number in (1, 2, 3):
            terms = m.PeriodTerms("old", "Old", number, number * 1000, number * 1000 + 1000, "sum", keep=2)
            await live.client.send(m.period_stream("old", terms.starts), m.OpenPeriod(terms), actor=ADA)

        async def has_two():
            return [
                (each.terms.number, each.final) for each in await ranks.read_periods(live.store, "old")
            ] == [(3, True), (2, True)]

        await eventually(has_two)
