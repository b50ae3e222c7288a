"""An album's state. It grows with the card set, and never with the player's history."""

from collections.abc import Callable, Iterable, Mapping
from typing import TypeAlias

from msgspec import Struct
from msgspec.structs import replace
from rpds import HashTrieMap

from runebus_contracts import gacha
from runebus_contracts.gacha import DeckEntry
from runebus_contracts.messages import Event

Order: TypeAlias = gacha.PullRequested | gacha.MaterialsRequested | gacha.UpgradeRequested


class OwnedCard(Struct, frozen=True, array_like=True, gc=False):
    """Stars and levels belong to the card, not to a copy, and outlast the last copy."""

    copies: int = 0
    stars: int = 0
    level: int = 0


class Unopened(Struct, frozen=True, gc=False):
    """`shop` is the hash of the latest content that had the banner when one of the packs was given."""

    count: int = 0
    shop: str | None = None


_Cards: TypeAlias = Mapping[int, OwnedCard]
_NOT_OWNED = OwnedCard()


class Collected(Struct, frozen=True):
    """What an album has of one game."""

    starter_taken: bool = False
    cards: Mapping[int, OwnedCard] = {}
    decks: Mapping[str, tuple[DeckEntry, ...]] = {}


class Album(Struct, frozen=True):
    """`nonce` counts the pulls that were requested under `secret`.

    `starter_taken`, `cards` and `decks` are those of `game`. That is None, for the shop's default game,
    except in what `of` returns. All else is shared between the games.
    """

    opened: bool = False
    starter_taken: bool = False
    # A persistent map once it has a card.
    cards: Mapping[int, OwnedCard] = {}
    materials: Mapping[str, int] = {}
    decks: Mapping[str, tuple[DeckEntry, ...]] = {}
    orders: Mapping[str, Order] = {}
    pity: Mapping[str, int] = {}
    secret: str = ""
    seed_hash: str = ""
    nonce: int = 0
    packs: Mapping[str, Unopened] = {}
    game: str | None = None
    other_games: Mapping[str, Collected] = {}

    def of(self, game: str | None) -> "Album":
        """The album with this game's collection in front, so that one set of rules serves every game."""
        if game == self.game:
            return self
        assert game is not None
        own = self.other_games.get(game, Collected())
        return replace(self, game=game, starter_taken=own.starter_taken, cards=own.cards, decks=own.decks)

    def unopened(self, banner: str) -> Unopened:
        return self.packs.get(banner, Unopened())

    def owned(self, card: int) -> OwnedCard:
        return self.cards.get(card, _NOT_OWNED)

    def is_upgrading(self, card: int) -> bool:
        return any(
            isinstance(each, gacha.UpgradeRequested) and (each.game, each.card) == (self.game, card)
            for each in self.orders.values()
        )


def to_stored(album: Album) -> Album:
    return _with_cards_as(album, lambda cards: dict(sorted(cards.items())))


def from_stored(album: Album) -> Album:
    # An empty persistent map doesn't equal the empty dict that folding gives, and the audit compares them.
    return _with_cards_as(album, lambda cards: HashTrieMap(cards) if cards else cards)


def _with_cards_as(album: Album, convert: Callable[[_Cards], _Cards]) -> Album:
    others = {game: replace(own, cards=convert(own.cards)) for game, own in album.other_games.items()}
    return replace(album, cards=convert(album.cards), other_games=others)


def evolve(album: Album, event: Event) -> Album:
    if (game := getattr(event, "game", None)) is None:
        return _evolve(album, event)
    after = _evolve(album.of(game), event)
    others = {**album.other_games, game: Collected(after.starter_taken, after.cards, after.decks)}
    own = {"starter_taken": album.starter_taken, "cards": album.cards, "decks": album.decks}
    return replace(after, game=None, other_games=others, **own)


def _evolve(album: Album, event: Event) -> Album:
    match event:
        case gacha.AlbumOpened():
            return replace(album, opened=True)
        case gacha.SeedCommitted():
            return replace(album, secret=event.seed, seed_hash=event.seed_hash, nonce=0)
        case gacha.StarterPackTaken():
            return _gain(replace(album, starter_taken=True), event.cards)
        case gacha.CardsGranted():
            return _gain(album, [event.card], event.copies)
        case gacha.CardsSold() | gacha.CardsRevoked():
            return _gain(album, [event.card], -event.copies)
        case gacha.CardStarred():
            return _change(_gain(album, [event.card], -event.copies), event.card, stars=event.stars)
        case gacha.PacksGranted():
            return _add_packs(album, event.banner, event.packs, event.shop)
        case gacha.PacksRevoked():
            return _add_packs(album, event.banner, -event.packs)
        case gacha.DeckSaved():
            return replace(album, decks={**album.decks, event.name: event.cards})
        case gacha.DeckDeleted():
            return replace(
                album, decks={name: deck for name, deck in album.decks.items() if name != event.name}
            )
    return _evolve_orders(album, event)


def _evolve_orders(album: Album, event: Event) -> Album:
    match event:
        case gacha.PullRequested():
            if event.unopened is not None:
                album = _add_packs(album, event.unopened, -event.packs)
            return replace(_placed(album, event), nonce=event.nonce + 1)
        case gacha.MaterialsRequested():
            return _placed(album, event)
        case gacha.UpgradeRequested():
            return _stock(_placed(album, event), event.materials, -1)
        case gacha.PullDelivered():
            album = replace(_closed(album, event.order), pity=event.pity)
            return _gain(album, (drawn.card for drawn in event.cards))
        case gacha.MaterialsDelivered():
            return _stock(_closed(album, event.order), {event.material: event.amount}, 1)
        case gacha.CardUpgraded():
            album = _stock(_closed(album, event.order), event.materials, -1)
            return _change(album, event.card, level=event.level)
        case gacha.OrderCancelled():
            order = album.orders[event.order]
            taken = order.materials if isinstance(order, gacha.UpgradeRequested) else {}
            return _stock(_closed(album, event.order), taken, 1)
    return album


def _change(album: Album, card: int, **fields: int) -> Album:
    return replace(
        album, cards=HashTrieMap.convert(album.cards).insert(card, replace(album.owned(card), **fields))
    )


def _gain(album: Album, cards: Iterable[int], copies: int = 1) -> Album:
    for card in cards:
        album = _change(album, card, copies=album.owned(card).copies + copies)
    return album


def _stock(album: Album, materials: Mapping[str, int], sign: int) -> Album:
    changed = {name: album.materials.get(name, 0) + sign * amount for name, amount in materials.items()}
    return replace(album, materials={name: n for name, n in {**album.materials, **changed}.items() if n})


def _add_packs(album: Album, banner: str, count: int, shop: str | None = None) -> Album:
    held = album.unopened(banner)
    packs = {**album.packs, banner: Unopened(held.count + count, shop or held.shop)}
    return replace(album, packs={name: each for name, each in packs.items() if each.count})


def _placed(album: Album, order: Order) -> Album:
    return replace(album, orders={**album.orders, order.order: order})


def _closed(album: Album, order: str | None) -> Album:
    return replace(album, orders={name: each for name, each in album.orders.items() if name != order})
