"""What the operator's console reads, beyond the streams themselves."""

import asyncio
from collections import deque
from typing import Annotated, Literal

import msgspec
from litestar import get
from litestar.params import FromQuery, PathParameter, QueryParameter

from runebus.analytics.stats import Filters, Stats, read_stats
from runebus.analytics.stats.report import MAX_SINCE
from runebus.analytics.tables.engine import Limits
from runebus.analytics.tables.lateness import tables_to_read
from runebus.errors import RunebusError
from runebus.features.gacha.receipts import receipts
from runebus.features.ledger.statement import latest_lines
from runebus.gateway.accounts.players import require_player
from runebus.gateway.denial import Denied, busy
from runebus.gateway.http.request import GatewayRequest
from runebus.gateway.http.routes.games import MAX_MATCHES_SEARCHED, MatchPage
from runebus.gateway.http.routes.parameters import DEFAULT_LIMIT, Before, Limit
from runebus.gateway.http.routes.streams import look_at
from runebus.host.deployment import find_deployment
from runebus.matches.listing import Summary, newest_matches
from runebus.operations.dead_letters import DeadLetter, dead_letters
from runebus.operations.status import STUCK_SECONDS, Status, read_status
from runebus.operations.trace import trace
from runebus_contracts import gacha, ids, ledger
from runebus_contracts.errors import Code
from runebus_contracts.gateway import MAX_PAGE
from runebus_contracts.players import stream_of
from runebus_contracts.record import Record
from runebus_domain.gacha import Receipt
from runebus_domain.gacha.receipt import why_unproven

# Less than a client waits, or it would ask again while the first query still runs.
QUERY_SECONDS = 20
# Players' sockets share this process.
STATS_LIMITS = Limits(seconds=QUERY_SECONDS, megabytes=512, threads=1)

Player = Annotated[str, PathParameter(pattern=ids.whole(rf"(?=player\.){ids.STREAM}"))]
Word = Annotated[str | None, QueryParameter(max_length=200)]


class StatementLine(msgspec.Struct, frozen=True):
    version: int
    at: int
    entry: ledger.RunesCredited | ledger.RunesDebited


class StatementPage(msgspec.Struct, frozen=True):
    """`next` is the `before` of the next page, or null on the last."""

    lines: list[StatementLine]
    next: int | None


class CheckedPull(msgspec.Struct, frozen=True):
    """`number` counts the player's pulls from 1. `unproven` is null if the seeds give the receipt's cards."""

    number: int
    receipt: Receipt
    unproven: str | None


class PullPage(msgspec.Struct, frozen=True):
    """`next` is the `before` of the next page, or null on the last."""

    pulls: list[CheckedPull]
    next: int | None


class DeadLetterPage(msgspec.Struct, frozen=True):
    """`next` is the `offset` of the next page, or null on the last."""

    letters: list[DeadLetter]
    next: int | None


class Trace(msgspec.Struct, frozen=True):
    """The first `records` of the `found`."""

    records: list[Record]
    found: int


@get("/v1/operator/matches")
async def search_matches(
    request: GatewayRequest,
    id: Annotated[str, QueryParameter(max_length=200, description="Any part of a match's id.")] = "",
    game: Word = None,
    status: FromQuery[Literal["running", "finished"] | None] = None,
    player: Annotated[str | None, QueryParameter(description="An actor that has a seat.")] = None,
    before: Annotated[str | None, QueryParameter(description="The page before's `next`.")] = None,
    limit: Limit = DEFAULT_LIMIT,
) -> MatchPage:
    """All matches, newest first. A page searches 10,000, so it may be short and yet have a `next`."""
    found, searched, last = list[Summary](), 0, None
    async for match in newest_matches(request.gateway.bus.redis, before=before):
        fits = (
            id in match.stream
            and game in (None, match.game)
            and status in (None, match.status)
            and player in (None, *match.seats)
        )
        if searched == MAX_MATCHES_SEARCHED or (fits and len(found) == limit):
            return MatchPage(found, last)
        searched, last = searched + 1, match.stream
        if fits:
            found.append(match)
    return MatchPage(found, None)


@get("/v1/operator/players/{player:str}/statement")
async def read_statement(
    request: GatewayRequest, player: Player, before: Before = None, limit: Limit = DEFAULT_LIMIT
) -> StatementPage:
    """A player's credits and debits, newest first. One record's entries stay on one page."""
    _, wallet = await look_at(request, stream_of(player, ledger.KIND), ())
    until = wallet.version if before is None else min(before - 1, wallet.version)
    lines = await latest_lines(find_deployment().store(request.gateway.bus), wallet.stream, until, limit)
    has_more = len(lines) >= limit and await latest_lines(
        find_deployment().store(request.gateway.bus), wallet.stream, lines[0].version - 1, 1
    )
    page = msgspec.convert(lines[::-1], list[StatementLine], from_attributes=True)
    return StatementPage(page, lines[0].version if has_more else None)


@get("/v1/operator/players/{player:str}/pulls")
async def read_pulls(
    request: GatewayRequest, player: Player, before: Before = None, limit: Limit = DEFAULT_LIMIT
) -> PullPage:
    """A player's pulls, newest first. Each whose seed has been revealed is drawn again, as a check."""
    gateway, newest, number = request.gateway, deque[tuple[int, Receipt]](maxlen=limit), 0
    await require_player(gateway.bus.redis, player)
    album = stream_of(player, gacha.KIND)
    async for receipt in receipts(
        find_deployment().store(request.gateway.bus), gateway.published.stockroom, album
    ):
        if (number := number + 1) == before:
            break
        newest.appendleft((number, receipt))
    pulls = [CheckedPull(number, receipt, why_unproven(receipt)) for number, receipt in newest]
    return PullPage(pulls, pulls[-1].number if pulls and pulls[-1].number > 1 else None)


@get("/v1/operator/status")
async def read_system_status(
    request: GatewayRequest, stuck_seconds: Annotated[int, QueryParameter(ge=0, le=10**9)] = STUCK_SECONDS
) -> Status:
    """Each job's lag, the counts of dead letters, stuck sagas, and warnings about the store."""
    return await read_status(request.gateway.bus.redis, stuck_seconds)


@get("/v1/operator/dead-letters")
async def list_dead_letters(
    request: GatewayRequest,
    offset: Annotated[int, QueryParameter(ge=0, le=2**53)] = 0,
    limit: Limit = DEFAULT_LIMIT,
) -> DeadLetterPage:
    """What a worker or a reactor failed on, each partition's oldest first."""
    page, seen = list[DeadLetter](), 0
    async for letter in dead_letters(request.gateway.bus.redis):
        if len(page) == limit:
            return DeadLetterPage(page, seen)
        if (seen := seen + 1) > offset:
            page.append(letter)
    return DeadLetterPage(page, None)


@get("/v1/operator/trace")
async def read_trace(
    request: GatewayRequest, name: Annotated[str, QueryParameter(min_length=1, max_length=200)]
) -> Trace:
    """A command's consequences. `name` is a command id, a correlation or `<stream>@<version>`."""
    try:
        async with asyncio.timeout(QUERY_SECONDS):
            records = await trace(request.gateway.bus.redis, name)
    except TimeoutError:
        advice = f"the logs take over {QUERY_SECONDS} s to search; use `runebus trace`"
        raise Denied(Code.TOO_LARGE, advice) from None
    return Trace(records[:MAX_PAGE], len(records))


@get("/v1/analyst/stats", access="analyst")
async def read_statistics(
    request: GatewayRequest,
    game: Word = None,
    mode: Word = None,
    since: Annotated[int, QueryParameter(ge=0, le=MAX_SINCE, description="In ms since 1970.")] = 0,
    bots: FromQuery[bool] = False,
    forks: FromQuery[bool] = False,
    top: Limit = 20,
) -> Stats:
    """The figures of `runebus stats`. A gateway works out one set at a time."""
    turn: asyncio.Lock = request.app.state.setdefault("stats_turn", asyncio.Lock())
    if turn.locked():
        raise busy("other figures are being worked out")
    filters = Filters(game=game, mode=mode, since=since, bots=bots, forks=forks, top=top)
    async with turn:
        try:
            return await read_stats(await tables_to_read(request.gateway.bus), filters, STATS_LIMITS)
        except RunebusError as error:
            raise Denied(Code.INTERNAL_ERROR, f"the tables can't be read: {error}") from None


ROUTES = [
    search_matches,
    read_statement,
    read_pulls,
    read_system_status,
    list_dead_letters,
    read_trace,
    read_statistics,
]
