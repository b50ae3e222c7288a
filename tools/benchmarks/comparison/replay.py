"""Rebuilding matches from their stored events, beside pyeventsourcing. Neither uses a snapshot or a cache."""

import asyncio
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

import uvloop

from runebus.bench.scripts import RACE, RACE_SETUP, EndlessRace
from runebus.bench.target import BOT_SEATS
from runebus.bus.job import Bus
from runebus.bus.settings import BusSettings
from runebus.cli.serving.services import client_with_services
from runebus.matches.reader import MatchReader
from runebus.store.connection import connect
from runebus.store.embedded.server import embedded_server


@contextmanager
def stored(matches: int, moves: int) -> Iterator[Callable[[], float]]:
    """Store the matches, and yield a function that replays them one by one and returns events a second."""
    script = list(islice(EndlessRace(), moves))
    total = sum(command["amount"] for _, command, _ in script)

    async def store() -> list[str]:
        async with (
            connect(url) as redis,
            client_with_services(Bus(url, redis, BusSettings()), "match") as client,
        ):
            streams = [await client.create_match(RACE, BOT_SEATS, setup=RACE_SETUP) for _ in range(matches)]
            for stream in streams:
                sent = [await client.submit(stream, move, actor=BOT_SEATS[seat]) for seat, move, _ in script]
                assert all(record.ok for record in await asyncio.gather(*sent))
        return streams

    async def replay() -> float:
        async with connect(url) as redis:
            reader, events, began = MatchReader(redis), 0, time.perf_counter()
            for stream in streams:
                step = await reader.step_at(stream)
                assert step.state.state.total == total
                events += step.record.version
            return events / (time.perf_counter() - began)

    with tempfile.TemporaryDirectory() as data, embedded_server(Path(data)) as url:
        streams = uvloop.run(store())
        yield lambda: uvloop.run(replay())
