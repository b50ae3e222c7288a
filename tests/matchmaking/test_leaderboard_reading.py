import pytest

from runebus.features.matchmaking.standings import Leaderboard, Placing, read_leaderboard
from runebus_contracts.matchmaking_keys import leaderboard
from tests.support.store import store_on

KEY = leaderboard("wager")


async def test_a_board_is_of_one_moment_though_a_score_arrives_after_every_call(redis, monkeypatch):
    await redis.zadd(KEY, {"bob": 0})
    call, arriving = redis.execute_command, [("ann", 30), ("cat", 60), ("dan", 90)]

    async def call_and_score(*arguments, **options):
        answer = await call(*arguments, **options)
        if arriving and KEY in arguments:
            name, trophies = arriving.pop(0)
            await call("ZADD", KEY, trophies, name)
        return answer

    monkeypatch.setattr(redis, "execute_command", call_and_score)
    before, after = [
        await read_leaderboard(store_on(redis), "wager", limit=1, player="ann") for _ in range(2)
    ]
    assert before == Leaderboard("wager", 1, (Placing(1, "bob", 0),), None)
    assert after == Leaderboard("wager", 2, (Placing(1, "ann", 30),), Placing(1, "ann", 30))


@pytest.mark.parametrize(
    ("offset", "ranks"), [(0, [1, 2, 2]), (2, [2, 2, 5]), (3, [2, 5]), (4, [5]), (5, []), (10**9, [])]
)
async def test_equals_share_a_rank_wherever_a_page_begins(redis, offset, ranks):
    await redis.zadd(KEY, {"ann": 10**9, "bob": 30, "cat": 30, "dan": 30, "eve": 0})
    board = await read_leaderboard(store_on(redis), "wager", offset=offset, limit=3, player="eve")
    assert ([each.rank for each in board.placings], board.players) == (ranks, 5)
    assert board.own == Placing(5, "eve", 0)
