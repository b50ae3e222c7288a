import shutil

import pytest
from msgspec.structs import replace

from runebus.errors import RunebusError
from runebus.features.gacha.service import gacha_service
from runebus.host.content.loading import load_content
from runebus_domain.gacha import CONTENT
from tests.gacha.trinkets import CARDS, CROWN, DRAGON, FOLDER, GAMES, SHOP, card, game, stock_of
from tests.ledger.wallets import DAY


@pytest.fixture
def edited(tmp_path):
    """Loads the shop after one replacement in one file."""

    def load(file, old, new, encoding="utf-8"):
        path = shutil.copytree(FOLDER, tmp_path / "shop") / file
        assert old in path.read_text()
        path.write_bytes(path.read_text().replace(old, new).encode(encoding))
        shop = load_content(CONTENT, tmp_path / "shop")
        gacha_service(GAMES).check_content({"shop": shop})
        return shop

    return load


@pytest.mark.parametrize(
    "edit",
    [
        ("banners/moon.toml", "\n", "\r\n", "utf-8-sig"),
        ("shop.toml", "\n", "\r\n", "utf-16"),
        ("banners/moon.toml", '"legendary"', '"Legendary "'),
        ("banners/moon.toml", "[20]", '["0020"]'),
        ("banners/standard.toml", "town", "TOWN"),
    ],
)
def test_files_as_designers_save_them_load_the_same(edited, edit):
    assert edited(*edit) == SHOP


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (("banners/moon.toml", "[20]", '["moon"]'), r"moon.toml: pool.cards\[0\]: expected a whole number"),
        (("banners/moon.toml", "[20]", "[99]"), "moon.toml: `pool.cards` names 99"),
        (
            ("banners/moon.toml", "[20]", "[8]"),
            r"moon.toml: `pool.cards` names card 8 \(Secret\), but its `find`",
        ),
        (("banners/moon.toml", "price = 7_500", ""), "moon.toml: .* needs a `price`"),
        (("banners/moon.toml", "7_500", "0"), r"moon.toml: price: expected a whole number from 1 to"),
        (("banners/moon.toml", "7_500", "1_000"), "moon.toml: a pack resells for .* over half its `price`"),
        (("banners/moon.toml", '"rare"', '"rair"'), "moon.toml: tier rair could run out"),
        (("banners/standard.toml", "town", "tonw"), "standard.toml: `pool.areas` names tonw"),
        (("shop.toml", '"sun"', '"star"'), "shop.toml: `rotation.banners` names star"),
        (("shop.toml", "stone = 2", "gold = 2"), "shop.toml: `upgrades.weapon`, level 2: gold"),
        (("shop.toml", "class =", "klass ="), "shop.toml: `upgrades` has no class, which Knight takes"),
        (("shop.toml", "trinkets", "chess"), "shop.toml: game: the shop is for chess"),
    ],
)
def test_a_fault_names_its_file_and_field(edited, edit, cause):
    with pytest.raises(RunebusError, match=cause):
        edited(*edit)


def test_a_tier_of_singles_alone_could_run_out():
    cards = [replace(each, dupl=False) if each.id == DRAGON else each for each in CARDS]
    with pytest.raises(RunebusError, match="tier legendary could run out"):
        gacha_service({"trinkets": game(cards)}).check_content({"shop": SHOP})


def test_resale_is_judged_for_the_player_who_keeps_the_cheap_singles():
    def resale(*more):
        stock = stock_of(cards=[*(each for each in CARDS if each.id != CROWN), *more])
        return stock.resale(stock.table("standard"))

    assert resale(card(30, "Cheap", "common", 1, dupl=False)) == resale()
    assert resale(card(30, "Dear", "common", 400, dupl=False)) > resale()


def test_the_rotating_banners_take_turns():
    assert SHOP.on_sale(14 * DAY - 1) == {"standard": None, "moon": 14 * DAY}
    assert SHOP.on_sale(14 * DAY) == {"standard": None, "sun": 28 * DAY}
    assert SHOP.on_sale(28 * DAY) == {"standard": None, "moon": 42 * DAY}
