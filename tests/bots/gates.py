"""Work for worker processes. As a program, it keeps one waiting at the gate that it is given."""

import asyncio
import itertools
import os
import sys
import time
from contextlib import nullcontext
from pathlib import Path

import psutil

from runebus.bus.process_pool import ProcessPool


def announce(gate):
    Path(f"{gate}.{os.getpid()}").touch()


def waiting_at(gate):
    return {int(file.suffix[1:]) for file in gate.parent.glob(f"{gate.name}.*")}


def bot_behind(gate):
    """It thinks until the file `gate` exists."""

    def bot(turn):
        announce(gate)
        for _ in turn.steps(10_000):
            if gate.exists():
                break
            time.sleep(0.02)
        return turn.moves[0]

    return bot


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


async def divide(store, dividend, divisor):
    return dividend / divisor


async def loop_in_c(store):
    sum(itertools.repeat(0))


async def wait(_, gate):
    announce(gate)
    time.sleep(100)


if __name__ == "__main__":
    asyncio.run(ProcessPool(nullcontext).run("waiting", wait, sys.argv[1]))
