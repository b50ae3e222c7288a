"""Reads any board, a ladder too: its periods, and a page of one of them."""

from collections.abc import Collection

from msgspec import Struct

from runebus.extension import RunebusError, Store, read_ranking
from runebus.features.leaderboards.ranks import read_periods
from runebus_contracts import matchmaking_keys
from runebus_contracts.leaderboards import (
    LADDER_PREFIX,
    Order,
    PeriodTerms,
    Place,
    Scoring,
    ladder_board,
    period_stream,
    ranks_key,
)
from runebus_contracts.leaderboards_schedule import RankReward, Seasons, TrophyReset
from runebus_contracts.matchmaking_tickets import SERVICE as MATCHMAKING
from runebus_domain.leaderboards.content import Board, BoardsContent, current_content
from runebus_domain.leaderboards.totals import sign_of

MAX_PAGE = 1_000
MAX_OFFSET = 10**9


class UnknownBoard(RunebusError):
    """There is no such board, or it has no such period."""


class PeriodView(Struct, frozen=True):
    """`starts` also names it. Its ranks are `final` once it has closed."""

    number: int
    starts: int
    ends: int | None
    rewards: tuple[RankReward, ...]
    final: bool


class BoardView(Struct, frozen=True):
    """`present` is the period that is running, if any, and `changes_at` is when one next begins or ends.

    A `ladder` that has seasons has their `reset`.
    """

    id: str
    name: str
    text: str
    game: str | None
    ladder: bool
    score: Scoring
    order: Order
    present: PeriodView | None
    changes_at: int | None
    reset: TrophyReset | None


class BoardPage(Struct, frozen=True):
    """`period` is the one that is shown, or null for a ladder that is in no season or a board that has none.

    `periods` are those that can be shown, the newest first. `own` is the player's place, wherever it is.
    """

    board: BoardView
    period: PeriodView | None
    periods: tuple[PeriodView, ...]
    players: int
    offset: int
    places: tuple[Place, ...]
    own: Place | None


async def read_boards(store: Store) -> list[BoardView]:
    """The ladders first."""
    content, now = await store.with_content(current_content), await store.now()
    unlisted = {
        ladder_board(name)
        for name, game in store.games.items()
        if not (game.listed or name in content.seasons)
    }
    return [_view(content, id, now) for id in _ids(store, content) if id not in unlisted]


async def read_board(
    store: Store,
    id: str,
    *,
    starts: int | None = None,
    offset: int = 0,
    limit: int = 20,
    player: str | None = None,
    around: bool = False,
    among: Collection[str] | None = None,
) -> BoardPage:
    """By default the period that is running, or else the last one."""
    if not (1 <= limit <= MAX_PAGE and 0 <= offset <= MAX_OFFSET):
        raise RunebusError(f"a page has 1 to {MAX_PAGE:,} players, from an offset of 0 to {MAX_OFFSET:,}")
    content, now = await store.with_content(current_content), await store.now()
    if id not in (ids := _ids(store, content)):
        raise UnknownBoard(f"there is no leaderboard {id[:64]!r}; there are: {', '.join(ids) or 'none'}")
    board, listed = (
        _view(content, id, now),
        {each.terms.starts: each for each in await read_periods(store, id)},
    )
    periods = {at: _period(each.terms, each.final) for at, each in listed.items()}
    if board.present and not (board.present.starts in listed and listed[board.present.starts].final):
        periods[board.present.starts] = board.present
    if starts is not None and starts not in periods:
        raise UnknownBoard(f"{id} has no such period, or no longer keeps it")
    if starts is None and (board.present or not board.ladder):
        starts = board.present.starts if board.present else max(periods, default=None)

    is_whole_ladder = starts is None and board.game is not None and board.ladder
    key = (
        matchmaking_keys.leaderboard(board.game or "")
        if is_whole_ladder
        else ranks_key(period_stream(id, starts or 0))
    )
    found = await read_ranking(
        store, key, offset=offset, limit=limit, player=player, around=around, among=among
    )
    sign = sign_of(listed[starts].terms.order if starts in listed else board.order)
    return BoardPage(
        board,
        None if starts is None else periods[starts],
        tuple(periods[at] for at in sorted(periods, reverse=True)),
        found.members,
        found.offset,
        tuple(Place(each.rank, each.member, sign * each.score) for each in found.rows),
        found.own and Place(found.own.rank, found.own.member, sign * found.own.score),
    )


def _ids(store: Store, content: BoardsContent) -> list[str]:
    ladders = [game for game in store.games if game not in store.hidden and store.has_content(MATCHMAKING)]
    others = (id for id, board in content.boards.items() if board.game not in store.hidden)
    return [*map(ladder_board, ladders), *others]


def _view(content: BoardsContent, id: str, now: int) -> BoardView:
    found, terms = content.schedule(id), content.terms_at(id, now)
    times = (None if terms is None else _period(terms, False), found.next_change(now) if found else None)
    if isinstance(found, Board):
        return BoardView(
            id, found.name, found.text, found.game, False, found.score, found.order, *times, None
        )
    game, reset = id.removeprefix(LADDER_PREFIX), found.reset if isinstance(found, Seasons) else None
    return BoardView(
        id, f"The {game} ladder", "Win ladder matches.", game, True, "latest", "highest", *times, reset
    )


def _period(terms: PeriodTerms, final: bool) -> PeriodView:
    return PeriodView(terms.number, terms.starts, terms.ends, terms.rewards, final)
