"""A small collection, so that these tests don't move with the balance of a real set."""

from pathlib import Path

from msgspec.structs import replace

from runebus.host.content.loading import load_content
from runebus_contracts import gacha as m
from runebus_contracts.decks import DeckCard
from runebus_contracts.ledger import Currencies
from runebus_domain.gacha import CONTENT, Stockroom, album_decider, shop_view
from runebus_domain.kernel import Card, Collection, Refusal
from tests.ledger.wallets import ANN, OPERATOR, SERVICE, Driven, Sources
from tests.support import tally

FOLDER = Path(__file__).with_name("shop")
SHOP = load_content(CONTENT, FOLDER)
ALBUM, WALLET = "album.0.ann", "wallet.0.ann"
RAT, SWORD, KNIGHT, WOLF, OGRE, DRAGON, CROWN, SECRET, MOON, SUN = 1, 2, 3, 4, 5, 6, 7, 8, 20, 21


def card(id, name, rarity, sell_price=100, **more):
    fields = {"category": "thing", "area": "town", "text": "", "find": True, "dupl": True} | more
    return Card(id=id, name=name, rarity=rarity, sell_price=sell_price, **fields)


CARDS = (
    card(RAT, "Rat", "common"),
    card(SWORD, "Sword", "common", upgrade="weapon"),
    card(KNIGHT, "Knight", "uncommon", None, upgrade="class"),
    card(WOLF, "Wolf", "rare", 400, upgrade="spirit"),
    card(OGRE, "Ogre", "epic", 900, choices={"light": ("jab", "kick")}),
    card(DRAGON, "Dragon", "legendary", 5_000),
    card(CROWN, "Crown", "common", dupl=False),
    card(SECRET, "Secret", "common", find=False),
    card(MOON, "Moon", "common", area="sky"),
    card(SUN, "Sun", "common", area="sky"),
)


def check_deck(deck, content):
    return None if sum(entry.copies for entry in deck) >= 3 else Refusal("deck_too_small", "it needs 3 cards")


def game(cards=CARDS):
    collection = Collection(
        cards=lambda content: cards,
        check_deck=check_deck,
        starter_deck=lambda content: (DeckCard(KNIGHT), DeckCard(SWORD, 2)),
    )
    return replace(tally.GAME, name="trinkets", content=None, collection=collection)


GAMES = {"trinkets": game()}


def stock_of(shop=SHOP, cards=CARDS):
    return Stockroom({"trinkets": game(cards)}).unpublished({"shop": shop})


def shop_for(album):
    """The shop as the owner of this state sees it."""
    sources = Sources(shop=SHOP, ledger=Currencies())
    return shop_view(Stockroom(GAMES, has_items=False), None, album, 0, sources)


class Album(Driven):
    def __init__(self):
        super().__init__(album_decider(Stockroom(GAMES)), ALBUM, Sources(shop=SHOP), ANN)

    def give(self, card, copies=1):
        return self.send(m.GrantCards(card, "a test", copies), OPERATOR)

    def buy(self, command):
        """The event that delivers it."""
        order = self.send(command)[-1].order
        return self.send(m.DeliverOrder(order), SERVICE)[0]

    def copies(self, card):
        return self.state.owned(card).copies
