"""Clients that play on through faults, and a checker that compares what they were told with the store."""

import asyncio
import json
from contextlib import asynccontextmanager

from runebus.client import BusClient
from runebus.operations.audit import audit
from runebus.store.connection import connect
from runebus_domain.kernel.match_decider import MatchDecider
from tests.support import tally
from tests.support.waiting import eventually
from tests.support.wire import ANN, BOB, COMMANDS, LOG, add, stored


class Violation(AssertionError):
    """A guarantee of the bus was broken."""


def require(holds, guarantee):
    if not holds:
        raise Violation(guarantee)


class Load:
    """Each match keeps one command in flight, and sends every fifth twice, as after a lost answer."""

    def __init__(self, client, streams):
        self.told = {stream: [] for stream in streams}
        self._count = 0
        self._is_running = True
        self._players = asyncio.gather(*(self._play(client, stream) for stream in streams))

    async def _play(self, client, stream):
        while self._is_running:
            number = len(self.told[stream])
            for _ in range(2 if number % 5 == 0 else 1):
                record = await client.send(stream, add(1 + number % 9), actor=ANN, id=f"m{number}")
            self.told[stream].append(record)
            self._count += 1

    async def progress(self, commands=300):
        goal = self._count + commands
        await eventually(lambda: self._count >= goal or self._players.done())

    async def stop(self):
        self._is_running = False
        await self._players


@asynccontextmanager
async def checked_load(url, matches=20):
    """Play for the length of the block, and a little before and after it. Then check the store."""
    async with BusClient(url, timeout=60) as client:
        load = Load(client, [await client.create_match("tally", [ANN, BOB]) for _ in range(matches)])
        await load.progress()
        yield load
        await load.progress()
        await load.stop()
    async with connect(url) as redis:
        await check(redis, load.told)


async def check(redis, told):
    async def has_caught_up():
        return (await redis.xrevrange(LOG, count=1))[0][0] == (await redis.xrevrange(COMMANDS, count=1))[0][0]

    await eventually(has_caught_up)
    log = await redis.xrange(LOG)
    entries = [entry_id for entry_id, _ in await redis.xrange(COMMANDS)]
    require([entry_id for entry_id, _ in log] == entries, "the log has one record for each command entry")
    for stream, records in told.items():
        moves = (await stored(redis, stream))[1:]
        require(len({move["id"] for move in moves}) == len(moves), "no command is applied twice")
        acknowledged = [(record.id, record.version, record.events) for record in records]
        kept = [(move["id"], move["version"], move["events"]) for move in moves]
        require(acknowledged == kept, "the store holds what the clients were told")
    require(any(json.loads(fields[b"json"]).get("retry") for _, fields in log), "retries were answered")
    require(not (await audit(redis, [MatchDecider({"tally": tally.GAME})])).differences, "the audit passes")
