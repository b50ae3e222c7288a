"""What batching buys: 500 matches of a trivial game on one partition, with fsync on.

The same worker runs with its default batch size and with a batch size of 1, in turn. Each match keeps one
move in flight, and a move counts when its outcome has come back. Run it with `make bench-parts`.
"""

import argparse
import asyncio
import json
import statistics
import sys
import tempfile
import time
from pathlib import Path

import uvloop

from runebus.bus.settings import BusSettings
from runebus.client import BusClient
from runebus.store.connection import connect
from runebus.store.embedded.server import embedded_server
from runebus.store.topology import primaries
from tests.support.processes import worker_process

TARGET_RATIO = 10
WARM_UP_SECONDS = 1.0
SEATS = ("player.0.a", "player.0.b")


async def moves_per_second(url: str, matches: int, seconds: float) -> float:
    async with connect(url) as redis:
        for primary in (await primaries(redis)).values():
            assert await primary.config_get("appendfsync") == {"appendfsync": "always"}
    async with BusClient(url, timeout=60) as bus:
        streams = await asyncio.gather(*(bus.create_match("tally", SEATS) for _ in range(matches)))
        moves, is_running = 0, True

        async def play(stream: str) -> None:
            nonlocal moves
            turn = 0
            while is_running:
                record = await bus.send(stream, {"type": "add", "amount": 1}, actor=SEATS[turn % 2])
                assert record.ok, record.error
                turn += 1
                moves += 1

        players = asyncio.gather(*map(play, streams))
        await asyncio.sleep(WARM_UP_SECONDS)
        moves, began = 0, time.perf_counter()
        await asyncio.sleep(seconds)
        rate = moves / (time.perf_counter() - began)
        is_running = False
        await players
    return rate


def measure(batch_size: int, matches: int, seconds: float) -> float:
    with (
        tempfile.TemporaryDirectory() as data,
        embedded_server(Path(data)) as url,
        worker_process(url, batch_size=batch_size),
    ):
        return uvloop.run(moves_per_second(url, matches, seconds))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--matches", type=int, default=500)
    parser.add_argument("--seconds", type=float, default=4.0)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()

    rates: dict[int, list[float]] = {BusSettings.batch_size: [], 1: []}
    for _ in range(options.rounds):
        for batch_size, measured in rates.items():
            measured.append(measure(batch_size, options.matches, options.seconds))
            print(f"batch size {batch_size:>3}: {measured[-1]:>7,.0f} moves/s", file=sys.stderr)
    batched, single = map(statistics.median, rates.values())
    ratio = batched / single
    if options.json:
        print(json.dumps({"batched": batched, "single": single, "ratio": ratio}))
    else:
        print(f"medians: {batched:,.0f} and {single:,.0f} moves/s")
        print(f"ratio: {ratio:.1f} (target {TARGET_RATIO})")
    return 0 if ratio >= TARGET_RATIO else 1


if __name__ == "__main__":
    sys.exit(main())
