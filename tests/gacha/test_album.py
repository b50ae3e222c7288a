import msgspec
import pytest
from msgspec.structs import replace

from runebus_contracts import gacha as m
from runebus_contracts.decks import DeckCard
from runebus_contracts.gacha import DeckEntry
from runebus_contracts.messages import PlayerCommand
from runebus_domain.gacha import receipt_for, redact, view, why_unproven
from runebus_domain.kernel.dice import seed_hash
from tests.gacha.trinkets import (
    CROWN,
    DRAGON,
    KNIGHT,
    MOON,
    OGRE,
    RAT,
    SECRET,
    SHOP,
    SUN,
    SWORD,
    WOLF,
    Album,
    shop_for,
    stock_of,
)
from tests.ledger.wallets import BOB, DAY, OPERATOR, SERVICE

EXAMPLES = [
    m.OpenAlbum(),
    m.TakeStarterPack(),
    m.Pull("standard", "mine"),
    m.RotateSeed(),
    m.SellCards(RAT),
    m.StarUp(RAT),
    m.BuyMaterials("stone"),
    m.UpgradeCard(SWORD),
    m.SaveDeck("d", ()),
    m.DeleteDeck("d"),
    m.CopyDeck("d", "trinkets", "c"),
    m.DeliverOrder("album.0.ann@2"),
    m.CancelOrder("album.0.ann@2", "no"),
    m.GrantCards(RAT, "why"),
    m.RevokeCards(RAT, "why"),
    m.GrantPacks("standard", 1, "a-gift"),
    m.RevokePacks("standard", 1, "a-gift"),
]


@pytest.fixture
def album():
    opened = Album()
    opened.at = 0
    opened.send(m.OpenAlbum())
    return opened


def test_the_starter_pack_opens_the_album_and_makes_a_legal_deck_once():
    album = Album()
    album.send(m.TakeStarterPack())
    assert album.send(m.TakeStarterPack()) == "starter_taken"
    assert album.send(m.CopyDeck("starter", "trinkets", "c"), SERVICE) == [
        m.DeckCopied("starter", (DeckCard(KNIGHT), DeckCard(SWORD, 2)), "c")
    ]


def test_no_pull_comes_before_the_commitment_and_none_under_another(album):
    assert [Album().send(m.Pull("standard", "mine")), Album().send(m.RotateSeed())] == [
        "seed_not_committed"
    ] * 2
    assert album.send(m.Pull("standard", "mine", seed_hash="0" * 64)) == "stale_seed"
    assert album.send(m.Pull("standard", "mine", seed_hash=album.state.seed_hash))[0].price == 5_000


def test_a_banner_that_rotates_and_is_withdrawn_in_mid_pull_delivers_what_was_paid_for(album):
    album.at = 14 * DAY - 1
    (request,) = album.send(m.Pull("moon", "mine", packs=10))
    album.at += 1
    assert album.send(m.Pull("moon", "mine")) == "banner_closed"
    settings = replace(SHOP.settings, rotation=None)
    album.sources.publish(
        "shop", replace(SHOP, settings=settings, banners={"standard": SHOP.banners["standard"]})
    )
    assert album.send(m.Pull("moon", "mine")) == "unknown_banner"

    (delivery,) = album.send(m.DeliverOrder(request.order), SERVICE)

    cards = {drawn.card for drawn in delivery.cards}
    assert (request.price, len(delivery.cards)) == (75_000, 50)
    assert {MOON, RAT} <= cards
    assert not {SUN, SECRET} & cards
    assert album.send(m.DeliverOrder(request.order), SERVICE) == "unknown_order"


def test_banners_share_pity_and_a_single_comes_once(album):
    pulls = [album.buy(m.Pull(banner, "mine", packs=2)) for banner in ["standard", "moon"] * 5]
    assert [pull.pity_before for pull in pulls[1:]] == [pull.pity for pull in pulls[:-1]]
    assert album.copies(DRAGON) >= 1
    assert (album.copies(CROWN), pulls[-1].excluded) == (1, (CROWN,))
    assert CROWN not in {each.card for each in shop_for(album.state).banners[0].cards}
    assert album.give(CROWN) == "single_copy"


def test_a_receipt_is_proven_once_the_seed_is_revealed_and_not_if_anything_is_changed(album):
    album.buy(m.Pull("standard", "first"))
    (request,) = album.send(m.Pull("standard", "mine", packs=4))
    assert album.send(m.RotateSeed()) == "pull_pending"
    (delivery,) = album.send(m.DeliverOrder(request.order), SERVICE)
    revealed, committed = album.send(m.RotateSeed())
    receipt = receipt_for(request, delivery, stock_of().table("standard"), revealed.seed)

    assert (why_unproven(receipt), request.nonce, album.state.nonce) == (None, 1, 0)
    assert seed_hash(revealed.seed) == request.seed_hash != committed.seed_hash
    for change in (
        {"seed": None},
        {"seed": committed.seed},
        {"player_seed": "other"},
        {"nonce": 0},
        {"pity": {"legendary": 80}},
        {"cards": receipt.cards[:-1]},
        {"cards": (m.Drawn(MOON, "common"), *receipt.cards[1:])},
    ):
        assert why_unproven(replace(receipt, **change)), change


def test_the_owner_is_shown_no_unrevealed_seed(album):
    album.send(m.RotateSeed())
    album.buy(m.Pull("standard", "mine"))
    album.send(m.Pull("standard", "open"))
    events = [event for change in album.changes for event in change.events]
    shown = [view(album.state), shop_for(album.state), [redact(event) for event in events]]
    assert album.state.secret.encode() in msgspec.json.encode(events)
    assert album.state.secret.encode() not in msgspec.json.encode(shown)
    assert b"secret-0000" in msgspec.json.encode(shown)


def test_selling_pays_the_cards_price_and_spares_what_a_deck_needs(album):
    album.send(m.TakeStarterPack())
    album.give(SWORD, 2)
    assert album.send(m.SellCards(SWORD, 5)) == "not_enough_copies"
    assert album.send(m.SellCards(SWORD, 3)) == "needed_by_deck"
    assert album.send(m.SellCards(SWORD, 2)) == [m.CardsSold("album.0.ann@4", SWORD, 2, 200)]
    assert [album.send(m.SellCards(KNIGHT)), album.send(m.SellCards(99))] == ["not_sellable", "unknown_card"]
    album.send(m.DeleteDeck("starter"))
    assert album.send(m.SellCards(SWORD, 2))[0].price == 200


def test_star_n_costs_n_duplicates_up_to_five(album):
    album.give(RAT, 15)
    assert [album.send(m.StarUp(RAT))[0].copies for _ in range(4)] == [1, 2, 3, 4]
    assert album.send(m.StarUp(RAT)) == "not_enough_copies"
    album.give(RAT)
    album.send(m.StarUp(RAT))
    assert (album.copies(RAT), album.send(m.StarUp(RAT))) == (1, "max_stars")
    album.send(m.TakeStarterPack())
    assert album.send(m.StarUp(SWORD)) == "needed_by_deck"


def test_a_weapon_takes_materials_at_once_and_keeps_its_level_when_sold(album):
    assert album.send(m.UpgradeCard(SWORD)) == "not_enough_copies"
    album.give(SWORD)
    assert album.send(m.UpgradeCard(SWORD)) == "not_enough_materials"
    assert album.send(m.BuyMaterials("gold")) == "unknown_material"
    album.buy(m.BuyMaterials("stone", 4))
    assert [album.send(m.UpgradeCard(SWORD))[0].level for _ in range(2)] == [1, 2]
    assert [album.send(m.UpgradeCard(SWORD)), album.send(m.UpgradeCard(RAT))] == [
        "max_level",
        "not_upgradable",
    ]
    album.send(m.SellCards(SWORD))
    assert (album.state.materials, album.state.owned(SWORD).level) == ({"stone": 1}, 2)


def test_an_open_upgrade_keeps_its_card_and_a_cancelled_one_returns_its_materials(album):
    album.give(WOLF)
    album.buy(m.BuyMaterials("stone", 3))
    (request,) = album.send(m.UpgradeCard(WOLF))
    assert album.state.materials == {}
    assert [album.send(m.UpgradeCard(WOLF)), album.send(m.SellCards(WOLF))] == ["upgrade_pending"] * 2
    album.send(m.CancelOrder(request.order, "insufficient_runes"), SERVICE)
    assert (album.state.materials, album.state.owned(WOLF).level) == ({"stone": 3}, 0)
    album.buy(m.UpgradeCard(WOLF))
    assert (album.state.materials, album.state.owned(WOLF).level) == ({}, 1)


@pytest.mark.parametrize(
    ("entries", "code"),
    [
        ([DeckEntry(RAT, 2)], "deck_too_small"),
        ([DeckEntry(RAT, 4)], "not_enough_copies"),
        ([DeckEntry(RAT, 3), DeckEntry(RAT, 3)], "bad_deck"),
        ([DeckEntry(RAT, 3), DeckEntry(99)], "unknown_card"),
        ([DeckEntry(RAT, 3), DeckEntry(OGRE)], "bad_deck"),
        ([DeckEntry(RAT, 3), DeckEntry(OGRE, 1, {"light": "bite"})], "bad_deck"),
        ([DeckEntry(RAT, 3, {"light": "jab"})], "bad_deck"),
        ([{"card": RAT, "copies": 3, "stars": 5}], "bad_command"),
    ],
)
def test_a_bad_deck_is_refused(album, entries, code):
    album.give(RAT, 3)
    album.give(OGRE)
    assert album.send(m.SaveDeck("mine", entries)) == code


def test_a_copy_carries_todays_stars_and_levels_and_is_declined_once_a_card_is_revoked(album):
    for card, copies in ((RAT, 2), (KNIGHT, 1), (OGRE, 1)):
        album.give(card, copies)
    album.send(
        m.SaveDeck("Mazzo più", (DeckEntry(RAT), DeckEntry(KNIGHT), DeckEntry(OGRE, 1, {"light": "jab"})))
    )
    album.send(m.StarUp(RAT))
    album.buy(m.UpgradeCard(KNIGHT))

    def copy(name="Mazzo più", game="trinkets"):
        return album.send(m.CopyDeck(name, game, "c"), SERVICE)[0]

    assert copy().cards == (
        DeckCard(RAT, stars=1),
        DeckCard(KNIGHT, level=1),
        DeckCard(OGRE, choices={"light": "jab"}),
    )
    assert [copy("other").code, copy(game="chess").code] == ["unknown_deck"] * 2
    assert album.send(m.RevokeCards(OGRE, "a bug"), OPERATOR) == [m.CardsRevoked(OGRE, 1, OPERATOR, "a bug")]
    assert album.send(m.RevokeCards(OGRE, "a bug"), OPERATOR) == "not_enough_copies"
    assert copy().code == "not_enough_copies"


def test_decks_and_open_orders_have_limits_and_a_snapshot_keeps_it_all(album):
    album.give(RAT, 3)
    saved = [album.send(m.SaveDeck(f"d{n}", (DeckEntry(RAT, 3),))) for n in range(m.MAX_DECKS + 1)]
    placed = [album.send(m.Pull("standard", "mine")) for _ in range(m.MAX_OPEN_ORDERS + 1)]
    assert (saved.index("too_many_decks"), placed.index("too_many_orders")) == (
        m.MAX_DECKS,
        m.MAX_OPEN_ORDERS,
    )
    assert album.decider.read_snapshot(album.decider.write_snapshot(album.state)) == album.state


def test_every_command_is_closed_to_strangers_and_a_services_to_the_owner(album):
    assert {type(command) for command in EXAMPLES} == set(m.COMMANDS)
    assert {album.send(command, BOB) for command in EXAMPLES} == {"forbidden"}
    closed = [command for command in EXAMPLES if album.send(command) == "forbidden"]
    assert closed == EXAMPLES[-7:]
    assert not any(isinstance(command, PlayerCommand) for command in closed)


@pytest.mark.parametrize("extra", [{"price": 1}, {"cards": [DRAGON]}, {"nonce": 7}, {"secret": "mine"}])
def test_a_player_cannot_set_a_price_or_pick_a_draw(album, extra):
    assert album.send({"type": "pull", "banner": "standard", "seed": "mine", **extra}) == "bad_command"


@pytest.mark.parametrize("number", [0, -1, 0.5, 10**15])
def test_a_bad_amount_is_refused_by_name(album, number):
    commands = [m.Pull("standard", "s", number), m.SellCards(RAT, number), m.BuyMaterials("stone", number)]
    assert [album.send(command) for command in commands] == ["bad_amount"] * 3
