"""The installed games, their content, and the list of matches."""

from typing import Annotated, Any, Literal

import msgspec
from litestar import get
from litestar.params import FromPath, FromQuery, QueryParameter

from runebus.gateway.denial import Denied
from runebus.gateway.http.request import GatewayRequest, look_at
from runebus.gateway.http.routes.parameters import DEFAULT_LIMIT, Limit, StreamInPath
from runebus.matches.listing import Summary, newest_matches
from runebus_contracts.gateway import GatewayCode
from runebus_contracts.gateway_http import GameFacts
from runebus_domain.kernel.bots import bots_of
from runebus_domain.kernel.game import AnyGame
from runebus_domain.kernel.teams import teams_of

MAX_MATCHES_SEARCHED = 10_000


class MatchPage(msgspec.Struct, frozen=True):
    """`next` is the `before` of the next page, or null on the last."""

    matches: list[Summary]
    next: str | None


@get("/v1/games", access="anyone")
async def list_games(request: GatewayRequest) -> list[GameFacts]:
    """The games that this server hosts."""
    return [_facts(game) for game in request.gateway.deployment.offered.values() if game.listed]


@get("/v1/games/{game:str}/content", access="anyone")
async def read_game_content(request: GatewayRequest, game: FromPath[str]) -> Any:
    """The content that a new match of this game would pin, such as its cards. Null if it has none."""
    gateway = request.gateway
    if request.game(game).content is None:
        return None
    return msgspec.Raw(await gateway.content.store.get(await gateway.content.store.current(game)))


@get("/v1/matches/{stream:str}/content", access="player")
async def read_match_content(request: GatewayRequest, stream: StreamInPath) -> Any:
    """The content that a match has pinned. Null if its game has none."""
    visibility, present = await look_at(request, stream, ["view"])
    if (facts := visibility.update(present).match) is None:
        raise Denied(GatewayCode.NOT_FOUND, f"{stream} is not a match")
    return (
        None if facts.content is None else msgspec.Raw(await request.gateway.content.store.get(facts.content))
    )


@get("/v1/matches", access="player")
async def list_matches(
    request: GatewayRequest,
    game: FromQuery[str | None] = None,
    status: FromQuery[Literal["running", "finished"] | None] = None,
    player: Annotated[str | None, QueryParameter(description="An actor that has a seat.")] = None,
    before: Annotated[str | None, QueryParameter(description="The last match of the page before.")] = None,
    limit: Limit = DEFAULT_LIMIT,
) -> MatchPage:
    """Recent matches, newest first. A player sees their own and rated ones; an analyst or operator, all."""
    viewer, found, searched, has_more = request.user, list[Summary](), 0, False
    hidden = request.gateway.deployment.hidden if viewer.role == "player" else ()
    async for match in newest_matches(request.gateway.bus.redis, archived=status != "running"):
        if (searched := searched + 1) > MAX_MATCHES_SEARCHED:
            break
        if before is not None:
            before = None if match.stream == before else before
        elif (
            (viewer.role != "player" or match.rated or viewer.actor in match.seats)
            and match.game not in hidden
            and game in (None, match.game)
            and status in (None, match.status)
            and player in (None, *match.seats)
        ):
            if has_more := len(found) == limit:
                break
            found.append(match)
    request.gateway.charge_for_reading(viewer, 2 * searched)
    return MatchPage(found, found[-1].stream if has_more else None)


def _facts(game: AnyGame) -> GameFacts:
    teams = {str(seats): teams_of(game, seats) for seats in range(game.min_seats, game.max_seats + 1)}
    return GameFacts(
        name=game.name,
        min_seats=game.min_seats,
        max_seats=game.max_seats,
        bots=tuple(bots_of(game)),
        undo=bool(game.undo.reversible),
        decks=game.collection is not None,
        stakes=game.stakes is not None,
        setup=msgspec.json.schema(game.options),
        teams={seats: each for seats, each in teams.items() if each and isinstance(each, tuple)},
        beginner_bot=game.teaching.beginner_bot,
    )


ROUTES = [list_games, read_game_content, read_match_content, list_matches]
