"""What the shop's commands share: one player's album, and the orders that their wallet pays for."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from typing import Annotated, TypeVar

from cyclopts import Parameter

from runebus.client import Refused
from runebus.extension import Record, RunebusError, events_in
from runebus.extension.cli import CliContext, StoreFlags, run, say
from runebus.features.gacha.stockrooms import stockroom_of
from runebus_contracts import gacha, ledger
from runebus_contracts.players import stream_of
from runebus_domain.gacha import Album, Goods, Stock, album_decider, current_goods
from runebus_domain.kernel import Command, Refusal, names

T = TypeVar("T")


CardName = Annotated[str, Parameter(help="The card's id, or its name.")]
Game = Annotated[str | None, Parameter(help="Whose cards, where the shop has several games'.")]


class Shopper:
    """`game` is the one whose cards and decks it sees, or None for the shop's default game."""

    def __init__(self, context: CliContext, player: str, game: str | None = None) -> None:
        self.game = game
        self.store = context.store
        self.player = player
        self.wallet_stream = stream_of(player, ledger.KIND)
        self.album_stream = stream_of(player, gacha.KIND)
        self.stockroom = stockroom_of(context.store)
        self.context = context

    async def stock(self) -> Stock:
        return accepted(
            await self.store.with_content(lambda sources: self.stockroom.current(sources, self.game))
        )

    async def goods(self) -> Goods:
        return await self.store.with_content(lambda sources: current_goods(sources, self.stockroom.has_items))

    async def album(self) -> Album:
        """With the chosen game's collection in front."""
        whole = await self.whole_album()
        return whole.of((await self.stock()).game_in_events) if self.game else whole

    async def whole_album(self) -> Album:
        return (await self.store.load(album_decider(self.stockroom), self.album_stream)).state

    async def balance(self) -> int:
        """A wallet that has never been used is opened first, since that grants its starting runes."""
        if not await self.store.version(self.wallet_stream):
            await self.context.send_to_player(self.player, ledger.KIND, ledger.OpenWallet())
        entry: ledger.Movement | None = await self.store.latest(
            self.wallet_stream, ledger.RunesCredited, ledger.RunesDebited
        )
        return 0 if entry is None else entry.balance

    async def balance_after(self, order: str, currency: str, since: int) -> int | None:
        """What the payment for an order left, if the wallet made one after the version `since`."""
        async for record in self.store.records(self.wallet_stream, since):
            for entry in events_in(record, ledger.CurrencyDebited):
                if (entry.cause, entry.currency) == (order, currency):
                    return entry.balance
        return None

    async def send(self, command: Command) -> Record:
        """Send it to the album, as the player. Raises `Refused`."""
        return await self.context.send_to_player(self.player, gacha.KIND, command)

    async def order(self, command: Command) -> Record:
        """Send a command, and return the record that delivers it. Raises `Refused` if the wallet declines."""
        record = await self.send(command)
        for placed in events_in(
            record, gacha.PullRequested, gacha.MaterialsRequested, gacha.UpgradeRequested
        ):
            if not placed.price:
                break
            record = await self.next_record(self.album_stream, record.version, "order", placed.order)
            for cancelled in events_in(record, gacha.OrderCancelled):
                currency = getattr(placed, "currency", ledger.RUNES)
                cause = f"it costs {(await self.goods()).amount(placed.price, currency)}"
                declined = await self.store.latest(self.wallet_stream, ledger.DebitDeclined)
                if declined is not None and declined.cause == placed.order:
                    cause += f", and {declined.available:,} are available"
                raise Refused(Refusal(cancelled.code, cause))
        return record

    async def next_record(self, stream: str, after: int, field: str, order: str) -> Record:
        """The next record with an event that names the order in `field`."""
        client = await self.context.client()
        with suppress(TimeoutError):
            async with asyncio.timeout(client.timeout):
                async for record in client.follow(stream, after=after):
                    if any(event.get(field) == order for event in record.events):
                        return record
        raise RunebusError(f"{order} is placed, and will finish when the services catch up")


def as_shopper(
    store: StoreFlags,
    player: str,
    work: Callable[[Shopper], Awaitable[T]],
    *,
    may_be_new: bool = False,
    game: str | None = None,
    also: Sequence[str] = (),
) -> T:
    """`also` names more services that the work needs."""

    async def with_shopper(context: CliContext) -> T:
        return await work(Shopper(context, await context.find_player(player, may_be_new=may_be_new), game))

    return run(store, with_shopper, services=["ledger", gacha.SERVICE, *also])


def say_other_games(shown: str | None, games: Sequence[str]) -> None:
    if others := [game for game in games if game != shown]:
        say(f"That is for {shown}. The shop has other games' cards too: --game {' or '.join(others)}")


def accepted(outcome: T | Refusal) -> T:
    if isinstance(outcome, Refusal):
        raise Refused(outcome)
    return outcome


def find_card(stock: Stock, words: str) -> int:
    """By id, by name, or by a part of a name that only one card has."""
    wanted = names.folded(words)
    if re.fullmatch(r"[0-9]{1,10}", wanted):
        return int(wanted)
    cards = stock.cards.values()
    found = [card for card in cards if names.folded(card.name) == wanted] or [
        card for card in cards if wanted in names.folded(card.name)
    ]
    if len(found) == 1:
        return found[0].id
    if not found:
        raise RunebusError(f"no card is called {words!r}")
    listed = "; ".join(f"{card.id} {card.name}" for card in found[:8])
    raise RunebusError(f"{len(found)} cards match {words!r}, among them: {listed}")
