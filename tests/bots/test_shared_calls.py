"""How the looks at many matches share calls, without a store or a process."""

import asyncio

from runebus.features.matchmaking import bots
from runebus_contracts.ids import Partition
from tests.support.waiting import eventually

STREAMS = [f"match.0.{name}" for name in ("thinks", "crashes", "a", "b", "c", "d")]


class Store:
    """Each call has the time for two moves."""

    def __init__(self):
        self.redis, self.batches, self.seconds = self, [], 0

    async def hgetall(self, key):
        return {stream.encode(): b"race bot moody" for stream in STREAMS}

    async def in_worker(self, sort, work, *args):
        self.seconds = 0
        return await work(self, *args)

    def seconds_in_worker(self):
        return self.seconds

    def steps(self, count):
        return range(count)

    async def publish(self, moves):
        self.batches.append([stream.rpartition(".")[2] for stream in moves])


async def test_quick_moves_go_in_batches_and_wait_for_no_bot_that_thinks_or_crashes(monkeypatch):
    store, has_thought = Store(), asyncio.Event()

    async def due_move(store, stream, steps):
        if stream.endswith("thinks"):
            steps(1)
            await has_thought.wait()
        if stream.endswith("crashes"):
            raise ZeroDivisionError
        store.seconds += 0.6 * bots.CALL_SECONDS
        return stream

    monkeypatch.setattr(bots, "_due_move", due_move)
    await bots.Bots(store).on_start(Partition("match", 0))
    await eventually(lambda: store.batches == [["a", "b"], ["c", "d"]])
    has_thought.set()
    await eventually(lambda: store.batches[2:] == [["thinks"]])
