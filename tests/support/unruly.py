"""Tally, with a command that makes its `decide`, its view, its narration or its bot misbehave."""

import ctypes
import itertools
import os
import re
import signal
import sys
import time
from contextlib import suppress

from msgspec import Struct
from msgspec.structs import replace

from runebus_domain.kernel import Command, Event
from tests.support import tally


def loop():
    while True:
        pass


def catch_exceptions():
    while True:
        with suppress(Exception):
            loop()


def catch_everything():
    while True:
        try:  # noqa: SIM105
            loop()
        except BaseException:
            pass


def catch_and_return():
    with suppress(BaseException):
        loop()


def doze():
    while True:
        time.sleep(0.05)


def recurse():
    recurse()


def work(seconds=0.3):
    until = time.thread_time() + seconds
    while time.thread_time() < until:
        pass


def work_after_a_pause():
    work(0.25)
    print("working", flush=True)
    os.kill(os.getpid(), signal.SIGSTOP)
    work(0.25)


def work_aloud():
    print("working", flush=True)
    work()


DEEDS = {
    **{deed.__name__: deed for deed in (loop, catch_exceptions, catch_everything, catch_and_return, doze)},
    **{deed.__name__: deed for deed in (recurse, work, work_after_a_pause, work_aloud)},
    "regex": lambda: re.fullmatch(r"(a+)+b", "a" * 80),
    "power": lambda: pow(10, 10**10),
    "loop_in_c": lambda: sum(itertools.repeat(0)),
    "sys_exit": lambda: sys.exit(3),
    "memory": lambda: bytes(2**62),
    "exit": lambda: os._exit(0),
    "segfault": lambda: ctypes.string_at(0),
    "kill": lambda: os.kill(os.getpid(), signal.SIGKILL),
}


class State(Struct, frozen=True):
    total: int = 0
    deed: str = ""
    where: str = ""


class Misbehave(Command, frozen=True):
    deed: str
    where: str = "decide"
    salt: int = 0


class Misbehaved(Event, frozen=True):
    deed: str
    where: str


def act(what, where):
    if what.where == where:
        DEEDS[what.deed]()


def decide(state, command, turn):
    if not isinstance(command, Misbehave):
        return tally.decide(state, command, turn)
    act(command, "decide")
    return [Misbehaved(command.deed, command.where)]


def evolve(state, event):
    if isinstance(event, Misbehaved):
        act(event, "evolve")
        return State(state.total, event.deed, event.where)
    return replace(state, total=state.total + event.amount)


def view(state, seat):
    act(state, "view")
    return state


def bot(turn):
    act(turn.view, "bot")
    return tally.Add(1)


def describe(event):
    if isinstance(event, Misbehaved):
        act(event, "describe")
    return "something happens"


GAME = replace(
    tally.GAME,
    name="unruly",
    state=State,
    commands=(tally.Add, Misbehave),
    events=(tally.Added, Misbehaved),
    initial=lambda seats: State(),
    setup=lambda options, opening: [],
    decide=decide,
    evolve=evolve,
    revert=lambda state, event: replace(state, total=state.total - event.amount),
    result=lambda state: None,
    # Seat 1 moves once after each misbehaviour.
    legal_moves=lambda state, seat, content: (
        [tally.Add(1)] * (not seat or (state.deed != "" and not state.total))
    ),
    view=view,
    describe=describe,
    bots={"first": bot},
)


def misbehave(deed, where="decide", salt=0):
    return {"type": "misbehave", "deed": deed, "where": where, "salt": salt}


def installed(folder):
    """The environment of a process that has this game, and keeps its notes of calls in `folder`."""
    metadata = folder / "unruly-1.0.dist-info"
    metadata.mkdir(parents=True)
    (metadata / "METADATA").write_text("Metadata-Version: 2.1\nName: unruly\nVersion: 1.0\n")
    (metadata / "entry_points.txt").write_text(f"[runebus.games]\nunruly = {__name__}:GAME\n")
    root = __file__.removesuffix("/tests/support/unruly.py")
    return {**os.environ, "PYTHONPATH": f"{folder}:{root}", "TMPDIR": str(folder)}
