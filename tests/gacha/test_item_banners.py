from dataclasses import replace as with_fields

import msgspec
import pytest
from msgspec.structs import replace

from runebus.features.gacha.service import gacha_service
from runebus.host.services import load_service
from runebus.testing import SimulatedBus
from runebus_contracts import bundles, inventory, ledger
from runebus_contracts import gacha as m
from runebus_domain import gacha
from runebus_domain.gacha import reactions
from runebus_domain.gacha.shop.table import PullInputs, draw
from runebus_domain.kernel import Change, ContentError, Context
from tests.gacha import arcade, trinkets
from tests.gacha.arcade import GAMES, OTHER_CONTENT, Album, shop_of
from tests.gacha.trinkets import ALBUM, WALLET
from tests.ledger.wallets import ANN, SERVICE


def pulled(banner, packs, shop=arcade.SHOP, times=1):
    """The album, and the receipts of its pulls."""
    album, receipts = Album(shop), []
    album.send(m.OpenAlbum())
    for number in range(1, times + 1):
        (request,) = album.send(m.Pull(banner, "mine", packs))
        delivery, *_ = album.send(m.DeliverOrder(request.order), SERVICE)
        table = album.stockroom.of_order(album.sources, request).table(banner)
        receipts.append(
            replace(gacha.receipt_for(request, delivery, table, album.state.secret), number=number)
        )
    return album, receipts


def test_items_have_pity_and_a_unique_one_comes_again():
    album, (receipt,) = pulled("hats", 10)
    hats = [each.number for each in receipt.items if each.item == "top_hat"]
    assert max(b - a for a, b in zip([-1, *hats], [*hats, 30], strict=True)) == 3
    totals = {"top_hat": len(hats), "potion": 3 * (30 - len(hats))}
    assert album.changes[-1].events[1] == m.ItemsDrawn(receipt.order, totals)
    assert (receipt.price, receipt.currency, receipt.cards) == (400, "gems", ())


def test_receipts_of_cards_and_items_are_proven_and_a_changed_item_is_not():
    _, receipts = pulled("toys", 10, times=2)
    receipts = msgspec.json.decode(msgspec.json.encode(receipts), type=list[gacha.Receipt])
    assert [gacha.why_unproven(each) for each in receipts] == [None, None]
    first, *rest = receipts[0].items
    for forged in ({"item": "top_hat"}, {"count": 2}, {"number": first.number + 1}, {"number": -(10**18)}):
        assert gacha.why_unproven(replace(receipts[0], items=(replace(first, **forged), *rest)))
    assert "50 draws" in gacha.why_unproven(replace(receipts[0], items=tuple(rest)))


def test_a_run_of_receipts_carries_the_pity_of_items():
    _, receipts = pulled("hats", 1, times=12)
    assert any(each.pity for each in receipts)
    assert [link.fault for link in gacha.check_runs(receipts)] == [None] * 12


def test_the_published_odds_of_cards_and_items_are_those_of_the_draw():
    album = Album()
    banner = next(each for each in album.shop().banners if each.id == "toys")
    assert sum(each.long_run_rate for each in (*banner.cards, *banner.items)) == pytest.approx(1)
    table = album.stockroom.current(album.sources, "toys").table("toys")
    drawn = [each for n in range(100) for each in draw(table, PullInputs("s", "p", n, 10, {}, (7,)))[0]]
    (potion,) = gacha.item_odds(gacha.Goods(), table, owned=[7])
    assert potion.base_rate == pytest.approx(0.8 / 3)
    assert sum(isinstance(each, m.DrawnItem) for each in drawn) / 5_000 == pytest.approx(0.8 / 3, abs=0.02)


def test_a_shop_of_items_alone_needs_no_game():
    shop = shop_of(arcade.items_only_files())
    gacha.check_shop(gacha.Stockroom({}), {"shop": shop, **OTHER_CONTENT})
    album, (receipt,) = pulled("standard", 1, shop)
    shown = album.shop()
    assert (len(receipt.items), shown.game, shown.games, shown.starter_pack) == (3, None, (), False)
    assert album.send(m.TakeStarterPack()) == "unknown_collection"
    assert album.send(m.CopyDeck("starter", "toys", "c"), SERVICE)[0].code == "unknown_deck"


def test_a_quote_counts_in_the_banners_currency():
    album = Album()
    context, goods = Context(ALBUM, 0, ANN, album.at, album.sources), gacha.Goods({"gems": "Gems"})
    purse = gacha.Purse({"runes": 10**6, "gems": 100}, goods)
    one, two, three = (
        gacha.quote(album.stockroom, album.state, purse, m.Pull("hats", "s", n), context) for n in (1, 2, 3)
    )
    assert (one.refusal, one.confirmation, two.confirmation.action) == (None, None, "Pay 80 Gems")
    assert three.refusal.message == "this costs 120 Gems, and you have 100 to spend"


def test_more_kinds_of_item_than_a_bundle_holds_go_in_several():
    items = {f"item_{n}": 1 for n in range(70)}
    parts = reactions.item_bundles(m.ItemsDrawn("o", items))
    assert {cause: len(bundle.items) for cause, bundle in parts.items()} == {"o": 32, "o#2": 32, "o#3": 6}


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("banners/hats.toml", "top_hat =", "top_cat =", "items.top_cat: the inventory's catalogue has no"),
        ("banners/hats.toml", 'hat = "epic"', 'hat = "epci"', "items.top_hat: no tier is called"),
        ("banners/hats.toml", 'hat = "epic"', 'hat = {tier="epic", count=2}', "items.top_hat.count: Top Hat"),
        ("banners/hats.toml", 'hat = "epic"', 'hat = "common"', "tier epic could run out"),
        ("banners/hats.toml", "count = 3", "count = 0", "count"),
        ("banners/hats.toml", '"gems"', '"gold"', "currency: no currency is called gold; there are runes"),
        ("banners/hats.toml", "price = 40", "price = 9", "price: a pack resells for 6 Gems on average"),
        ("banners/hats.toml", "price =", 'game = "toys"\nprice =', "game: a banner of a game's cards needs"),
        ("banners/toys.toml", '"toys"', '"go"', "game: the shop is for go"),
        ("shop.toml", '"hats"', '"caps"', "`always` names caps"),
        ("shop.toml", '"hats"', '"moon"', "which `always` keeps on sale"),
        ("shop.toml", "always =", 'other_games = ["go"]\nalways =', "other_games: the shop is for go"),
        ("shop.toml", 'game = "trinkets"', "", "`game` is missing"),
    ],
)
def test_a_mistake_is_refused_with_its_file_and_key(file, old, new, message):
    files = arcade.shop_files()
    files[file] = files[file].replace(old, new)
    with pytest.raises(ContentError) as caught:
        gacha.check_shop(gacha.Stockroom(GAMES), {"shop": shop_of(files), **OTHER_CONTENT})
    assert (caught.value.file, message in caught.value.cause) == (file, True), caught.value


def test_a_shop_that_uses_none_of_this_is_stored_as_it_always_was():
    stored = msgspec.to_builtins(trinkets.SHOP)
    assert list(stored["settings"]) == ["game", "standard", "rotation", "materials", "upgrades"]
    assert list(stored["banners"]["moon"]) == ["tiers", "name", "price", "pack_size", "pool"]


@pytest.mark.parametrize(
    ("given", "found"),
    [
        ([3], []),
        ([], ["it drew 3 potion, and player.0.ann was given no item"]),
        ([3, 3], ["it drew 3 potion, and player.0.ann was given 6 potion"]),
    ],
)
def test_the_audit_catches_drawn_items_that_were_lost_or_doubled(given, found):
    check, order = gacha.DrawnItems(), f"{ALBUM}@2"
    delivery = m.PullDelivered(order, "hats", (), (), {}, {}, (m.DrawnItem("potion", 3, "common", 0),))
    check.see(ALBUM, Change(3, SERVICE, 5, (delivery,)))
    gifts = [inventory.BundleGiven(bundles.Bundle(items={"potion": n}), order, "pull") for n in given]
    check.see("inventory.0.ann", Change(1, SERVICE, 5, tuple(gifts)))
    assert ([cause for _, cause in check.differences(6)], list(check.differences(5))) == (found, [])


def test_the_audit_catches_a_payment_in_the_wrong_currency():
    album, _ = pulled("hats", 1)
    check, debit = gacha.Deliveries(), ledger.RunesDebited(40, "shop", "pull", f"{ALBUM}@2", 0)
    for change in album.changes:
        check.see(ALBUM, change)
    check.see(WALLET, Change(1, SERVICE, 0, (debit,)))
    assert [cause.partition("show ")[2] for _, cause in check.differences(2**62)] == [
        "-40 gems, not +0",
        "+0 runes, not -40",
    ]


@pytest.fixture(scope="module")
def services(tmp_path_factory):
    def with_files(service, name, files):
        folder = service.content[name]
        kept = {path.name: path.read_text() for path in folder.path.glob("*.toml")} if name != "shop" else {}
        path = arcade.write(tmp_path_factory.mktemp(name), kept | files)
        return with_fields(service, content={name: replace(folder, path=path)}, adapt=None)

    return [
        with_files(load_service("ledger"), "ledger", {"currencies.toml": arcade.CURRENCIES}),
        with_files(load_service("inventory"), "inventory", {"items.toml": arcade.ITEMS, "offers.toml": ""}),
        with_files(gacha_service(GAMES), "shop", arcade.shop_files()),
    ]


@pytest.mark.parametrize("seed", range(3))
def test_through_faults_gems_become_items_once_and_the_scenes_end_sound(services, seed):
    bus = SimulatedBus(*services, games=list(GAMES.values()), seed=seed, faults=True)
    bus.send(ALBUM, m.GrantPacks("hats", 1, "a-gift"), actor=SERVICE)
    for unopened in (True, False, False, False):
        assert bus.send(ALBUM, m.Pull("hats", "mine", unopened=unopened), actor=ANN).ok
    assert bus.audit() == []
    events = [
        event
        for stream in (ALBUM, "inventory.0.ann")
        for each in bus.records(stream)
        for event in each.events
    ]
    types = [event["type"] for event in events]
    assert [types.count(name) for name in ("items_drawn", "bundle_given", "order_cancelled")] == [3, 3, 1]
    assert bus.play_scenes(6) == []
