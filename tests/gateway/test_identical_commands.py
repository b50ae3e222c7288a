"""Of identical commands in flight at once, one is the first and the others say `retry`."""

import asyncio

from runebus.client.gateway import GatewayClient
from tests.support.gateway import gateway_on, listening
from tests.support.waiting import eventually
from tests.support.wire import ANN, BOB, COMMANDS, add

ONE_FIRST = [(2, False), (2, True), (2, True)]


def told(outcomes):
    return sorted((outcome.version, outcome.retry) for outcome in outcomes)


async def test_on_a_bus_client(client, worker):
    match = await client.create_match("tally", [ANN, BOB])

    def thrice(command, id):
        return asyncio.gather(*(client.send(match, command, actor=ANN, id=id) for _ in range(3)))

    records = await thrice(add(), "twin")
    assert told(records) == ONE_FIRST
    assert [len(record.events) for record in records] == [1, 1, 1]
    assert told(await thrice(add(10), "refused")) == ONE_FIRST
    assert told(await thrice({"type": "crash"}, "forgotten")) == [(2, False)] * 3


async def test_a_caller_who_has_gone_does_not_take_the_first_outcome(client, worker):
    match = await client.create_match("tally", [ANN, BOB])
    gone, first, second = [await client.submit(match, add(), actor=ANN, id="twin") for _ in range(3)]
    gone.cancel()
    assert [(record.retry, len(record.events)) for record in (await first, await second)] == [
        (False, 1),
        (True, 0),
    ]


async def test_on_two_sockets_of_one_gateway_and_on_another(url, redis, client, serving, address, ann):
    async with serving():
        match = await client.create_match("tally", [ann.account.actor, BOB])
    async with (
        gateway_on(url, redis) as second,
        listening(second) as elsewhere,
        GatewayClient(address, login=ann) as one,
        GatewayClient(address, login=ann) as two,
        GatewayClient(elsewhere, login=ann) as three,
    ):
        sending = asyncio.gather(*(player.send(match, add(), id="twin") for player in (one, two, three)))

        async def all_are_waiting():
            return await redis.xlen(COMMANDS) >= 4

        await eventually(all_are_waiting)
        async with serving():
            assert told(await sending) == ONE_FIRST
