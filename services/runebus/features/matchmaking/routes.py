"""Leaderboards, other players' public profiles, and the caller's own match history."""

from functools import partial
from typing import Annotated

import msgspec
from litestar import get
from litestar.params import FromPath, QueryParameter

from runebus.extension import DamagedStream, RunebusError, StoreUnavailable
from runebus.extension.http import (
    DEFAULT_LIMIT,
    Before,
    Denied,
    GatewayCode,
    GatewayRequest,
    Limit,
    PlayerInPath,
    busy,
)
from runebus.features.matchmaking.hidden_games import without_games
from runebus.features.matchmaking.playing import Playing, read_playing
from runebus.features.matchmaking.profiles import History, read_history, read_profile, view_of
from runebus.features.matchmaking.standings import MAX_OFFSET, BoardNotBuilt, Leaderboard, read_leaderboard
from runebus.features.matchmaking.starts import start_match
from runebus_contracts import ledger
from runebus_contracts.matchmaking import KIND
from runebus_contracts.pots import Pot
from runebus_domain import matchmaking
from runebus_domain.kernel import Arena, Context
from runebus_domain.matchmaking.ladder import LadderRules, ladder_rules
from runebus_domain.matchmaking.pots import pots_of


class Standings(msgspec.Struct, frozen=True):
    """`names` has each listed player's, or null for a guest."""

    leaderboard: Leaderboard
    names: dict[str, str | None]
    arenas: list[Arena]


@get("/v1/leaderboards/{game:str}", access="player", scope="read")
async def read_standings(
    request: GatewayRequest,
    game: FromPath[str],
    offset: Annotated[int, QueryParameter(ge=0, le=MAX_OFFSET)] = 0,
    limit: Limit = DEFAULT_LIMIT,
) -> Standings:
    """A game's players by trophies, in its present season if any, with your own rank and the arenas."""
    rules, player = request.game(game), request.user.actor if request.user.scopes is None else None
    try:
        board = await read_leaderboard(request.store, game, offset=offset, limit=limit, player=player)
    except BoardNotBuilt as error:
        raise busy(str(error)) from None
    names = await request.names(placing.player for placing in board.placings)
    arenas = await request.with_content(lambda sources: matchmaking.arenas_of(rules, sources))
    return Standings(board, names, list(arenas))


@get("/v1/ladders/{game:str}", access="player")
async def read_ladder_rules(request: GatewayRequest, game: FromPath[str]) -> LadderRules:
    """A ladder's trophies, stakes and meetings as they stand for you today, and why you can't join."""
    rules, actor = request.game(game), request.user.actor
    profile = await request.read(KIND)
    wallet = (await request.read(ledger.KIND)).view if rules.stakes else None
    available, loot_left = (wallet.available, wallet.loot_left) if wallet else (0, 0)
    context = partial(Context, profile.stream, profile.version, actor, request.now)
    return await request.with_content(
        lambda sources: ladder_rules(rules, profile.state, available, loot_left, context(sources))
    )


class GamePots(msgspec.Struct, frozen=True):
    """By mode: `casual`, `ladder` or `private`. A mode that isn't there has no entry fee."""

    pots: dict[str, Pot]


@get("/v1/pots/{game:str}", access="player")
async def read_pots(request: GatewayRequest, game: FromPath[str]) -> GamePots:
    """A game's entry fees, and how each pot is shared."""
    name = request.game(game).name
    return GamePots(dict(await request.with_content(partial(pots_of, name))))


@get("/v1/players/{player:str}", access="player", scope="read")
async def read_public_profile(request: GatewayRequest, player: PlayerInPath) -> matchmaking.PublicProfile:
    """Any player's standings and achievements. Only operators see a suspended or an erased player's."""
    profile = await read_profile(request.store, player)
    if request.user.role == "operator":
        await request.require_player(player)
    elif profile.status != "active":
        raise Denied(GatewayCode.NOT_FOUND, f"there is no player {player}")
    seen = await view_of(request.store, profile)
    return without_games(matchmaking.PublicProfile(seen.standings, seen.achievements), request.store.hidden)


@get("/v1/history", access="player")
async def read_match_history(
    request: GatewayRequest,
    before: Before = None,
    limit: Limit = DEFAULT_LIMIT,
) -> History:
    """Your finished matches, newest first."""
    request.charge_for_reading(limit)
    try:
        return await read_history(
            request.store, request.user.actor, before=before, limit=limit, hidden=request.store.hidden
        )
    except (DamagedStream, StoreUnavailable):
        raise
    except RunebusError as error:
        raise Denied(GatewayCode.NOT_FOUND, str(error)) from None


@get("/v1/playing", access="player")
async def read_own_live_matches(request: GatewayRequest) -> Playing:
    """Your live matches. First come those that wait for your move, with the time that you have left."""
    playing = await read_playing(request.store, request.user.actor)
    request.charge_for_reading(len(playing.matches))
    return playing


ROUTES = [
    start_match,
    read_own_live_matches,
    read_standings,
    read_ladder_rules,
    read_pots,
    read_public_profile,
    read_match_history,
]
