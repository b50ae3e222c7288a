"""A pytest plug-in that makes some tasks slow to reach Redis, to find tests that count on who comes first."""

import asyncio
import inspect
import random
from weakref import WeakKeyDictionary

import pytest
from redis.asyncio.connection import AbstractConnection

SHARE_SLOW = 0.35
LONGEST_SECONDS = 0.06
# A slow task is held up only this often, or one that makes thousands of calls would run out of time.
MOST_HOLDS = 100


def pytest_collection_modifyitems(items):
    items[:] = [item for item in items if inspect.iscoroutinefunction(item.obj)]


@pytest.fixture(autouse=True)
def jitter(monkeypatch):
    # No seed: the scheduler's part in an order couldn't be repeated anyway.
    chance, send, holds = random.Random(), AbstractConnection.send_packed_command, WeakKeyDictionary()

    async def send_late(self, *arguments, **options):
        task = asyncio.current_task()
        if holds.setdefault(task, MOST_HOLDS if chance.random() < SHARE_SLOW else 0):
            holds[task] -= 1
            await asyncio.sleep(chance.uniform(0, LONGEST_SECONDS))
        await send(self, *arguments, **options)

    monkeypatch.setattr(AbstractConnection, "send_packed_command", send_late)
