"""What the economy's commands share: one player's wallet and album, reached through the bus."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack
from functools import cached_property, partial
from typing import Annotated, TypeVar

from cyclopts import Parameter

from runebus.bus.clock import partition_time, sources_for
from runebus.bus.content.sources import loading
from runebus.bus.job import Bus
from runebus.bus.worker.cache import load_aggregate
from runebus.cli.flags.players import find_player
from runebus.cli.flags.store import StoreFlags, run
from runebus.cli.serving.services import client_with_services
from runebus.client import BusClient, Refused
from runebus.errors import RunebusError
from runebus.gateway.accounts.players import require_recipient
from runebus.host.games import installed_games
from runebus_contracts import gacha, ledger
from runebus_contracts.errors import Refusal
from runebus_contracts.ids import partition_of
from runebus_contracts.messages import Command, type_name
from runebus_contracts.players import stream_of
from runebus_contracts.record import Record
from runebus_domain import ledger as wallets
from runebus_domain.gacha import Album, Stock, Stockroom, album_decider
from runebus_domain.kernel.names import folded
from runebus_domain.kernel.reaction import events_in

T = TypeVar("T")


CardName = Annotated[str, Parameter(help="The card's id, or its name.")]


class Shopper:
    def __init__(self, bus: Bus, player: str, stack: AsyncExitStack) -> None:
        self.redis = bus.redis
        self.player = player
        self.wallet_stream = stream_of(player, ledger.KIND)
        self.album_stream = stream_of(player, gacha.KIND)
        self._bus = bus
        self._stack = stack
        self._client: BusClient | None = None

    @cached_property
    def stockroom(self) -> Stockroom:
        return Stockroom(installed_games())

    async def stock(self) -> Stock:
        sources = sources_for(self.redis, self.stockroom.folders)
        return accepted(await loading(partial(self.stockroom.current, sources)))

    async def album(self) -> Album:
        return (await load_aggregate(self.redis, album_decider(self.stockroom), self.album_stream)).state

    async def wallet(self) -> tuple[wallets.WalletView, int]:
        """Its view, and its version."""
        sources = sources_for(self.redis, {wallets.NAME: wallets.CONTENT})
        terms = await loading(partial(wallets.current_terms, sources))
        wallet = await load_aggregate(self.redis, wallets.WALLET, self.wallet_stream)
        return wallets.view(
            wallet.state, terms, await partition_time(self.redis, partition_of(self.wallet_stream))
        ), wallet.version

    async def send(self, command: Command, actor: str | None = None, id: str | None = None) -> Record:
        """Send it to the wallet or the album, by default as the player. Raises `Refused`."""
        stream = self.wallet_stream if isinstance(command, ledger.COMMANDS) else self.album_stream
        if actor is not None:
            await require_recipient(self.redis, self.player, type_name(command))
        if self._client is None:
            self._client = await self._stack.enter_async_context(
                client_with_services(self._bus, "ledger", "gacha")
            )
        record = await self._client.send(stream, command, actor=actor or self.player, id=id)
        if record.error is not None:
            raise Refused(record.error)
        return record

    async def order(self, command: Command) -> Record:
        """Send a command, and return the record that delivers it. Raises `Refused` if the wallet declines."""
        record = await self.send(command)
        for placed in events_in(
            record, gacha.PullRequested, gacha.MaterialsRequested, gacha.UpgradeRequested
        ):
            record = await self.sequel(self.album_stream, record.version, "order", placed.order)
            for cancelled in events_in(record, gacha.OrderCancelled):
                available = (await self.wallet())[0].available
                cause = f"it costs {placed.price:,} runes, and {available:,} are available"
                raise Refused(Refusal(cancelled.code, cause))
        return record

    async def sequel(self, stream: str, after: int, field: str, order: str) -> Record:
        """The next record with an event that names the order in `field`."""
        assert self._client is not None
        try:
            async with asyncio.timeout(self._client.timeout):
                async for record in self._client.follow(stream, after=after):
                    if any(event.get(field) == order for event in record.events):
                        return record
        except TimeoutError:
            pass
        raise RunebusError(f"{order} is placed, and will finish when the ledger and the gacha catch up")


def as_shopper(
    store: StoreFlags, player: str, work: Callable[[Shopper], Awaitable[T]], *, may_be_new: bool = False
) -> T:
    async def with_counter(bus: Bus) -> T:
        async with AsyncExitStack() as stack:
            return await work(
                Shopper(bus, await find_player(bus.redis, player, may_be_new=may_be_new), stack)
            )

    return run(store, with_counter)


def accepted(outcome: T | Refusal) -> T:
    if isinstance(outcome, Refusal):
        raise Refused(outcome)
    return outcome


def find_card(stock: Stock, words: str) -> int:
    """By id, by name, or by a part of a name that only one card has."""
    wanted = folded(words)
    if re.fullmatch(r"[0-9]{1,10}", wanted):
        return int(wanted)
    cards = stock.cards.values()
    found = [card for card in cards if folded(card.name) == wanted] or [
        card for card in cards if wanted in folded(card.name)
    ]
    if len(found) == 1:
        return found[0].id
    if not found:
        raise RunebusError(f"no card is called {words!r}")
    names = "; ".join(f"{card.id} {card.name}" for card in found[:8])
    raise RunebusError(f"{len(found)} cards match {words!r}, among them: {names}")
