from functools import partial

from runebus.extension.cli import (
    DEFAULT_STORE,
    CliContext,
    Json,
    StoreFlags,
    find_game,
    progress_bar,
    run,
    say,
    say_json,
    say_table,
)
from runebus.features.matchmaking import leaderboards
from runebus.features.matchmaking.profiles import read_profile
from runebus.features.matchmaking.standings import Placing, read_leaderboard
from runebus_domain.matchmaking import arenas_of
from runebus_domain.matchmaking.standing import arena_number

GROUP = "Inspect"


def leaderboard(
    game: str,
    /,
    *,
    player: str | None = None,
    offset: int = 0,
    limit: int = 20,
    rebuild: bool = False,
    json: Json = False,
    store: StoreFlags = DEFAULT_STORE,
) -> None:
    """Rank a game's ladder players by their trophies.

    Parameters
    ----------
    game
        Its name, such as tcg.
    player
        Show this player's rank too, wherever it is.
    offset
        How many players to pass over.
    limit
        How many to show, up to 1,000.
    rebuild
        First make the leaderboard afresh from the profiles.
    """
    rules = find_game(game)

    async def work(context: CliContext) -> None:
        actor = None if player is None else await context.find_player(player)
        if rebuild:
            with progress_bar() as bar:
                await leaderboards.rebuild(
                    context.store,
                    [game],
                    partial(bar.advance, bar.add_task("Profiles", total=None)),
                )
        board = await read_leaderboard(context.store, game, offset=offset, limit=limit, player=actor)
        if json:
            say_json(board)
            return
        arenas = await context.store.with_content(partial(arenas_of, rules))

        def row(placing: Placing) -> tuple[str, ...]:
            reached = arena_number(arenas, placing.trophies)
            arena = arenas[reached - 1].name if reached else ""
            return f"{placing.rank:,}", placing.player, f"{placing.trophies:,}", arena

        if board.placings:
            say_table(
                ("Rank", "Player", "Trophies", "Arena" if arenas else ""), list(map(row, board.placings))
            )
        else:
            say(f"The {game} ladder has {board.players:,} players.")
        if board.own is not None:
            say(f"{player} is {board.own.rank:,} of {board.players:,}, with {board.own.trophies:,} trophies.")
        elif actor is not None and (status := (await read_profile(context.store, actor)).status) != "active":
            say(f"{player} is {status}, and has no rank.")
        elif player is not None:
            say(f"{player} hasn't finished a ladder match of {game}.")

    run(store, work)
