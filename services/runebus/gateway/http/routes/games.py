"""The installed games, their content, and the list of matches."""

from typing import Annotated, Any, Literal, cast

import msgspec
from litestar import get
from litestar.params import FromPath, FromQuery, QueryParameter
from msgspec.structs import replace

from runebus.gateway.denial import Denied
from runebus.gateway.http.request import GatewayRequest, look_at
from runebus.gateway.http.routes.parameters import DEFAULT_LIMIT, Limit, StreamInPath
from runebus.matches.annulments import annulments_of, marked
from runebus.matches.finding import MatchFilter
from runebus.matches.listing import Annulment, Summary, summaries
from runebus_contracts.gateway import GatewayCode
from runebus_contracts.gateway_http import GameFacts
from runebus_contracts.match import KIND
from runebus_domain.kernel.bots import bots_of
from runebus_domain.kernel.game import AnyGame
from runebus_domain.kernel.match import MatchOf
from runebus_domain.kernel.teams import teams_of


class MatchPage(msgspec.Struct, frozen=True, omit_defaults=True):
    """`next` is the `before` of the next page, or null once the search is finished.

    Only the staff's search has the rest. A page that stopped short has `searched_to`, the time to which it
    got. `annulments` is by match, and `unreadable` counts matches that were left out as damaged.
    """

    matches: list[Summary]
    next: str | None
    searched_to: int | None = None
    annulments: dict[str, Annulment] = {}
    unreadable: int = 0


class Void(msgspec.Struct, frozen=True):
    """`at` is in ms since 1970. Only those who had a seat get the operator's `reason`."""

    at: int
    reason: str | None


@get("/v1/games", access="anyone")
async def list_games(request: GatewayRequest) -> list[GameFacts]:
    """The games that this server hosts."""
    state, offered = request.app.state, request.gateway.deployment.offered
    if "game_facts" not in state:
        state.game_facts = msgspec.json.encode([_facts(game) for game in offered.values() if game.listed])
    return cast(list[GameFacts], msgspec.Raw(state.game_facts))


@get("/v1/games/{game:str}/content", access="anyone")
async def read_game_content(request: GatewayRequest, game: FromPath[str]) -> Any:
    """The content that a new match of this game would pin, such as its cards. Null if it has none."""
    gateway = request.gateway
    if request.game(game).content is None:
        return None
    return msgspec.Raw(await gateway.content.blob(await gateway.content.store.current(game)))


@get("/v1/matches/{stream:str}/content", access="player", scope="read")
async def read_match_content(request: GatewayRequest, stream: StreamInPath) -> Any:
    """The content that a match has pinned. Null if its game has none."""
    _, present = await look_at(request, stream, ["view"])
    if not isinstance(present.state, MatchOf):
        raise Denied(GatewayCode.NOT_FOUND, f"{stream} is not a match")
    digest = present.state.created.content
    return digest and msgspec.Raw(await request.gateway.content.blob(digest))


@get("/v1/matches/{stream:str}/void", access="player", scope="read")
async def read_void(request: GatewayRequest, stream: StreamInPath) -> Void | None:
    """When and why an operator voided a match. Null if it isn't void."""
    await request.read(stream, kind=KIND)
    matches = list(filter(None, await summaries(request.store.redis, [stream])))
    found = (await annulments_of(request.store, request.gateway.deployment.services, matches)).get(stream)
    if found is None or found.how != "voided":
        return None
    return Void(found.at, found.reason if request.user.actor in matches[0].seats else None)


@get("/v1/matches", access="player", scope="read")
async def list_matches(
    request: GatewayRequest,
    game: FromQuery[str | None] = None,
    status: FromQuery[Literal["running", "finished"] | None] = None,
    player: Annotated[str | None, QueryParameter(description="An actor that has a seat.")] = None,
    before: Annotated[str | None, QueryParameter(description="The page before's `next`.")] = None,
    limit: Limit = DEFAULT_LIMIT,
) -> MatchPage:
    """Matches, the newest first. A player sees their own and rated ones; an analyst or operator, all."""
    viewer, gateway = request.user, request.gateway
    wanted = MatchFilter(game=game, status=status, player=player)
    if viewer.role == "player":
        wanted = replace(wanted, seen_by=viewer.actor, hidden_games=gateway.deployment.hidden)
    found = await gateway.matches.search(wanted, before, limit)
    gateway.charge_for_reading(viewer, 2 * found.searched)
    annulments = await annulments_of(request.store, gateway.deployment.services, found.matches)
    return MatchPage(marked(found.matches, annulments), found.next)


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


ROUTES = [list_games, read_game_content, read_match_content, read_void, list_matches]
