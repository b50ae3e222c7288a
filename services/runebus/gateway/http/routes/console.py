"""What the operator's console reads, beyond the streams themselves."""

import asyncio
from typing import Annotated, Literal

import msgspec
from litestar import get
from litestar.params import FromQuery, QueryParameter

from runebus.gateway.denial import Denied
from runebus.gateway.http.request import GatewayRequest
from runebus.gateway.http.routes.games import MatchPage
from runebus.gateway.http.routes.parameters import DEFAULT_LIMIT, Limit, Offset, Time
from runebus.matches.annulments import annulments_of, marked
from runebus.matches.finding import MatchFilter
from runebus.operations.dead_letters import DeadLetter, dead_letters
from runebus.operations.status import STUCK_SECONDS, Status, read_status
from runebus.operations.trace import trace
from runebus_contracts.errors import Code
from runebus_contracts.gateway import MAX_PAGE
from runebus_contracts.record import Record

# Less than a client waits, or it would ask again while the first query still runs.
QUERY_SECONDS = 20

Word = Annotated[str | None, QueryParameter(max_length=200)]


class DeadLetterPage(msgspec.Struct, frozen=True):
    """`next` is the `offset` of the next page, or null on the last."""

    letters: list[DeadLetter]
    next: int | None


class Trace(msgspec.Struct, frozen=True):
    """The first `records` of the `found`."""

    records: list[Record]
    found: int


@get("/v1/operator/matches", access="support")
async def search_matches(
    request: GatewayRequest,
    id: Annotated[str, QueryParameter(max_length=200, description="Any part of a match's id.")] = "",
    game: Word = None,
    status: FromQuery[Literal["running", "finished"] | None] = None,
    player: Annotated[str | None, QueryParameter(description="An actor that has a seat.")] = None,
    since: Time = None,
    until: Time = None,
    before: Annotated[str | None, QueryParameter(description="The page before's `next`.")] = None,
    limit: Limit = DEFAULT_LIMIT,
) -> MatchPage:
    """All matches, newest first. A page searches 10,000, so it may be short and yet have a `next`."""
    wanted = MatchFilter(game=game, status=status, player=player, id_part=id, since=since or 0, until=until)
    found = await request.gateway.matches.search(wanted, before, limit)
    annulments = await annulments_of(request.store, request.gateway.deployment.services, found.matches)
    matches = marked(found.matches, annulments)
    return MatchPage(matches, found.next, found.searched_to, annulments, found.unreadable)


@get("/v1/operator/status")
async def read_system_status(
    request: GatewayRequest, stuck_seconds: Annotated[int, QueryParameter(ge=0, le=10**9)] = STUCK_SECONDS
) -> Status:
    """Each job's lag, the counts of dead letters, stuck sagas, and warnings about the store."""
    return await read_status(request.gateway.bus.redis, stuck_seconds)


@get("/v1/operator/dead-letters")
async def list_dead_letters(
    request: GatewayRequest,
    offset: Offset = 0,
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


ROUTES = [
    search_matches,
    read_system_status,
    list_dead_letters,
    read_trace,
]
