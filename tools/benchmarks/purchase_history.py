"""What history costs a purchase: one player has 100 entries, and another has 100,000.

Each entry is a bundle that was given, so it is in the inventory, in the wallet and among the remembered
causes. Each worker's cache holds one stream, and the two players buy in turn, so each purchase loads both its
streams from the store. The time is from sending `buy_offer` to reading its delivery.
"""

import asyncio
import statistics
import sys
import time

import msgspec
from redis.asyncio import Redis

from runebus.bus.content.store import ContentStore
from runebus.bus.job import Bus
from runebus.bus.settings import BusSettings
from runebus.bus.streams.reading import stream_version
from runebus.cli.output.printing import progress_bar
from runebus.client import BusClient
from runebus.features.inventory.service import inventory_service
from runebus.features.ledger.service import SERVICE as LEDGER
from runebus.host.running import hosting
from runebus.store.connection import connect
from runebus_contracts import bundles, inventory, keys, ledger
from runebus_contracts.players import stream_of
from runebus_domain.inventory import Catalogue, Offer
from tests.support.jobs import jobs_of
from tools.benchmarks.wallet_history import IN_FLIGHT, SHORT, compare

POLL_SECONDS = 0.0005
POTION = bundles.Bundle(items={"potion": 1})
CATALOGUE = Catalogue(
    {"potion": inventory.Item("Potion")}, offers={"potion": Offer("Potion", {"runes": 1}, POTION)}
)


async def reach(redis: Redis, stream: str, version: int) -> None:
    while await stream_version(redis, stream) < version:  # noqa: ASYNC110 - the services act, and not this task
        await asyncio.sleep(POLL_SECONDS)


async def fill(redis: Redis, client: BusClient, player: str, entries: int) -> None:
    gift = bundles.Bundle({"runes": 1}, POTION.items)
    with progress_bar() as bar:
        for done in bar.track(range(0, entries, IN_FLIGHT), description=f"Writing {entries:,} entries"):
            until = min(done + IN_FLIGHT, entries)
            gifts = [
                bundles.give(player, gift, f"fill:{number}", "benchmark") for number in range(done, until)
            ]
            await asyncio.gather(
                *(client.send(each.stream, each.command, actor=each.actor, id=each.id) for each in gifts)
            )
            await reach(redis, stream_of(player, ledger.KIND), until)


async def purchase_seconds(redis: Redis, client: BusClient, player: str) -> float:
    stream, began = stream_of(player, inventory.KIND), time.perf_counter()
    order = await client.send(stream, inventory.BuyOffer("potion"), actor=player)
    assert order.ok, order
    await reach(redis, stream, order.version + 1)
    seconds = time.perf_counter() - began
    (delivery,) = await client.read(stream, after=order.version)
    assert delivery.events[0]["type"] == "offer_delivered", delivery
    return seconds


async def measure(url: str, entries: int, rounds: int) -> tuple[float, float]:
    """The median milliseconds for the short history, and for the long one."""
    async with connect(url) as redis, BusClient(url, timeout=60) as client:
        digest = await ContentStore(redis).put(msgspec.json.encode(CATALOGUE))
        await redis.hset(keys.CURRENT_CONTENT, inventory.SERVICE, digest)
        bus = Bus(url, redis, BusSettings(cache_size=1))
        async with hosting(bus, [*jobs_of(LEDGER, bus), *jobs_of(inventory_service(has_packs=False), bus)]):
            await fill(redis, client, "player.0.long", entries)
            short, long = [], []
            for number in range(rounds):
                await fill(redis, client, f"player.0.short{number}", SHORT)
                for _ in range(bus.settings.snapshot_every):
                    long.append(await purchase_seconds(redis, client, "player.0.long"))
                    short.append(await purchase_seconds(redis, client, f"player.0.short{number}"))
    return statistics.median(short) * 1000, statistics.median(long) * 1000


if __name__ == "__main__":
    sys.exit(compare(measure, __doc__))
