from pathlib import Path
from typing import Any

from runebus.extension import GAMES
from runebus.extension.cli import FileError, load_content, read_data, say, say_json
from runebus.features.gacha.commands.odds_tables import say_cards, say_items, say_tiers
from runebus_domain.gacha import CONTENT, NAME, NO_GAME, Goods, Stockroom, card_odds, item_odds, tier_odds
from runebus_domain.gacha.shop.content import Banner
from runebus_domain.gacha.shop.files import folded, read_banner
from runebus_domain.gacha.shop_view import CardOdds, ItemOdds
from runebus_domain.kernel import ContentError

GROUP = "Economy"


def odds(file: Path, /, *, cards: Path | None = None, json: bool = False) -> None:
    """A banner's exact odds, for each tier, and for each card and item that it holds. Needs no Redis.

    Parameters
    ----------
    file
        A banner file. Tiers alone will do.
    cards
        The game's content folder, for a banner with a pool. By default, the bundled one.
    json
        Print one object.
    """
    try:
        banner = read_banner(read_data(file), "")
        by_card, by_item = _odds_of_each(banner, file, cards) if banner.pool or banner.items else ((), ())
    except ContentError as error:
        raise FileError(file, str(error)) from None
    tiers = tier_odds(banner.tiers)
    if json:
        parts = {"tiers": tiers, "cards": by_card, "items": by_item}
        say_json({name: part for name, part in parts.items() if part})
        return
    say_tiers(tiers)
    if by_card:
        say()
        say_cards(by_card)
    if by_item:
        say()
        say_items(by_item)


def _odds_of_each(
    banner: Banner, file: Path, cards: Path | None
) -> tuple[tuple[CardOdds, ...], tuple[ItemOdds, ...]]:
    """Against the shop whose folder the file is in, or else the bundled shop."""
    root = file.absolute().parent.parent
    is_in_shop = file.absolute().parent.name.lower() == "banners" and any(root.glob("shop.*"))
    shop = load_content(CONTENT, root if is_in_shop else None)
    stockroom, game = Stockroom(GAMES), (banner.game or shop.default_game) if banner.pool else NO_GAME
    if banner.game and game not in stockroom.games:
        raise FileError(file, f"game: no installed game called {game} has a collection")
    content: dict[str, Any] = {NAME: shop}
    if game in stockroom.folders:
        content[game] = load_content(stockroom.folders[game], cards)
    stock = stockroom.unpublished(content, game)
    try:
        table = stock.table_for(folded(banner), file.stem.lower() == shop.settings.standard)
    except ValueError as error:
        raise FileError(file, str(error)) from None
    return card_odds(stock, table), item_odds(Goods(), table)
