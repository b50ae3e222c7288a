"""Every board, the ladders too: from the top, around the caller, or among their friends."""

from typing import Annotated, Literal

from litestar import get
from litestar.params import FromPath, FromQuery, QueryParameter
from msgspec import Struct

from runebus.extension.http import DEFAULT_LIMIT, Denied, GatewayCode, GatewayRequest, Limit
from runebus.features.leaderboards.reading import (
    MAX_OFFSET,
    BoardPage,
    BoardView,
    UnknownBoard,
    read_board,
    read_boards,
)
from runebus_contracts import social


class BoardList(Struct, frozen=True):
    boards: list[BoardView]


class NamedBoardPage(Struct, frozen=True):
    """`names` has each listed player's, or null for a guest. With `has_friends`, those can be shown."""

    page: BoardPage
    names: dict[str, str | None]
    has_friends: bool


@get("/v1/boards", access="player", scope="read")
async def list_boards(request: GatewayRequest) -> BoardList:
    """The ladders and the other leaderboards, each with its present period and what that pays."""
    return BoardList(await read_boards(request.store))


@get("/v1/boards/{board:str}", access="player", scope="read")
async def read_board_page(
    request: GatewayRequest,
    board: FromPath[str],
    period: Annotated[int | None, QueryParameter(ge=0, le=2**53)] = None,
    show: FromQuery[Literal["top", "around", "friends"]] = "top",
    offset: Annotated[int, QueryParameter(ge=0, le=MAX_OFFSET)] = 0,
    limit: Limit = DEFAULT_LIMIT,
) -> NamedBoardPage:
    """A page of a leaderboard, with your own place. `period` is the `starts` of one of its `periods`."""
    player, friends = request.user.actor if request.user.scopes is None else None, None
    has_friends = player is not None and social.KIND in request.store.kinds
    if show == "friends":
        if not has_friends:
            raise Denied(GatewayCode.NOT_FOUND, "only a player has friends, on a server that has them")
        friends = (await request.read(social.KIND)).view.friends
        request.charge_for_reading(len(friends))
    try:
        page = await read_board(
            request.store,
            board,
            starts=period,
            offset=offset,
            limit=limit,
            player=player,
            around=show == "around",
            among=friends,
        )
    except UnknownBoard as error:
        raise Denied(GatewayCode.NOT_FOUND, str(error)) from None
    return NamedBoardPage(page, await request.names(each.player for each in page.places), has_friends)


ROUTES = [list_boards, read_board_page]
