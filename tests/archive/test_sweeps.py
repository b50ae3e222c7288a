"""The order in which an archiver goes through the kinds."""

from contextlib import suppress

from redis.exceptions import ConnectionError

from runebus.archive.archiver import service
from runebus.archive.archiver.settings import ArchiveSettings
from runebus.bus.job import Bus
from runebus.bus.settings import BusSettings
from runebus_contracts.ids import Partition


async def test_the_last_kinds_get_their_turn_although_every_sweep_is_cut_short(
    url, redis, tmp_path, monkeypatch
):
    swept = []

    async def kinds(redis):
        return ["album", "match", "wallet"]

    async def sweep(bus, partition, settings, decider):
        swept.append(partition.kind)
        if partition.kind == "match":
            raise ConnectionError
        return False

    monkeypatch.setattr(service, "registered_kinds", kinds)
    monkeypatch.setattr(service, "sweep", sweep)
    bus = Bus(url, redis, BusSettings(), data=tmp_path)
    archiver = service.Archiver(bus, ArchiveSettings(), {}, Partition("archive", 0))
    for _ in range(3):
        with suppress(ConnectionError):
            await archiver.tick()
        await archiver.reset()
    assert swept == ["album", "match", "wallet", "album", "match"]
