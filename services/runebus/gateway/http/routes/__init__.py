"""Every HTTP route. A new one is for operators alone until its `access` says otherwise."""

from litestar.types import ControllerRouterHandler

from runebus.features.gacha import routes as economy
from runebus.features.matchmaking import routes as ladder
from runebus.gateway.http.routes import accounts, analysts, console, files, games, operators, streams

ROUTES: list[ControllerRouterHandler] = [
    route
    for module in (accounts, streams, games, economy, ladder, analysts, operators, console, files)
    for route in module.ROUTES
]
