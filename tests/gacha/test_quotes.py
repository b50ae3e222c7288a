"""What the shop says before a player acts, with the bundled cards, whose figures a duel decides."""

import pytest
from msgspec.structs import replace

from runebus.host.content.loading import load_content
from runebus_contracts import gacha as m
from runebus_contracts.decks import MAX_STARS, DeckCard
from runebus_contracts.ledger import Currencies
from runebus_domain import gacha
from runebus_domain.games import tcg
from runebus_domain.games.tcg.catalogue.decks import deal
from runebus_domain.kernel import Context
from tests.ledger.wallets import ANN, DAY, OPERATOR, Driven, Sources

CARDS, SHOP = load_content(tcg.GAME.content), load_content(gacha.CONTENT)
STOCKROOM = gacha.Stockroom({"tcg": tcg.GAME}, has_items=False)
SOURCES = Sources(shop=SHOP, tcg=CARDS, ledger=Currencies())
STOCK = STOCKROOM.current(SOURCES)
IDS = {card.name: card.id for card in CARDS.cards.values()}
KEY, VAGABOND, LONGSWORD, TROLL = (IDS[name] for name in ("Stonesword Key", "Vagabond", "Longsword", "Troll"))


class Album(Driven):
    def __init__(self, cards=()):
        super().__init__(gacha.album_decider(STOCKROOM), "album.0.ann", SOURCES, ANN)
        self.send(m.TakeStarterPack())
        for card in cards:
            self.send(m.GrantCards(card, "a test"), OPERATOR)

    def context(self, stored=()):
        return Context(self.stream, len(self.changes), ANN, self.at, SOURCES, stored)

    def quote(self, command, runes=10_000):
        return gacha.quote(STOCKROOM, self.state, gacha.Purse({"runes": runes}), command, self.context())


def test_a_star_is_refused_just_where_no_star_changes_the_dealt_card():
    def dealt(card, stars):
        (card,) = deal((DeckCard(card, stars=stars),), CARDS)
        return replace(card, stars=0, bonus=card.bonus if card.mimic else 0)

    cards = [card for card in STOCK.obtainable if STOCK.cards[card].dupl]
    album = Album(cards * 2)
    refused = {card for card in cards if album.send(m.StarUp(card)) == "nothing_to_gain"}
    assert refused == {card for card in cards if dealt(card, 0) == dealt(card, MAX_STARS)} >= {KEY}
    assert album.state.owned(KEY).copies == 2


def test_a_useless_star_that_was_stored_is_decided_again_as_it_was():
    album, stored = Album([KEY, KEY]), [m.CardStarred(KEY, 1, 1)]
    assert album.decider.decide(album.state, m.StarUp(KEY), album.context(stored)).events == stored


def test_a_star_that_is_lost_in_rounding_asks_first():
    album = Album([gloves := IDS["Leather Gloves"], gloves])
    quote = album.quote(m.StarUp(gloves))
    assert (quote.changes, quote.confirmation.action) == ((), "Star up anyway")


def test_faces_and_promises_have_the_duels_figures():
    album = Album([VAGABOND])
    promised = {change.name: change.after for change in album.quote(m.StarUp(VAGABOND)).changes}
    album.send(m.StarUp(VAGABOND))
    (dealt,) = deal((DeckCard(VAGABOND, stars=1),), CARDS)
    face = gacha.shop_view(STOCKROOM, None, album.state, 0, SOURCES).faces[VAGABOND]
    assert promised["HP"] == face["hp"] == dealt.hp > CARDS.cards[VAGABOND].hp
    assert (promised["attack"], face["text"]) == (dealt.stats.attack, dealt.text)


@pytest.mark.parametrize(
    ("command", "runes", "question"),
    [
        (m.Pull("standard", "mine"), 10_000, None),
        (m.Pull("standard", "mine"), 9_999, "Open a pack of "),
        (m.Pull("standard", "mine", 2), 10**6, "Open 2 packs of "),
        (m.BuyMaterials("smithing_stone", 10), 10_000, None),
        (m.BuyMaterials("smithing_stone", 10), 2_000, "Buy 10 \N{MULTIPLICATION SIGN} Smithing Stone?"),
        (m.UpgradeCard(VAGABOND), 500, "Raise Vagabond to level 1?"),
        (m.SellCards(KEY), 0, None),
        (m.SellCards(TROLL), 0, "Sell Troll?"),
        (m.SellCards(LONGSWORD, 2), 0, "Sell 2 copies of Longsword?"),
    ],
)
def test_a_large_purchase_and_a_sale_that_hurts_ask_first(command, runes, question):
    album = Album([KEY, TROLL])
    quote = album.quote(command, runes)
    assert (quote.refusal, quote.confirmation is None) == (None, question is None)
    if question:
        assert quote.confirmation.question.startswith(question)
        assert isinstance(album.send(quote.confirmation.command), list)


def test_only_a_sale_that_says_so_breaks_a_deck():
    album = Album()
    assert "“starter” needs 2" in album.quote(m.SellCards(LONGSWORD)).confirmation.detail
    assert album.send(m.SellCards(LONGSWORD)) == "needed_by_deck"
    assert album.send(m.SellCards(LONGSWORD, 3, break_decks=True)) == "not_enough_copies"


def test_refusals_have_names():
    album = Album()
    assert "1 \N{MULTIPLICATION SIGN} Smithing Stone" in album.quote(m.UpgradeCard(LONGSWORD)).refusal.message
    assert album.quote(m.Pull("scarlet", "mine")).refusal.message.startswith("Rot and Flame isn't on sale")
    assert album.quote(m.Pull("standard", "mine"), 4_999).refusal.code == "insufficient_runes"


def test_the_shop_counts_what_can_be_had_and_says_when_a_banner_opens_or_closes():
    shop, starts = (
        gacha.shop_view(STOCKROOM, None, gacha.Album(), 0, SOURCES),
        SHOP.settings.rotation.starts * DAY,
    )
    assert (shop.starter_cards, len(shop.obtainable), shop.changes_at) == (24, 138, starts)
    assert [SHOP.changes_at(starts + ms) for ms in (-1, 0, 14 * DAY)] == [
        starts + days * DAY for days in (0, 14, 28)
    ]
