"""Ends each suspension whose time is up, so that the services hear of it. A login doesn't wait for that."""

import asyncio
from contextlib import suppress
from datetime import UTC, datetime

from redis.exceptions import RedisError

from runebus.gateway.accounts.directory import Directory

LOOK_SECONDS = 5


def until_words(until: int) -> str:
    return f"until {datetime.fromtimestamp(until / 1000, UTC):%Y-%m-%d %H:%M} UTC"


async def end_suspensions(accounts: Directory) -> None:
    while True:
        await asyncio.sleep(LOOK_SECONDS)
        with suppress(RedisError):
            await accounts.end_due_suspensions()
