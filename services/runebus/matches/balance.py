"""Bot against bot, on many cores. A match depends only on the plan and its own number."""

import os
import signal
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from multiprocessing import parent_process
from typing import Any

import msgspec
from msgspec import Struct

from runebus.bus.budget import GUARD
from runebus.errors import RunebusError
from runebus.host.faults import describe_fault
from runebus.host.games import find_game
from runebus.matches.balance_figures import BalanceFigures, Played, Tally
from runebus.matches.table import Table
from runebus_domain.kernel.bots import bots_of
from runebus_domain.kernel.game import AnyGame
from runebus_domain.kernel.teams import seats_by_team

MAX_MATCHES = 1_000_000
MAX_WORKERS = 256
# Few enough that the progress bar moves and an interrupt is soon obeyed.
MATCHES_A_TASK = 8


class Plan(Struct, frozen=True, kw_only=True):
    """Matches take the `setups` in turn. `bots` is one for all seats, or one for each team or seat; none
    means the game's default. With `rotate` the bots move on by one after each round of the setups."""

    setups: Sequence[Mapping[str, Any]] = ({},)
    seats: int | None = None
    bots: Sequence[str] = ()
    rotate: bool = False
    seed: int = 0


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def play_match(game: AnyGame, content: Any, plan: Plan, number: int) -> Played:
    cycle, place = divmod(number, len(plan.setups))
    seed = f"{plan.seed}/{number}"
    try:
        table = Table(game, plan.setups[place], seed=seed, seats=plan.seats, content=content, undo=False)
        teams = seats_by_team(table.match.created.teams, len(table.seats))
        bots = _seated(plan.bots or [_default_bot(game)], teams, cycle if plan.rotate else 0)
        finished = table.play_out(bots)
        traits = [
            dict(GUARD.run("", 0, "traits", None, game.traits, table.state, seat)) for seat in table.seats
        ]
    except RunebusError as error:
        raise RunebusError(f"{error} (in the match with seed {seed!r})") from None
    except Exception as error:
        raise RunebusError(
            f"{game.name} raised {describe_fault(error)} (in the match with seed {seed!r})"
        ) from error
    moves = sum(change.actor in table.match.created.seats for change in table.changes)
    events = sum(len(change.events) for change in table.changes)
    return Played(finished.ranks, finished.reason, moves, events, bots, traits, finished.teams)


def play_matches(
    game: AnyGame,
    plan: Plan,
    matches: int,
    *,
    content: Any = None,
    workers: int = 1,
    progress: Callable[[int], object] = lambda done: None,
) -> BalanceFigures:
    """Workers find the game by its name, so for more than one it must be installed."""
    if not 1 <= matches <= MAX_MATCHES:
        raise RunebusError(f"the number of matches must be 1 to {MAX_MATCHES:,}, not {matches:,}")
    if not 1 <= workers <= MAX_WORKERS:
        raise RunebusError(f"the number of workers must be 1 to {MAX_WORKERS}, not {workers}")
    if unknown := [bot for bot in plan.bots if bot not in bots_of(game)]:
        raise RunebusError(f"{game.name} has no bot {unknown[0]!r}; it has {', '.join(bots_of(game))}")
    tally = Tally()
    for played in _played(game, content, plan, matches, min(workers, matches)):
        tally.add(played)
        progress(tally.matches)
    return tally.figures()


def _default_bot(game: AnyGame) -> str:
    """A rate needs many matches, so of the searches it is the quickest."""
    return next(iter(game.bots), "search-easy" if "search-easy" in bots_of(game) else "random")


def _seated(bots: Sequence[str], teams: Sequence[Sequence[int]], shift: int) -> list[str]:
    """Each seat's bot. Teams of one bot each move on as teams, so that rotating never mixes them."""
    seats = sum(map(len, teams))
    if len(bots) == seats:
        if any(bots[seat] != bots[team[0]] for team in teams for seat in team):
            return [bots[(seat + shift) % seats] for seat in range(seats)]
        bots = [bots[team[0]] for team in teams]
    if len(bots) not in (1, len(teams)):
        by_team = f"{len(teams)} teams or " if len(teams) < seats else ""
        raise RunebusError(f"name one bot, or one for each of the {by_team}{seats} seats, not {len(bots)}")
    by_seat = {seat: bots[(place + shift) % len(bots)] for place, team in enumerate(teams) for seat in team}
    return [by_seat[seat] for seat in range(seats)]


def _played(game: AnyGame, content: Any, plan: Plan, matches: int, workers: int) -> Iterator[Played]:
    if workers == 1:
        yield from (play_match(game, content, plan, number) for number in range(matches))
        return
    blob = None if content is None else msgspec.json.encode(content)
    pool = ProcessPoolExecutor(workers, initializer=_start_worker, initargs=(game.name, blob, plan))
    try:
        size = max(1, min(MATCHES_A_TASK, matches // (4 * workers)))
        yield from pool.map(_work, range(matches), chunksize=size)
    except BrokenProcessPool:
        raise RunebusError("a worker process died") from None
    finally:
        pool.shutdown(cancel_futures=True)


_job: tuple[AnyGame, Any, Plan]


def _start_worker(name: str, blob: bytes | None, plan: Plan) -> None:
    global _job
    # Ctrl-C reaches the whole process group, and the parent answers it.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    game = find_game(name)
    _job = (game, game.content and blob and msgspec.json.decode(blob, type=game.content.type), plan)


def _end_with_parent() -> None:
    parent = parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)


def _work(number: int) -> Played:
    return play_match(*_job, number)
