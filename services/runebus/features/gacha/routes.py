"""The shop, and a player's decks and pulls."""

from collections import deque
from typing import Annotated

import msgspec
from litestar import get, post
from litestar.params import JSONBody, QueryParameter

from runebus.extension.http import (
    DEFAULT_LIMIT,
    Before,
    Denied,
    GatewayCode,
    GatewayRequest,
    Limit,
    Offset,
    PlayerInPath,
)
from runebus.features.gacha.receipts import cost_text, drawn_names, order_in_words, order_times, receipts
from runebus.features.gacha.stockrooms import stockroom_of
from runebus_contracts.errors import Code, Refusal
from runebus_contracts.gacha import KIND as ALBUM
from runebus_contracts.gacha import DeckEntry
from runebus_contracts.ledger import KIND as WALLET
from runebus_contracts.ledger import RUNES
from runebus_contracts.players import stream_of
from runebus_domain import gacha
from runebus_domain.gacha.album.needs import game_needed
from runebus_domain.gacha.receipt import why_unproven
from runebus_domain.kernel import Card, Context, Sources

MAX_QUOTES = 8

Game = Annotated[
    str | None, QueryParameter(max_length=64, description="Whose cards. By default, the first game's.")
]


class SavedDeck(msgspec.Struct, frozen=True):
    """`fault` says why the deck can't be played now, if it can't."""

    name: str
    cards: tuple[DeckEntry, ...]
    fault: Refusal | None


class QuoteRequest(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    commands: Annotated[list[gacha.Quotable], msgspec.Meta(max_length=MAX_QUOTES)]


class ReceiptPage(msgspec.Struct, frozen=True):
    """`next` is the `offset` of the next page, or null on the last."""

    receipts: list[gacha.Receipt]
    next: int | None


class CheckedPull(msgspec.Struct, frozen=True):
    """`number` counts the player's pulls from 1. `unproven` is null if the seeds give the receipt's cards.

    `names` has the name of each card and item in the order in which they were drawn, and `cost` is in words.
    `at` is when it was ordered, in ms since 1970.
    """

    number: int
    receipt: gacha.Receipt
    unproven: str | None
    names: list[str]
    cost: str
    at: int


class OpenOrder(msgspec.Struct, frozen=True):
    """An order that waits to be paid for or delivered. `what` and `cost` are in words."""

    order: str
    at: int
    what: str
    cost: str


class PullPage(msgspec.Struct, frozen=True, omit_defaults=True):
    """`next` is the `before` of the next page, or null on the last."""

    pulls: list[CheckedPull]
    next: int | None
    open_orders: list[OpenOrder] = []


@get("/v1/shop", access="player")
async def read_shop(request: GatewayRequest, game: Game = None) -> gacha.ShopView:
    """What is on sale and your unopened packs, with the odds and the pity that hold for you."""
    return await _shop_view(request, game, (await request.read(ALBUM)).state)


@get("/v1/collections", access="anyone")
async def read_collections(request: GatewayRequest) -> gacha.Outline:
    """Whether this server has a shop, and the games whose cards a player can collect in it."""
    shop = await request.with_content(gacha.current_shop)
    return gacha.outline(stockroom_of(request.store), shop, request.store.hidden)


@post("/v1/shop/quotes", access="player", status_code=200)
async def quote_commands(request: GatewayRequest, data: JSONBody[QuoteRequest]) -> list[gacha.Quote]:
    """What each of these commands would do to your album, and whether to ask you first. None is sent."""
    await _require_shop(request)
    album, wallet = await request.read(ALBUM), await request.read(WALLET)
    stockroom, others = stockroom_of(request.store), wallet.view.currencies
    available = {RUNES: wallet.view.available} | {id: each.available for id, each in others.items()}
    purse = gacha.Purse(available, gacha.Goods({id: each.name for id, each in others.items()}))

    def quote(command: gacha.Quotable, context: Context) -> gacha.Quote:
        hidden = request.store.hidden
        if hidden and game_needed(stockroom, album.state, command, context.sources) in hidden:
            return gacha.Quote(Refusal(Code.UNKNOWN_GAME, "that game isn't offered here"), None, ())
        return gacha.quote(stockroom, album.state, purse, command, context)

    def quotes(sources: Sources) -> list[gacha.Quote]:
        context = Context(album.stream, album.version, request.user.actor, request.now, sources)
        return [quote(each, context) for each in data.commands]

    return await request.with_content(quotes)


@get("/v1/odds", access="anyone")
async def read_odds(request: GatewayRequest, game: Game = None) -> gacha.ShopView:
    """The shop as a new player sees it: the published odds of each rarity, card and item."""
    return await _shop_view(request, game, gacha.Album())


@get("/v1/cards", access="anyone")
async def list_cards(request: GatewayRequest, game: Game = None) -> list[Card]:
    """Every card of one game that an album can hold."""
    return list((await _stock(request, game)).cards.values())


@get("/v1/decks", access="player")
async def list_decks(request: GatewayRequest, game: Game = None) -> list[SavedDeck]:
    """Your decks for one game, each checked against your cards and the rules as they are now."""
    stock = await _stock(request, game)
    album: gacha.Album = (await request.read(ALBUM)).state.of(stock.game_in_events)

    def fault(name: str) -> Refusal | None:
        deck = gacha.named_deck(album, name, stock)
        return deck if isinstance(deck, Refusal) else None

    return [SavedDeck(name, cards, fault(name)) for name, cards in album.decks.items()]


@get("/v1/receipts", access="player")
async def list_receipts(
    request: GatewayRequest, offset: Offset = 0, limit: Limit = DEFAULT_LIMIT
) -> ReceiptPage:
    """Your pulls, oldest first, for `runebus verify-pull`. Each has its secret seed once that is revealed."""
    await _require_shop(request)
    page, seen = list[gacha.Receipt](), 0
    album = await request.read(ALBUM)
    request.charge_for_reading(album.version)
    async for receipt in receipts(request.store, stockroom_of(request.store), album.stream):
        if len(page) == limit:
            return ReceiptPage(page, seen)
        if (seen := seen + 1) > offset:
            page.append(receipt)
    return ReceiptPage(page, None)


@get("/v1/operator/players/{player:str}/pulls", access="support")
async def read_pulls(
    request: GatewayRequest, player: PlayerInPath, before: Before = None, limit: Limit = DEFAULT_LIMIT
) -> PullPage:
    """A player's pulls, newest first. Each whose seed has been revealed is drawn again, as a check."""
    newest, number = deque[tuple[int, gacha.Receipt]](maxlen=limit), 0
    await request.require_player(player)
    async for receipt in receipts(request.store, stockroom_of(request.store), stream_of(player, ALBUM)):
        if (number := number + 1) == before:
            break
        newest.appendleft((number, receipt))
    stockroom, album = stockroom_of(request.store), await request.read(stream_of(player, ALBUM))
    orders = [*album.state.orders, *(receipt.order for _, receipt in newest)]
    times = await order_times(request.store, album.stream, orders)

    def page(sources: Sources) -> PullPage:
        goods = gacha.current_goods(sources, stockroom.has_items)
        waiting = [
            OpenOrder(order, times[order], *order_in_words(goods, each))
            for order, each in album.state.orders.items()
        ]
        pulls = [
            CheckedPull(
                number,
                receipt,
                why_unproven(receipt),
                drawn_names(stockroom.current(sources, receipt.game), goods, receipt.drawn),
                cost_text(goods, receipt),
                times[receipt.order],
            )
            for number, receipt in newest
        ]
        return PullPage(pulls, pulls[-1].number if pulls and pulls[-1].number > 1 else None, waiting)

    return await request.with_content(page)


async def _require_shop(request: GatewayRequest) -> gacha.Outline:
    shop = await request.with_content(gacha.current_shop)
    outline = gacha.outline(stockroom_of(request.store), shop, request.store.hidden)
    if request.store.hidden and not outline.is_open:
        raise Denied(GatewayCode.NOT_FOUND, "this server has no shop")
    return outline


async def _stock(request: GatewayRequest, game: str | None) -> gacha.Stock:
    outline = await _require_shop(request)
    if game and game not in outline.games:
        raise Denied(GatewayCode.NOT_FOUND, "the shop has no cards of that game")
    # In a shop that isn't open, the default game's refusal says why.
    chosen = game or next(iter(outline.games), gacha.NO_GAME if outline.is_open else None)
    stock = await request.with_content(lambda sources: stockroom_of(request.store).current(sources, chosen))
    if isinstance(stock, Refusal):
        raise Denied(GatewayCode.NOT_FOUND, stock.message)
    return stock


async def _shop_view(request: GatewayRequest, game: str | None, album: gacha.Album) -> gacha.ShopView:
    chosen, store = (await _stock(request, game)).game, request.store
    view = await request.with_content(
        lambda sources: gacha.shop_view(
            stockroom_of(store), chosen, album, request.now, sources, store.hidden
        )
    )
    if isinstance(view, Refusal):
        raise Denied(GatewayCode.NOT_FOUND, view.message)
    return view


ROUTES = [
    read_shop,
    read_collections,
    quote_commands,
    read_odds,
    list_cards,
    list_decks,
    list_receipts,
    read_pulls,
]
