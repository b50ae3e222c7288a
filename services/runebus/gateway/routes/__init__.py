"""Every HTTP route. A new one is for operators alone until its `access` says otherwise."""

from litestar.types import ControllerRouterHandler

from runebus.gateway.routes import (
    accounts,
    analysts,
    console,
    economy,
    files,
    games,
    ladder,
    operators,
    streams,
)

ROUTES: list[ControllerRouterHandler] = [
    route
    for module in (accounts, streams, games, economy, ladder, analysts, operators, console, files)
    for route in module.ROUTES
]
