"""The gateway's HTTP side, as an ASGI application. Sockets bypass it: see upgrade.py."""

import re
from collections.abc import Sequence
from itertools import chain
from typing import Any

import msgspec
from litestar import Litestar
from litestar.config.cors import CORSConfig
from litestar.datastructures import ResponseHeader, State
from litestar.openapi import OpenAPIConfig
from litestar.types import ASGIApp, ControllerRouterHandler

from runebus.gateway.gateway import Gateway
from runebus.gateway.http.origins import is_allowed
from runebus.gateway.http.request import TURNED_AWAY, GatewayRequest, answer_failure, guard, scope_of
from runebus.gateway.http.routes import built_in_routes
from runebus.gateway.http.service_routes import PREFIX, refuse_unservable, service_routes
from runebus.host.deployment import Deployment
from runebus_contracts.errors import Code, Refusal
from runebus_contracts.gateway import MAX_MESSAGE_BYTES, Problem

_HEADERS = {"x-content-type-options": "nosniff", "referrer-policy": "no-referrer"}
# Commands and probes never wait for their turn.
_URGENT = frozenset({"/v1/commands", "/v1/operator/commands", "/healthz", "/readyz", "/metrics"})
_BAD_ORIGIN = msgspec.json.encode(
    Problem(Refusal(Code.FORBIDDEN, "pages from this origin may not use the gateway; see --origin"))
)


def http_app(
    deployment: Deployment,
    gateway: Gateway | None = None,
    more_routes: Sequence[ControllerRouterHandler] = (),
    openapi: OpenAPIConfig | None = None,
) -> Litestar:
    """With no gateway it can only be described."""
    built_in = built_in_routes(deployment, None if gateway is None else gateway.settings.site)
    added = service_routes(deployment.services.values(), built_in)
    try:
        return _app([*built_in, *chain(*added.values()), *more_routes], gateway, openapi)
    except Exception:
        refuse_unservable(added, built_in)
        raise


def routes_by_scope(deployment: Deployment) -> dict[str, list[str]]:
    """The scopes that a key can have are those that some route asks for."""
    built_in = built_in_routes(deployment)
    found: dict[str, list[str]] = {}
    for route in chain(built_in, *service_routes(deployment.services.values(), built_in).values()):
        if scope := scope_of(route):
            paths = [re.sub(r":\w+}", "}", path) for path in route.paths]
            found.setdefault(scope, []).extend(
                f"{verb} {path}" for verb in route.http_methods for path in paths
            )
    return {scope: sorted(routes) for scope, routes in sorted(found.items())}


def _app(
    routes: list[ControllerRouterHandler], gateway: Gateway | None, openapi: OpenAPIConfig | None
) -> Litestar:
    origins = [] if gateway is None else list(gateway.settings.origins)
    cors = CORSConfig(origins, allow_headers=["authorization", "content-type"]) if origins else None
    return Litestar(
        routes,
        state=State({"gateway": gateway}),
        request_class=GatewayRequest,
        guards=[guard],
        exception_handlers={Exception: answer_failure},
        request_max_body_size=MAX_MESSAGE_BYTES,
        response_headers=[ResponseHeader(name=name, value=value) for name, value in _HEADERS.items()],
        cors_config=cors,
        openapi_config=openapi,
        logging_config=None,
    )


def _may_be_refused(scope: Any) -> bool:
    """Clients repeat a query. A browser doesn't ask again for a file, nor a client for a sign-up."""
    return bool(scope["method"] == "GET" and scope["path"].startswith(PREFIX))


def gateway_app(gateway: Gateway, host: str, more_routes: Sequence[ControllerRouterHandler] = ()) -> ASGIApp:
    """`host` is the address that it listens on."""
    http = http_app(gateway.deployment, gateway, more_routes)

    async def app(scope: Any, receive: Any, send: Any) -> None:
        headers = dict(scope["headers"])
        origin = headers[b"origin"].decode("latin-1") if b"origin" in headers else None
        allowed = is_allowed(
            origin, headers.get(b"host", b"").decode("latin-1"), host, gateway.settings.origins
        )
        if not allowed:
            json = [(b"content-type", b"application/json")]
            await send({"type": "http.response.start", "status": 403, "headers": json})
            await send({"type": "http.response.body", "body": _BAD_ORIGIN})
        elif scope["path"].rstrip("/") in _URGENT:
            await http(scope, receive, send)
        elif _may_be_refused(scope) and (denial := gateway.turns.refusal()):
            # The guard raises it, so that it is answered as any refusal is.
            scope[TURNED_AWAY] = denial
            await http(scope, receive, send)
        else:
            await gateway.turns.run(http(scope, receive, send))

    return app
