"""The server's bots, in real worker processes."""

import asyncio
import os
import signal
import sys

import psutil
import pytest
from msgspec.structs import replace

from runebus.bus import process_pool
from runebus.bus.job import Bus
from runebus.bus.settings import BusSettings
from runebus.extension import GameFault
from runebus.features.matchmaking.service import matchmaking_service
from runebus.host.deployment import find_deployment
from runebus.host.running import hosting
from runebus_contracts.ids import Partition
from runebus_contracts.matchmaking_keys import matches_with_bots
from runebus_domain.games.race import GAME as RACE
from tests.bots import gates
from tests.support.jobs import jobs_of
from tests.support.processes import ROOT
from tests.support.waiting import eventually
from tests.support.wire import ANN, BOB, envelope, publish


async def test_a_bot_that_is_stuck_holds_up_no_other_and_its_move_outlives_its_worker_and_its_server(
    url, redis, serving, tmp_path
):
    bus, gate = Bus(url, redis, BusSettings()), tmp_path / "gate"
    game = replace(RACE, bots={"stuck": gates.bot_behind(gate)})
    games = {"race": game}

    async def create(stream, bot):
        command = {"type": "create_match", "game": "race", "seats": [BOB, ANN], "bots": [bot, None]}
        await publish(redis, envelope("create", command, "operator.admin", stream))

    async def has_moved(stream):
        return await redis.xlen(f"rb:{{match.0}}:stream:{stream}") == 2

    def bots():
        return hosting(bus, jobs_of(matchmaking_service(games), bus, games))

    async with serving([game]):
        async with bots():
            await create("match.0.stuck", "stuck")
            (first,) = await eventually(lambda: gates.waiting_at(gate))
            assert psutil.Process(first).nice() > psutil.Process().nice()
            await create("match.0.quick", "search-easy")
            await eventually(lambda: has_moved("match.0.quick"))

            os.kill(first, signal.SIGKILL)
            (second,) = await eventually(lambda: gates.waiting_at(gate) - {first})
        await eventually(lambda: not psutil.pid_exists(second))
        assert not await has_moved("match.0.stuck")

        gate.touch()
        async with bots():
            await eventually(lambda: has_moved("match.0.stuck"))
            for stream in ("match.0.stuck", "match.0.quick"):
                await publish(redis, envelope("a", {"type": "resign"}, ANN, stream))

            async def is_forgotten():
                return not await redis.exists(matches_with_bots(Partition("match", 0)))

            await eventually(is_forgotten)


async def test_work_that_cannot_be_interrupted_is_ended_by_a_limit_and_a_crash_is_described(
    url, redis, monkeypatch
):
    monkeypatch.setattr(process_pool, "ATTEMPTS", 1)
    monkeypatch.setattr(process_pool, "MAX_PROCESSOR_SECONDS", 0.2)
    store = find_deployment().store(Bus(url, redis, BusSettings()))
    with pytest.raises(GameFault, match="ZeroDivisionError"):
        await store.in_worker("sums", gates.divide, 1, 0)
    assert await store.in_worker("sums", gates.divide, 6, 2) == 3
    with pytest.raises(GameFault, match="ran over their limits"):
        await store.in_worker("loop", gates.loop_in_c)


async def test_a_busy_worker_ends_when_its_parent_is_killed(tmp_path):
    gate = tmp_path / "gate"
    parent = await asyncio.create_subprocess_exec(sys.executable, "-m", gates.__name__, gate, cwd=ROOT)
    try:
        (pid,) = await eventually(lambda: gates.waiting_at(gate))
        worker = psutil.Process(pid)
    finally:
        parent.kill()
        await parent.wait()
    await eventually(lambda: gates.has_ended(worker))
