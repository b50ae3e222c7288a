"""First visits, the funnel and retention by cohort, on a history whose answers are known."""

from datetime import date

import pytest

from runebus.analytics.tables.editions import Tables
from runebus.analytics.tables.query import ask
from runebus.analytics.writing.catching_up import rebuild
from runebus.cli.output.stats_report import say_stats
from runebus.gateway.accounts.directory import Directory
from runebus_contracts import gateway_keys as keys
from tests.analytics.analyst import DEPLOYMENT, RESIGN
from tests.support.waiting import eventually
from tests.support.wire import envelope

DAY_MS, MINUTE_MS = 86_400_000, 60_000
TODAY = date(1970, 1, 19)


def at(day, minute=0):
    """On that day of January 1970."""
    return (day - 1) * DAY_MS + minute * MINUTE_MS + 5


def player(name):
    return name if "." in name else f"player.0.{name}"


@pytest.fixture
async def history(analyst, redis):
    """On the 10th, a finishes a match in 10 minutes, b in a day, c never, d only acts and e only looks.

    On the 11th, f only looks, g is seated in a fork, and h, who has no account, beats a bot in 2 minutes.
    """

    async def send(time, stream, command, actor="operator.ops"):
        commands = f"rb:{{{stream.rpartition('.')[0]}}}:commands"
        entry = await redis.xadd(
            commands, {"json": envelope(f"t{time}", command, actor, stream)}, f"{time}-*"
        )
        [(_, fields)] = await eventually(lambda: redis.xrange(commands[:-8] + "log", entry, entry))
        assert b'"error":{' not in fields[b"json"], fields

    async def begin(time, name, *seats, game="parity", mode="casual"):
        create = {"type": "create_match", "game": game, "seats": list(map(player, seats)), "mode": mode}
        await send(time, f"match.0.{name}", create)

    for day, names in {10: "abcde", 11: "fg"}.items():
        for name in names:
            # As 0.1.0 left its accounts, with nothing in the stream of arrivals.
            await redis.hset(keys.account(player(name)), mapping={"role": "player", "created_at": at(day)})
    await redis.hset(keys.account(player("staff")), mapping={"role": "analyst", "created_at": at(10)})
    await send(at(10, 1), "wallet.0.d", {"type": "open_wallet"}, player("d"))
    await begin(at(10, 4), "one", "a", "bot.idle")
    await begin(at(10, 6), "two", "b", "c")
    await send(at(10, 7), "match.0.two", {"type": "abort_match", "reason": "a test"})
    await send(at(10, 10), "match.0.one", RESIGN, player("a"))
    await begin(at(10, 20), "three", "a", "b", game="tally", mode="ladder")
    await send(at(11), "match.0.three", RESIGN, player("a"))
    fork = {"type": "fork_match", "origin": "match.0.one", "at": 1, "seats": [player("g"), player("c")]}
    await send(at(11, 1), "match.0.fork", fork)
    await send(at(11, 2), "match.0.fork", RESIGN, player("g"))
    await begin(at(11, 3), "four", "h", "bot.idle")
    await send(at(11, 5), "match.0.four", RESIGN, player("h"))
    await begin(at(17), "five", "a", "bot.idle")
    await send(at(17, 1), "match.0.five", RESIGN, player("a"))
    return analyst


def counts(funnel):
    return [step.reached.count for step in funnel.steps]


async def test_the_funnel_and_the_cohorts_have_the_known_answers(history, capsys):
    stats = await history.stats(today=TODAY)

    assert counts(stats.funnel) == [8, 6, 4, 3]
    assert [step.kept.of for step in stats.funnel.steps] == [8, 8, 6, 4]
    assert [step.median_seconds for step in stats.funnel.steps] == [0, 180, 300, 600]
    by_day = [(date(1970, 1, 10), 5, 4, 3, 2), (date(1970, 1, 11), 3, 2, 1, 1)]
    assert [(d.day, d.visited, d.acted, d.started, d.finished) for d in stats.funnel.days] == by_day
    assert await history.stored("FROM funnel ORDER BY day") == by_day
    assert await history.stored("SELECT player FROM first_visits WHERE NOT has_arrival") == [(player("h"),)]

    cohorts = [
        (cohort.day.day, cohort.players, {each.day: each.returned.count for each in cohort.retention})
        for cohort in stats.players.cohorts
    ]
    assert cohorts == [(10, 2, {1: 1, 3: 0, 7: 1}), (11, 1, {1: 0, 3: 0, 7: 0})]
    rows = await history.stored("SELECT day(cohort), days, players, returned FROM retention ORDER BY ALL")
    assert rows == [(10, 0, 2, 2), (10, 1, 2, 1), (10, 7, 2, 1), (11, 0, 1, 1)]

    say_stats(stats, ())
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert {"1970-01-10 2 50.0% 0.0% 50.0% - -", "1970-01-10 5 4 3 2"} <= set(lines)


async def test_filters_narrow_the_funnel_and_one_that_finds_nothing_says_why(history, capsys):
    later = await history.stats(since=at(11), today=date(1970, 1, 18))
    assert counts(later.funnel) == [3, 2, 1, 1]
    # The seventh day after the 11th isn't over.
    assert [[each.day for each in cohort.retention] for cohort in later.players.cohorts] == [[1, 3]]

    typed = await history.stats(game="Tally", mode=" Ladder ")
    assert (typed.filters.mode, len(typed.games), counts(typed.funnel)) == ("ladder", 1, [8, 6, 2, 2])
    assert typed.modes == {"parity": ["casual", "fork"], "tally": ["ladder"]}

    say_stats(await history.stats(mode="Friendly"), ())
    assert "mode 'friendly'. The modes are: casual, fork, ladder." in capsys.readouterr().out


async def test_an_arrival_is_small_counts_once_and_outlives_a_rebuild_and_a_lost_write(analyst, redis, bus):
    accounts = Directory(redis)
    # Enough that the stream's last node, which Redis allocates whole, counts for little.
    guests = [await accounts.create() for _ in range(1000)]
    await accounts.upgrade(guests[0].actor, "Margit Fell", "a long password")
    await accounts.create("the analyst", role="analyst")
    query = "SELECT player, epoch_ms(first_visit) FROM first_visits ORDER BY ALL"
    expected = sorted((guest.actor, guest.created_at) for guest in guests)

    assert await analyst.ask(query) == expected
    assert await redis.memory_usage(keys.ARRIVALS, samples=0) < 80 * len(guests)
    assert "Margit" not in await analyst.all_that_is_shown()
    await rebuild(bus, DEPLOYMENT, lambda: None)
    offline = await ask(Tables(DEPLOYMENT, await bus.storage()), query)
    assert list(map(tuple, offline.rows)) == expected

    # As a failover can, the store loses an arrival that the tables have.
    lost = await accounts.create()
    assert (lost.actor, lost.created_at) in await analyst.ask(query)
    await redis.xdel(keys.ARRIVALS, (await redis.xrevrange(keys.ARRIVALS, count=1))[0][0])
    assert await analyst.ask(query) == expected
