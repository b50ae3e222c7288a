import asyncio

import pytest
from msgspec.structs import replace

from runebus.operations.audit import audit
from runebus_domain.kernel.match_decider import MatchDecider
from tests.support import tally
from tests.support.wire import ANN, BOB, CREATE, LOG, MATCH, add, envelope, publish, rewrite, stream_key


@pytest.fixture
async def played(redis, serving):
    commands = [CREATE, add(4), {"type": "undo"}, {"type": "redo"}, add(0), {"type": "roll"}, add(2)]
    async with serving(snapshot_every=3):
        await publish(redis, *(envelope(f"c{n}", command) for n, command in enumerate(commands)), b"junk")


async def run_audit(redis, game=tally.GAME):
    return await audit(redis, [MatchDecider({"tally": game})])


async def differences(redis, game=tally.GAME):
    return [f"{found.where}: {found.cause}" for found in (await run_audit(redis, game)).differences]


async def test_an_untouched_store_passes(redis, played):
    report = await run_audit(redis)
    assert (report.streams, report.redecided, report.log_records, report.differences) == (1, 6, 8, [])


async def test_an_event_changed_in_both_copies_is_found_by_deciding_again(redis, played):
    for key in (stream_key(), LOG):
        await rewrite(redis, key, lambda raw: raw.replace(b'"amount":2,"total":', b'"amount":2,"total":1'))
    found = (await differences(redis))[0]
    assert found.startswith(f"{MATCH}@6: stored added amount=2 total=1")


async def test_a_command_that_the_rules_refuse_is_found(redis, played):
    for key in (stream_key(), LOG):
        await rewrite(redis, key, lambda raw: raw.replace(b'"add","amount":2', b'"add","amount":20'))
    assert await differences(redis) == [f"{MATCH}@6: stored as accepted, but the rules refuse it: add 1 to 9"]


async def test_a_stream_that_has_lost_its_last_record_is_found(redis, played):
    await redis.xdel(stream_key(), "6-0")
    assert await differences(redis) == [
        f"{MATCH}: its snapshot is of version 6, which it lacks",
        f"{MATCH}: the log has its version 6, and the stream doesn't",
    ]


async def test_a_stream_that_is_gone_is_found(redis, played):
    await redis.delete(stream_key(), "rb:{match.0}:streams")
    assert await differences(redis) == [f"{MATCH}: the log has its version 6, and the stream doesn't"]


async def test_a_log_that_differs_from_its_stream_is_found(redis, played):
    await rewrite(redis, LOG, lambda raw: raw.replace(b'"id":"c1"', b'"id":"cX"'))
    assert await differences(redis) == [f"{MATCH}: its records are not those on the log"]


async def test_a_command_without_a_record_is_found(redis, played):
    await rewrite(redis, LOG, lambda raw: None if b"bad_amount" in raw else raw)
    (found,) = await differences(redis)
    assert "has no record" in found


async def test_a_wrong_snapshot_is_found(redis, played):
    key = stream_key(name="snapshot")
    await redis.set(key, (await redis.get(key)).replace(b'"seats":2', b'"seats":3'))
    assert await differences(redis) == [f"{MATCH}@6: the snapshot is not what the events give"]


async def test_changed_rules_are_a_difference_unless_their_version_is_raised(redis, played):
    changed = replace(tally.GAME, decide=lambda state, command, turn: [tally.Added(9, 9)])
    assert len(await differences(redis, changed)) == 3

    report = await run_audit(redis, replace(changed, rules=2))
    assert (report.redecided, report.folded_only, report.differences) == (0, 6, [])


async def test_a_system_under_load_passes(redis, client, worker):
    async def play():
        while True:
            stream = await client.create_match("tally", [ANN, BOB])
            for _ in range(10):
                await client.send(stream, add(), actor=ANN)

    players = [asyncio.create_task(play()) for _ in range(3)]
    reports = []
    while not reports or reports[-1].log_records < 300:
        reports.append(await run_audit(redis))
    for player in players:
        player.cancel()
    assert [report.differences for report in reports] == [[]] * len(reports)


async def test_records_that_no_installed_service_decides_are_a_difference(redis, played):
    for partition in ("guild.0", "match.7"):
        await redis.xadd(f"rb:{{{partition}}}:log", {"json": "{}"})
    report = await audit(redis, [MatchDecider({"tally": tally.GAME})], whole_store=True)
    assert [(each.where, each.cause) for each in report.differences] == [
        ("guild.0", "it isn't audited: no installed service decides the kind guild"),
        ("match.7", "it isn't audited: it is beyond the store's count of partitions"),
    ]


@pytest.mark.parametrize("rules", [b"0", b"2"])
async def test_a_record_that_names_rules_which_were_never_installed_is_not_passed_over(redis, played, rules):
    for key in (stream_key(), LOG):
        await rewrite(
            redis, key, lambda raw: raw.replace(b'"version":6,', b'"version":6,"rules":%s,' % rules)
        )
    assert await differences(redis) == [
        f"{MATCH}@6: it isn't audited: version {rules.decode()} of the rules decided it, "
        "and version 1 is installed"
    ]


async def test_a_snapshot_from_beyond_the_streams_end_is_found(redis, played):
    for key in (stream_key(), LOG):
        await redis.xdel(
            key, *[entry for entry, fields in await redis.xrange(key) if b"c6" in fields[b"json"][:30]]
        )
    assert f"{MATCH}: its snapshot is of version 6, which it lacks" in await differences(redis)


async def test_the_report_counts_what_it_did_not_decide_again(redis, played):
    await redis.xadd(LOG.replace(":log", ":commands"), {"json": "{}"})
    report = await run_audit(redis)
    assert (report.refusals, report.undecided) == (2, 1)
