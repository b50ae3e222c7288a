"""Workloads that publish straight onto the bus, as a game server does."""

import itertools
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from runebus.bench.driver import Lane
from runebus.bench.scripts import scripts_for
from runebus.bench.target import BOT_SEATS, Target, for_each
from runebus_contracts import match


@asynccontextmanager
async def matches(game: str, target: Target, count: int) -> AsyncIterator[list[Lane]]:
    """A step is a move, and arrives when a reader of the log has it. A match that ends starts another."""
    scripts = await scripts_for(target.redis, game)
    streams = await for_each(
        range(count), lambda number: target.open_match(number, scripts[number % len(scripts)].creation)
    )

    async def play(number: int) -> Lane:
        for played in itertools.count():
            script = scripts[(number + played) % len(scripts)]
            if played:
                streams[number] = await target.open_match(number, script.creation)
            stream, sender = streams[number], senders.to(streams[number])
            for seat, command, version in script.moves:
                await sender.send(stream, BOT_SEATS[seat], command, version)
                yield

    try:
        async with target.log_senders(match.KIND) as senders:
            yield [play(number) for number in range(count)]
    finally:
        await target.abort(streams)
