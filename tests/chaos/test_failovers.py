"""The storm's failovers are ones that lose acknowledged writes, unless the replica is waited for."""

import asyncio

import pytest

from runebus.client import BusClient
from runebus.tasks import cancel_all
from tools.chaos.checker import lost
from tools.chaos.faults import FAILOVERS
from tools.chaos.load import Load
from tools.chaos.system import patient, running

GRANT = {"type": "grant_runes", "amount": 1, "reason": "chaos"}


@pytest.mark.long
@pytest.mark.parametrize("awaited", [None, 0], ids=["by default", "with replicas 0"])
@pytest.mark.parametrize("fail_over", FAILOVERS)
async def test_the_checker_finds_a_loss_only_if_no_replica_is_waited_for(tmp_path, fail_over, awaited):
    async with (
        running(tmp_path, ["ledger"], replicated=True, awaited=awaited) as system,
        BusClient(system.relayed_url) as bus,
    ):
        load = Load(bus, seed=0)
        load.keep_doing(lambda: load.send("wallet.0.ann", GRANT))
        try:
            await load.until(commands=3)
            await fail_over(system, 1)
            await load.until(commands=3)
            load.stop.set()
            await patient(asyncio.gather(*load.tasks), "the last grant")
        finally:
            await cancel_all(load.tasks)
        assert bool(await lost(system, load.told.outcomes)) == (awaited == 0)
