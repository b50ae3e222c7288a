"""Waiting for a condition. The deadline only ends a test that would hang: nothing here measures speed."""

import asyncio
import inspect
import time

PATIENCE_SECONDS = 60


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError("the condition never held")
        time.sleep(0.02)
    return result


async def eventually(condition):
    async with asyncio.timeout(PATIENCE_SECONDS):
        while True:
            result = condition()
            if result := (await result if inspect.isawaitable(result) else result):
                return result
            await asyncio.sleep(0.02)
