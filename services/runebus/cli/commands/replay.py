import asyncio
import os
import re
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

import msgspec

from runebus.bus.job import Bus
from runebus.cli.flags.store import DEFAULT_STORE, StoreFlags, run
from runebus.cli.output.printing import say, say_json
from runebus.cli.output.steps import check_seat, say_board, say_step, say_step_for
from runebus.cli.output.times import moment
from runebus.host.deployment import find_deployment
from runebus.matches.annulments import annulments_of
from runebus.matches.listing import summaries
from runebus.matches.match_file import SUFFIX, MatchFile
from runebus.matches.reader import MatchReader, MatchStep
from runebus_contracts.ids import STREAM
from runebus_domain.kernel.game import AnyGame
from runebus_domain.kernel.viewer import update_for

GROUP = "Inspect"


def replay(
    match: str,
    /,
    *,
    at: int | None = None,
    seat: int | None = None,
    boards: bool = False,
    json: bool = False,
    store: StoreFlags = DEFAULT_STORE,
) -> None:
    """Show a match step by step, from its events.

    Parameters
    ----------
    match
        Its id, as in match.0.k3f9, or a file that `runebus archive export` wrote.
    at
        Stop at this version.
    seat
        Show only what this seat could see. Seats count from 0.
    boards
        Draw the board after every step, and not just the last.
    json
        Print each step's record and state on a line. With --at, print that one state.
    """

    async def show(reader: MatchReader | MatchFile, steps: AsyncIterator[MatchStep]) -> None:
        async for step in steps:
            check_seat(step.state, seat)
            game = reader.game(step.state)
            if json:
                if at is None:
                    say_json(_as_json(game, step, seat))
                continue
            if seat is None:
                say_step(game, step)
            else:
                say_step_for(game, step, seat)
            if boards:
                say_board(game, step.state, await reader.content(step.state), seat)
        if json and at is not None:
            say_json(step.state.state if seat is None else game.view(step.state.state, seat))
        elif not (json or boards):
            say()
            say_board(game, step.state, await reader.content(step.state), seat)

    async def work(bus: Bus) -> None:
        reader = MatchReader(bus.redis)
        await show(reader, reader.replay(match, at))
        if not json:
            await _say_void(bus, match)

    if _is_file(match):
        file = MatchFile(Path(match))
        asyncio.run(show(file, file.replay(at)))
    else:
        run(store, work)


async def _say_void(bus: Bus, match: str) -> None:
    """An abort is a step of the match, but a void is recorded elsewhere."""
    deployment = find_deployment()
    found = [each for each in await summaries(bus.redis, [match]) if each is not None]
    void = (await annulments_of(deployment.store(bus), deployment.services, found)).get(match)
    if void is not None and void.how == "voided":
        when, why = moment(void.at, local=True), " ".join(void.reason.split())
        say()
        say(f"This match was voided by {void.by}, {when}: {why}")


def _is_file(name: str) -> bool:
    """A stream id always means the store, so that no file can stand in for a match unnoticed."""
    if re.fullmatch(STREAM, name):
        return False
    return "/" in name or name.endswith(SUFFIX) or os.path.isfile(name)  # noqa: PTH113  # It never raises.


def _as_json(game: AnyGame, step: MatchStep, seat: int | None) -> Any:
    if seat is not None:
        return update_for(game, step.record.stream, step.state, step.change, seat)
    return {**msgspec.json.decode(msgspec.json.encode(step.record)), "state": step.state.state}
