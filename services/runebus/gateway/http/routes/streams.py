"""Commands and updates over HTTP, for any kind of stream."""

from typing import cast

from litestar import get, post
from litestar.params import JSONBody
from msgspec import Raw

from runebus.gateway.access.kind import StreamVersion
from runebus.gateway.http.request import GatewayRequest, look_at, outcome_of
from runebus.gateway.http.routes.parameters import DEFAULT_LIMIT, AddressInPath, After, Include, Limit
from runebus.gateway.subscriptions.visibility import Visibility
from runebus_contracts.gateway import MAX_UNREAD_BYTES, Outcome, Update
from runebus_contracts.gateway_http import CommandRequest, UpdatePage


@post("/v1/commands", access="player", status_code=200)
async def send_command(request: GatewayRequest, data: JSONBody[CommandRequest]) -> Outcome:
    """Send a command and wait for its outcome, which has an `error` if the rules refused it."""
    return await outcome_of(request.gateway.submitter.as_player, request.user, data)


@get("/v1/streams/{stream:str}", access="player", scope="read")
async def read_stream(request: GatewayRequest, stream: AddressInPath, include: Include = None) -> Update:
    """A stream's present, as you may see it: by default, its view."""
    visibility, present = await look_at(request, stream, include or ["view"])
    return visibility.update(present)


@get("/v1/streams/{stream:str}/updates", access="player", scope="read")
async def read_updates(
    request: GatewayRequest,
    stream: AddressInPath,
    after: After = 0,
    limit: Limit = DEFAULT_LIMIT,
    include: Include = None,
) -> UpdatePage:
    """A stream's past, as you may see it: a match's replay, or a wallet's history."""
    visibility, present = await look_at(request, stream, include or ())
    return await page_of(request, visibility, present, after, limit)


async def page_of(
    request: GatewayRequest, visibility: Visibility, present: StreamVersion, after: int, limit: int
) -> UpdatePage:
    walk = request.gateway.loader.walk(visibility, present, after)
    updates, size = [], 0
    async for moment in walk.moments(present, after + limit):
        updates.append(Raw(text := request.gateway.loader.text(visibility, moment)))
        if (size := size + len(text)) > MAX_UNREAD_BYTES:
            break
    request.gateway.charge_for_reading(request.user, walk.steps_read)
    last = after + len(updates)
    return UpdatePage(cast(list[Update], updates), present.version, last if last < present.version else None)


ROUTES = [send_command, read_stream, read_updates]
