"""A match worker for tally in a process of its own, with ways to break it that the product lacks."""

import asyncio
import json
import signal
import sys

import uvloop
from faststream import BaseMiddleware

from runebus.bus.functions import LIBRARY, Library
from runebus.bus.job import Bus
from runebus.bus.settings import BusSettings
from runebus.cli.output.logs import configure_logs
from runebus.host.running import hosting
from runebus.matches.service import match_service
from runebus.store.connection import connect
from tests.support import tally
from tests.support.jobs import jobs_of

# Each check of the commit, as it stands in functions.lua.
CHECKS = {
    "token": "stored_token ~= token",
    "cursor_exists": "cursor ~= START and not exists(source, cursor)",
    "follows": "not follows(source, cursor, first)",
    "last_exists": "not exists(source, last)",
    "seen": "#seen > 0",
}


def library_without(*checks):
    source = LIBRARY.source
    for check in checks:
        assert source.count(f"if {CHECKS[check]} then") == 1, f"functions.lua no longer has the check {check}"
        source = source.replace(f"if {CHECKS[check]} then", "if false then")
    return Library(source)


def without_leases(library):
    """Every worker believes that it is alone, and that every lease is its own."""
    source = library.source
    for line, lie in (
        ("return redis.call('ZRANGE', key, 0, -1)", "return {}"),
        ("if holder and holder ~= worker then", "if false then"),
    ):
        assert source.count(line) == 1
        source = source.replace(line, lie)
    return Library(source)


def raising_on(batches):
    """A FastStream middleware that raises on the batches with these numbers, before their handler runs."""
    received = 0

    class Raising(BaseMiddleware):
        async def on_receive(self):
            nonlocal received
            received += 1
            if received in batches:
                raise RuntimeError("a batch failed before its handler")

    return Raising


async def main(url, without=(), leases=True, raise_on=(), **settings):
    stop = asyncio.Event()
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, stop.set)
    library = library_without(*without)
    async with connect(url) as redis:
        bus = Bus(url, redis, BusSettings(**settings), library if leases else without_leases(library))
        jobs = jobs_of(match_service({"tally": tally.GAME}), bus)
        async with hosting(bus, jobs, middlewares=[raising_on(raise_on)] if raise_on else []):
            print("ready", flush=True)
            await stop.wait()


if __name__ == "__main__":
    configure_logs("warning")
    uvloop.run(main(**json.loads(sys.argv[1])))
