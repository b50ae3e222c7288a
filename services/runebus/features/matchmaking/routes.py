"""Leaderboards, other players' public profiles, and the caller's own match history."""

from typing import Annotated

import msgspec
from litestar import get
from litestar.params import FromPath, PathParameter, QueryParameter

from runebus.bus.streams.reading import DamagedStream
from runebus.errors import RunebusError
from runebus.features.matchmaking.profiles import History, read_history, read_profile
from runebus.features.matchmaking.standings import MAX_OFFSET, BoardNotBuilt, Leaderboard, read_leaderboard
from runebus.gateway.accounts.players import require_player
from runebus.gateway.denial import Denied, busy
from runebus.gateway.http.request import GatewayRequest
from runebus.gateway.http.routes.parameters import DEFAULT_LIMIT, Before, Limit, game_called
from runebus.host.deployment import find_deployment
from runebus.store.connection import StoreUnavailable
from runebus_contracts import ids
from runebus_contracts.gateway import GatewayCode
from runebus_domain import matchmaking
from runebus_domain.kernel.collection import Arena


class Standings(msgspec.Struct, frozen=True):
    """`names` has each listed player's, or null for a guest."""

    leaderboard: Leaderboard
    names: dict[str, str | None]
    arenas: list[Arena]


@get("/v1/leaderboards/{game:str}", access="player")
async def read_standings(
    request: GatewayRequest,
    game: FromPath[str],
    offset: Annotated[int, QueryParameter(ge=0, le=MAX_OFFSET)] = 0,
    limit: Limit = DEFAULT_LIMIT,
) -> Standings:
    """A game's players by trophies, with your own rank and the game's arenas."""
    gateway, rules = request.gateway, game_called(request, game)
    try:
        board = await read_leaderboard(
            find_deployment().store(request.gateway.bus),
            game,
            offset=offset,
            limit=limit,
            player=request.user.actor,
        )
    except BoardNotBuilt as error:
        raise busy(str(error)) from None
    names = await gateway.logins.directory.names([placing.player for placing in board.placings])
    arenas = await gateway.published.now(lambda sources: matchmaking.arenas_of(rules, sources))
    return Standings(board, names, list(arenas))


@get("/v1/players/{player:str}", access="player")
async def read_public_profile(
    request: GatewayRequest,
    player: Annotated[str, PathParameter(pattern=ids.whole(rf"(?=player\.){ids.STREAM}"))],
) -> matchmaking.PublicProfile:
    """Any player's standings and achievements. Only operators see a suspended or an erased player's."""
    gateway = request.gateway
    profile = await read_profile(find_deployment().store(request.gateway.bus), player)
    if request.user.role == "operator":
        await require_player(gateway.bus.redis, player)
    elif profile.status != "active":
        raise Denied(GatewayCode.NOT_FOUND, f"there is no player {player}")
    return await gateway.published.now(
        lambda sources: matchmaking.public_view(profile, gateway.games, sources)
    )


@get("/v1/history", access="player")
async def read_match_history(
    request: GatewayRequest,
    before: Before = None,
    limit: Limit = DEFAULT_LIMIT,
) -> History:
    """Your finished matches, newest first."""
    request.gateway.charge_for_reading(request.user, limit)
    try:
        return await read_history(
            find_deployment().store(request.gateway.bus), request.user.actor, before=before, limit=limit
        )
    except (DamagedStream, StoreUnavailable):
        raise
    except RunebusError as error:
        raise Denied(GatewayCode.NOT_FOUND, str(error)) from None


ROUTES = [read_standings, read_public_profile, read_match_history]
