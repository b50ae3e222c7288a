from runebus.extension.cli import (
    DEFAULT_STORE,
    CliContext,
    Json,
    Player,
    StoreFlags,
    countdown,
    run,
    say,
    say_json,
    say_table,
)
from runebus.features.matchmaking.playing import Playing, PlayingMatch, read_playing

GROUP = "Play"


def playing(player: Player, /, *, json: Json = False, store: StoreFlags = DEFAULT_STORE) -> None:
    """List a player's live matches, and first those that wait for their move, with the time left."""

    async def work(context: CliContext) -> Playing:
        return await read_playing(context.store, await context.find_player(player))

    found = run(store, work)
    if json:
        say_json(found)
    elif found.matches:
        say_table(("Match", "Game", "Seat", "With", "Waits for", "Time left"), list(map(_row, found.matches)))
    else:
        say("No match is in progress.")


def _row(each: PlayingMatch) -> tuple[str, ...]:
    others = ", ".join(actor for seat, actor in enumerate(each.seats) if seat != each.seat)
    needs = ["your move"] * each.your_move + ["your answer to a draw"] * each.draw_offered
    left = "" if each.left_ms is None else countdown(each.left_ms)
    return each.match, each.game, str(each.seat), others, " and ".join(needs) or "others", left
