"""A match's clocks in the terminal: a line under each board, and one that runs at the top of the screen."""

import asyncio
from collections.abc import Callable, Sequence

from runebus.cli.output.printing import console
from runebus.cli.output.times import countdown
from runebus_contracts.match import MatchDeadlineSet
from runebus_domain.kernel.banks import left_at

TICK_SECONDS = 0.25


def clocks_line(seats: Sequence[str], deadline: MatchDeadlineSet | None, now: int) -> str:
    """Empty if the match isn't timed. A star marks each clock that runs."""
    if deadline is None:
        return ""
    if (banks := deadline.banks) is None:
        return f"This turn: {countdown(deadline.due - now)}"
    parts = [
        f"{actor} {countdown(left)}{'*' * (seat in banks.running)}"
        for seat, (actor, left) in enumerate(zip(seats, left_at(deadline, now), strict=True))
    ]
    if banks.turn_due is not None:
        parts.insert(0, f"This turn: {countdown(banks.turn_due - now)}")
    return " | ".join(parts)


async def run_clocks(line: Callable[[], str]) -> None:
    """Until it is cancelled. The cursor is put back each time, so what the player is typing stays."""
    if not console.is_terminal or console.is_dumb_terminal:
        return
    shown = ""
    while True:
        if (text := line()[: console.width - 1]) != shown:
            console.file.write(f"\x1b7\x1b[1;1H\x1b[7m{text}\x1b[0m\x1b[K\x1b8")
            console.file.flush()
            shown = text
        await asyncio.sleep(TICK_SECONDS)
