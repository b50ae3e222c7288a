"""What history costs: a cold load and one debit, on a wallet with 100 entries and on one with 100,000.

The worker's cache holds one wallet, and the two take debits in turn, so each debit loads its wallet from the
store. A round of 100 debits passes every distance from a snapshot. The time is from sending to the outcome.
"""

import argparse
import asyncio
import json
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Coroutine
from pathlib import Path

import uvloop

from runebus.bus.job import Bus
from runebus.bus.settings import BusSettings
from runebus.cli.output.logs import configure_logs
from runebus.cli.output.printing import progress_bar
from runebus.client import BusClient
from runebus.features.ledger.service import SERVICE as LEDGER_SERVICE
from runebus.host.running import hosting
from runebus.store.connection import connect
from runebus.store.embedded.server import embedded_server
from runebus_contracts.ledger import MINT, SHOP, Credit, Debit
from tests.support.jobs import jobs_of

TARGET_RATIO = 2
SHORT = 100
IN_FLIGHT = 1_000


async def fill(client: BusClient, wallet: str, entries: int) -> None:
    with progress_bar() as bar:
        for done in bar.track(range(0, entries, IN_FLIGHT), description=f"Writing {entries:,} entries"):
            credit = Credit(1, MINT, "benchmark", "fill")
            await asyncio.gather(
                *(client.send(wallet, credit) for _ in range(min(IN_FLIGHT, entries - done)))
            )


async def debit_seconds(client: BusClient, wallet: str) -> float:
    began = time.perf_counter()
    record = await client.send(wallet, Debit(1, SHOP, "benchmark", "debit"))
    seconds = time.perf_counter() - began
    assert record.events[0]["type"] == "runes_debited", record
    return seconds


async def measure(url: str, entries: int, rounds: int) -> tuple[float, float]:
    """The median milliseconds for the short history, and for the long one."""
    async with connect(url) as redis, BusClient(url, timeout=60) as client:
        bus = Bus(url, redis, BusSettings(cache_size=1))
        async with hosting(bus, jobs_of(LEDGER_SERVICE, bus)):
            await fill(client, "wallet.0.long", entries)
            short, long = [], []
            for number in range(rounds):
                await fill(client, f"wallet.0.short{number}", SHORT)
                for _ in range(bus.settings.snapshot_every):
                    long.append(await debit_seconds(client, "wallet.0.long"))
                    short.append(await debit_seconds(client, f"wallet.0.short{number}"))
    return statistics.median(short) * 1000, statistics.median(long) * 1000


def compare(
    measure: Callable[[str, int, int], Coroutine[None, None, tuple[float, float]]], about: str
) -> int:
    parser = argparse.ArgumentParser(description=about)
    parser.add_argument("--entries", type=int, default=100_000)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    configure_logs("warning")

    with tempfile.TemporaryDirectory() as data, embedded_server(Path(data)) as url:
        short, long = uvloop.run(measure(url, options.entries, options.rounds))
    ratio = long / short
    if options.json:
        print(json.dumps({"short_ms": short, "long_ms": long, "ratio": ratio}))
    else:
        print(f"medians: {short:.2f} ms with {SHORT} entries, {long:.2f} ms with {options.entries:,}")
        print(f"ratio: {ratio:.2f} (target: at most {TARGET_RATIO})")
    return 0 if ratio <= TARGET_RATIO else 1


if __name__ == "__main__":
    sys.exit(compare(measure, __doc__))
