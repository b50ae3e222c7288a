"""A call into a game that runs too long is stopped, and holds up nobody else."""

import asyncio
import bdb
import gc
import sys
import time

import pytest
from msgspec.structs import replace

from runebus.bus.budget import GUARD, OverBudget
from runebus.bus.budget.limits import LEAST_SECONDS, VARIABLE, Budgets, configured_seconds
from runebus.bus.budget.suspects import MAX_FAILURES
from runebus.bus.streams.folding import Fold
from runebus.bus.streams.reading import DamagedStream
from runebus.errors import RunebusError
from runebus.matches.reader import MatchReader
from runebus.matches.table import Table
from runebus.operations.audit import audit
from runebus.operations.dead_letters import dead_letters
from runebus_domain.kernel.match_decider import MatchDecider
from tests.support import unruly
from tests.support.unruly import misbehave
from tests.support.wire import CREATE, MATCH, add, codes, envelope, publish

OTHER = "match.0.other"


@pytest.fixture(autouse=True)
def short_budget(monkeypatch):
    monkeypatch.setattr(GUARD, "budgets", Budgets(0.1))
    monkeypatch.setattr(GUARD, "_suspects", {})


@pytest.fixture
async def matches(redis, serving):
    async with serving([unruly.GAME]):
        await publish(redis, create(MATCH), create(OTHER))
        yield


@pytest.fixture
def loops(monkeypatch):
    """Has an item for each loop that was begun."""
    begun = []
    monkeypatch.setitem(unruly.DEEDS, "loop", lambda: (begun.append(1), unruly.loop()))
    return begun


def create(stream):
    return envelope("create", {**CREATE, "game": "unruly"}, stream=stream)


@pytest.mark.parametrize(
    ("command", "told"),
    [
        (misbehave("loop"), "in loop"),
        (misbehave("loop", "evolve"), "in evolve"),
        (misbehave("catch_exceptions"), "in catch_exceptions"),
        (misbehave("catch_everything"), "in catch_everything"),
        (misbehave("catch_and_return"), "in catch_and_return"),
        (misbehave("doze"), "`match misbehave` waited"),
        (misbehave("regex"), "in fullmatch"),
        (misbehave("power"), "pow(10"),
        (misbehave("sys_exit"), "SystemExit: 3"),
        (misbehave("recurse"), "RecursionError"),
        (misbehave("memory"), "MemoryError"),
    ],
    ids=lambda value: value["deed"] if isinstance(value, dict) else "",
)
async def test_the_command_is_a_dead_letter_with_its_stack_and_the_batch_goes_on(
    redis, matches, command, told
):
    batch = envelope("bad", command), envelope("a", add(), stream=OTHER), envelope("b", add())

    assert codes(await publish(redis, *batch)) == ["internal_error", "ok", "ok"]

    (letter,) = [letter async for letter in dead_letters(redis)]
    assert told in letter.error
    assert "unruly.py" in letter.error


async def test_a_loop_that_is_sent_again_and_again_runs_once(redis, matches, loops):
    again = [envelope(f"bad{number % 2}", misbehave("loop")) for number in range(100)]
    records = await publish(redis, *again, envelope("good", misbehave("loop", "nowhere")))
    assert codes(records) == ["internal_error"] * 100 + ["ok"]
    assert len(loops) == 1


async def test_a_match_gets_only_so_many_different_loops(redis, matches, loops):
    varied = [envelope(f"bad{number}", misbehave("loop", salt=number)) for number in range(100)]
    fine = envelope("good", misbehave("loop", "nowhere"), stream=OTHER)
    assert codes(await publish(redis, *varied, fine, envelope("a", add())))[-2:] == ["ok", "ok"]
    assert len(loops) == MAX_FAILURES
    assert GUARD.budgets.of("match misbehave") == LEAST_SECONDS
    assert GUARD.budgets.of("match add") == 0.1


def test_a_budget_halves_with_each_overrun_but_leaves_room_for_what_has_finished(monkeypatch):
    budgets, seen = Budgets(1), []
    budgets.note_finished("move", 0.1)
    for _ in range(5):
        budgets.note_overrun("move")
        seen.append(budgets.of("move"))
    assert seen == [1, 0.5, 0.25, 0.2, 0.2]
    later = time.monotonic() + 61
    monkeypatch.setattr(time, "monotonic", lambda: later)
    assert budgets.of("move") == 1


async def test_a_fold_has_a_budget_for_each_record(redis, matches):
    await publish(redis, *(envelope(f"c{number}", add()) for number in range(20)))

    def fold(before_each):
        game = replace(
            unruly.GAME, evolve=lambda state, event: before_each(state) or unruly.evolve(state, event)
        )
        return Fold(MatchDecider({"unruly": game}), MATCH, None).catch_up(redis)

    assert (await fold(lambda state: unruly.work(0.02))).state.state.total == 20
    with pytest.raises(DamagedStream, match=r"(?s)at version 9.*in loop.*OverBudget"):
        await fold(lambda state: state.total == 7 and unruly.loop())


async def test_the_audit_names_a_decision_that_loops(redis, matches):
    await publish(redis, envelope("a", add()))
    game = replace(unruly.GAME, decide=lambda *_: unruly.loop())
    (difference,) = (await audit(redis, [MatchDecider({"unruly": game})])).differences
    assert "OverBudget" in str(difference)


async def test_a_tool_gets_a_game_whose_every_function_has_the_budget(redis, matches):
    game = replace(unruly.GAME, legal_moves=lambda *_: (unruly.loop() for _ in "x"))
    reader = MatchReader(redis, {"unruly": game})
    match = (await reader.step_at(MATCH)).state
    with pytest.raises(OverBudget, match="unruly describe"):
        reader.game(match).describe(unruly.Misbehaved("loop", "describe"))
    with pytest.raises(OverBudget, match="unruly legal_moves"):
        reader.game(match).legal_moves(match.state, 0, None)


async def test_a_table_has_the_budget_on_any_thread():
    table = Table(unruly.GAME)
    with pytest.raises(OverBudget, match="in loop"):
        table.play(0, misbehave("loop"))
    with pytest.raises(OverBudget, match="in loop"):
        await asyncio.to_thread(table.play, 0, misbehave("catch_exceptions"))
    assert (await asyncio.to_thread(table.play, 0, misbehave("loop", "bot"))).version == 2
    with pytest.raises(OverBudget, match="in bot"):
        table.bot_move(1, "first")


@pytest.mark.parametrize("text", ["soon", "0", "nan", "1e9"])
def test_a_bad_budget_is_named(monkeypatch, text):
    monkeypatch.setenv(VARIABLE, text)
    with pytest.raises(RunebusError, match=VARIABLE):
        configured_seconds()


def test_a_call_that_waits_in_a_debugger_goes_on_and_no_thread_reads_anothers_stack(monkeypatch):
    looks = []
    monkeypatch.setattr(sys, "_current_frames", lambda: looks.append(1) or {})

    class Pausing(bdb.Bdb):
        def user_line(self, frame):
            time.sleep(1.5)
            self.set_continue()

    def debugged():
        return Pausing().runcall(lambda: "done")

    assert GUARD.run("", 0, "debugged", None, debugged) == "done"
    assert looks == []


def test_a_long_collection_of_garbage_is_not_charged_to_the_call_that_it_meets():
    def slowly(phase, info):
        until = time.thread_time() + 4 * GUARD.budgets.seconds
        while phase == "start" and info["generation"] == 2 and time.thread_time() < until:
            pass

    def collect():
        gc.callbacks.append(slowly)
        try:
            gc.collect()
        finally:
            gc.callbacks.remove(slowly)

    GUARD.run("", 0, "collecting", None, collect)
    with pytest.raises(OverBudget):
        GUARD.run("", 0, "looping", None, lambda: (collect(), unruly.loop()))
