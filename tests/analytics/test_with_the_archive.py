import asyncio
from contextlib import suppress
from dataclasses import replace

import pytest

from runebus.analytics.feed import AnalystFeed
from runebus.analytics.service import analytics_jobs
from runebus.analytics.tables import files
from runebus.analytics.tables.engine import NotBuiltYet
from runebus.analytics.writing import compaction
from runebus.host.running import hosting
from runebus_contracts import gacha
from runebus_contracts.ids import Partition
from tests.analytics.analyst import DEPLOYMENT, MATCHES, UNDO
from tests.archive.archives import TOMBSTONES, sweep_all
from tests.archive.test_s3 import bucket_url, dummy_credentials, s3_port  # noqa: F401
from tests.support.waiting import eventually
from tests.support.wire import ANN, LOG


async def test_a_service_that_starts_late_sees_what_redis_no_longer_holds(analyst, bus, client, redis):
    origin = await analyst.play(1, 2, UNDO, 9)
    await asyncio.sleep(0.002)
    await analyst.play(8, stream=await client.fork_match(origin, 2))
    await client.send("album.0.ann", gacha.OpenAlbum(), actor=ANN)
    order = await client.send("album.0.ann", gacha.Pull("standard", "s"), actor=ANN)
    await eventually(lambda: client.read("album.0.ann", after=order.version))
    before, feed = await analyst.rebuilt(), [item async for item in AnalystFeed(redis, DEPLOYMENT).past()]

    for partition in (MATCHES, Partition("album", 0)):
        await analyst.clear(partition)
        await sweep_all(bus, partition=partition)
    assert (await redis.hlen(TOMBSTONES), await redis.xlen(LOG)) == (2, 1)

    async def is_as_before():
        with suppress(NotBuiltYet):
            return await analyst.everything() == before

    async with hosting(bus, analytics_jobs(bus, DEPLOYMENT)):
        await eventually(is_as_before)
    assert [item async for item in AnalystFeed(redis, DEPLOYMENT).past()] == feed


@pytest.mark.long
async def test_tables_in_a_bucket_are_written_compacted_and_queried(analyst, s3_port, monkeypatch):  # noqa: F811
    analyst.bus = replace(analyst.bus, archive=bucket_url(s3_port))
    monkeypatch.setattr(compaction, "GRACE_MS", 0)
    for _ in range(compaction.FEWEST_TO_MERGE):
        await analyst.play(1, 9)
        await analyst.writer().catch_up()
    before = await analyst.everything()
    for _ in ("merge", "delete"):
        await analyst.writer().compact()

    # As a large file is read: in ranges.
    monkeypatch.setattr(files, "BLOCK_BYTES", 4_096)
    storage = await analyst.bus.storage()
    assert (storage.is_local, len(await analyst.parts())) == (False, 1)
    assert await analyst.everything() == before
    assert (await analyst.stats()).games[0].matches == compaction.FEWEST_TO_MERGE
