from collections.abc import Iterator

from cyclopts import App

from runebus.extension import RunebusError, Store, events_in
from runebus.extension.cli import (
    DEFAULT_STORE,
    CliContext,
    Json,
    StoreFlags,
    countdown,
    moment,
    run,
    say,
    say_json,
    say_table,
)
from runebus.features.leaderboards.reading import BoardPage, BoardView, read_board, read_boards
from runebus_contracts import bundles, social
from runebus_contracts.leaderboards import SERVICE, ladder_board
from runebus_contracts.players import stream_of

GROUP = "Inspect"

boards = App(help="Read the ladders' seasons and the other leaderboards.")


@boards.command(name="list")
def list_boards(*, json: Json = False, store: StoreFlags = DEFAULT_STORE) -> None:
    """Every leaderboard, with its present period."""

    async def work(context: CliContext) -> None:
        found, now = await read_boards(context.store), await context.store.now()
        if json:
            say_json({"boards": found})
        else:
            say_table(
                ("Board", "Name", "Score", "Now"),
                [(each.id, each.name, _scoring(each), _now(each, now)) for each in found],
            )

    run(store, work, services=[SERVICE])


@boards.command
def show(
    board: str,
    /,
    *,
    period: int | None = None,
    player: str | None = None,
    around: bool = False,
    friends: bool = False,
    offset: int = 0,
    limit: int = 20,
    json: Json = False,
    store: StoreFlags = DEFAULT_STORE,
) -> None:
    """A leaderboard's ranks, and what they pay.

    Parameters
    ----------
    board
        Its id, or a game's name for that game's ladder.
    period
        The number of a past season or period.
    player
        Show this player's rank too, wherever it is.
    around
        Show the ranks around the player's.
    friends
        Show the player and their friends.
    offset
        How many players to pass over.
    limit
        How many to show, up to 1,000.
    """
    if (around or friends) and player is None:
        raise RunebusError("--around and --friends need --player")
    if around and friends:
        raise RunebusError("give --around or --friends, and not both")

    async def work(context: CliContext) -> None:
        reader, actor = context.store, player and await context.find_player(player)
        is_game = board in reader.games and all(each.id != board for each in await read_boards(reader))
        id = ladder_board(board) if is_game else board
        page = await read_board(
            reader,
            id,
            starts=None if period is None else await _start_of(reader, id, period),
            offset=offset,
            limit=limit,
            player=actor,
            around=around,
            among=await _friends_of(reader, actor) if friends and actor else None,
        )
        if json:
            say_json(page)
        else:
            await _print(context, page, player)

    run(store, work, services=[SERVICE])


async def _start_of(store: Store, board: str, number: int) -> int:
    periods = (await read_board(store, board, limit=1)).periods
    if found := [each.starts for each in periods if each.number == number]:
        return found[0]
    kept = ", ".join(str(each.number) for each in periods) or "none"
    raise RunebusError(f"{board} has no period {number}; it has: {kept}")


async def _friends_of(store: Store, player: str) -> set[str]:
    friends: set[str] = set()
    async for record in store.records(stream_of(player, social.KIND)):
        for event in events_in(record, social.FriendAdded, social.FriendRemoved, social.ContactsErased):
            match event:
                case social.FriendAdded():
                    friends.add(event.player)
                case social.FriendRemoved():
                    friends.discard(event.player)
                case _:
                    friends.clear()
    return friends


def _word(board: BoardView) -> str:
    return "season" if board.ladder else "period"


def _scoring(board: BoardView) -> str:
    return "trophies" if board.ladder else board.score + (", lowest first" if board.order == "lowest" else "")


def _now(board: BoardView, now: int) -> str:
    if board.present is None:
        return (
            f"starts in {countdown(board.changes_at - now)}"
            if board.changes_at
            else "no seasons"
            if board.ladder
            else "over"
        )
    ends = board.present.ends
    return f"{_word(board)} {board.present.number}, " + (
        f"ends in {countdown(ends - now)}" if ends else "with no end"
    )


async def _print(context: CliContext, page: BoardPage, player: str | None) -> None:
    has_packs = context.store.has_content(bundles.BANNERS)
    words = await context.store.with_content(
        lambda sources: bundles.current_names(sources, has_packs=has_packs)
    )
    say(page.board.name)
    if period := page.period:
        until = f" to {moment(period.ends)}" if period.ends else ""
        title = f"{_word(page.board).title()} {period.number}"
        say(f"{title}, from {moment(period.starts)}{until}{', final' * period.final}")
        for line in _rewards(page, words):
            say(line)
    names = await context.names([each.player for each in page.places])
    rows = [
        (f"{each.rank:,}", names[each.player] or "", each.player, f"{each.score:,}") for each in page.places
    ]
    if rows:
        say_table(("Rank", "Name", "Player", "Trophies" if page.board.ladder else "Score"), rows)
    else:
        say(f"No places here. The board has {page.players:,} players.")
    if page.own is not None:
        say(f"{player} is {page.own.rank:,} of {page.players:,}, with {page.own.score:,}.")
    elif player is not None:
        say(f"{player} has no rank here.")


def _rewards(page: BoardPage, names: bundles.Names) -> Iterator[str]:
    first = 1
    for each in page.period.rewards if page.period else ():
        ranks = f"Rank {first:,}" if first == each.top else f"Ranks {first:,} to {each.top:,}"
        yield f"{ranks}: {bundles.in_words(each.reward, names)}"
        first = each.top + 1
