import pytest
from msgspec.structs import replace

from runebus_contracts import gacha as m
from runebus_domain.gacha import UnopenedPacks, receipt_for, view, why_unproven
from tests.gacha.arcade import SHOP, Album
from tests.gacha.trinkets import ALBUM, MOON
from tests.ledger.wallets import SERVICE


def holding(banner, packs=3, **options):
    album = Album(**options)
    album.send(m.GrantPacks(banner, packs, "a-gift"), SERVICE)
    return album


def opening(banner, packs=1):
    return m.Pull(banner, "mine", packs, unopened=True)


def without(banner):
    settings = replace(SHOP.settings, rotation=None)
    return replace(SHOP, settings=settings, banners={id: b for id, b in SHOP.banners.items() if id != banner})


def test_an_unopened_pack_gives_what_a_bought_one_would_and_has_the_same_receipt():
    given, buyer = holding("standard"), Album()
    buyer.send(m.OpenAlbum())
    request, delivery = given.send(opening("standard", 2))
    assert delivery == buyer.buy(m.Pull("standard", "mine", 2))
    assert (request.price, view(given.state).packs, given.state.orders) == (0, {"standard": 1}, {})
    table = given.stockroom.current(given.sources).table("standard")
    receipt = receipt_for(request, delivery, table, given.state.secret)
    assert (why_unproven(receipt), receipt.unopened, receipt.player_seed) == (None, "standard", "mine")


def test_opening_never_charges_and_buying_never_uses_a_pack():
    album = holding("standard", 1)
    assert album.send(opening("standard", 2)) == album.send(opening("moon")) == "not_enough_packs"
    assert album.send(m.Pull("standard", "mine"))[0].price == 5_000
    assert view(album.state).packs == {"standard": 1}


def test_taking_back_takes_what_is_unopened_and_records_the_rest():
    album = holding("standard")
    album.send(opening("standard", 2))
    taken = album.send(m.RevokePacks("standard", 3, "a-gift"), SERVICE)
    assert (taken, album.state.packs) == ([m.PacksRevoked("standard", 1, 2, "a-gift")], {})


def test_a_pack_opens_after_its_banner_has_closed():
    album = holding("moon")
    assert album.send(m.Pull("moon", "mine")) == "banner_closed"
    assert album.send(opening("moon"))[1].banner == "moon"


def test_a_pack_whose_banner_is_gone_opens_as_the_banner_was_when_it_was_given():
    album = holding("moon")
    then = album.sources.current_content("shop")
    album.sources.publish("shop", without("moon"))
    album.send(m.GrantPacks("moon", 1, "late"), SERVICE)
    (packs,) = album.shop().packs
    assert (packs.count, MOON in {each.card for each in packs.opens_as.cards}) == (4, True)
    request, _ = album.send(opening("moon"))
    assert (request.banner, request.shop) == ("moon", then)


@pytest.mark.parametrize("banner", ["never", "toys"])
def test_a_pack_that_can_no_longer_be_drawn_as_it_was_opens_as_a_standard_one(banner):
    album = holding(banner)
    album.sources.publish(
        "shop", replace(shop := without("toys"), settings=replace(shop.settings, always=()))
    )
    request, _ = album.send(opening(banner))
    assert (request.banner, request.unopened, view(album.state).packs) == ("standard", banner, {banner: 2})


def test_a_pack_of_items_waits_for_an_inventory():
    album = holding("hats", has_items=False)
    assert album.send(opening("hats")) == "shop_unavailable"
    assert [(each.count, each.opens_as) for each in album.shop().packs] == [(3, None)]


@pytest.mark.parametrize(
    ("plant", "found"),
    [
        (lambda grant, pull: [grant, pull], None),
        (lambda grant, pull: [grant, grant], "a-gift gave packs of standard a second time"),
        (lambda grant, pull: [grant, *[m.PacksRevoked("standard", 0, 1, "a-gift")] * 2], None),
        (lambda grant, pull: [grant, *[m.PacksRevoked("standard", 0, 2, "a-gift")] * 2], "a second time"),
        (lambda grant, pull: [grant, pull, pull], "it takes 2 of standard's packs, and the album had 1"),
        (lambda grant, pull: [m.PacksRevoked("standard", 1, 0, "c")], "and the album had 0"),
        (lambda grant, pull: [grant, replace(pull, price=9)], "unopened packs were charged 9"),
        (lambda grant, pull: [replace(pull, unopened=None)], "used up no unopened pack"),
    ],
)
def test_the_audit_catches_a_planted_fault_in_packs(plant, found):
    album, check = holding("standard"), UnopenedPacks()
    pull, _ = album.send(opening("standard", 2))
    change = album.changes[0]
    check.see(ALBUM, replace(change, events=tuple(plant(change.events[-1], pull))))
    assert [found in cause for _, cause in check.differences(0)] == ([True] if found else [])
