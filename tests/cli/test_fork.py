import asyncio
import json

import pytest

from runebus.bus.job import Bus
from runebus.bus.settings import BusSettings
from runebus.cli.commands.fork import _fork
from runebus.host.games import find_game
from runebus_contracts.ids import Partition
from runebus_contracts.keys import PartitionKeys
from runebus_contracts.match import ForkMatch
from tests.support.waiting import eventually

KEYS = PartitionKeys(Partition("match", 0))


async def test_fork_refuses_a_mistyped_name_and_leaves_a_person_a_seat_among_bots(cli, client, duel):
    assert "no player Margt" in cli("fork", duel, "--at", 1, "--players", "Margt,bot.random", status=1).stderr

    bots = cli("fork", duel, "--at", 1, "--players", "bot.random, bot.random").stdout.strip()
    again = json.loads(cli("fork", bots, "--at", 1, "--json").stdout)["stream"]

    seated = [(await client.read(each))[0].events[0]["bots"] for each in (bots, again)]
    assert seated == [["random", "random"], [None, "random"]]


async def test_a_fork_that_is_interrupted_while_it_waits_is_aborted(url, redis, client, duel, serving):
    async def is_waiting():
        return await redis.xlen(KEYS.commands) > before

    async def ended():
        return await redis.zrange(KEYS.streams, 1, 1) and await client.read(
            (await redis.zrange(KEYS.streams, 1, 1))[0].decode(), after=1
        )

    before = await redis.xlen(KEYS.commands)
    forking = asyncio.create_task(_fork(Bus(url, redis, BusSettings()), client, ForkMatch(duel, 1)))
    await eventually(is_waiting)
    forking.cancel()
    with pytest.raises(asyncio.CancelledError):
        await forking

    async with serving([find_game("elementar")]):
        (last,) = await eventually(ended)
    assert last.events[-1]["reason"] == "aborted"
