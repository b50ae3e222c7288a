"""Services in this process, and a check of what their clients were told."""

import asyncio
from contextlib import asynccontextmanager

from runebus.bus.job import Bus
from runebus.bus.settings import BusSettings
from runebus.client import BusClient
from runebus.host.running import hosting
from runebus.matches.service import match_service
from runebus.operations.audit import audit
from runebus.store.connection import connect
from runebus_domain.kernel.match_decider import MatchDecider
from tests.support import tally
from tests.support.jobs import jobs_of
from tests.support.load import Load
from tests.support.wire import CREATE, stored

GAMES = {"tally": tally.GAME}


@asynccontextmanager
async def served(url):
    async with connect(url) as redis:
        bus = Bus(url, redis, BusSettings())
        async with hosting(bus, jobs_of(match_service(GAMES), bus)), BusClient(url, timeout=120) as client:
            yield bus, client


class Play(Load):
    @classmethod
    async def begin(cls, client, partitions):
        streams = [f"match.{number}.m{each}" for number in partitions for each in range(3)]
        for record in await asyncio.gather(*(client.send(stream, CREATE) for stream in streams)):
            assert record.ok, record
        play = cls(client, streams)
        await play.goes_on()
        return play

    async def goes_on(self):
        """Until every match has had two more moves."""
        goals = {stream: len(told) + 2 for stream, told in self.told.items()}
        while any(len(self.told[stream]) < goal for stream, goal in goals.items()):
            await self.progress(1)
            if self._players.done():
                await self._players

    async def lost(self, redis):
        """Stop, and return the acknowledged moves that the store doesn't have just as they were told."""
        await self.stop()
        lost = []
        for stream, told in self.told.items():
            moves = (await stored(redis, stream))[1:]
            kept = {move["id"]: (move["version"], move["events"]) for move in moves}
            assert len(kept) == len(moves), "a command was applied twice"
            lost += [record for record in told if kept.get(record.id) != (record.version, record.events)]
        assert not (await audit(redis, [MatchDecider(GAMES)])).differences
        return lost
