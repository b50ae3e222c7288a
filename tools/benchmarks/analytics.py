"""Whether the tables keep up: one ElementarClash match between bots, played many times over.

First the match worker decides a backlog of commands, and the tables are built from their records. Then both
services run as processes under a steady load, while a reader looks at how far the files have got.
"""

import argparse
import asyncio
import itertools
import json
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import uvloop

from runebus.analytics.stats import Filters, read_stats
from runebus.analytics.tables.editions import Tables
from runebus.analytics.tables.file_names import FOLDER, Series, cover, end_of, list_folder
from runebus.analytics.writing.catching_up import catch_up_tables
from runebus.bus.clock import store_time
from runebus.bus.job import Bus
from runebus.bus.settings import BusSettings
from runebus.client import BusClient
from runebus.host.deployment import find_deployment
from runebus.matches.listing import newest_matches
from runebus.store.connection import connect
from runebus.store.embedded.server import embedded_server
from runebus_contracts.ids import Partition
from tests.support.processes import RUNEBUS, runebus, until_ready
from tests.support.waiting import eventually
from tests.support.wire import COMMANDS, LOG, envelope

TARGET_SECONDS = 10
MATCHES = Partition("match", 0)


async def commands(bus: Bus) -> Iterator[bytes]:
    demo = await anext(newest_matches(bus.redis))
    async with BusClient(bus.url) as client:
        records = await client.read(demo.stream)
    return (
        envelope(record.id, record.command, record.actor, f"match.0.m{number}")
        for number in itertools.count()
        for record in records
    )


async def publish(bus: Bus, source: Iterator[bytes], count: int) -> bytes:
    pipeline = bus.redis.pipeline(transaction=False)
    for payload in itertools.islice(source, count):
        pipeline.xadd(COMMANDS, {"json": payload})
    return (await pipeline.execute())[-1]


async def build(bus: Bus) -> tuple[float, float]:
    """The seconds that it takes, and the longest for which it keeps the event loop."""
    began, stall = time.perf_counter(), 0.0
    building = asyncio.create_task(catch_up_tables(bus, find_deployment(), lambda: None))
    while not building.done():
        before = time.perf_counter()
        await asyncio.sleep(0.001)
        stall = max(stall, time.perf_counter() - before)
    assert not await building
    return time.perf_counter() - began, stall


async def longest_lag(bus: Bus, source: Iterator[bytes], rate: int, seconds: float) -> float:
    """The greatest age of a command that no file held yet."""
    storage, began, sent, lag = await bus.storage(), time.monotonic(), 0, 0
    while True:
        if due := int(min(time.monotonic() - began, seconds) * rate) - sent:
            await publish(bus, source, due)
            sent += due
        written = end_of(cover((await list_folder(storage, FOLDER)).parts[Series(MATCHES)]))
        if waiting := await bus.redis.xrange(COMMANDS, f"({written}", count=1):
            lag = max(lag, await store_time(bus.redis) - int(waiting[0][0].partition(b"-")[0]))
        elif time.monotonic() - began > seconds:
            return lag / 1000
        await asyncio.sleep(0.1)


async def measure(url: str, data: Path, options: argparse.Namespace) -> dict[str, float]:
    def serving(name: str):
        return until_ready(*RUNEBUS, "serve", name, "--redis", url, "--log-level", "error")

    async with connect(url) as redis:
        bus = Bus(url, redis, BusSettings(), data=data)
        storage, source = await bus.storage(), await commands(bus)
        last = await publish(bus, source, options.records)
        with serving("match"):
            began = time.perf_counter()
            await eventually(lambda: redis.xrange(LOG, last, last))
            deciding = time.perf_counter() - began
            building, stall = await build(bus)
            size = sum(
                piece.part.size
                for piece in cover((await list_folder(storage, FOLDER)).parts[Series(MATCHES)])
            )
            began = time.perf_counter()
            await read_stats(Tables(find_deployment(), storage), Filters(bots=True))
            reporting = time.perf_counter() - began
            with serving("analytics"):
                lag = await longest_lag(bus, source, options.rate, options.seconds)
    return {
        "decided_per_second": options.records / deciding,
        "written_per_second": options.records / building,
        "ratio": deciding / building,
        "longest_loop_stall_ms": stall * 1000,
        "bytes_per_record": size / options.records,
        "stats_seconds": reporting,
        "longest_lag_seconds": lag,
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=50_000)
    parser.add_argument("--rate", type=int, default=1_000, help="commands a second in the steady load")
    parser.add_argument("--seconds", type=float, default=20)
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as data, embedded_server(Path(data)) as url:
        runebus("demo", "--seed", 1, "--redis", url, "--data", data)
        figures = uvloop.run(measure(url, Path(data), options))
    if options.json:
        print(json.dumps(figures))
    else:
        print("\n".join(f"{name.replace('_', ' ')}: {figure:,.2f}" for name, figure in figures.items()))
        print(f"target: a lag of at most {TARGET_SECONDS} s")
    return 0 if figures["longest_lag_seconds"] <= TARGET_SECONDS else 1


if __name__ == "__main__":
    sys.exit(main())
