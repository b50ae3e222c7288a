import asyncio
import json

from msgspec.structs import replace

from runebus.bus.functions import LIBRARY
from runebus.bus.worker import worker as worker_module
from runebus.operations.audit import audit
from runebus_domain.kernel.match_decider import MatchDecider
from tests.support import tally
from tests.support.processes import worker_process
from tests.support.waiting import eventually
from tests.support.wire import ANN, BOB, COMMANDS, CREATE, LOG, MATCH, add, codes, envelope, publish, stored

ALARMS = "rb:{match.0}:alarms"
# Seats take turns, and each move ends one.
TURNS = replace(
    tally.GAME,
    turn=lambda state: state.total,
    waiting=lambda state: (state.total % 2,),
    timeout=lambda state, seat, content: tally.Add(1),
)


def timed(seconds):
    return envelope("c1", {**CREATE, "turn_seconds": seconds})


async def events_of(redis, name, stream=MATCH):
    return [
        event for record in await stored(redis, stream) for event in record["events"] if event["type"] == name
    ]


async def test_an_abandoned_match_ends_by_itself_and_passes_the_audit(redis, serving):
    async with serving([TURNS]):
        await publish(redis, timed(1))
        (finished,) = await eventually(lambda: events_of(redis, "match_finished"))

    assert (finished["ranks"], finished["reason"]) == ([2, 1], "timeout")
    assert [event["seat"] for event in await events_of(redis, "match_timed_out")] == [0, 1, 0, 1, 0]
    assert await redis.zcard(ALARMS) == 0
    assert (await audit(redis, [MatchDecider({"tally": TURNS})])).differences == []


async def test_a_tick_says_how_long_there_is_nothing_to_do(redis):
    keys, hour = [ALARMS, "rb:{match.0}:clock", COMMANDS], 3_600_000

    def tick(outage):
        return LIBRARY.call(redis, "tick", keys, outage, 1, 1, "wake")

    assert await tick(hour) == hour / 4
    now, _ = await LIBRARY.call(redis, "time", keys[1:])
    await redis.zadd(ALARMS, {MATCH: now + hour // 10})
    assert hour / 20 < await tick(hour) <= hour / 10
    # The clock's next mark is due a quarter of an outage after its last, however often it is asked.
    await redis.hset(keys[1], "ticked", now - hour // 5)
    assert hour / 40 < await tick(hour) <= hour / 20
    # Only one of the two can ring in a tick.
    await redis.zadd(ALARMS, {"match.0.a": 1, "match.0.b": 1})
    assert await tick(hour) == 0
    assert await tick(hour) > 0


async def test_a_new_alarm_ends_a_workers_pause_between_ticks(redis, serving, monkeypatch):
    monkeypatch.setattr(worker_module, "OUTAGE_MS", 3_600_000)
    async with serving([TURNS]):
        await eventually(lambda: redis.exists("rb:{match.0}:clock"))
        await publish(redis, timed(1))
        await eventually(lambda: events_of(redis, "match_timed_out"))


async def test_after_an_outage_a_deadline_is_extended_by_its_length_and_then_fires_once(url, redis):
    with worker_process(url, lease_seconds=0.5):
        await eventually(lambda: redis.exists("rb:{match.0}:clock"))
        (created,) = await publish(redis, timed(2))
    await asyncio.sleep(worker_module.OUTAGE_MS / 1000 + 0.5)

    with worker_process(url), worker_process(url, leases=False):
        await eventually(lambda: events_of(redis, "match_finished"))

    first = created["events"][-1]
    _, *extensions, expiry = await stored(redis)
    lost = sum(
        end - max(start, first["since"])
        for start, end in expiry["command"]["outages"]
        if end > first["since"]
    )
    assert lost >= 2_500
    assert {event["type"] for record in extensions for event in record["events"]} == {"match_deadline_set"}
    assert extensions[-1]["events"][0]["due"] == first["due"] + lost <= expiry["at"]
    assert await redis.xlen(COMMANDS) == len(extensions) + 2


async def test_a_move_that_races_its_deadline_has_exactly_one_outcome(redis, serving):
    async with serving([TURNS]):
        for stream, move_is_first in (("match.0.a", True), ("match.0.b", False)):
            (created,) = await publish(redis, envelope("c1", {**CREATE, "turn_seconds": 600}, stream=stream))
            wake = {"type": "wake", "due": created["events"][-1]["due"]}
            race = [
                envelope("m", add(), stream=stream, expect=1),
                envelope("w", wake, "service.clock", stream),
            ]
            await asyncio.sleep(0.002)

            records = await publish(redis, *(race if move_is_first else race[::-1]))

            assert codes(records) == ["ok", "stale_alarm" if move_is_first else "stale_version"]
            assert len(await events_of(redis, "added", stream)) == 1


async def test_a_seat_cannot_ring_the_alarm(redis, worker):
    (created,) = await publish(redis, timed(600))
    wake = {"type": "wake", "due": created["events"][-1]["due"]}
    assert codes(await publish(redis, envelope("w", wake, BOB))) == ["forbidden"]


async def test_a_fork_of_a_timed_match_is_not_timed(redis, client, worker):
    await publish(redis, timed(600))
    fork = await client.fork_match(MATCH, 1)
    assert await events_of(redis, "match_deadline_set", fork) == []
    assert await redis.zrange(ALARMS, 0, -1) == [MATCH.encode()]


async def test_a_long_move_is_played_in_pieces_between_other_commands(redis, serving):
    game = replace(
        tally.GAME,
        is_busy=lambda state: state.total % 10 != 0,
        carry_on=lambda state, content, dice: [tally.Added(1, state.total + 1)],
    )
    async with serving([game]):
        commands = [envelope("c1", CREATE), envelope("c2", add(5)), envelope("c3", add(), ANN)]
        assert codes(await publish(redis, *commands)) == ["ok", "ok", "match_busy"]
        await eventually(lambda: redis.xrange(f"rb:{{match.0}}:stream:{MATCH}", "7-0"))

    records = [json.loads(fields[b"json"]) for _, fields in await redis.xrange(LOG)][3:]
    assert [(record["actor"], record["events"][0]["total"]) for record in records] == [
        ("service.clock", total) for total in range(6, 11)
    ]
    assert await redis.zcard(ALARMS) == 0
