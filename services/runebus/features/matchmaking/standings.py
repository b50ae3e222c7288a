"""Reads a game's leaderboard. Players with equal trophies share a rank."""

from msgspec import Struct

from runebus.extension import RunebusError, Store, read_ranking
from runebus_contracts import matchmaking_keys
from runebus_contracts.leaderboards import ladder_board, period_stream, ranks_key
from runebus_contracts.leaderboards_schedule import CONTENT, current_seasons

MAX_PAGE = 1_000
MAX_OFFSET = 10**9


class BoardNotBuilt(RunebusError):
    """There is no whole board to read yet."""


class Placing(Struct, frozen=True):
    rank: int
    player: str
    trophies: int


class Leaderboard(Struct, frozen=True):
    """`own` is the asking player's placing, wherever it is, or null if they have none."""

    game: str
    players: int
    placings: tuple[Placing, ...]
    own: Placing | None


async def read_leaderboard(
    store: Store, game: str, *, offset: int = 0, limit: int = 20, player: str | None = None
) -> Leaderboard:
    if not (1 <= limit <= MAX_PAGE and 0 <= offset <= MAX_OFFSET):
        raise RunebusError(f"a page has 1 to {MAX_PAGE:,} players, from an offset of 0 to {MAX_OFFSET:,}")
    season = await _season_key(store, game)
    key = season or matchmaking_keys.leaderboard(game)
    unless = None if season else (matchmaking_keys.leaderboard_rebuild(game), "first")
    try:
        found = await read_ranking(store, key, offset=offset, limit=limit, player=player, unless=unless)
    except LookupError:
        raise BoardNotBuilt(f"the {game} leaderboard is being built") from None
    placings = tuple(Placing(*each) for each in found.rows)
    return Leaderboard(game, found.members, placings, found.own and Placing(*found.own))


async def _season_key(store: Store, game: str) -> str | None:
    """The game's own key has idle players' trophies as they were before a reset, so a season has its own."""
    if not store.has_content(CONTENT) or not (
        seasons := (await store.with_content(current_seasons)).get(game)
    ):
        return None
    period = seasons.period_at(await store.now())
    return period and ranks_key(period_stream(ladder_board(game), period.starts))
