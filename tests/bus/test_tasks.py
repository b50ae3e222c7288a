import asyncio
from contextlib import suppress

from runebus.bus.tasks import cancel_all


async def test_no_task_is_left_behind_by_a_teardown_that_is_itself_cancelled():
    async def stubborn():
        with suppress(asyncio.CancelledError):
            await asyncio.sleep(60)
        await asyncio.sleep(60)

    task = asyncio.create_task(stubborn())
    teardown = asyncio.create_task(cancel_all([task]))
    await asyncio.sleep(0.01)

    await cancel_all([teardown])

    assert (teardown.cancelled(), task.cancelled()) == (True, True)
