"""The hooks through which the shop, the album and the ladder serve a game without importing it."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Generic, TypeVar

from msgspec import Struct

from runebus_contracts.decks import Deck, DeckCard
from runebus_contracts.errors import Refusal

C = TypeVar("C")


class Card(Struct, frozen=True, kw_only=True):
    """All that the economy knows of a card."""

    id: int
    name: str
    category: str
    rarity: str
    area: str
    text: str
    # Whether banners can hold it, and whether a player can own more than one.
    find: bool
    dupl: bool
    # Runes for one copy, with its rarity counted in. None can't be sold.
    sell_price: int | None
    # The kind of upgrade that it takes, such as "weapon". The shop says what each kind costs.
    upgrade: str | None = None
    # What a deck must choose for it, such as a boss's moves: the options under each name.
    choices: Mapping[str, tuple[str, ...]] = {}


class PlayedCard(Struct, frozen=True):
    """A card with its stars and level counted in, as a match would deal it."""

    # Each number that a star or a level may change, under the name that a player reads.
    figures: Mapping[str, int]
    # What the game's `cards.js` draws it from. These fields replace the printed card's.
    face: Mapping[str, Any] = {}


class Arena(Struct, frozen=True):
    """Nobody falls below the highest `checkpoint` arena that they have reached."""

    name: str
    trophies: int
    checkpoint: bool


class Collection(Struct, Generic[C], frozen=True, kw_only=True):
    """A game that has one takes the setup option `decks`: a `Deck` for each seat."""

    cards: Callable[[C], Sequence[Card]]
    # The game's own rules for a deck. The album checks that its cards are owned.
    check_deck: Callable[[Deck, C], Refusal | None]
    # A legal deck, which the starter pack gives away.
    starter_deck: Callable[[C], Deck]
    # Without it, an album shows printed cards, and can't tell what a star or a level changes.
    as_played: Callable[[DeckCard, C], PlayedCard] | None = None


class Stakes(Struct, Generic[C], frozen=True, kw_only=True):
    """A game that has these takes the setup option `stake`: the runes that each seat puts in.

    Its result's `payouts` share out all the seats' stakes, and its `loot` is minted on top.
    """

    minimum: Callable[[C], int]
    # No bid may pass this percentage of the poorest player's runes.
    cap_percent: Callable[[C], int]
    arenas: Callable[[C], Sequence[Arena]] = lambda content: ()
