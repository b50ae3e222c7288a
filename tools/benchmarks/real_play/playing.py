"""Matches between people on their pages: by script, or by the moves that the page offers."""

import asyncio
import itertools
import random
from collections.abc import Iterable, Sequence
from functools import cache
from time import perf_counter
from typing import Any

from msgspec.json import decode
from msgspec.structs import replace

from runebus.bench.scripts import Move, Script, played
from runebus.host.games import find_game
from runebus.matches.table import Table
from tools.benchmarks.real_play.browser import Browser, Subscription
from tools.benchmarks.real_play.server import Server

# The lobby's matches have a turn timer. This one can't run out during a row.
TURN_SECONDS = 3_600
# Matches that are played at once must differ, or they would share what a gateway has cached.
DIFFERENT_MATCHES = 100
# A far longer match would be played alone for most of a row's time.
MAX_MOVES = 200
ACTIONS_IN_A_TURN = 3
KEEP_TICKET_SECONDS = 20
# A server that is far behind lets turns run out. Such a move still counts, with its wait.
TOO_LATE = ("not_your_turn", "match_finished")


@cache
def _script(seed: int) -> Script:
    script = played(Table(find_game("elementar"), seed=seed, seats=2), seed, "tactician")
    return script if len(script.moves) <= MAX_MOVES else _script(seed + DIFFERENT_MATCHES)


def script_for(number: int, seats: Sequence[Browser]) -> Script:
    """A whole match of ElementarClash."""
    creation, moves = _script(number % DIFFERENT_MATCHES)
    actors = tuple(seat.actor for seat in seats)
    return Script(replace(creation, seats=actors, turn_seconds=TURN_SECONDS), moves)


def in_pairs(items: Sequence[Any]) -> list[tuple[Any, Any]]:
    return list(zip(items[::2], items[1::2], strict=True))


class ScriptedMatch:
    """`seats` are the two players' subscriptions."""

    def __init__(self, seats: Sequence[Subscription], moves: Iterable[Move]) -> None:
        self.seats = seats
        self.moves = list(moves)
        self.played = 0

    async def move(self) -> int:
        """Returns the version, once the mover has the outcome and both seats have the update."""
        seat, command, version = self.moves[self.played]
        self.played += 1
        await self.seats[seat].browser.send(self.seats[seat].stream, command)
        for each in self.seats:
            await each.reaches(version)
        return version

    async def play(self, moves: int | None = None) -> int:
        """That many more moves, or all the rest. Gives how many there were."""
        count = len(self.moves[self.played :][:moves])
        for _ in range(count):
            await self.move()
        return count


async def scripted_matches(server: Server, count: int, url: str | None = None) -> list[ScriptedMatch]:
    """New matches, each with two guests who have its page open."""
    pairs = in_pairs(await server.guests(2 * count, url))
    scripts = list(itertools.starmap(script_for, enumerate(pairs)))
    streams = await server.store_matches([script._replace(moves=()) for script in scripts])
    pages = await server.open_pages(
        [(seat, stream) for pair, stream in zip(pairs, streams, strict=True) for seat in pair]
    )
    return [
        ScriptedMatch(seats, script.moves) for seats, script in zip(in_pairs(pages), scripts, strict=True)
    ]


async def play_together(matches: Sequence[ScriptedMatch], moves: int | None = None) -> int:
    """Each has one move in flight. Gives the number of moves in all."""
    return sum(await asyncio.gather(*(match.play(moves) for match in matches)))


async def ask_for_match(profile: Subscription, command: dict[str, Any]) -> str:
    events: list[dict[str, Any]] = []
    profile.on_update = lambda update: events.extend(decode(update.events))

    def match() -> str | None:
        return next((event["match"] for event in events if event["type"] == "ticket_matched"), None)

    await profile.browser.send("profile", command)
    while True:
        try:
            async with asyncio.timeout(KEEP_TICKET_SECONDS):
                await profile.browser.until(match)
            return match()
        except TimeoutError:
            await profile.browser.send(
                "profile", {"type": "keep_ticket"}, may_fail=("no_ticket", "already_paired")
            )


def _is_own_turn(page: Subscription) -> bool:
    return b'"end_turn"' in bytes(page.whole().moves)


async def until_own_turn(page: Subscription) -> None:
    """Or until the match has ended."""
    await page.browser.until(lambda: _is_own_turn(page) or b'"finished":{' in bytes(page.whole().match))


async def play_turns(
    page: Subscription, turns: int, dice: random.Random, think_seconds: float = 0
) -> list[float]:
    """Matchmaking chooses the seed, so these moves can't be scripted. Gives the seconds that each took."""
    latencies = []
    for _ in range(turns):
        await until_own_turn(page)
        for number in range(ACTIONS_IN_A_TURN + 1):
            await asyncio.sleep(think_seconds * dice.uniform(0.5, 1.5))
            if not _is_own_turn(page):
                break
            actions = [move for move in decode(page.whole().moves) if move["type"] in ("move", "attack")]
            command = dice.choice(actions) if actions and number < ACTIONS_IN_A_TURN else {"type": "end_turn"}
            began, seen = perf_counter(), page.latest.version
            outcome = await page.browser.send(page.stream, command, may_fail=TOO_LATE)
            await page.reaches(seen + 1 if outcome.error else outcome.version)
            latencies.append(perf_counter() - began)
    return latencies
