"""What an album's owner may see. Nobody else but an operator sees anything of it."""

from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import replace

from runebus_contracts import gacha
from runebus_contracts.messages import Event
from runebus_domain.gacha.album.cards import STAR_COSTS
from runebus_domain.gacha.album.state import Album, Order


class CardView(Struct, frozen=True):
    card: int
    copies: int
    stars: int
    level: int


class CollectionView(Struct, frozen=True):
    """What an album has of one game. `in_decks` has the copies that saved decks need."""

    cards: tuple[CardView, ...]
    decks: Mapping[str, tuple[gacha.DeckEntry, ...]]
    starter_taken: bool
    in_decks: Mapping[int, int]


class AlbumView(Struct, frozen=True):
    """`seed_hash` is null until the album is opened. `nonce` will be the next pull's.

    `star_costs` has the duplicates that each star uses up, and `packs` the unopened ones by banner.
    The fields of a `CollectionView` are of the shop's default game here, and `other_games` has the rest.
    """

    cards: tuple[CardView, ...]
    materials: Mapping[str, int]
    decks: Mapping[str, tuple[gacha.DeckEntry, ...]]
    orders: tuple[Order, ...]
    pity: Mapping[str, int]
    seed_hash: str | None
    nonce: int
    starter_taken: bool
    star_costs: tuple[int, ...]
    in_decks: Mapping[int, int]
    packs: Mapping[str, int]
    other_games: Mapping[str, CollectionView]


def view(album: Album) -> AlbumView:
    own = _collection(album)
    return AlbumView(
        own.cards,
        album.materials,
        own.decks,
        tuple(album.orders.values()),
        album.pity,
        album.seed_hash or None,
        album.nonce,
        own.starter_taken,
        STAR_COSTS,
        own.in_decks,
        {banner: each.count for banner, each in album.packs.items()},
        {game: _collection(album.of(game)) for game in album.other_games},
    )


def _collection(album: Album) -> CollectionView:
    cards = (CardView(id, each.copies, each.stars, each.level) for id, each in sorted(album.cards.items()))
    shown = tuple(card for card in cards if card.copies or card.stars or card.level)
    return CollectionView(shown, album.decks, album.starter_taken, _in_decks(album))


def _in_decks(album: Album) -> dict[int, int]:
    """Decks share copies, so a card's need is that of the deck with most of it."""
    needed: dict[int, int] = {}
    for deck in album.decks.values():
        for entry in deck:
            needed[entry.card] = max(needed.get(entry.card, 0), entry.copies)
    return needed


def redact(event: Event) -> Event | None:
    """The owner gets no seed before it is revealed, and reads why an operator acted, but not who it was."""
    match event:
        case gacha.SeedCommitted():
            return replace(event, seed=None)
        case gacha.CardsGranted() | gacha.CardsRevoked():
            return replace(event, by="operator")
    return event if isinstance(event, gacha.EVENTS) else None
