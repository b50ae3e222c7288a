"""The workload `pulls` of `runebus bench`."""

import itertools
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from runebus.extension import RunebusError, events_in
from runebus.extension.hooks import Lane, Target, Workload, for_each
from runebus_contracts import gacha, ledger, players
from runebus_contracts.players import stream_of

ACTOR = "service.bench"
PURPOSE = "bench"
BANNER = "standard"
RUNES = 10**8


@asynccontextmanager
async def _lanes(target: Target, count: int) -> AsyncIterator[list[Lane]]:
    """A step is a pack: ordered from the album, paid by the wallet, and arriving with its cards."""

    async def new_player(number: int) -> str:
        player = target.new_stream(players.KIND, number)
        money = ledger.Credit(RUNES, ledger.MINT, PURPOSE, PURPOSE)
        await target.send(stream_of(player, ledger.KIND), money, ACTOR)
        await target.send(stream_of(player, gacha.KIND), gacha.OpenAlbum(), player)
        return player

    async def pull(player: str) -> Lane:
        album = stream_of(player, gacha.KIND)
        for delivery in itertools.count(3, 2):
            record = await senders.to(album).send(album, player, gacha.Pull(BANNER, PURPOSE), delivery)
            if not any(events_in(record, gacha.PullDelivered)):
                raise RunebusError(f"a pull by {player} was not delivered")
            yield

    pullers = await for_each(range(count), new_player)
    async with target.log_senders(gacha.KIND) as senders:
        yield [pull(player) for player in pullers]


WORKLOAD = Workload("pack", _lanes)
