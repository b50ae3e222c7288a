"""The shop's part of `runebus demo`: the new players take the starter pack, pull, and build decks."""

import secrets

from runebus.client import Refused
from runebus.extension import events_in
from runebus.extension.cli import say
from runebus.extension.hooks import Demo
from runebus.features.gacha.commands.shopper import Shopper
from runebus_contracts import gacha
from runebus_domain.kernel import Span

BANNER = "standard"
DECK = "demo"


async def build_decks(demo: Demo) -> None:
    demo.heading("Two new players take the starter pack, pull, and build their decks")
    for player in demo.players:
        await _build_deck(Shopper(demo.context, player))


async def _build_deck(shopper: Shopper) -> None:
    await shopper.send(gacha.TakeStarterPack())
    pulled = next(
        events_in(await shopper.order(gacha.Pull(BANNER, secrets.token_hex(4))), gacha.PullDelivered)
    )
    stock, entries = await shopper.stock(), (await shopper.album()).decks[gacha.STARTER_DECK]
    await shopper.send(gacha.SaveDeck(DECK, entries))
    for card in {drawn.card for drawn in pulled.cards} - {entry.card for entry in entries}:
        choices = {name: options[0] for name, options in stock.cards[card].choices.items()}
        larger = (*entries, gacha.DeckEntry(card, 1, choices))
        try:
            await shopper.send(gacha.SaveDeck(DECK, larger))
        except Refused:
            continue  # The album knows which cards a deck may take.
        entries = larger
    size = sum(each.copies for each in entries)
    names = ", ".join(f"{stock.name(drawn.card)} ({drawn.rarity})" for drawn in pulled.cards)
    say([Span(shopper.player, "cyan"), f" pulls {names},"])
    say(f"  saves a deck of {size} cards, and has {await shopper.balance():,} runes.")
