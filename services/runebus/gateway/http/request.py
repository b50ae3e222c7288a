"""What every route shares: who may call it, and how a refusal is answered."""

import math
import re
from functools import cache
from typing import Any, Literal, TypeAlias

import msgspec
from litestar import Request, Response
from litestar.connection import ASGIConnection
from litestar.exceptions import HTTPException, InternalServerException
from litestar.handlers import BaseRouteHandler

from runebus.gateway.accounts.attempts import network_of
from runebus.gateway.denial import Denied, denial_for
from runebus.gateway.gateway import Gateway
from runebus.gateway.viewer import Viewer
from runebus_contracts.bounded_json import decode_bounded
from runebus_contracts.errors import Code, Refusal
from runebus_contracts.gateway import MAX_MESSAGE_BYTES, GatewayCode, Problem
from runebus_contracts.mismatch import expected
from runebus_contracts.spelling import fields_of, type_of

# A route says `access="player"`. One that says nothing is for operators. Files and probes are `static`:
# open to anyone, and not counted against the rate.
Access: TypeAlias = Literal["static", "anyone", "player", "analyst", "operator"]

_RANKS = {"player": 0, "analyst": 1, "operator": 2}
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
    Code.TOO_LARGE: 413,
    GatewayCode.RATE_LIMITED: 429,
    Code.INTERNAL_ERROR: 500,
    GatewayCode.BUSY: 503,
    GatewayCode.OUTCOME_UNKNOWN: 503,
}
_CODES: dict[int, str] = {404: GatewayCode.NOT_FOUND, 413: Code.TOO_LARGE}


class GatewayRequest(Request[Viewer, None, Any]):
    """A request. On a route that needs a token, `user` is whom it stands for."""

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
        value = decode_bounded(await self.body(), decoder, GatewayCode.BAD_REQUEST, MAX_MESSAGE_BYTES)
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


def access_of(handler: BaseRouteHandler) -> Access:
    access: Access = handler.opt.get("access", "operator")
    return access


async def guard(connection: ASGIConnection[Any, Any, Any, Any], handler: BaseRouteHandler) -> None:
    assert isinstance(connection, GatewayRequest)
    call, gateway, access = connection, connection.gateway, access_of(handler)
    if access == "static" or call.method == "OPTIONS":
        return
    if access == "anyone":
        gateway.rates.charge(network_of(call.address))
    else:
        scheme, _, token = call.headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            raise Denied(GatewayCode.UNAUTHENTICATED, "send the header `Authorization: Bearer <token>`")
        claims = gateway.logins.claims(token.strip())
        gateway.rates.charge(claims[0])
        call.scope["user"] = viewer = await gateway.logins.viewer(*claims)
        if _RANKS[viewer.role] < _RANKS[access]:
            raise Denied(Code.FORBIDDEN, f"this is for {access}s")
    # Litestar calls `json` itself for a route with `data`, unless the body is empty.
    takes_data = "data" in handler.parsed_fn_signature.parameters
    if takes_data and not await call.body():
        raise Denied(GatewayCode.BAD_REQUEST, "the body is empty; expected a JSON object")
    if not takes_data and call.method != "GET" and await call.body():
        await call.json()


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
        return f"a body may have {MAX_MESSAGE_BYTES:,} bytes"
    if isinstance(error.extra, list) and error.extra:
        # Only parameters come this far: `GatewayRequest.json` has read the body.
        fields = fields_of(type_of(call.route_handler.signature_model))
        names = dict.fromkeys(re.split(r"\W", fault.get("key", ""))[0] for fault in error.extra)
        if causes := [f"{name}: expected {expected(fields[name].type)}" for name in names if name in fields]:
            return "; ".join(causes)
    return error.detail
