"""A wallet's statement, for the operators' console."""

import msgspec
from litestar import get

from runebus.extension.http import DEFAULT_LIMIT, Before, GatewayRequest, Limit, PlayerInPath
from runebus.features.ledger.statement import latest_lines
from runebus_contracts import ledger
from runebus_contracts.players import stream_of


class StatementLine(msgspec.Struct, frozen=True):
    version: int
    at: int
    entry: ledger.RunesCredited | ledger.RunesDebited


class StatementPage(msgspec.Struct, frozen=True):
    """`next` is the `before` of the next page, or null on the last."""

    lines: list[StatementLine]
    next: int | None


@get("/v1/operator/players/{player:str}/statement")
async def read_statement(
    request: GatewayRequest, player: PlayerInPath, before: Before = None, limit: Limit = DEFAULT_LIMIT
) -> StatementPage:
    """A player's credits and debits, newest first. One record's entries stay on one page."""
    store, wallet = request.store, await request.read(stream_of(player, ledger.KIND))
    until = wallet.version if before is None else min(before - 1, wallet.version)
    lines = await latest_lines(store, wallet.stream, until, limit)
    has_more = len(lines) >= limit and await latest_lines(store, wallet.stream, lines[0].version - 1, 1)
    page = msgspec.convert(lines[::-1], list[StatementLine], from_attributes=True)
    return StatementPage(page, lines[0].version if has_more else None)


ROUTES = [read_statement]
