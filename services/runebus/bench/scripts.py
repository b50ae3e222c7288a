"""Matches that are played beforehand, so that the load spends nothing on choosing moves."""

import itertools
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, TypeAlias

import msgspec
from redis.asyncio import Redis

from runebus.bench.target import BOT_SEATS
from runebus.bus.clock import sources_for
from runebus.bus.content.sources import loading
from runebus.host.games import find_game
from runebus.matches.table import Table
from runebus_contracts.match import CreateMatch
from runebus_domain.kernel.bots import bots_of

RACE = "race"
RACE_SETUP = {"goal": 10**9}
DIFFERENT_MATCHES = 8

# A seat, its command, and the match's version once that has been played out.
Move: TypeAlias = tuple[int, dict[str, Any], int]


class Script(NamedTuple):
    creation: CreateMatch
    moves: Iterable[Move]


class EndlessRace:
    def __iter__(self) -> Iterator[Move]:
        adds = [{"type": "add", "amount": amount} for amount in range(1, 10)]
        return zip(itertools.cycle((0, 1)), itertools.cycle(adds), itertools.count(2))


async def scripts_for(redis: Redis, name: str) -> list[Script]:
    """Whole matches between the game's best bots, under the content that the deployment has now."""
    if name == RACE:
        return [Script(CreateMatch(RACE, BOT_SEATS, RACE_SETUP), EndlessRace())]
    game = find_game(name)
    sources = sources_for(redis, {} if game.content is None else {name: game.content})
    folder = game.content
    content = folder and await loading(lambda: sources.content(sources.current_content(name), folder.type))
    best = next(iter(bots_of(game)))
    return [
        played(Table(game, seed=seed, seats=2, content=content), seed, best)
        for seed in range(DIFFERENT_MATCHES)
    ]


def played(table: Table, seed: int, bot: str) -> Script:
    moves = []
    while table.finished is None:
        seat = table.waiting[0]
        table.play(seat, command := table.bot_move(seat, bot))
        moves.append((seat, msgspec.to_builtins(command), len(table.changes)))
    return Script(CreateMatch(table.game.name, BOT_SEATS, {}, seed), moves)
