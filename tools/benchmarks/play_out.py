"""How long `play_out` of the largest legal armies holds up other matches.

A real worker plays each army out against itself, in every formation, with fsync on. Meanwhile other matches
on the same partition step and undo without a pause, and note their longest wait.
Run it with `make bench-parts`.
"""

import argparse
import asyncio
import gc
import itertools
import json
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import uvloop

from runebus.cli.output.printing import progress_bar, say_table
from runebus.client import BusClient
from runebus.host.content.loading import load_content
from runebus.store.embedded.server import embedded_server
from runebus_domain.games.army import GAME
from runebus_domain.games.army.model.content import MAX_BUDGET
from runebus_domain.games.army.rules.formations import WIDTH
from tests.support.processes import RUNEBUS, until_ready

TARGET_MS = 100
OTHER_MATCHES = 4
SEATS = ("player.0.a", "player.0.b")

# The head of each army, and the pattern that spends the rest of the budget.
ARMIES = {
    "most units": ("", "infantry"),
    "most shots": ("", "archer mage"),
    "most clones": ("tumbleweed " * 3, "infantry mage"),
    "longest": ("infantry " * 200, "infantry mage"),
    "ups and clones": ("", "knight infantry mage infantry"),
    "most heals": ("", "knight healer healer archer"),
    "most healers": ("", "infantry healer"),
    "tumbleweeds": ("", "tumbleweed infantry mage"),
}


def largest(head: str, pattern: str) -> list[str]:
    assert GAME.content is not None
    costs = {kind: unit.cost for kind, unit in load_content(GAME.content).units.items()}
    army, kinds = head.split(), itertools.cycle(pattern.split())
    while sum(costs[each] for each in army) + costs[kind := next(kinds)] <= MAX_BUDGET:
        army.append(kind)
    return army


async def send(bus: BusClient, stream: str, command: dict[str, Any], seat: int = 0) -> None:
    record = await bus.send(stream, command, actor=SEATS[seat])
    assert record.ok, record.error


async def raise_armies(bus: BusClient, army: list[str], formation: str) -> str:
    setup = {"formation": formation, "budget": MAX_BUDGET, "stack_ups": True}
    stream = await bus.create_match("army", SEATS, setup=setup, seed=1)
    for seat in (0, 1):
        await send(bus, stream, {"type": "recruit", "units": army}, seat)
    return stream


async def longest_wait(bus: BusClient, others: list[str], until: asyncio.Future[Any]) -> float:
    async def probe(stream: str) -> float:
        longest = 0.0
        while not until.done():
            for name in ("step", "undo"):
                began = time.perf_counter()
                await send(bus, stream, {"type": name})
                longest = max(longest, time.perf_counter() - began)
        return longest * 1000

    return max(await asyncio.gather(*map(probe, others)))


async def play_out(bus: BusClient, stream: str) -> dict[str, float]:
    began, turns = time.perf_counter(), 0
    await send(bus, stream, {"type": "play_out"})
    async for record in bus.follow(stream, after=3):
        turns += sum(event["type"] == "turn_played" for event in record.events)
        if record.events[-1]["type"] == "match_finished":
            break
    return {"turns": turns, "pieces": record.version - 3, "seconds": time.perf_counter() - began}


async def measure(url: str) -> tuple[float, list[dict[str, Any]]]:
    battles = []
    async with BusClient(url, timeout=60) as bus:
        others = [await raise_armies(bus, ["knight"], "column") for _ in range(OTHER_MATCHES)]
        idle = await longest_wait(bus, others, asyncio.ensure_future(asyncio.sleep(2)))
        with progress_bar() as progress:
            for name, formation in progress.track(
                list(itertools.product(ARMIES, WIDTH)), description="Battles"
            ):
                stream = await raise_armies(bus, largest(*ARMIES[name]), formation)
                playing = asyncio.ensure_future(play_out(bus, stream))
                wait = await longest_wait(bus, others, playing)
                battles.append({"army": name, "formation": formation, **await playing, "wait_ms": wait})
    return idle, battles


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    # A collection in this process would count as a wait for the worker.
    gc.disable()

    with (
        tempfile.TemporaryDirectory() as data,
        embedded_server(Path(data)) as url,
        until_ready(*RUNEBUS, "serve", "match", "--redis", url, "--log-level", "warning"),
    ):
        idle, battles = uvloop.run(measure(url))
    worst = max(battle["wait_ms"] for battle in battles)
    if options.json:
        print(
            json.dumps({"idle_ms": idle, "worst_ms": worst, "ratio": worst / TARGET_MS, "battles": battles})
        )
    else:
        row = "{army}|{formation}|{turns:,}|{pieces:,}|{seconds:.2f}|{wait_ms:.0f}"
        headings = ["Army", "Formation", "Turns", "Pieces", "Seconds", "Longest wait, ms"]
        say_table(headings, [row.format(**battle).split("|") for battle in battles])
        print(f"longest wait: {worst:.0f} ms, and {idle:.0f} ms with no play-out")
        print(f"ratio to the target of {TARGET_MS} ms: {worst / TARGET_MS:.2f}")
    return 0 if worst <= TARGET_MS else 1


if __name__ == "__main__":
    sys.exit(main())
