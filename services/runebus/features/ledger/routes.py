"""The currencies, and a wallet's statement for the operators' console."""

from typing import Annotated

import msgspec
from litestar import get
from litestar.params import QueryParameter

from runebus.extension.http import (
    DEFAULT_LIMIT,
    Before,
    Denied,
    GatewayCode,
    GatewayRequest,
    Limit,
    PlayerInPath,
)
from runebus.features.ledger.statement import Shortfall, latest_entries
from runebus_contracts import ledger
from runebus_contracts.players import stream_of
from runebus_domain.ledger import current_content
from runebus_domain.ledger.currencies import CurrencyList, list_currencies, why_unknown


@get("/v1/currencies", access="anyone")
async def read_currencies(request: GatewayRequest) -> CurrencyList:
    """Every currency, runes first, with what a new wallet gets of it."""
    return list_currencies(await request.with_content(current_content))


class StatementLine(msgspec.Struct, frozen=True):
    version: int
    at: int
    entry: ledger.RunesCredited | ledger.RunesDebited | ledger.CurrencyCredited | ledger.CurrencyDebited


class StatementPage(msgspec.Struct, frozen=True, omit_defaults=True):
    """`next` is the `before` of the next page, or null on the last."""

    lines: list[StatementLine]
    next: int | None
    shortfalls: list[Shortfall] = []


@get("/v1/operator/players/{player:str}/statement", access="support", scope="read")
async def read_statement(
    request: GatewayRequest,
    player: PlayerInPath,
    before: Before = None,
    limit: Limit = DEFAULT_LIMIT,
    currency: Annotated[str, QueryParameter(max_length=64)] = ledger.RUNES,
) -> StatementPage:
    """A player's credits and debits in one currency, newest first. One record's entries stay on one page."""
    store, wallet = request.store, await request.read(stream_of(player, ledger.KIND))
    if refusal := why_unknown(currency, wallet.state, await request.with_content(current_content)):
        raise Denied(GatewayCode.NOT_FOUND, refusal.message)
    until = wallet.version if before is None else min(before - 1, wallet.version)
    lines, shortfalls = await latest_entries(store, wallet.stream, until, limit, currency)
    has_more = len(lines) >= limit and any(
        await latest_entries(store, wallet.stream, lines[0].version - 1, 1, currency)
    )
    page = msgspec.convert(msgspec.to_builtins(lines[::-1]), list[StatementLine])
    return StatementPage(page, lines[0].version if has_more else None, shortfalls[::-1])


ROUTES = [read_currencies, read_statement]
