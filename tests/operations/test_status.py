import json

from prometheus_client.parser import text_string_to_metric_families

from runebus.operations.exposition import exposition
from runebus.operations.status import read_status
from runebus.store.connection import connect
from tests.support.processes import runebus
from tests.support.wire import ANN, BOB, COMMANDS, CREATE, MATCH, add, envelope, publish


async def test_a_served_partition_shows_its_owner_and_no_lag(redis, worker):
    await publish(redis, envelope("c1", CREATE))
    status = await read_status(redis, stuck_seconds=0)

    (lag,) = status.jobs
    assert (lag.job, lag.partition, lag.backlog, lag.seconds) == ("match", "match.0", 0, 0)
    assert lag.owner == (await redis.get("rb:{match.0}:lease:match")).decode()
    assert (status.stuck, status.dead_letters) == ([], {})


async def test_a_step_that_nobody_serves_is_stuck_once_it_has_waited(redis, serving):
    async with serving():
        pass
    await redis.xadd(COMMANDS, {"json": envelope("c1", add(), correlation="album.0.x@7")}, id="1000-0")
    await redis.xadd(COMMANDS, {"json": b"junk"})
    await redis.zadd("rb:{match.0}:alarms", {MATCH: 5_000, "match.0.busy": 0})

    status = await read_status(redis)

    assert (status.jobs[0].backlog, status.jobs[0].owner) == (2, None)
    assert [stuck.trace for stuck in status.stuck] == ["album.0.x@7", MATCH]
    assert "which nobody serves" in status.stuck[0].cause
    assert (await read_status(redis, stuck_seconds=10**10)).stuck == []


async def test_a_services_dead_letter_is_a_stuck_saga_and_a_players_is_not(redis, worker):
    create = {**CREATE, "seats": [ANN, "service.bot"]}
    crashes = [envelope("c2", {"type": "crash"}, actor, correlation=actor) for actor in (ANN, "service.bot")]
    await publish(redis, envelope("c1", create), *crashes)

    status = await read_status(redis)

    assert status.dead_letters == {"match.0": 2}
    assert [stuck.trace for stuck in status.stuck] == ["service.bot"]


async def test_each_way_of_losing_data_is_a_warning(own_server):
    async with connect(own_server.url) as redis:
        assert (await read_status(redis)).warnings == []
        for setting, value, warning in (
            ("no-appendfsync-on-rewrite", "yes", "no-appendfsync-on-rewrite is on"),
            ("appendfsync", "everysec", "appendfsync is everysec"),
            ("appendonly", "no", "appendonly is off"),
            ("maxmemory", 1, "90% full"),
            ("maxmemory-policy", "volatile-lru", "maxmemory-policy is volatile-lru"),
        ):
            await redis.config_set(setting, value)
            assert any(warning in found for found in (await read_status(redis)).warnings)


async def test_the_command_shows_services_that_have_never_run(own_server):
    async with connect(own_server.url) as redis:
        await redis.xadd(COMMANDS, {"json": envelope("c1", CREATE)}, id="1000-0")

    found = json.loads(runebus("status", "--json", "--redis", own_server.url).stdout)
    text = runebus("status", "--check", "--redis", own_server.url, status=1).stdout

    assert {"match.0", "wallet.0"} <= {lag["partition"] for lag in found["duties"]}
    assert (found["ok"], found["stuck"][0]["trace"]) == (False, "c1")
    assert "which nobody serves" in text
    assert "No service is running" in text
    assert "gateway isn't running" in text


async def samples(redis):
    families = text_string_to_metric_families((await exposition(redis, {"match": True})).decode())
    return {(each.name, *each.labels.values()): each.value for family in families for each in family.samples}


async def test_metrics_count_each_outcome_and_show_the_store(redis, worker):
    before = await samples(redis)
    commands = [
        envelope("c1", CREATE),
        envelope("c2", add(), BOB),
        b"junk",
        envelope("c3", {"type": "crash"}),
    ]
    await publish(redis, *commands, commands[0])
    after = await samples(redis)

    def gain(outcome):
        key = ("runebus_commands_total", "match", outcome)
        return after[key] - before.get(key, 0)

    assert [gain(outcome) for outcome in ("accepted", "refused", "dead_letter", "retry")] == [2, 1, 1, 1]
    assert (after["runebus_dead_letters",], after["runebus_served", "match", "match.0"]) == (1, 1)


async def test_metrics_still_answer_when_the_store_is_away(own_server):
    async with connect(own_server.url) as redis:
        own_server.kill()
        found = await samples(redis)
    assert (found["runebus_store_up",], found["runebus_duty_healthy", "match"]) == (0, 1)
