"""What a finished match leaves in Redis, and whether finding one slows down as they pile up.

Matches of a trivial game are played to their end while a real archiver runs. Memory is the server's own
`used_memory`, less that of the store before the first of them. A second store holds a tenth as many, and
look-ups alternate between the two. Run it with `make soak`.
"""

import argparse
import asyncio
import json
import os
import random
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import uvloop
from redis.asyncio import Redis

from runebus.client import BusClient
from runebus.matches.reader import MatchReader
from runebus.store.connection import connect
from runebus.store.embedded.server import embedded_server
from tests.support import tally
from tests.support.processes import RUNEBUS, until_ready, worker_process

TARGET_BYTES = 300
# Equal times, give or take the noise between two servers.
TARGET_RATIO = 1.2
AT_ONCE = 200
LOOK_UPS = 1_000
SEATS = ("player.0.a", "player.0.b")

# The last version and total that each match's players were told.
Endings = dict[str, tuple[int, int]]


@contextmanager
def served_store() -> Iterator[str]:
    settings = {**os.environ, "RUNEBUS_RETAIN_SECONDS": "2", "RUNEBUS_SWEEP_SECONDS": "1"}
    with tempfile.TemporaryDirectory() as data, embedded_server(Path(data)) as url:
        archiver = (*RUNEBUS, "serve", "archive", "--redis", url, "--archive", Path(data, "files"))
        # A snapshot for every match, so that one left behind would show.
        with (
            worker_process(url, snapshot_every=3),
            until_ready(*archiver, "--log-level", "warning", env=settings),
        ):
            yield url


async def play(url: str, matches: int, dice: random.Random) -> Endings:
    endings: Endings = {}
    # As long as the ids that the gateway gives.
    waiting = [f"match.0.{dice.randbytes(10).hex()}" for _ in range(matches)]

    async def table(bus: BusClient) -> None:
        while waiting:
            stream = waiting.pop()
            await bus.send(
                stream, {"type": "create_match", "game": "tally", "seats": SEATS, "setup": {"goal": 20}}
            )
            total = turn = 0
            while total < 20:
                move = {"type": "add", "amount": dice.randint(1, 9)}
                record = await bus.send(stream, move, actor=SEATS[turn % 2])
                total, turn = record.events[0]["total"], turn + 1
            endings[stream] = record.version, total
            if len(endings) % 2_000 == 0:
                print(f"played {len(endings):,} of {matches:,}", file=sys.stderr)

    async with BusClient(url, timeout=60) as bus:
        await asyncio.gather(*(table(bus) for _ in range(AT_ONCE)))
    return endings


async def settled_memory(redis: Redis, archived: int) -> int:
    async with asyncio.timeout(300):
        while await redis.hlen("rb:{match.0}:tombstones") < archived:  # noqa: ASYNC110
            await asyncio.sleep(0.2)
    # A reply stream goes by itself five minutes after its client.
    async for key in redis.scan_iter("rb:*:reply:*"):
        assert await redis.ttl(key) > 0
        await redis.delete(key)
    await asyncio.sleep(3)
    return (await redis.info("memory"))["used_memory"]


async def fill(url: str, matches: int) -> tuple[Endings, float]:
    """Returns the bytes that Redis keeps for each match, too."""
    dice = random.Random(matches)
    async with connect(url) as redis:
        # One match first, so that the server's functions are loaded.
        await play(url, 1, dice)
        before = await settled_memory(redis, 1)
        endings = await play(url, matches, dice)
        return endings, (await settled_memory(redis, matches + 1) - before) / matches


async def measure(few_url: str, many_url: str, matches: int) -> dict[str, float]:
    few, _ = await fill(few_url, matches // 10)
    many, kept = await fill(many_url, matches)
    async with connect(few_url) as few_redis, connect(many_url) as many_redis:
        readers = [MatchReader(redis, {"tally": tally.GAME}) for redis in (few_redis, many_redis)]
        streams, times, dice = [list(few), list(many)], ([], []), random.Random(0)
        for number in range(2 * LOOK_UPS):
            side = number % 2
            stream, began = dice.choice(streams[side]), time.perf_counter()
            await readers[side].step_at(stream)
            times[side].append((time.perf_counter() - began) * 1000)
        wrong = 0
        for done, (stream, ending) in enumerate(many.items(), 1):
            step = await readers[1].step_at(stream)
            wrong += step.state.finished is None or (step.record.version, step.state.state.total) != ending
            if done % 5_000 == 0:
                print(f"replayed {done:,} of {matches:,}", file=sys.stderr)
    few_ms, many_ms = map(statistics.median, times)
    return {"bytes": kept, "wrong": wrong, "few_ms": few_ms, "many_ms": many_ms, "ratio": many_ms / few_ms}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--matches", type=int, default=20_000)
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()

    with served_store() as few_url, served_store() as many_url:
        found = uvloop.run(measure(few_url, many_url, options.matches))
    if options.json:
        print(json.dumps(found))
    else:
        print(
            f"Redis keeps {found['bytes']:.0f} bytes for each finished match (target: under {TARGET_BYTES})"
        )
        print(f"{found['wrong']:,} of {options.matches:,} replay to another state than they ended in")
        print(f"find and replay: {found['few_ms']:.2f} ms among a tenth, {found['many_ms']:.2f} among all")
        print(f"ratio: {found['ratio']:.2f} (target: under {TARGET_RATIO})")
    return 0 if found["bytes"] < TARGET_BYTES and not found["wrong"] and found["ratio"] < TARGET_RATIO else 1


if __name__ == "__main__":
    sys.exit(main())
