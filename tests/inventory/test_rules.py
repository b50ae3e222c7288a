import pytest
from msgspec.structs import replace

from runebus.host.content.loading import load_installed
from runebus.host.games import GAMES
from runebus.testing import given
from runebus_contracts import bundles
from runebus_contracts import inventory as m
from runebus_contracts.bundles import Bundle, Names
from runebus_domain.inventory import CONTENT, INVENTORY, Catalogue, inventory_decider, redact, view
from tests.inventory.shop import ANN, EVE

STREAM = "inventory.0.ann"
JANUARY, FEBRUARY = 1_767_225_600_000, 1_769_904_000_000
SERVICE = "service.quests"


@pytest.fixture
def catalogue(project_content):
    return load_installed("inventory", CONTENT)


@pytest.fixture
def holding(catalogue):
    def start(*events, decider=INVENTORY, content=catalogue, **items):
        gift = m.BundleGiven(Bundle(items=items), "gift", "gift")
        return given(decider, gift, *events, stream=STREAM, content={"inventory": content})

    return start


def test_an_offer_is_sold_from_when_it_opens_until_just_before_it_closes(holding):
    buy = m.BuyOffer("january")
    holding().when(buy, actor=ANN, at=JANUARY - 1).then_refused("offer_closed")
    holding().when(buy, actor=ANN, at=FEBRUARY).then_refused("offer_closed")
    for at in (JANUARY, FEBRUARY - 1):
        (order,) = holding().when(buy, actor=ANN, at=at).events
        assert (order.price, order.bundle) == ({"runes": 100}, Bundle(items={"plate_ember": 1}))


def test_a_unique_item_that_is_owned_or_on_order_is_sold_in_no_offer(holding):
    holding(plate_ember=1).when(m.BuyOffer("plate_ember"), actor=ANN).then_refused("already_owned")
    ordered = holding().when(m.BuyOffer("january"), actor=ANN)
    ordered.when(m.BuyOffer("plate_ember"), actor=ANN).then_refused("already_owned")


def test_an_open_order_counts_towards_the_limit_and_a_cancelled_one_does_not(holding):
    ordered = holding().when(m.BuyOffer("potions"), actor=ANN)
    ordered.when(m.BuyOffer("potions"), actor=ANN).then_refused("limit_reached")
    cancelled = ordered.when(m.CancelOffer(ordered.events[0].order, "cannot_pay"), actor="service.inventory")
    assert cancelled.when(m.BuyOffer("potions"), actor=ANN).state.bought == {"potions": 1}


def test_a_player_who_saw_another_price_buys_nothing(holding):
    holding().when(m.BuyOffer("potions", {"runes": 9}), actor=ANN).then_refused("offer_changed")


def test_open_orders_are_limited(holding):
    orders = [m.OfferOrdered(f"o{n}", "chest", {}, Bundle()) for n in range(m.MAX_OPEN_ORDERS)]
    holding(*orders).when(m.BuyOffer("potions"), actor=ANN).then_refused("too_many_orders")


@pytest.mark.parametrize("actor", [ANN, EVE, SERVICE])
def test_nobody_gives_or_delivers_in_a_way_that_could_happen_twice(holding, actor):
    ordered = holding().when(m.BuyOffer("potions"), actor=ANN)
    (order,) = ordered.events
    for command in (
        m.GiveBundle(order.bundle, "cause", "gift"),
        m.TakeBackBundle(order.bundle, "cause", "gift"),
        m.refund(order, EVE, "why").command,
        m.DeliverOffer(order.order),
        m.CancelOffer(order.order, "no"),
    ):
        ordered.when(command, actor=actor).then_refused("forbidden")


def test_a_second_copy_of_a_unique_item_is_a_spare_and_only_spares_are_sold(holding, catalogue):
    owner = holding(plate_ember=2)
    (held,) = view(owner.state, catalogue, 0, GAMES).items
    assert (held.count, held.spares, held.sellable) == (1, 1, 1)
    owner.when(m.SellItems("plate_ember", 2), actor=ANN).then_refused("not_enough_items")
    sold = owner.when(m.SellItems("plate_ember"), actor=ANN).then_state(items={"plate_ember": 1})
    assert sold.events[0].price == {"runes": 500}
    holding(potion=1).when(m.SellItems("potion"), actor=ANN).then_refused("not_sellable")


def test_an_item_that_the_catalogue_lacks_is_given_and_kept_but_cannot_be_used(holding):
    gift = m.GiveBundle(Bundle(items={"plate_ember": 1}), "cause", "gift")
    owner = holding(content=Catalogue()).when(gift, actor=bundles.ACTOR).then_state(items={"plate_ember": 1})
    assert view(owner.state, Catalogue(), 0, GAMES).items[0].definition is None
    owner.when(m.EquipItem("plate_ember"), actor=ANN).then_refused("unknown_item")


def test_a_slot_holds_one_owned_item_and_empties_when_its_last_copy_goes(holding):
    holding().when(m.EquipItem("plate_ember"), actor=ANN).then_refused("not_enough_items")
    holding(potion=1).when(m.EquipItem("potion"), actor=ANN).then_refused("not_equippable")
    owner = holding(m.ItemEquipped("nameplate", "plate_tide"), plate_ember=2, plate_tide=1)
    owner = owner.when(m.EquipItem("plate_ember"), actor=ANN)
    revoke = m.RevokeItems("plate_ember", "cheating")
    owner = owner.when(revoke, actor=EVE).then_state(equipped={"nameplate": "plate_ember"})
    owner.when(revoke, actor=EVE).then(
        m.ItemsRevoked("plate_ember", 1, EVE, "cheating"), m.SlotEmptied("nameplate", "plate_ember")
    ).when(revoke, actor=EVE).then_refused("not_enough_items")


def test_a_service_consumes_a_stackable_or_is_told_why_not_by_an_event(holding):
    owner = holding(potion=3, plate_ember=1)
    owner.when(m.ConsumeItems("potion", 2, "heal", "c"), actor=ANN).then_refused("forbidden")
    used = owner.when(m.ConsumeItems("potion", 2, "heal", "c"), actor=SERVICE)
    used.then(m.ItemsConsumed("potion", 2, "heal", "c"))
    used.when(m.ConsumeItems("potion", 2, "heal", "d"), actor=SERVICE).then(
        m.ConsumeDeclined("potion", 2, "heal", "d", "not_enough_items", 1)
    )
    owner.when(m.ConsumeItems("plate_ember", 1, "heal", "e"), actor=SERVICE).then(
        m.ConsumeDeclined("plate_ember", 1, "heal", "e", "not_stackable", 1)
    )


def test_offers_that_are_of_no_use_here_are_neither_shown_nor_sold(holding, catalogue):
    def shown(**options):
        return {each.offer for each in view(INVENTORY.initial, catalogue, JANUARY, GAMES, **options).offers}

    assert shown() - shown(has_packs=False) == {"welcome", "chest"}
    assert shown() - shown(hidden={"tcg"}) == {"welcome", "chest", "mat_caelid"}
    without_gacha = holding(decider=inventory_decider(has_packs=False))
    without_gacha.when(m.BuyOffer("chest"), actor=ANN).then_refused("offer_closed")


def test_the_view_says_when_an_offer_next_opens_or_closes(catalogue):
    times = [view(INVENTORY.initial, catalogue, at, GAMES).changes_at for at in (0, JANUARY, FEBRUARY)]
    assert times == [JANUARY, FEBRUARY, None]


def test_the_owner_reads_why_an_operator_acted_but_not_who():
    for event in (
        m.BundleGiven(Bundle(), "c", "grant", by=EVE, reason="sorry"),
        m.BundleTakenBack(Bundle(), "c", "refund", by=EVE, reason="sorry"),
        m.OfferRefunded("o", "chest", {}, EVE, "sorry"),
        m.ItemsRevoked("potion", 1, EVE, "sorry"),
    ):
        assert redact(event) == replace(event, by="operator")


def test_a_bundle_reads_as_a_sentence():
    names = Names({"runes": "Runes", "gems": "Gems"}, {"potion": "Potion"}, {"standard": "Limgrave"})
    bundle = Bundle({"runes": 1500, "gems": 2}, {"potion": 3}, {"standard": 1})
    words = "1,500 runes, 2 Gems, Potion \N{MULTIPLICATION SIGN}3 and 1 Limgrave pack"
    assert (bundles.in_words(bundle, names), bundles.in_words(Bundle(), names)) == (words, "nothing")
