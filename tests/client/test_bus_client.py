import asyncio
import json

import pytest

from runebus.client import BusClient, InvalidCommand, OutcomeUnknown, Refused, RunebusError, StoreUnavailable
from tests.support import tally
from tests.support.server import free_port
from tests.support.waiting import eventually
from tests.support.wire import ANN, BOB, COMMANDS, CREATE, MATCH, add


async def test_send_takes_a_struct_or_plain_json_and_returns_the_record(client, worker):
    stream = await client.create_match("tally", [ANN, BOB], setup={"goal": 50}, seed=7)

    first = await client.send(stream, tally.Add(3), actor=ANN, expect=1)
    second = await client.send(stream, add(4), actor=BOB)

    assert (first.ok, first.version, first.events) == (True, 2, [{"type": "added", "amount": 3, "total": 3}])
    assert second.events[0]["total"] == 7


async def test_a_refusal_is_returned_by_send_and_raised_by_create_match(client, worker):
    assert (await client.send(MATCH, add())).error.code == "unknown_match"
    with pytest.raises(Refused) as raised:
        await client.create_match("chess", [ANN, BOB])
    assert raised.value.refusal.code == "unknown_game"


async def test_another_client_can_retry_an_id_and_gets_the_first_events(url, client, worker):
    await client.send(MATCH, CREATE)
    first = await client.send(MATCH, add(3), actor=ANN, id="mine")
    async with BusClient(url, actor=ANN) as other:
        again = await other.send(MATCH, add(3), id="mine")

    assert (again.retry, again.version, again.events) == (True, 2, first.events)
    assert len(await client.read(MATCH)) == 2


async def test_commands_in_flight_under_one_id_each_get_their_own_outcome(client, worker):
    await client.send(MATCH, CREATE)
    sends = [(ANN, 1), (ANN, 2), (BOB, 2), (ANN, 1)]
    records = await asyncio.gather(*(client.send(MATCH, add(n), actor=actor, id="x") for actor, n in sends))
    assert [record.error.code if record.error else record.version for record in records] == [
        2,
        "id_reused",
        3,
        2,
    ]


async def test_commands_sent_together_are_decided_in_order(client, worker):
    await client.send(MATCH, CREATE)
    records = await asyncio.gather(*(client.send(MATCH, add(), actor=ANN) for _ in range(2_500)))
    assert [record.version for record in records] == list(range(2, 2_502))


async def test_a_timeout_gives_the_id_with_which_to_ask_again(client, serving):
    with pytest.raises(OutcomeUnknown, match=r"is a worker serving match\.0") as raised:
        await client.send(MATCH, CREATE, timeout=0.2)
    async with serving():
        record = await client.send(MATCH, CREATE, id=raised.value.id)
    assert (record.ok, record.version) == (True, 1)


@pytest.mark.parametrize(
    ("stream", "command", "options", "code"),
    [
        ("nonsense", add(), {}, "bad_envelope"),
        ("match.9.a", add(), {}, "wrong_partition"),
        (MATCH, add(), {"id": "two words"}, "bad_envelope"),
        (MATCH, add("x" * 70_000), {}, "too_large"),
        (MATCH, add(object()), {}, "bad_json"),
    ],
)
async def test_what_could_never_be_answered_is_not_sent(redis, client, stream, command, options, code):
    with pytest.raises(InvalidCommand) as raised:
        await client.send(stream, command, **options)
    assert raised.value.refusal.code == code
    assert not await redis.exists(COMMANDS)


async def test_follow_starts_after_a_version_and_survives_dropped_connections(redis, client, worker):
    await client.send(MATCH, CREATE)

    async def follow():
        versions = []
        async for record in client.follow(MATCH, after=2):
            versions.append(record.version)
            if record.version == 12:
                break
        return versions

    follower = asyncio.create_task(follow())
    for number in range(11):
        await client.send(MATCH, add(), actor=ANN)
        if number % 5 == 2:
            await redis.client_kill_filter(_type="normal", skipme=True)

    assert await follower == list(range(3, 13))
    assert [record.version for record in await client.read(MATCH, after=3, until=5)] == [4, 5]


async def test_an_unreachable_store_is_named_without_its_password():
    with pytest.raises(StoreUnavailable, match=r"redis://127\.0\.0\.1") as raised:
        await BusClient(f"redis://user:hunter2@127.0.0.1:{free_port()}").__aenter__()
    assert "hunter2" not in str(raised.value)


async def test_a_client_that_is_not_open_says_so(url):
    with pytest.raises(RunebusError, match="async with"):
        await BusClient(url).send(MATCH, add())


async def test_every_call_outlasts_a_restart_of_the_store(own_server):
    async with BusClient(own_server.url) as client:
        own_server.kill()
        calls = asyncio.gather(client.read(MATCH), client.new_stream())
        await asyncio.to_thread(own_server.start)
        records, stream = await calls
    assert (records, stream[:8]) == ([], "match.0.")


async def test_a_lost_command_is_sent_again_unless_it_has_timed_out_or_was_cancelled(redis, client):
    patient = await client.submit(MATCH, add(), id="patient", timeout=600)
    hasty = await client.submit(MATCH, add(), id="hasty", timeout=0.05)
    (await client.submit(MATCH, add(), id="cancelled", timeout=600)).cancel()

    async def sent():
        return [json.loads(fields[b"json"])["id"] for _, fields in await redis.xrange(COMMANDS)]

    async def was_sent_again():
        return (await sent()).count("patient") > 1

    with pytest.raises(OutcomeUnknown):
        await hasty
    await eventually(was_sent_again)
    assert ((await sent()).count("hasty") <= 1, "cancelled" in await sent()) == (True, False)
    patient.cancel()
