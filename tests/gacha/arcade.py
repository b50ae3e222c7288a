"""A shop with two games' cards, whose ids overlap, and with items that cost gems."""

import tomllib
from pathlib import Path

from msgspec.structs import replace

from runebus.host.services import load_service
from runebus_contracts import inventory, ledger
from runebus_domain.gacha import CONTENT, Stockroom, album_decider, shop_view
from tests.gacha import trinkets
from tests.gacha.trinkets import ALBUM, CARDS, FOLDER
from tests.ledger.wallets import ANN, Driven, Sources

BANNERS = Path(__file__).with_name("more_banners")
TOYS = replace(trinkets.game([replace(card, name=f"Toy {card.name}") for card in CARDS]), name="toys")
GAMES = {**trinkets.GAMES, "toys": TOYS}

CURRENCIES = '[gems]\nname = "Gems"\nstarting = 100\n'
ITEMS = """
[top_hat]
name = "Top Hat"
unique = true
sell_price = { gems = 5 }

[potion]
name = "Potion"
"""
OTHER_CONTENT = {
    "ledger": ledger.Currencies({"gems": ledger.CurrencyTerms("Gems", 100)}),
    "inventory": inventory.Items({id: inventory.Item(**each) for id, each in tomllib.loads(ITEMS).items()}),
}


def shop_files(folder=FOLDER):
    """The texts of the shop in `folder`, with the two banners added and on sale."""
    files = {str(path.relative_to(folder)): path.read_text() for path in folder.rglob("*.toml")}
    files["shop.toml"] = 'always = ["hats", "toys"]\n' + files["shop.toml"]
    return files | {f"banners/{path.name}": path.read_text() for path in BANNERS.iterdir()}


def items_only_files():
    """Its banner keeps the id `standard`, which bundled rewards name."""
    return {
        "shop.toml": 'standard = "standard"',
        "banners/standard.toml": (BANNERS / "hats.toml").read_text(),
    }


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return root


def shop_of(files):
    return CONTENT.build({name: tomllib.loads(text) for name, text in files.items()})


SHOP = shop_of(shop_files())


class Album(trinkets.Album):
    def __init__(self, shop=SHOP, has_items=True):
        self.stockroom = Stockroom(GAMES, has_items)
        Driven.__init__(self, album_decider(self.stockroom), ALBUM, Sources(shop=shop, **OTHER_CONTENT), ANN)

    def shop(self, game=None, hidden=()):
        return shop_view(self.stockroom, game, self.state, self.at, self.sources, hidden)


def bundled_items():
    """Other bundled content names them, so a catalogue beside it must keep them."""
    return (load_service("inventory").content["inventory"].path / "items.toml").read_text()
