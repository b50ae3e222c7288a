"""Named decks, and the starter pack that makes the first."""

from collections.abc import Sequence
from functools import reduce

from msgspec.structs import replace

from runebus_contracts import gacha
from runebus_contracts.decks import Deck, DeckCard
from runebus_contracts.errors import Code, Refusal
from runebus_contracts.gacha import DeckEntry, GachaCode
from runebus_contracts.messages import Event
from runebus_domain.gacha.album.state import Album, evolve
from runebus_domain.gacha.shop.stock import Stock
from runebus_domain.kernel import Card, Context, names

DeckCommand = gacha.SaveDeck | gacha.DeleteDeck | gacha.CopyDeck


def deck_called(album: Album, typed: str) -> str:
    """The name under which the album has that deck, or would keep it."""
    if typed in album.decks:
        return typed
    tidied = names.tidy(typed)
    return min((name for name in album.decks if names.tidy(name) == tidied), default=tidied)


def with_tidy_name(album: Album, command: DeckCommand, context: Context) -> DeckCommand | Refusal:
    # 0.1.0 took a name as it was typed, and `audit` must come to the same events.
    if any(getattr(event, "name", None) == command.name for event in context.stored):
        return command
    name = deck_called(album, command.name)
    if isinstance(command, gacha.SaveDeck) and name not in album.decks:
        if fault := names.fault(name):
            return Refusal(Code.BAD_COMMAND, f"a deck's name {fault}")
        if not (names.folded(name) and len(name) <= gacha.MAX_DECK_NAME_CHARS):
            return Refusal(Code.BAD_COMMAND, f"a deck's name has 1 to {gacha.MAX_DECK_NAME_CHARS} characters")
    return replace(command, name=name)


# `deck_copy_declined` stores these refusals, so `audit` needs their words to stay as they are.
def checked_deck(album: Album, entries: Sequence[DeckEntry], stock: Stock) -> Deck | Refusal:
    """A copy with the album's stars and levels, if the cards are owned and the game allows the deck."""
    deck: dict[int, DeckCard] = {}
    for entry in entries:
        card, owned = stock.card(entry.card), album.owned(entry.card)
        if isinstance(card, Refusal):
            return card
        if card.id in deck:
            return Refusal(
                GachaCode.BAD_DECK, f"{card.name} is listed twice; list it once, with its `copies`"
            )
        if owned.copies < entry.copies:
            cause = f"the deck has {entry.copies} of {card.name}, and the album has {owned.copies}"
            return Refusal(GachaCode.NOT_ENOUGH_COPIES, cause)
        if fault := _fault_in_choices(card, entry):
            return Refusal(GachaCode.BAD_DECK, fault)
        deck[card.id] = DeckCard(card.id, entry.copies, owned.stars, owned.level, entry.choices)
    cards = tuple(deck.values())
    return stock.collection.check_deck(cards, stock.content) or cards


def named_deck(album: Album, name: str, stock: Stock) -> Deck | Refusal:
    """It is checked afresh: cards may have been revoked, and the rules changed, since it was saved."""
    return checked_deck(album, album.decks[name], stock) if name in album.decks else _unknown(name)


def save(album: Album, command: gacha.SaveDeck, stock: Stock) -> list[Event] | Refusal:
    if command.name not in album.decks and len(album.decks) >= gacha.MAX_DECKS:
        return Refusal(GachaCode.TOO_MANY_DECKS, f"an album keeps at most {gacha.MAX_DECKS} decks")
    deck = checked_deck(album, command.cards, stock)
    return deck if isinstance(deck, Refusal) else [gacha.DeckSaved(command.name, command.cards)]


def delete(album: Album, command: gacha.DeleteDeck) -> list[Event] | Refusal:
    return [gacha.DeckDeleted(command.name)] if command.name in album.decks else _unknown(command.name)


def copy(album: Album, command: gacha.CopyDeck, stock: Stock | Refusal) -> list[Event]:
    deck: Deck | Refusal
    if isinstance(stock, Refusal):
        deck = stock
    elif stock.game != command.game:
        games = " and ".join(stock.shop.games) or "no game"
        deck = Refusal(GachaCode.UNKNOWN_DECK, f"the album's decks are for {games}, not {command.game}")
    else:
        deck = named_deck(album, command.name, stock)
    if isinstance(deck, Refusal):
        return [gacha.DeckCopyDeclined(command.name, deck.code, deck.message, command.cause)]
    return [gacha.DeckCopied(command.name, deck, command.cause)]


def starter_cards(album: Album, stock: Stock) -> tuple[int, ...]:
    """An id for each copy that the starter pack would give this album."""
    starter = stock.collection.starter_deck(stock.content)
    new = [entry for entry in starter if stock.cards[entry.card].dupl or not album.owned(entry.card).copies]
    return tuple(entry.card for entry in new for _ in range(entry.copies))


def take_starter_pack(album: Album, stock: Stock) -> list[Event] | Refusal:
    if album.starter_taken:
        return Refusal(GachaCode.STARTER_TAKEN, "the starter pack has been taken already")
    starter = stock.collection.starter_deck(stock.content)
    events: list[Event] = [gacha.StarterPackTaken(starter_cards(album, stock))]
    if gacha.STARTER_DECK in album.decks or len(album.decks) >= gacha.MAX_DECKS:
        return events
    entries = tuple(DeckEntry(entry.card, entry.copies, entry.choices) for entry in starter)
    saved = save(reduce(evolve, events, album), gacha.SaveDeck(gacha.STARTER_DECK, entries), stock)
    return saved if isinstance(saved, Refusal) else events + saved


def _fault_in_choices(card: Card, entry: DeckEntry) -> str | None:
    if extra := entry.choices.keys() - card.choices.keys():
        return f"{card.name} has no choice called {min(extra)!r}"
    for name, options in card.choices.items():
        if entry.choices.get(name) not in options:
            return f"{card.name} needs a choice of {name}: {', '.join(options)}"
    return None


def _unknown(name: str) -> Refusal:
    return Refusal(GachaCode.UNKNOWN_DECK, f"no deck is called {name!r}")
