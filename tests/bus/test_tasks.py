import asyncio
from contextlib import suppress

from runebus.tasks import cancel_all
from tests.support.waiting import eventually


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


async def test_a_cancellation_at_any_turn_of_a_command_is_not_lost(redis):
    async def ask_for_ever():
        while True:
            await redis.ping()
            answers.append(1)

    for turns in range(1, 30):
        answers, asking = [], asyncio.create_task(ask_for_ever())
        await eventually(lambda answers=answers: answers)
        for _ in range(turns):
            await asyncio.sleep(0)
        asking.cancel()
        before = len(answers)
        await eventually(
            lambda asking=asking, answers=answers, before=before: asking.done() or len(answers) > before + 1
        )
        was_lost = not asking.done()
        await cancel_all([asking])
        assert not was_lost
