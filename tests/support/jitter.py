"""A pytest plug-in that holds up calls to Redis at random, so that rare orders of events become common."""

import asyncio
import random

import pytest
from redis.asyncio.connection import AbstractConnection

SHARE_HELD = 0.15
LONGEST_SECONDS = 0.04


@pytest.fixture(autouse=True)
def jitter(monkeypatch):
    # No seed: the scheduler's part in an order couldn't be repeated anyway.
    chance, send = random.Random(), AbstractConnection.send_packed_command

    async def send_late(self, *arguments, **options):
        if chance.random() < SHARE_HELD:
            await asyncio.sleep(chance.uniform(0, LONGEST_SECONDS))
        await send(self, *arguments, **options)

    monkeypatch.setattr(AbstractConnection, "send_packed_command", send_late)
