"""Routes for operators, who may see every secret and send any command."""

import secrets
from contextlib import suppress
from typing import Annotated, Any

import msgspec
from litestar import delete, get, post
from litestar.params import FromQuery, JSONBody, QueryParameter

from runebus.bus.streams import reading as streams
from runebus.gateway.accounts.fork_seats import CANCELLED, check_fork_seats
from runebus.gateway.denial import Denied
from runebus.gateway.http.request import GatewayRequest, look_at, outcome_of
from runebus.gateway.http.routes.parameters import DEFAULT_LIMIT, After, Include, Limit, StreamInPath
from runebus.gateway.http.routes.streams import page_of
from runebus.gateway.submit.submitter import new_stream
from runebus.matches.listing import summaries
from runebus.matches.reader import MatchReader
from runebus_contracts import ids, match
from runebus_contracts.gateway import MAX_UNREAD_BYTES, GatewayCode, Outcome
from runebus_contracts.gateway_http import (
    Account,
    CommandRequest,
    ForkRequest,
    Login,
    MintRequest,
    UpdatePage,
)
from runebus_contracts.messages import type_name
from runebus_contracts.record import Record, decode_record

_RECORD = msgspec.json.Decoder(Record)


class RecordPage(msgspec.Struct, frozen=True):
    """`states` has the game's full state after each record, on request. `next` is the next page's `after`."""

    records: list[Record]
    states: list[Any] | None
    next: int | None


@post("/v1/operator/commands", status_code=200)
async def send_operator_command(request: GatewayRequest, data: JSONBody[CommandRequest]) -> Outcome:
    """Send any command, as `operator.<your token>`. A kind alone, such as `match`, names a new stream."""
    if data.command.get("type") == type_name(match.ForkMatch):
        # A malformed one is refused by the worker, as any command is.
        with suppress(msgspec.ValidationError):
            await _check_seats(request, msgspec.convert(data.command, match.ForkMatch))
    return await outcome_of(request.gateway.submitter.as_operator, request.user, data)


@post("/v1/operator/matches/{stream:str}/forks", status_code=200)
async def fork_match(request: GatewayRequest, stream: StreamInPath, data: JSONBody[ForkRequest]) -> Outcome:
    """Start an unrated match from this one at version `at`. The outcome names the new stream."""
    await _check_seats(request, fork := match.ForkMatch(stream, data.at, data.seats))
    return await request.send_as_operator(match.KIND, fork, id=data.id)


@delete("/v1/operator/forks", status_code=200)
async def cancel_fork(
    request: GatewayRequest, id: Annotated[ids.CommandId, QueryParameter(description="Your request's `id`.")]
) -> Outcome:
    """Abort a fork that you asked for, even one that still waits. `unknown_match` says that there is none."""
    # It goes to the same partition, and so is decided after the fork. A refusal must not stick to its id.
    stream, abort = new_stream(match.KIND, request.user, id), match.AbortMatch(CANCELLED)
    return await request.send_as_operator(stream, abort, id=secrets.token_hex(8))


async def _check_seats(request: GatewayRequest, fork: match.ForkMatch) -> None:
    redis, deployment = request.gateway.bus.redis, request.gateway.deployment
    if fork.seats is None or not fork.origin.startswith(f"{match.KIND}."):
        return
    [origin] = await summaries(redis, [fork.origin])
    if origin is not None and (game := deployment.games.get(origin.game)) is not None:
        await check_fork_seats(redis, deployment.owned_kinds, game, origin.seats, fork.seats)


@get("/v1/operator/streams/{stream:str}/records")
async def read_records(
    request: GatewayRequest,
    stream: StreamInPath,
    after: After = 0,
    limit: Limit = DEFAULT_LIMIT,
    states: FromQuery[bool] = False,
) -> RecordPage:
    """A stream's stored records, with nothing hidden. For a match, `states` adds the state after each."""
    gateway, records, size, has_more = request.gateway, list[Record](), 0, False
    async for _, fields in streams.read_entries(gateway.bus.redis, stream, after, after + limit + 1):
        if has_more := len(records) == limit or size > MAX_UNREAD_BYTES:
            break
        records.append(decode_record(fields[b"json"], _RECORD))
        size += len(fields[b"json"])
    if not records and not after:
        raise Denied(GatewayCode.NOT_FOUND, f"there is no {stream}")
    last, folded = after + len(records), None
    if states and records and ids.partition_of(stream).kind == match.KIND:
        steps = MatchReader(gateway.bus.redis, gateway.games).replay(stream, last)
        folded = [step.state.state async for step in steps if step.record.version > after]
    return RecordPage(records, folded, last if has_more else None)


@get("/v1/operator/streams/{stream:str}/updates")
async def read_updates_as(
    request: GatewayRequest,
    stream: StreamInPath,
    actor: Annotated[str, QueryParameter(pattern=ids.whole(ids.ACTOR))],
    after: After = 0,
    limit: Limit = DEFAULT_LIMIT,
    include: Include = None,
) -> UpdatePage:
    """A stream's past as `actor` sees it, such as a match from one of its seats."""
    visibility, present = await look_at(request, stream, include or (), actor)
    return await page_of(request, visibility, present, after, limit)


@get("/v1/operator/account", access="support", scope="read")
async def find_account(
    request: GatewayRequest, player: Annotated[str, QueryParameter(description="An actor or a name.")]
) -> Account:
    """A player's account."""
    return await request.gateway.logins.directory.find(player)


@post("/v1/operator/logins", scope="logins")
async def mint_login(request: GatewayRequest, data: JSONBody[MintRequest]) -> Login:
    """Log in a player whom your own login has vouched for, and hand them the answer."""
    logins = request.gateway.logins
    # A key that could log in staff would gain all that their role may do.
    is_key = request.user.scopes is not None
    account = await logins.directory.for_external_id(data.external_id, data.name, only_players=is_key)
    return await logins.begin(account)


ROUTES = [
    send_operator_command,
    fork_match,
    cancel_fork,
    read_records,
    read_updates_as,
    find_account,
    mint_login,
]
