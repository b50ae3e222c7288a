import re
from typing import Annotated

from cyclopts import App, Parameter

from runebus.extension import RunebusError
from runebus.extension.cli import DEFAULT_STORE, Json, Player, StoreFlags, say, say_json, say_table
from runebus.features.gacha.commands.shopper import Game, Shopper, accepted, as_shopper, find_card
from runebus_contracts import gacha
from runebus_contracts.errors import Refusal
from runebus_domain.gacha import Stock, named_deck
from runebus_domain.gacha.album.decks import deck_called

GROUP = "Economy"

deck = App(help="List, show, save and delete a player's decks.")

Name = Annotated[str, Parameter(help="The deck's name.")]

_ENTRY = re.compile(r"(?:([0-9]{1,9})x\s*)?(.+?)((?::\w+=[^:]+)*)", re.DOTALL)


@deck.command(name="list")
def list_decks(
    player: Player, /, *, game: Game = None, json: Json = False, store: StoreFlags = DEFAULT_STORE
) -> None:
    """A player's decks, and whether each can be played now."""

    async def work(shopper: Shopper) -> list[tuple[str, int, Refusal | None]]:
        album, stock = await shopper.album(), await shopper.stock()
        checked = {name: named_deck(album, name, stock) for name in album.decks}
        return [
            (
                name,
                sum(entry.copies for entry in album.decks[name]),
                found if isinstance(found, Refusal) else None,
            )
            for name, found in checked.items()
        ]

    decks = as_shopper(store, player, work, game=game)
    if json:
        say_json([{"name": name, "size": size, "error": error} for name, size, error in decks])
    elif decks:
        rows = [(name, str(size), f"no: {error.message}" if error else "yes") for name, size, error in decks]
        say_table(("Deck", "Cards", "Legal"), rows)
    else:
        say("No decks yet.")


@deck.command
def show(
    player: Player, name: Name, /, *, game: Game = None, json: Json = False, store: StoreFlags = DEFAULT_STORE
) -> None:
    """A deck as a match would get it, with its stars, levels and choices."""
    as_shopper(store, player, lambda shopper: _show(shopper, name, json), game=game)


@deck.command
def save(
    player: Player,
    name: Name,
    /,
    *cards: str,
    like: str | None = None,
    game: Game = None,
    json: Json = False,
    store: StoreFlags = DEFAULT_STORE,
) -> None:
    """Check a deck and save it, over any of that name.

    Parameters
    ----------
    cards
        Each an id or a name, with any count before it and any choices after it: 3xLongsword or
        204:light=cane_strike:heavy=holy_hammer.
    like
        Start from this deck. A card that you list replaces its entry there, and 0x takes it out.
    """

    async def work(shopper: Shopper) -> None:
        album, stock = await shopper.album(), await shopper.stock()
        if like is not None and deck_called(album, like) not in album.decks:
            raise RunebusError(f"no deck is called {like!r}")
        listed = [_entry(stock, words) for words in cards]
        replaced = {entry.card for entry in listed}
        kept = [
            entry
            for entry in album.decks.get(deck_called(album, like or ""), ())
            if entry.card not in replaced
        ]
        await shopper.send(
            gacha.SaveDeck(name, tuple(entry for entry in kept + listed if entry.copies), game)
        )
        await _show(shopper, name, json)

    as_shopper(store, player, work, game=game)


@deck.command
def delete(
    player: Player, name: Name, /, *, game: Game = None, json: Json = False, store: StoreFlags = DEFAULT_STORE
) -> None:
    """Delete a deck. Its cards stay in the album."""
    as_shopper(store, player, lambda shopper: shopper.send(gacha.DeleteDeck(name, game)))
    if json:
        say_json({"deleted": name})
    else:
        say(f"Deleted {name}.")


def _entry(stock: Stock, words: str) -> gacha.DeckEntry:
    if (parts := _ENTRY.fullmatch(words)) is None:
        raise RunebusError("a card can't be empty: give its id or its name")
    copies, card, choices = parts.groups()
    return gacha.DeckEntry(
        find_card(stock, card), int(copies or 1), dict(re.findall(r":(\w+)=([^:]+)", choices))
    )


async def _show(shopper: Shopper, name: str, json: bool) -> None:
    album, stock = await shopper.album(), await shopper.stock()
    cards = accepted(named_deck(album, name := deck_called(album, name), stock))
    if json:
        say_json(cards)
        return
    rows = [
        (
            str(each.card),
            stock.name(each.card),
            str(each.copies),
            str(each.stars),
            str(each.level),
            " ".join(map("=".join, each.choices.items())),
        )
        for each in cards
    ]
    say_table(("Card", "Name", "Copies", "Stars", "Level", "Choices"), rows)
    say(f"{name}: {sum(each.copies for each in cards)} cards")
