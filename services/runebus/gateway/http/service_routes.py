"""Loads the routes that services name, and refuses by name those that are malformed or clash."""

import pkgutil
import re
from collections.abc import Iterable, Iterator

from litestar import Litestar
from litestar.handlers import HTTPRouteHandler

from runebus.extension.service import Service
from runebus.gateway.http.request import ACCESS_LEVELS, GatewayRequest, access_of, scope_of
from runebus.host.faults import describe_fault
from runebus.host.services import BrokenService
from runebus_contracts.gateway import SOCKET_PATH

# Pages and probes have the other paths.
PREFIX = "/v1/"


def service_routes(
    services: Iterable[Service], built_in: Iterable[HTTPRouteHandler]
) -> dict[str, list[HTTPRouteHandler]]:
    """By service. Of two that clash, the later one is refused."""
    owners = {address: "Runebus" for route in built_in for address in _addresses(route)}
    owners[f"GET {SOCKET_PATH}"] = "Runebus"
    routes = {service.name: _load(service.name, service.routes) for service in services if service.routes}
    for name, handlers in routes.items():
        for address in (address for route in handlers for address in _addresses(route)):
            if address in owners:
                raise BrokenService(name, f"clashes with {owners[address]}: both have the route {address}")
            owners[address] = name
    return routes


def refuse_unservable(routes: dict[str, list[HTTPRouteHandler]], built_in: list[HTTPRouteHandler]) -> None:
    """Litestar doesn't say whose route it can't serve, so this adds one service at a time."""
    served = list(built_in)
    for name, handlers in routes.items():
        served += handlers
        try:
            Litestar(served, request_class=GatewayRequest, openapi_config=None, logging_config=None)
        except Exception as error:
            raise BrokenService(name, f"has a route that can't be served: {error}") from None


def _load(service: str, name: str) -> list[HTTPRouteHandler]:
    try:
        routes = pkgutil.resolve_name(name)
    except Exception as error:
        cause = f"failed to load its routes from {name}: {describe_fault(error)}"
        raise BrokenService(service, cause) from None
    if not isinstance(routes, list | tuple) or not all(isinstance(each, HTTPRouteHandler) for each in routes):
        raise BrokenService(service, f"needs a list of Litestar's HTTP route handlers at {name}")
    for route in routes:
        if fault := next(_malformations(route), None):
            raise BrokenService(service, f"has the route {route.handler_name}, {fault}")
    return list(routes)


def _malformations(route: HTTPRouteHandler) -> Iterator[str]:
    if (access := access_of(route)) not in ACCESS_LEVELS:
        yield f"whose access is {access!r}; there are: {', '.join(ACCESS_LEVELS)}"
    if (scope := scope_of(route)) is not None:
        if not isinstance(scope, str) or not re.fullmatch(r"[a-z][a-z_]{0,31}", scope):
            yield f"whose scope is {scope!r}; a scope is up to 32 of the letters a to z and _"
        if access == "anyone":
            yield "which is open to anyone, and so can't ask for a scope"
    if not all(path.startswith(PREFIX) for path in route.paths):
        yield f"whose path doesn't begin with {PREFIX}"
    if "OPTIONS" in route.http_methods:
        yield "which answers OPTIONS; browsers send that with no token, so the gateway answers it itself"


def _addresses(route: HTTPRouteHandler) -> list[str]:
    """Two paths that differ only in the names or types of their parameters are the same."""
    paths = sorted(re.sub(r"{[^}]*}", "{...}", path) for path in route.paths)
    return [f"{method} {path}" for path in paths for method in sorted(route.http_methods)]
