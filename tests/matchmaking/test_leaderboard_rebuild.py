"""A reader gets the whole old leaderboard or the whole new one."""

import pytest

from runebus.errors import RunebusError
from runebus.extension import Store
from runebus.features.matchmaking.leaderboards import rebuild
from runebus.features.matchmaking.standings import BoardNotBuilt, read_leaderboard
from runebus_contracts.matchmaking_keys import leaderboard, leaderboard_versions
from tests.matchmaking.live import ANN, BOB, CAT, DAN
from tests.matchmaking.test_ladder_on_the_bus import board_is, duel
from tests.support.store import store_on

STRANGER = "player.0.stranger"
RIGHT = {ANN: 30, BOB: 0}


@pytest.fixture
async def played(live):
    await live.set_terms(queue={"gather_ms": 0, "window": 10**6})
    await duel(live, ANN, BOB)
    await board_is(live, {ANN: (1, 30), BOB: (2, 0)})
    return live


async def trophies(redis):
    return {
        each.player: each.trophies for each in (await read_leaderboard(store_on(redis), "wager")).placings
    }


def after_each_profile_is_read(monkeypatch, act):
    load = Store.load

    async def load_then_act(*arguments):
        profile = await load(*arguments)
        await act()
        return profile

    monkeypatch.setattr(Store, "load", load_then_act)


async def test_the_old_board_is_read_until_the_new_one_is_whole(played, redis, monkeypatch):
    await redis.zadd(leaderboard("wager"), {STRANGER: 99, BOB: 1_000})
    old, seen = await trophies(redis), []

    async def look():
        seen.append(await trophies(redis))

    after_each_profile_is_read(monkeypatch, look)
    await rebuild(store_on(redis), ["wager"])
    assert (seen, await trophies(redis)) == ([old, old], RIGHT)


async def test_a_match_that_ends_during_a_rebuild_is_on_the_new_board(played, redis, monkeypatch):
    async def play():
        monkeypatch.undo()
        await duel(played, CAT, DAN)
        await board_is(played, {ANN: (1, 30), CAT: (1, 30), BOB: (3, 0), DAN: (3, 0)})

    after_each_profile_is_read(monkeypatch, play)
    await rebuild(store_on(redis), ["wager"])
    assert await trophies(redis) == {**RIGHT, CAT: 30, DAN: 0}


async def test_with_no_old_board_a_reader_is_told_that_it_is_being_built(played, redis, monkeypatch):
    await redis.delete(leaderboard("wager"), leaderboard_versions("wager"))

    async def look():
        with pytest.raises(BoardNotBuilt):
            await trophies(redis)

    after_each_profile_is_read(monkeypatch, look)
    assert await rebuild(store_on(redis), ["wager"]) == 2
    assert await trophies(redis) == RIGHT


async def test_a_rebuild_that_another_overtakes_changes_nothing(played, redis, monkeypatch):
    async def rival():
        monkeypatch.undo()
        await rebuild(store_on(redis), ["wager"])

    after_each_profile_is_read(monkeypatch, rival)
    with pytest.raises(RunebusError, match="another rebuild"):
        await rebuild(store_on(redis), ["wager"])
    assert await trophies(redis) == RIGHT
    assert sorted(await redis.keys("rb:{leaderboard.*")) == [
        key("wager").encode() for key in (leaderboard, leaderboard_versions)
    ]
