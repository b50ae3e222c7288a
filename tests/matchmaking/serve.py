"""Runs one service, with the test game, in a process of its own."""

import sys

import uvloop

from runebus.bus.functions import LIBRARY
from runebus.bus.job import Bus
from runebus.bus.settings import BusSettings
from runebus.cli.output.logs import configure_logs
from runebus.host.running import hosting
from runebus.store.connection import connect
from tests.matchmaking.live import GAMES, services
from tests.support.jobs import jobs_of
from tests.support.worker import without_leases


async def main(url, name, *flags):
    async with connect(url) as redis:
        library = without_leases(LIBRARY) if "rival" in flags else LIBRARY
        bus = Bus(url, redis, BusSettings(lease_seconds=0.5, batch_size=4, snapshot_every=5), library)
        async with hosting(bus, jobs_of(services()[name], bus, GAMES)) as host:
            print("ready", flush=True)
            await host.until_failure()


if __name__ == "__main__":
    configure_logs("error")
    uvloop.run(main(*sys.argv[1:]))
