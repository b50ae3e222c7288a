"""Workloads that publish straight onto the bus, as a game server does."""

import itertools
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from runebus.bench.driver import Lane
from runebus.bench.log_lines import log_lines
from runebus.bench.scripts import scripts_for
from runebus.bench.target import BOT_SEATS, Target, for_each
from runebus.errors import RunebusError
from runebus_contracts import gacha, ledger, match, players
from runebus_contracts.players import stream_of
from runebus_domain.kernel.reaction import events_in

SERVICE = "service.bench"
PURPOSE = "bench"
BANNER = "standard"
PULLING_MONEY = 10**8


@asynccontextmanager
async def matches(game: str, stage: Target, count: int) -> AsyncIterator[list[Lane]]:
    """A step is a move, and arrives when a reader of the log has it. A match that ends starts another."""
    scripts = await scripts_for(stage.redis, game)
    streams = await for_each(
        range(count), lambda number: stage.open_match(number, scripts[number % len(scripts)].creation)
    )

    async def play(number: int) -> Lane:
        for played in itertools.count():
            script = scripts[(number + played) % len(scripts)]
            if played:
                streams[number] = await stage.open_match(number, script.creation)
            stream, line = streams[number], lines.to(streams[number])
            for seat, command, version in script.moves:
                await line.send(stream, BOT_SEATS[seat], command, version)
                yield

    try:
        async with log_lines(stage.redis, match.KIND) as lines:
            yield [play(number) for number in range(count)]
    finally:
        await stage.abort(streams)


@asynccontextmanager
async def ledger_entries(stage: Target, count: int) -> AsyncIterator[list[Lane]]:
    """A step is a credit or a debit, sent through `BusClient`, and arrives with its outcome."""

    async def move_runes(wallet: str) -> Lane:
        entries = [kind(1, ledger.MINT, PURPOSE, PURPOSE) for kind in (ledger.Credit, ledger.Debit)]
        for entry in itertools.cycle(entries):
            await stage.insist(wallet, entry, SERVICE)
            yield

    yield [move_runes(stage.new_stream(ledger.KIND, number)) for number in range(count)]


@asynccontextmanager
async def pulls(stage: Target, count: int) -> AsyncIterator[list[Lane]]:
    """A step is a pack: ordered from the album, paid by the wallet, and arriving with its cards."""

    async def equip(number: int) -> str:
        player = stage.new_stream(players.KIND, number)
        money = ledger.Credit(PULLING_MONEY, ledger.MINT, PURPOSE, PURPOSE)
        await stage.insist(stream_of(player, ledger.KIND), money, SERVICE)
        await stage.insist(stream_of(player, gacha.KIND), gacha.OpenAlbum(), player)
        return player

    async def pull(player: str) -> Lane:
        album = stream_of(player, gacha.KIND)
        for delivery in itertools.count(3, 2):
            record = await lines.to(album).send(album, player, gacha.Pull(BANNER, PURPOSE), delivery)
            if not any(events_in(record, gacha.PullDelivered)):
                raise RunebusError(f"a pull by {player} was not delivered")
            yield

    pullers = await for_each(range(count), equip)
    async with log_lines(stage.redis, gacha.KIND) as lines:
        yield [pull(player) for player in pullers]
