import json
import shutil

import pytest

from runebus.errors import RunebusError
from runebus.host.content.catalogue import Catalogue
from runebus.host.content.loading import load_content
from runebus.host.deployment import find_deployment
from runebus_domain.inventory import CONTENT

ITEMS = '[hat]\nname = "Hat"\nunique = true\n[coin]\nname = "Coin"\nsell_price = { runes = 6 }\n'
OFFER = {"name": '"Sale"', "price": "{ runes = 10 }", "bundle": "{ items = { hat = 1 } }"}
SIX_PM = 1_803_924_000_000


def offer(**fields):
    return "[sale]\n" + "".join(f"{key} = {value}\n" for key, value in (OFFER | fields).items())


def written(folder, files):
    for name, text in ({"items.toml": ITEMS} | files).items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    return folder


def check(folder, *names):
    catalogue = Catalogue([find_deployment().services[name] for name in ("inventory", "ledger", *names)])
    catalogue.check({"inventory": catalogue.blob("inventory", folder)})


@pytest.mark.parametrize(
    ("file", "text", "message"),
    [
        ("offers.toml", offer(price="{ gold = 1 }"), "sale.price.gold: no currency has this id"),
        ("offers/may.toml", offer(price="{ gold = 1 }"), "sale.price.gold: no currency has this id"),
        ("offers.toml", offer(price="{ runes = 0 }"), "sale.price.runes: expected"),
        ("offers.toml", offer(price="{}"), "sale.price: an offer that is free needs a `limit`"),
        ("offers.toml", offer(bundle="{}"), "sale.bundle: it is empty"),
        ("offers/may.toml", offer(bundle="{ items = { cap = 1 } }"), "sale.bundle.items.cap: no item"),
        ("offers.toml", offer(bundle="{ items = { hat = 2 } }"), "sale.bundle.items.hat: the item is unique"),
        ("offers.toml", offer(bundle="{ packs = { x = 1 } }"), "sale.bundle.packs.x: no banner"),
        ("offers.toml", offer(bundle="{ currencies = { x = 1 } }"), "sale.bundle.currencies.x: no currency"),
        (
            "offers.toml",
            offer(bundle="{ items = { coin = 2 } }"),
            "sale.price: the bundle can be sold for more",
        ),
        ("offers.toml", offer(limit="0"), "sale.limit: expected"),
        ("offers.toml", offer(limt="1"), "sale: unknown field `limt`"),
        (
            "offers.toml",
            offer(opens="2027-03-01T18:00:00"),
            "sale.opens: 2027-03-01 18:00:00 has no time zone",
        ),
        ("offers.toml", offer(opens='"01/03/2027"'), "sale.opens: expected a date such as"),
        ("offers.toml", offer(opens='"2027-02-30"'), "sale.opens: there is no such time"),
        ("offers.toml", offer(opens="2027-03-01", closes="2027-03-01"), "sale.closes: expected a time after"),
        ("items/more.toml", '[hat]\nname = "Hat"', "hat: items.toml has this id already"),
        ("items/more.toml", '[cap]\nname = "Cap"\nslot = "head"', "cap.slot: no slot has the id 'head'"),
        (
            "items/more.toml",
            '[cap]\nname = "Cap"\nsell_price = { gold = 1 }',
            "cap.sell_price.gold: no currency",
        ),
        (
            "items.toml",
            '[cap]\nname = "Cap"\nlook = { colour = "red", accent = "#ffffff" }',
            "cap.look.colour: exp",
        ),
    ],
)
def test_a_mistake_is_refused_with_its_file_and_key(tmp_path, file, text, message):
    with pytest.raises(RunebusError) as refused:
        check(written(tmp_path, {file: text}), "gacha")
    assert f"{file}: {message}" in str(refused.value)


def test_packs_are_not_checked_where_the_gacha_is_left_out(tmp_path):
    check(written(tmp_path, {"offers.toml": offer(bundle="{ packs = { x = 1 } }")}))


@pytest.mark.parametrize(
    "time",
    [
        "2027-03-01T18:00:00Z",
        "2027-03-01 19:30:00+01:30",
        '"2027-03-01 18:00 UTC"',
        '"2027-03-01T13:00-0500"',
    ],
)
def test_a_time_reads_the_same_however_it_is_written(tmp_path, time):
    assert (
        load_content(CONTENT, written(tmp_path, {"offers.toml": offer(opens=time)})).offers["sale"].opens
        == SIX_PM
    )


def test_offers_may_be_json(tmp_path):
    sale = {"name": "Sale", "price": {"runes": 1}, "bundle": {"items": {"hat": 1}}, "closes": None}
    files = {"offers.json": json.dumps({"sale": sale | {"opens": "2027-03-01T18:00:00.000Z"}})}
    assert load_content(CONTENT, written(tmp_path, files)).offers["sale"].opens == SIX_PM


def test_the_bundled_offers_fit_a_shop_whose_standard_banner_has_another_id(tmp_path):
    catalogue = Catalogue(list(find_deployment().services.values()))
    shop = shutil.copytree(catalogue.folder("shop").path, tmp_path / "shop")
    (shop / "banners/standard.toml").rename(shop / "banners/basic.toml")
    (shop / "shop.toml").write_text((shop / "shop.toml").read_text().replace('"standard"', '"basic"'))
    catalogue.check({"shop": catalogue.blob("shop", shop)})
