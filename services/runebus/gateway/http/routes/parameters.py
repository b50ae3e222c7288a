from typing import Annotated

from litestar.params import PathParameter, QueryParameter

from runebus.gateway.denial import Denied
from runebus.gateway.http.request import GatewayRequest
from runebus_contracts import ids
from runebus_contracts.gateway import ADDRESS, MAX_PAGE, GatewayCode, Part
from runebus_domain.kernel.game import AnyGame
from runebus_domain.kernel.match_decider import unknown_game

DEFAULT_LIMIT = 50

AddressInPath = Annotated[
    str, PathParameter(pattern=ids.whole(ADDRESS), description="A stream's id, or a kind alone for your own.")
]
StreamInPath = Annotated[str, PathParameter(pattern=ids.whole(ids.STREAM))]
After = Annotated[int, QueryParameter(ge=0, le=2**53, description="Start after this version.")]
Before = Annotated[int | None, QueryParameter(ge=1, le=2**53, description="The page before's `next`.")]
Limit = Annotated[int, QueryParameter(ge=1, le=MAX_PAGE)]
Include = Annotated[
    list[Part] | None, QueryParameter(max_items=8, description="What each update carries besides its events.")
]


def game_called(request: GatewayRequest, name: str) -> AnyGame:
    if name not in request.gateway.games:
        raise Denied(GatewayCode.NOT_FOUND, unknown_game(name, request.gateway.games).message)
    return request.gateway.games[name]
