"""Commands and updates over HTTP, for any kind of stream."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable

from litestar import get, post
from litestar.params import JSONBody
from msgspec.structs import replace

from runebus.gateway.denial import Denied
from runebus.gateway.http import Call
from runebus.gateway.inlet import Request
from runebus.gateway.kinds.kind import Moment
from runebus.gateway.outbox import as_text
from runebus.gateway.outcome_line import Answer
from runebus.gateway.routes.parameters import DEFAULT_LIMIT, AddressInPath, After, Include, Limit
from runebus.gateway.sight import Sight, grant_sight, locate
from runebus.gateway.viewer import Viewer
from runebus.reading.players import require_player
from runebus_contracts.gateway import MAX_UNREAD_BYTES, Outcome, Part, Update
from runebus_contracts.gateway_http import CommandRequest, UpdatePage
from runebus_contracts.players import owner_of


@post("/v1/commands", access="player", status_code=200)
async def send_command(request: Call, data: JSONBody[CommandRequest]) -> Outcome:
    """Send a command and wait for its outcome, which has an `error` if the rules refused it."""
    return await outcome_of(request.gateway.inlet.as_player, request.user, data)


@get("/v1/streams/{stream:str}", access="player")
async def read_stream(request: Call, stream: AddressInPath, include: Include = None) -> Update:
    """A stream's present, as you may see it: by default, its view."""
    sight, present = await look_at(request, stream, include or ["view"])
    return sight.update(present)


@get("/v1/streams/{stream:str}/updates", access="player")
async def read_updates(
    request: Call,
    stream: AddressInPath,
    after: After = 0,
    limit: Limit = DEFAULT_LIMIT,
    include: Include = None,
) -> UpdatePage:
    """A stream's past, as you may see it: a match's replay, or a wallet's history."""
    sight, present = await look_at(request, stream, include or ())
    return await page_of(request, sight, present, after, limit)


async def look_at(
    request: Call, address: str, include: Iterable[Part], actor: str | None = None
) -> tuple[Sight, Moment]:
    """As the caller sees it, or as the player `actor` does."""
    gateway = request.gateway
    viewer = request.user if actor is None else replace(request.user, actor=actor, role="player")
    kind, stream = locate(gateway.kinds, viewer, address)
    sight, present = await grant_sight(kind, viewer, stream, include, gateway.history.present)
    if not present.version and kind.own(request.user) not in (None, stream):
        await require_player(gateway.bus.redis, owner_of(stream))
    return sight, present


async def page_of(request: Call, sight: Sight, present: Moment, after: int, limit: int) -> UpdatePage:
    walk = request.gateway.history.walk(sight, present, after)
    updates, size = [], 0
    async for moment in walk.moments(present, after + limit):
        updates.append(update := sight.update(moment))
        if (size := size + len(as_text(update))) > MAX_UNREAD_BYTES:
            break
    request.gateway.charge_for_reading(request.user, walk.steps_read)
    last = after + len(updates)
    return UpdatePage(updates, present.version, last if last < present.version else None)


async def outcome_of(
    submit: Callable[[Viewer, Request, Answer], Awaitable[None]], viewer: Viewer, request: Request
) -> Outcome:
    outcomes: asyncio.Queue[Outcome] = asyncio.Queue()
    await submit(viewer, request, outcomes.put_nowait)
    outcome = await outcomes.get()
    if outcome.error is not None and outcome.retry_after is not None:
        raise Denied(outcome.error.code, outcome.error.message, outcome.retry_after)
    return outcome


ROUTES = [send_command, read_stream, read_updates]
