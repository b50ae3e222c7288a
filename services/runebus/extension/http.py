"""The kit for a service's HTTP routes. It imports Litestar, so import it only where the routes are."""

from runebus.gateway.denial import Denied, busy
from runebus.gateway.http.request import Access, GatewayRequest, SeenStream
from runebus.gateway.http.routes.parameters import (
    DEFAULT_LIMIT,
    After,
    Before,
    Limit,
    Offset,
    PlayerInPath,
    StreamInPath,
)
from runebus.gateway.viewer import Viewer
from runebus_contracts.errors import Code
from runebus_contracts.gateway import GatewayCode

__all__ = [
    "DEFAULT_LIMIT",
    "Access",
    "After",
    "Before",
    "Code",
    "Denied",
    "GatewayCode",
    "GatewayRequest",
    "Limit",
    "Offset",
    "PlayerInPath",
    "SeenStream",
    "StreamInPath",
    "Viewer",
    "busy",
]
