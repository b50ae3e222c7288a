"""What the store's size costs support: finding a player by part of a name, and listing their matches.

One store has 100,000 players and 1,000,000 archived matches, and another a hundredth of each, so a player has
20 matches in both. Each has a gateway process, and the two are asked in turn, over HTTP, about another player
each time. A broad search, and a game's oldest matches, are measured too.
"""

import argparse
import json
import random
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from typing import Any, NamedTuple

import uvloop

from runebus.bench.system import NO_RATE_LIMIT, runebus_process
from runebus.bus.job import Bus
from runebus.bus.partitions import ensure_partitions
from runebus.bus.settings import BusSettings
from runebus.cli.output.logs import configure_logs
from runebus.cli.output.printing import progress_bar, say_table
from runebus.client.gateway import GatewayClient
from runebus.gateway.accounts.directory import Directory
from runebus.store.connection import connect
from runebus.store.embedded.server import embedded_server
from runebus_contracts.gateway_keys import NAME_ENDINGS
from tools.benchmarks import large_store
from tools.benchmarks.large_store import GAME, PASSWORD, Originals, Player

TARGET_RATIO = 2
SMALLER_BY = 100
MATCHES_PER_PLAYER = 10
PAGE = 20
WARM_UP = 3


class Filled(NamedTuple):
    """`players` are those to look for. Only the oldest page of matches began before `early`."""

    client: GatewayClient
    players: list[Player]
    early: int
    facts: dict[str, float]


@asynccontextmanager
async def empty_store() -> AsyncIterator[Bus]:
    with tempfile.TemporaryDirectory() as folder, embedded_server(Path(folder)) as url:
        async with connect(url) as redis:
            await ensure_partitions(redis, 1)
            bus = Bus(url, redis, BusSettings(), archive=f"{folder}/archive")
            await bus.storage()
            yield bus


@asynccontextmanager
async def filled_store(originals: Originals, players: int, rounds: int) -> AsyncIterator[Filled]:
    dice, count, now = random.Random(23), players * MATCHES_PER_PLAYER, originals.matches[0].at
    async with empty_store() as bus:
        began, everyone = time.perf_counter(), large_store.invent_players(players, dice)
        with progress_bar() as bar:
            task = bar.add_task(f"Writing {players:,} players", total=None)
            await large_store.write_players(bus, originals, everyone)
            bar.remove_task(task)
            matches = large_store.invent_matches(count, everyone, now, dice)
            await large_store.write_matches(
                bus, originals, bar.track(matches, count, description="Writing matches")
            )
        redis: Any = bus.redis
        facts = {
            "players": players,
            "matches": count,
            "fill_seconds": time.perf_counter() - began,
            "name_index_bytes_per_player": await redis.memory_usage(NAME_ENDINGS, samples=10_000) / players,
        }
        early = (await redis.zrange(large_store.KEYS.streams, PAGE, PAGE, withscores=True))[0][1]
        await Directory(redis).create("Support", PASSWORD, "support")
        with runebus_process("serve", "gateway", "--redis", bus.url, "--port", 0, *NO_RATE_LIMIT) as (
            _,
            ready,
        ):
            async with GatewayClient(ready["http"]) as client:
                await client.log_in("Support", PASSWORD)
                yield Filled(client, dice.sample(everyone, rounds), int(early), facts)


async def one_round(store: Filled, player: Player) -> dict[str, float]:
    """The milliseconds of each task."""
    marks = [time.perf_counter()]

    async def timed(path: str, **query: Any) -> Any:
        answer = await store.client.get(f"/v1/operator/{path}", **query)
        marks.append(time.perf_counter())
        return answer

    found = await timed("players", name=player.name[2:].upper())
    listed = await timed("matches", player=player.actor)
    broad = await timed("players", name="a", limit=PAGE)
    oldest = await timed("matches", game=GAME, until=store.early)
    assert player.actor in [each["actor"] for each in found["accounts"]], (player, found)
    assert [player.actor in each["seats"] for each in listed["matches"]] == [True] * 2 * MATCHES_PER_PLAYER
    assert len(broad["accounts"]) == len(oldest["matches"]) == PAGE
    assert listed["next"] is oldest["next"] is None
    spans = {
        "find a player and list their matches": (0, 2),
        "find a player": (0, 1),
        "list their matches": (1, 2),
        "search for one letter": (2, 3),
        "list a game's oldest matches": (3, 4),
    }
    return {task: (marks[end] - marks[start]) * 1000 for task, (start, end) in spans.items()}


async def measure(players: int, rounds: int) -> dict[str, Any]:
    async with empty_store() as real, empty_store() as copy:
        originals = await large_store.really_play(real)
        await large_store.check_layout(real, originals, copy)
    times = defaultdict[str, tuple[list[float], list[float]]](lambda: ([], []))
    async with AsyncExitStack() as stack:
        stores = [
            await stack.enter_async_context(filled_store(originals, count, WARM_UP + rounds))
            for count in (players // SMALLER_BY, players)
        ]
        for number in range(WARM_UP + rounds):
            for place, store in enumerate(stores):
                for task, ms in (await one_round(store, store.players[number])).items():
                    times[task][place].append(ms)
    medians = {task: [statistics.median(each[WARM_UP:]) for each in both] for task, both in times.items()}
    return {
        "stores": [store.facts for store in stores],
        "tasks": {task: {"small_ms": a, "large_ms": b, "ratio": b / a} for task, (a, b) in medians.items()},
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--players", type=int, default=100_000, help="in the large store")
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    if options.players < 5_000 or options.players % (2 * SMALLER_BY):
        parser.error(f"--players must be at least 5,000, and a multiple of {2 * SMALLER_BY}")
    configure_logs("warning")

    # A gateway remembers the archived matches that it has listed, so few may come up twice.
    result = uvloop.run(measure(options.players, max(options.players // SMALLER_BY // 20, 10)))
    if options.json:
        print(json.dumps(result))
    else:
        small, large = result["stores"]
        say_table(
            (
                "Median",
                *(f"{each['players']:,} players, {each['matches']:,} matches" for each in (small, large)),
                "Ratio",
            ),
            [
                (task, f"{each['small_ms']:.2f} ms", f"{each['large_ms']:.2f} ms", f"{each['ratio']:.2f}")
                for task, each in result["tasks"].items()
            ],
        )
        print(f"target: each ratio is at most {TARGET_RATIO}")
        print(f"the large store took {large['fill_seconds']:.0f} s to write")
        print(f"its index of names takes {large['name_index_bytes_per_player']:,.0f} bytes a player")
    return 0 if all(each["ratio"] <= TARGET_RATIO for each in result["tasks"].values()) else 1


if __name__ == "__main__":
    sys.exit(main())
