"""Each of these exits 1 on a violation, and then keeps the logs and the store."""

import asyncio
import secrets
import shutil
import signal
import sys
import tempfile
import time
import traceback
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Annotated, Literal, TypeAlias

import uvloop
from cyclopts import App, Parameter, validators

from runebus.cli.output.logs import configure_logs
from runebus.cli.output.printing import say, say_json, say_table
from tools.chaos.drills import drills
from tools.chaos.report import Report, Violated
from tools.chaos.storm import storm
from tools.chaos.tournament import tournament
from tools.chaos.traps import spring_every_trap

MAX_VIOLATIONS_SHOWN = 30

Check: TypeAlias = Literal["token", "cursor_exists", "follows", "last_exists", "seen"]
Count: TypeAlias = Annotated[int, Parameter(validator=validators.Number(gte=1, lte=100_000))]

app = App(name="python -m tools.chaos", help=__doc__, default_parameter=Parameter(negative=()))
began = time.monotonic()


@app.command(name="storm")
def run_storm(
    *,
    faults: Count = 200,
    seed: int | None = None,
    without: Check | None = None,
    replicas: Literal[0, 1] | None = None,
    json: bool = False,
) -> int:
    """Faults under a mixed load. Then what clients were told is compared with the store.

    Parameters
    ----------
    faults
        How many.
    seed
        Fixes the faults and the players' dice. By default a new one, which is printed.
    without
        Take this check out of the commit.
    replicas
        Give every process this `--replicas`, in place of the default. With 0, a failover must lose writes.
    """
    chosen = secrets.randbelow(10**6) if seed is None else seed
    progress(f"seed {chosen}; starting the services")
    return run(lambda folder: storm(folder, chosen, faults, without, replicas, progress), json, seed=chosen)


@app.command(name="drills")
def run_drills(*, kills: Count = 5, lean: bool = False, json: bool = False) -> int:
    """Time a killed worker's successor, restart every process in turn, and make Redis full and away.

    Parameters
    ----------
    kills
        How often to kill the worker.
    lean
        Six processes, without the archive and analytics, for a small machine.
    """
    return run(lambda folder: drills(folder, kills, lean, progress), json)


@app.command(name="tournament")
def run_tournament(
    *,
    entrants: Annotated[int, Parameter(validator=validators.Number(gte=8, lte=2_048))] = 1_024,
    rounds: Annotated[int, Parameter(validator=validators.Number(gte=1, lte=20))] = 10,
    seed: int | None = None,
    json: bool = False,
) -> int:
    """Bots play a Swiss while processes and Redis are killed. Then its rounds and prizes are checked.

    Parameters
    ----------
    entrants
        How many bots. Some play from players' accounts, which pay the fee and can win the prizes.
    rounds
        How many rounds. Each has at least three kills.
    seed
        Fixes the order of the kills. By default a new one, which is printed.
    """
    chosen = secrets.randbelow(10**6) if seed is None else seed
    progress(f"seed {chosen}; starting the services")
    return run(lambda folder: tournament(folder, chosen, entrants, rounds, progress), json, seed=chosen)


@app.command(name="traps")
def run_traps(*, json: bool = False) -> int:
    """Show that each of the commit's checks is needed: its trap does harm only when it is taken out."""
    return run(lambda folder: spring_every_trap(folder, progress), json)


def progress(line: str) -> None:
    print(f"{time.monotonic() - began:6.1f} s  {line}", file=sys.stderr, flush=True)


def run(work: Callable[[Path], Awaitable[Report]], json: bool, **given: int) -> int:
    folder = Path(tempfile.mkdtemp(prefix="runebus-chaos-"))

    async def guarded() -> Report:
        task = asyncio.current_task()
        assert task is not None
        # Cancelling ends every process that the run has started.
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, task.cancel)
        try:
            return await work(folder)
        except Violated as error:
            return Report(list(error.args), {})
        except Exception as error:
            traceback.print_exc()
            return Report([f"the run broke off: {error!r}"], {})

    try:
        violations, figures = uvloop.run(guarded())
    except (asyncio.CancelledError, KeyboardInterrupt):
        violations, figures = ["the run was interrupted"], {}
    figures = {**given, **figures, "seconds": round(time.monotonic() - began)}
    if json:
        say_json({"ok": not violations, "violations": violations, **figures})
    else:
        say_table(
            ["Figure", "Value"], [[name.replace("_", " "), str(value)] for name, value in figures.items()]
        )
        say("\n".join([*violations[:MAX_VIOLATIONS_SHOWN], f"Violations: {len(violations)}"]))
    if violations:
        progress(f"the logs and the store are in {folder}")
    else:
        shutil.rmtree(folder)
    return 1 if violations else 0


if __name__ == "__main__":
    configure_logs("warning")
    app()
