"""The shop, and a player's decks and pulls."""

from collections import deque
from typing import Annotated

import msgspec
from litestar import get, post
from litestar.params import JSONBody

from runebus.extension import GAMES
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
from runebus.features.gacha.receipts import receipts
from runebus_contracts.errors import Refusal
from runebus_contracts.gacha import KIND as ALBUM
from runebus_contracts.gacha import DeckEntry
from runebus_contracts.ledger import KIND as WALLET
from runebus_contracts.players import stream_of
from runebus_domain import gacha
from runebus_domain.gacha.receipt import why_unproven
from runebus_domain.kernel import Card, Context, Sources

_STOCKROOM = gacha.Stockroom(GAMES)
MAX_QUOTES = 8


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
    """`number` counts the player's pulls from 1. `unproven` is null if the seeds give the receipt's cards."""

    number: int
    receipt: gacha.Receipt
    unproven: str | None


class PullPage(msgspec.Struct, frozen=True):
    """`next` is the `before` of the next page, or null on the last."""

    pulls: list[CheckedPull]
    next: int | None


@get("/v1/shop", access="player")
async def read_shop(request: GatewayRequest) -> gacha.ShopView:
    """What is on sale, with the odds and the pity that hold for you."""
    album = await request.read(ALBUM)
    return gacha.shop_view(await _stock(request), album.state, request.now)


@post("/v1/shop/quotes", access="player", status_code=200)
async def quote_commands(request: GatewayRequest, data: JSONBody[QuoteRequest]) -> list[gacha.Quote]:
    """What each of these commands would do to your album, and whether to ask you first. None is sent."""
    await _require_shop(request)
    album, wallet = await request.read(ALBUM), await request.read(WALLET)
    runes = wallet.view.available

    def quotes(sources: Sources) -> list[gacha.Quote]:
        context = Context(album.stream, album.version, request.user.actor, request.now, sources)
        return [gacha.quote(_STOCKROOM, album.state, runes, each, context) for each in data.commands]

    return await request.with_content(quotes)


@get("/v1/odds", access="anyone")
async def read_odds(request: GatewayRequest) -> gacha.ShopView:
    """The shop as a new player sees it: the published odds of each rarity and card."""
    return gacha.shop_view(await _stock(request), gacha.Album(), request.now)


@get("/v1/cards", access="anyone")
async def list_cards(request: GatewayRequest) -> list[Card]:
    """Every card that an album can hold."""
    return list((await _stock(request)).cards.values())


@get("/v1/decks", access="player")
async def list_decks(request: GatewayRequest) -> list[SavedDeck]:
    """Your decks, each checked against your cards and the rules as they are now."""
    album = await request.read(ALBUM)
    stock = await _stock(request)

    def fault(name: str) -> Refusal | None:
        deck = gacha.named_deck(album.state, name, stock)
        return deck if isinstance(deck, Refusal) else None

    return [SavedDeck(name, cards, fault(name)) for name, cards in album.view.decks.items()]


@get("/v1/receipts", access="player")
async def list_receipts(
    request: GatewayRequest, offset: Offset = 0, limit: Limit = DEFAULT_LIMIT
) -> ReceiptPage:
    """Your pulls, oldest first, for `runebus verify-pull`. Each has its secret seed once that is revealed."""
    await _require_shop(request)
    page, seen = list[gacha.Receipt](), 0
    album = await request.read(ALBUM)
    request.charge_for_reading(album.version)
    async for receipt in receipts(request.store, _STOCKROOM, album.stream):
        if len(page) == limit:
            return ReceiptPage(page, seen)
        if (seen := seen + 1) > offset:
            page.append(receipt)
    return ReceiptPage(page, None)


@get("/v1/operator/players/{player:str}/pulls")
async def read_pulls(
    request: GatewayRequest, player: PlayerInPath, before: Before = None, limit: Limit = DEFAULT_LIMIT
) -> PullPage:
    """A player's pulls, newest first. Each whose seed has been revealed is drawn again, as a check."""
    newest, number = deque[tuple[int, gacha.Receipt]](maxlen=limit), 0
    await request.require_player(player)
    async for receipt in receipts(request.store, _STOCKROOM, stream_of(player, ALBUM)):
        if (number := number + 1) == before:
            break
        newest.appendleft((number, receipt))
    pulls = [CheckedPull(number, receipt, why_unproven(receipt)) for number, receipt in newest]
    return PullPage(pulls, pulls[-1].number if pulls and pulls[-1].number > 1 else None)


async def _require_shop(request: GatewayRequest) -> None:
    if request.store.hidden and await request.with_content(gacha.game_on_sale) in request.store.hidden:
        raise Denied(GatewayCode.NOT_FOUND, "this server has no shop")


async def _stock(request: GatewayRequest) -> gacha.Stock:
    await _require_shop(request)
    stock = await request.with_content(_STOCKROOM.current)
    if isinstance(stock, Refusal):
        raise Denied(GatewayCode.NOT_FOUND, stock.message)
    return stock


ROUTES = [read_shop, quote_commands, read_odds, list_cards, list_decks, list_receipts, read_pulls]
