"""What every route shares: who may call it, and how a refusal is answered."""

import asyncio
import math
import re
from collections.abc import Awaitable, Callable, Iterable
from functools import cache, cached_property
from typing import Any, Literal, TypeAlias, TypeVar

import msgspec
from litestar import Request, Response
from litestar.connection import ASGIConnection
from litestar.exceptions import HTTPException, InternalServerException
from litestar.handlers import BaseRouteHandler
from msgspec.structs import replace

from runebus.bus.budget import GUARD
from runebus.extension.store import Store
from runebus.gateway.access.kind import StreamVersion
from runebus.gateway.accounts import players, server_keys
from runebus.gateway.accounts.attempts import network_of
from runebus.gateway.clock import now_ms
from runebus.gateway.denial import Denied, denial_for
from runebus.gateway.gateway import Gateway
from runebus.gateway.submit.sender import Answer
from runebus.gateway.submit.submitter import Request as Submitted
from runebus.gateway.subscriptions.visibility import Visibility, grant_visibility, locate
from runebus.gateway.viewer import Viewer
from runebus_contracts.bounded_json import decode_bounded
from runebus_contracts.errors import Code, Refusal
from runebus_contracts.gateway import MAX_MESSAGE_BYTES, GatewayCode, Outcome, Part, Problem
from runebus_contracts.gateway_http import CommandRequest, LinkCode
from runebus_contracts.messages import Command
from runebus_contracts.mismatch import expected
from runebus_contracts.players import owner_of
from runebus_contracts.spelling import fields_of, type_of
from runebus_domain.kernel.decider import Sources
from runebus_domain.kernel.game import AnyGame
from runebus_domain.kernel.versions import unknown_game

T = TypeVar("T")

# A route says `access="player"`. One that says nothing is for operators. Files and probes are `static`:
# open to anyone, and not counted against the rate. With `scope="read"`, keys of that scope may call it too.
Access: TypeAlias = Literal["static", "anyone", "player", "analyst", "support", "operator"]

ACCESS_LEVELS = ("anyone", "player", "analyst", "support", "operator")
# In the scope of a request that is to be refused unread, with the refusal.
TURNED_AWAY = "runebus.turned_away"

_decoder = cache(msgspec.json.Decoder)
_STATUSES: dict[str, int] = {
    GatewayCode.UNAUTHENTICATED: 401,
    GatewayCode.TOKEN_EXPIRED: 401,
    GatewayCode.BAD_LOGIN: 401,
    Code.FORBIDDEN: 403,
    GatewayCode.SUSPENDED: 403,
    GatewayCode.NOT_FOUND: 404,
    Code.UNKNOWN_VERSION: 404,
    GatewayCode.NAME_TAKEN: 409,
    GatewayCode.NOT_A_GUEST: 409,
    LinkCode.LINK_TAKEN: 409,
    LinkCode.ALREADY_LINKED: 409,
    LinkCode.LAST_LINK: 409,
    Code.TOO_LARGE: 413,
    GatewayCode.RATE_LIMITED: 429,
    Code.INTERNAL_ERROR: 500,
    GatewayCode.BUSY: 503,
    GatewayCode.OUTCOME_UNKNOWN: 503,
}
_CODES: dict[int, str] = {404: GatewayCode.NOT_FOUND, 413: Code.TOO_LARGE}


class SeenStream:
    """A stream that the caller may read. `view` is what they may see of it; `state` has its secrets too."""

    def __init__(self, visibility: Visibility, present: StreamVersion) -> None:
        self.stream = present.stream
        self.version = present.version
        self.state = present.state
        self._visibility = visibility
        self._present = present

    @cached_property
    def view(self) -> Any:
        return self._visibility.update(self._present).view


class GatewayRequest(Request[Viewer, None, Any]):
    """A request. On a route that needs a token, `user` is whom it stands for."""

    @property
    def store(self) -> Store:
        """It reads any stream, whoever the caller is."""
        return self.gateway.store

    @property
    def now(self) -> int:
        """The store's time, in ms since 1970."""
        return now_ms()

    async def with_content(self, read: Callable[[Sources], T]) -> T:
        """Call `read` with the content that views get, which is in memory and up to a second old."""
        return GUARD.run("", 0, "content", None, read, await self.gateway.content.snapshot())

    async def read(self, address: str, *, kind: str | None = None) -> SeenStream:
        """A stream by its id, or the caller's own by its kind. Refuses a caller who may not read it.

        Give `kind` if the caller chose the address, which could be that of any stream.
        """
        if kind not in (None, address.partition(".")[0]):
            raise Denied(GatewayCode.NOT_FOUND, f"there is no {kind} {address}")
        return SeenStream(*await look_at(self, address, ["view"]))

    async def send_as_operator(self, stream: str, command: Command, *, id: str) -> Outcome:
        """Send a command in the name of the caller, who must be an operator. A refusal is an outcome."""
        request = CommandRequest(id, stream, msgspec.to_builtins(command))
        return await outcome_of(self.gateway.submitter.as_operator, self.user, request)

    async def send_as_service(self, service: str, stream: str, command: Command, *, id: str) -> Outcome:
        """Send a command as `service.<service>`, whoever the caller is. The route must have checked them."""
        request = CommandRequest(id, stream, msgspec.to_builtins(command))
        return await outcome_of(self.gateway.submitter.as_service, service, request)

    async def names(self, players: Iterable[str]) -> dict[str, str | None]:
        """None for a guest, and for a player who is suspended or erased."""
        return await self.gateway.logins.directory.names(list(players))

    async def player_named(self, name: str) -> str | None:
        """The actor of the player who has this whole name, in any case."""
        return await self.gateway.logins.directory.owner_of(name)

    async def limit_rate(self, what: str, count: int, seconds: int, *, key: str | None = None) -> None:
        """Answers 429 past `count` calls in `seconds`, at all gateways, for the caller or else for `key`."""
        await self.gateway.attempts.count(what, count, seconds, key or self.user.actor)

    async def player_exists(self, actor: str) -> bool:
        return await players.player_exists(self.store.redis, self.gateway.deployment.owned_kinds, actor)

    async def require_player(self, actor: str) -> None:
        """Answers 404 unless the player exists."""
        await players.require_player(self.store.redis, self.gateway.deployment.owned_kinds, actor)

    def game(self, name: str) -> AnyGame:
        """Answers 404 unless the game is hosted here."""
        if name not in (offered := self.gateway.deployment.offered):
            raise Denied(GatewayCode.NOT_FOUND, unknown_game(name, offered).message)
        return offered[name]

    def charge_for_reading(self, records: int) -> None:
        """Counts a long read against the rate of the caller's next requests."""
        self.gateway.charge_for_reading(self.user, records)

    async def body(self) -> bytes:
        try:
            return await super().body()
        except InternalServerException:
            # This is Litestar's word for a client that hung up, which is no fault of ours to log.
            raise Denied(GatewayCode.BAD_REQUEST, "the request ended before its body did") from None

    async def json(self) -> Any:
        """The body as the route's `data`, read as a socket's message is. Litestar would take "5" for 5."""
        data = self.route_handler.parsed_fn_signature.parameters.get("data")
        decoder = _decoder(Any if data is None else data.annotation)
        most = self.route_handler.resolve_request_max_body_size() or MAX_MESSAGE_BYTES
        value = decode_bounded(await self.body(), decoder, GatewayCode.BAD_REQUEST, most)
        if isinstance(value, Refusal):
            raise Denied(value.code, value.message)
        return value

    @property
    def gateway(self) -> Gateway:
        gateway: Gateway = self.app.state.gateway
        return gateway

    @property
    def address(self) -> str:
        return self.client.host if self.client else ""


async def outcome_of(
    submit: Callable[[T, Submitted, Answer], Awaitable[None]], sender: T, request: Submitted
) -> Outcome:
    outcomes: asyncio.Queue[Outcome] = asyncio.Queue()
    await submit(sender, request, outcomes.put_nowait)
    outcome = await outcomes.get()
    if outcome.error is not None and outcome.retry_after is not None:
        raise Denied(outcome.error.code, outcome.error.message, outcome.retry_after)
    return outcome


async def look_at(
    request: GatewayRequest, address: str, include: Iterable[Part], actor: str | None = None
) -> tuple[Visibility, StreamVersion]:
    """As the caller sees it, or as the player `actor` does."""
    gateway = request.gateway
    viewer = request.user if actor is None else replace(request.user, actor=actor, role="player")
    kind, stream = locate(gateway.kinds, viewer, address)
    visibility, present = await grant_visibility(kind, viewer, stream, include, gateway.loader.present)
    if not present.version and kind.own(request.user) not in (None, stream):
        await request.require_player(owner_of(stream))
    return visibility, present


def access_of(handler: BaseRouteHandler) -> Access:
    access: Access = handler.opt.get("access", "operator")
    return access


def scope_of(handler: BaseRouteHandler) -> str | None:
    scope: str | None = handler.opt.get("scope")
    return scope


async def guard(connection: ASGIConnection[Any, Any, Any, Any], handler: BaseRouteHandler) -> None:
    assert isinstance(connection, GatewayRequest)
    call, gateway, access = connection, connection.gateway, access_of(handler)
    if access == "static" or call.method == "OPTIONS":
        return
    if isinstance(denial := call.scope.get(TURNED_AWAY), Denied):
        raise denial
    if access == "anyone":
        gateway.rates.charge(network_of(call.address))
    elif (token := _bearer(call)).startswith(server_keys.PREFIX):
        call.scope["user"] = await _key_holder(call, token, scope_of(handler))
    else:
        claims = gateway.logins.claims(token)
        gateway.rates.charge(claims[0])
        call.scope["user"] = viewer = await gateway.logins.viewer(*claims)
        if access != "player" and viewer.role not in (access, "operator"):
            whom = "support and operators" if access == "support" else f"{access}s"
            raise Denied(Code.FORBIDDEN, f"this is for {whom}")
    # Litestar calls `json` itself for a route with `data`, unless the body is empty.
    takes_data = "data" in handler.parsed_fn_signature.parameters
    if takes_data and not await call.body():
        raise Denied(GatewayCode.BAD_REQUEST, "the body is empty; expected a JSON object")
    if not takes_data and call.method != "GET" and not handler.opt.get("raw_body") and await call.body():
        await call.json()


def _bearer(call: GatewayRequest) -> str:
    scheme, _, token = call.headers.get("authorization", "").partition(" ")
    if scheme.lower() != "bearer":
        raise Denied(GatewayCode.UNAUTHENTICATED, "send the header `Authorization: Bearer <token>`")
    return token.strip()


async def _key_holder(call: GatewayRequest, key: str, scope: str | None) -> Viewer:
    rates = call.gateway.rates
    # Only the store can tell a key from a guess, so the address pays first.
    rates.charge(f"keys from {network_of(call.address)}", server_keys.REQUEST_COST)
    viewer = await call.gateway.server_keys.viewer(key)
    rates.charge(viewer.actor, server_keys.REQUEST_COST)
    if scope not in (viewer.scopes or ()):
        cause = "no key opens this route" if scope is None else f"this needs a key with the scope {scope}"
        raise Denied(Code.FORBIDDEN, cause)
    return viewer


def answer_failure(call: Any, error: Exception) -> Response[Problem]:
    if isinstance(error, HTTPException) and error.status_code < 500:
        denial = Denied(_CODES.get(error.status_code, GatewayCode.BAD_REQUEST), _explain(call, error))
        status, headers = error.status_code, dict(error.headers or {})
    else:
        denial = denial_for(error)
        status, headers = _STATUSES.get(denial.refusal.code, 400), {}
    if status == 401:
        headers["www-authenticate"] = "Bearer"
    if denial.retry_after is not None:
        headers["retry-after"] = str(math.ceil(denial.retry_after))
    problem = Problem(denial.refusal, None, denial.retry_after)
    return Response(problem, status_code=status, headers=headers, media_type="application/json")


def _explain(call: GatewayRequest, error: HTTPException) -> str:
    if error.status_code == 413:
        return f"a body may have {call.route_handler.resolve_request_max_body_size():,} bytes"
    if isinstance(error.extra, list) and error.extra:
        # Only parameters come this far: `GatewayRequest.json` has read the body.
        fields = fields_of(type_of(call.route_handler.signature_model))
        names = dict.fromkeys(re.split(r"\W", fault.get("key", ""))[0] for fault in error.extra)
        if causes := [f"{name}: expected {expected(fields[name].type)}" for name in names if name in fields]:
            return "; ".join(causes)
    return error.detail
