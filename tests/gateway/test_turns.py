"""How reads get their turns. Time is a counter that each step moves on, so nothing is timed."""

import asyncio
from types import SimpleNamespace

import pytest
from litestar import get

from runebus import turns as turns_module
from runebus.gateway import read_turns
from runebus.gateway.read_turns import MAX_WAIT_SECONDS, ReadTurns
from runebus.store.shared_reads import SharedReads
from runebus.turns import SLICE_SECONDS, Turns
from tests.support.gateway import bearer, code, http_client, talking
from tests.support.wire import add


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=0.0)
    monkeypatch.setattr(turns_module, "perf_counter", lambda: clock.now)
    return clock


async def read(clock, steps, done=None):
    """Each step is a little longer than a slice."""
    for _ in range(steps):
        clock.now += 1.1 * SLICE_SECONDS
        await asyncio.sleep(0)
    if done is not None:
        done.append(steps)


async def test_a_round_of_the_loop_has_one_slice_of_reading_however_many_read(clock):
    turns, rounds = Turns(), []
    readers = asyncio.gather(*(turns.run(read(clock, 3)) for _ in range(100)))
    while not readers.done():
        before = clock.now
        await asyncio.sleep(0)
        rounds.append(clock.now - before)
    assert clock.now == pytest.approx(330 * SLICE_SECONDS)
    assert max(rounds) < 2.5 * SLICE_SECONDS


@pytest.mark.parametrize(("moves", "least", "most"), [(1, 0.1, 0.27), (1_000, 0.02, 0.06)])
async def test_reads_get_a_quarter_of_the_time_beside_moves_and_less_while_moves_queue(
    clock, moves, least, most
):
    turns, moving = ReadTurns(lambda: moves), 0.0
    readers = asyncio.gather(*(turns.run(read(clock, 5)) for _ in range(20 if moves == 1 else 6)))
    while not readers.done():
        clock.now, moving = clock.now + 2 * SLICE_SECONDS, moving + 2 * SLICE_SECONDS
        await asyncio.sleep(0.001)
    assert least < 1 - moving / clock.now < most


async def test_a_short_read_does_not_wait_for_long_ones_to_end(clock):
    turns, done = Turns(), []
    await asyncio.gather(*(turns.run(read(clock, steps, done)) for steps in (50, 50, 50, 1)))
    assert done == [1, 50, 50, 50]


async def test_of_those_that_are_back_from_the_store_the_oldest_goes_first(clock):
    turns, answers, done = Turns(), [asyncio.Event() for _ in range(5)], []

    async def asking(number):
        clock.now += SLICE_SECONDS / 100
        await answers[number].wait()
        clock.now += 1.1 * SLICE_SECONDS
        done.append(number)

    tasks = asyncio.gather(*(turns.run(asking(number)) for number in range(len(answers))))
    await asyncio.sleep(0.01)
    # The newest is answered first, and uses up the slice.
    for answer in reversed(answers):
        answer.set()
    await tasks
    assert done == [4, 0, 1, 2, 3]


async def test_results_errors_timeouts_and_cancellations_pass_through(clock):
    turns, ended = Turns(), []

    async def impatient():
        try:
            async with asyncio.timeout(0):
                await read(clock, 1_000)
        except TimeoutError:
            return "late"

    async def endless():
        try:
            await read(clock, 10**9)
        finally:
            ended.append(True)

    async def failing():
        await read(clock, 2)
        await asyncio.to_thread(int, "x")

    running = asyncio.create_task(turns.run(endless()))
    assert await turns.run(impatient()) == "late"
    with pytest.raises(ValueError, match="invalid literal"):
        await turns.run(failing())
    running.cancel()
    await asyncio.wait([running])
    assert running.cancelled()
    assert ended


async def test_reads_are_told_busy_and_then_served_while_commands_never_wait(
    gateway, clock, monkeypatch, ann, tally
):
    @get("/v1/slow", access="player")
    async def slow() -> int:
        await read(clock, 1)
        return 1

    async with http_client(gateway, [slow]) as http, talking(gateway, ann) as talk:
        http.headers.update(bearer(ann))
        with monkeypatch.context() as stalled:
            stalled.setattr(gateway.turns, "_moves_under_way", lambda: 1)
            stalled.setattr(read_turns, "SHARE_BESIDE_MOVES", 0)
            waiting = asyncio.create_task(http.get("/v1/slow"))
            while not gateway.turns._queued:
                await asyncio.sleep(0.001)
            clock.now += 2 * MAX_WAIT_SECONDS

            refused = await http.get(f"/v1/streams/{tally}")
            assert (refused.status_code, code(refused)) == (503, "busy")
            assert refused.headers["retry-after"]
            problem = await talk.ask("subscribe", subscription=1, stream=tally)
            assert (code(problem), problem["subscription"]) == ("busy", 1)
            assert problem["retry_after"]
            assert (await talk.send(tally, add()))["version"] == 2
            move = {"id": "by-http", "stream": tally, "command": {"type": "resign"}}
            assert (await http.post("/v1/commands", json=move)).json()["version"] == 3
            assert not waiting.done()
        assert (await waiting).json() == 1
        assert (await http.get(f"/v1/streams/{tally}")).json()["version"] == 3
        assert (await talk.ask("subscribe", subscription=1, stream=tally))["type"] == "subscribed"


async def test_those_who_ask_during_a_call_share_the_next_even_if_its_maker_gives_up():
    calls, gate = [], asyncio.Event()

    async def fetch(keys):
        calls.append(keys)
        number = len(calls)
        await gate.wait()
        return [(key, number) for key in keys]

    shared = SharedReads(fetch)
    first, maker, *others = [asyncio.create_task(shared.read(keys)) for keys in ("a", "x", "ab", "bc")]
    await asyncio.sleep(0)
    maker.cancel()
    gate.set()
    assert await first == [("a", 1)]
    answers = await asyncio.gather(*others)
    assert [[key for key, _ in answer] for answer in answers] == [["a", "b"], ["b", "c"]]
    assert all(number > 1 for answer in answers for _, number in answer)
    calls.clear()
    gate.clear()
    crowd = asyncio.gather(*(shared.read("a") for _ in range(50)))
    await asyncio.sleep(0)
    gate.set()
    await crowd
    assert calls == [["a"], ["a"]]
