"""Which game a command needs, so that a deployment can refuse those of a game that it hides."""

from runebus_contracts import gacha
from runebus_contracts.errors import Refusal
from runebus_contracts.messages import Command
from runebus_domain.gacha.album.pulls import opens_as
from runebus_domain.gacha.album.state import Album
from runebus_domain.gacha.shop.stockroom import Stockroom, current_shop
from runebus_domain.kernel import Sources

# An order that was paid for is still delivered, packs are given and a seed is revealed when a game is hidden.
TRADES = (
    gacha.TakeStarterPack,
    gacha.Pull,
    gacha.SellCards,
    gacha.StarUp,
    gacha.BuyMaterials,
    gacha.UpgradeCard,
    gacha.SaveDeck,
    gacha.GrantCards,
)


def game_needed(stockroom: Stockroom, album: Album, command: Command, sources: Sources) -> str | None:
    shop = current_shop(sources)
    if isinstance(command, gacha.Pull):
        if command.banner in shop.banners:
            return shop.game_of(command.banner) or None
        if command.unopened:
            found = opens_as(stockroom, album, command.banner, sources)
            return None if isinstance(found, Refusal) else found[0].game or None
    return getattr(command, "game", None) or shop.default_game or None
