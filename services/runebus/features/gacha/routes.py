"""Queries that are made from the caller's own wallet and album, by the rules' own views of them."""

from typing import Annotated

import msgspec
from litestar import get
from litestar.params import QueryParameter

from runebus.features.gacha.receipts import receipts
from runebus.gateway.clock import now_ms
from runebus.gateway.denial import Denied
from runebus.gateway.http.request import GatewayRequest
from runebus.gateway.http.routes.parameters import DEFAULT_LIMIT, Limit
from runebus.gateway.http.routes.streams import look_at
from runebus.host.deployment import find_deployment
from runebus_contracts.errors import Refusal
from runebus_contracts.gacha import KIND as ALBUM
from runebus_contracts.gacha import DeckEntry
from runebus_contracts.gateway import GatewayCode
from runebus_domain import gacha
from runebus_domain.kernel.collection import Card


class SavedDeck(msgspec.Struct, frozen=True):
    """`fault` says why the deck can't be played now, if it can't."""

    name: str
    cards: tuple[DeckEntry, ...]
    fault: Refusal | None


class ReceiptPage(msgspec.Struct, frozen=True):
    """`next` is the `offset` of the next page, or null on the last."""

    receipts: list[gacha.Receipt]
    next: int | None


@get("/v1/shop", access="player")
async def read_shop(request: GatewayRequest) -> gacha.ShopView:
    """What is on sale, with the odds and the pity that hold for you."""
    _, album = await look_at(request, ALBUM, ())
    return gacha.shop_view(await _stock(request), album.state, now_ms())


@get("/v1/odds", access="anyone")
async def read_odds(request: GatewayRequest) -> gacha.ShopView:
    """The shop as a new player sees it: the published odds of each rarity and card."""
    return gacha.shop_view(await _stock(request), gacha.Album(), now_ms())


@get("/v1/cards", access="anyone")
async def list_cards(request: GatewayRequest) -> list[Card]:
    """Every card that an album can hold."""
    return list((await _stock(request)).cards.values())


@get("/v1/decks", access="player")
async def list_decks(request: GatewayRequest) -> list[SavedDeck]:
    """Your decks, each checked against your cards and the rules as they are now."""
    visibility, album = await look_at(request, ALBUM, ["view"])
    stock = await _stock(request)

    def fault(name: str) -> Refusal | None:
        deck = gacha.named_deck(album.state, name, stock)
        return deck if isinstance(deck, Refusal) else None

    return [
        SavedDeck(name, cards, fault(name)) for name, cards in visibility.update(album).view.decks.items()
    ]


@get("/v1/receipts", access="player")
async def list_receipts(
    request: GatewayRequest,
    offset: Annotated[int, QueryParameter(ge=0, le=2**53)] = 0,
    limit: Limit = DEFAULT_LIMIT,
) -> ReceiptPage:
    """Your pulls, oldest first, for `runebus verify-pull`. Each has its secret seed once that is revealed."""
    gateway, page, seen = request.gateway, list[gacha.Receipt](), 0
    _, album = await look_at(request, ALBUM, ())
    gateway.charge_for_reading(request.user, album.version)
    async for receipt in receipts(
        find_deployment().store(request.gateway.bus), gateway.published.stockroom, album.stream
    ):
        if len(page) == limit:
            return ReceiptPage(page, seen)
        if (seen := seen + 1) > offset:
            page.append(receipt)
    return ReceiptPage(page, None)


async def _stock(request: GatewayRequest) -> gacha.Stock:
    published = request.gateway.published
    stock = await published.now(published.stockroom.current)
    if isinstance(stock, Refusal):
        raise Denied(GatewayCode.NOT_FOUND, stock.message)
    return stock


ROUTES = [read_shop, read_odds, list_cards, list_decks, list_receipts]
