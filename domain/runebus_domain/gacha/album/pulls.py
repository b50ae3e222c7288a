"""Pulls: a pack that is bought waits for the wallet, and an unopened one is drawn at once."""

from collections import Counter
from contextlib import suppress

from runebus_contracts import gacha
from runebus_contracts.errors import Refusal
from runebus_contracts.gacha import GachaCode
from runebus_contracts.messages import Event
from runebus_domain.gacha.album.state import Album
from runebus_domain.gacha.shop.content import NAME, Shop
from runebus_domain.gacha.shop.stock import Stock
from runebus_domain.gacha.shop.stockroom import Stockroom
from runebus_domain.gacha.shop.table import PullInputs, draw, split
from runebus_domain.kernel import ContentError, Context, Sources


def order_id(context: Context) -> str:
    return f"{context.stream}@{context.version + 1}"


def request(
    album: Album, command: gacha.Pull, stockroom: Stockroom, context: Context
) -> gacha.PullRequested | Refusal:
    if not command.unopened:
        found = _on_sale(stockroom, command.banner, context)
    elif (held := album.unopened(command.banner).count) < command.packs:
        cause = f"you have {held:,} unopened of those packs, not {command.packs}"
        return Refusal(GachaCode.NOT_ENOUGH_PACKS, cause)
    else:
        found = opens_as(stockroom, album, command.banner, context.sources)
    if isinstance(found, Refusal):
        return found
    stock, name = found
    banner = stock.shop.banners[name]
    if command.seed_hash not in (None, album.seed_hash):
        return Refusal(GachaCode.STALE_SEED, f"the secret seed's hash is now {album.seed_hash}")
    try:
        stock.table(name)
    except ContentError as error:
        return Refusal(GachaCode.SHOP_UNAVAILABLE, str(error))
    # An audit may run without the inventory that the decision had.
    if banner.items and not (stockroom.has_items or context.stored):
        cause = f"{stock.banner_name(name)} holds items, and this server has no inventory"
        return Refusal(GachaCode.SHOP_UNAVAILABLE, cause)
    assert banner.price is not None
    shop, collection = stock.hashes
    return gacha.PullRequested(
        order=order_id(context),
        price=0 if command.unopened else banner.price * command.packs,
        banner=name,
        packs=command.packs,
        shop=shop,
        collection=collection,
        seed_hash=album.seed_hash,
        player_seed=command.seed,
        nonce=album.nonce,
        currency=banner.paid_in,
        unopened=command.banner if command.unopened else None,
    )


def deliver(album: Album, order: gacha.PullRequested, stockroom: Stockroom, sources: Sources) -> list[Event]:
    stock = stockroom.of_order(sources, order)
    table, collected = stock.table(order.banner), album.of(stock.game_in_events)
    excluded = tuple(card for card in table.singles if collected.owned(card).copies)
    drawn, pity = draw(
        table, PullInputs(album.secret, order.player_seed, order.nonce, order.packs, album.pity, excluded)
    )
    cards, items = split(drawn)
    delivered = gacha.PullDelivered(
        order.order, order.banner, cards, excluded, dict(album.pity), pity, items, stock.game_in_events
    )
    if not items:
        return [delivered]
    totals = Counter[str]()
    for each in items:
        totals[each.item] += each.count
    return [delivered, gacha.ItemsDrawn(order.order, dict(totals))]


def opens_as(stockroom: Stockroom, album: Album, name: str, sources: Sources) -> tuple[Stock, str] | Refusal:
    """The stock and the banner from which an unopened pack is drawn.

    That is its own banner, on sale or not. If the content no longer has it, it is the banner as it was when
    the pack was given, or the standard one if that doesn't fit the cards any more.
    """
    shop = sources.content(digest := sources.current_content(NAME), Shop)
    if name in shop.banners:
        return _with_stock(stockroom, digest, shop, name, sources)
    if (earlier := album.unopened(name).shop) is not None:
        then = sources.content(earlier, Shop)
        game = then.game_of(name)
        if not game or (game in shop.games and then.default_game == shop.default_game):
            stock = stockroom.with_current_cards(sources, earlier, game)
            with suppress(ContentError):
                if isinstance(stock, Stock) and stock.table(name):
                    return stock, name
    return _with_stock(stockroom, digest, shop, shop.settings.standard, sources)


def _on_sale(stockroom: Stockroom, name: str, context: Context) -> tuple[Stock, str] | Refusal:
    shop = context.sources.content(digest := context.sources.current_content(NAME), Shop)
    if name in (on_sale := shop.on_sale(context.at)):
        return _with_stock(stockroom, digest, shop, name, context.sources)
    if name not in shop.banners:
        return Refusal(GachaCode.UNKNOWN_BANNER, f"{name} is not on sale; these are: {', '.join(on_sale)}")
    others = " and ".join(map(shop.banner_name, on_sale))
    return Refusal(GachaCode.BANNER_CLOSED, f"{shop.banner_name(name)} isn't on sale; the shop has {others}")


def _with_stock(
    stockroom: Stockroom, digest: str, shop: Shop, name: str, sources: Sources
) -> tuple[Stock, str] | Refusal:
    stock = stockroom.with_current_cards(sources, digest, shop.game_of(name))
    return stock if isinstance(stock, Refusal) else (stock, name)
