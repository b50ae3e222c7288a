"""Plays on a store, and reads its tables."""

import msgspec

from runebus.analytics.catalog import catalog_of
from runebus.analytics.feed import AnalystFeed
from runebus.analytics.stats import Filters, read_stats
from runebus.analytics.tables.editions import every_series, open_tables
from runebus.analytics.tables.file_names import Series
from runebus.analytics.tables.query import MAX_ROWS, ask
from runebus.analytics.writing.arrivals import writers_of
from runebus.analytics.writing.writer import Writer
from runebus.bus.partitions import partitions_of
from runebus.bus.streams.archived import table_files
from runebus.host.games import installed_games
from runebus_contracts.ids import Partition
from runebus_domain.kernel import Result
from tests.support import relay, tally
from tests.support.jobs import deployment_with
from tests.support.wire import ANN, BOB, add

MATCHES = Partition("match", 0)
UNDO, REDO, RESIGN = ({"type": name} for name in ("undo", "redo", "resign"))

# Tally with a winner: seat 0 if the total ends even. Seat 0 plays "even", and both play "adder".
PARITY = msgspec.structs.replace(
    tally.GAME,
    name="parity",
    result=lambda state: (
        Result((2, 1) if state.total % 2 else (1, 2), "goal") if 0 < state.goal <= state.total else None
    ),
    traits=lambda state, seat: {"side": [("even", "odd")[seat], "adder", "adder"]},
)
BROKEN = msgspec.structs.replace(
    tally.GAME,
    name="broken",
    result=lambda state: Result((1, 2), "goal", payouts=(2**64 - 1, 5)) if state.total else None,
    traits=lambda state, seat: 1 / 0,
    redact=lambda event, seat: 1 / 0,
)
GAMES = {**installed_games(), **{game.name: game for game in (tally.GAME, relay.GAME, PARITY, BROKEN)}}
DEPLOYMENT = deployment_with(GAMES)
VIEWS = catalog_of(DEPLOYMENT).views


class Analyst:
    def __init__(self, bus, client):
        self.bus, self.client, self.deployment = bus, client, DEPLOYMENT

    async def play(self, *commands, game="parity", seats=(ANN, BOB), goal=9, stream=None):
        """The first seat sends them all."""
        stream = stream or await self.client.create_match(game, seats, setup={"goal": goal})
        for command in commands:
            record = await self.client.send(
                stream, add(command) if isinstance(command, int) else command, actor=seats[0]
            )
            assert record.ok, record.error
        return stream

    def writer(self, partition=MATCHES):
        return Writer(self.bus, self.deployment, partition)

    async def write(self):
        for series, group in (await every_series(self.bus.redis, self.deployment)).items():
            for writer in writers_of(self.bus, self.deployment, series.log, group):
                await writer.catch_up()

    async def tables(self):
        return (await open_tables(self.bus, self.deployment))[0]

    async def parts(self, partition=MATCHES):
        return (await (await self.tables()).listing()).parts[Series(partition)]

    async def clear(self, partition=MATCHES):
        """Delete one log's files."""
        storage = await self.bus.storage()
        for name, _ in await table_files(storage):
            if f"/{partition}/" in name or f"/{partition}." in name:
                await storage.delete(name)

    async def stored(self, query):
        """From the files as they are."""
        return [tuple(row) for row in (await ask(await self.tables(), query, MAX_ROWS)).rows]

    async def ask(self, query):
        await self.write()
        return await self.stored(query)

    async def stats(self, today=None, **filters):
        await self.write()
        return await read_stats(await self.tables(), Filters(**filters), today=today)

    async def everything(self):
        """Each row of each table, as text."""
        rows = " UNION ALL ".join(f"SELECT '{name}', to_json(t)::VARCHAR FROM {name} t" for name in VIEWS)
        return sorted(await self.stored(rows))

    async def rebuilt(self):
        await self.tables()
        for kind in self.deployment.aggregates:
            for partition in await partitions_of(self.bus.redis, kind):
                await self.clear(partition)
        assert await self.everything() == []
        await self.write()
        return await self.everything()

    async def all_that_is_shown(self):
        """The tables and the feed, as one text."""
        await self.write()
        feed = [item.record async for item in AnalystFeed(self.bus.redis, self.deployment).past()]
        return "\n".join(row for _, row in await self.everything()) + msgspec.json.encode(feed).decode()
