import sys

from runebus.extension.cli import (
    DEFAULT_STORE,
    CliContext,
    Json,
    Player,
    StoreFlags,
    moment,
    run,
    say,
    say_json,
    say_table,
)
from runebus.features.matchmaking.commands.results import gains
from runebus.features.matchmaking.profiles import History, PastMatch, read_history
from runebus_domain.matchmaking.profile.state import opponents

GROUP = "Inspect"


def history(
    player: Player,
    /,
    *,
    limit: int = 20,
    before: int | None = None,
    json: Json = False,
    store: StoreFlags = DEFAULT_STORE,
) -> None:
    """List the matches that matchmaking made for a player, the newest first.

    Parameters
    ----------
    limit
        How many, up to 200.
    before
        Where to go on from, as the previous page gives it.
    """

    async def work(context: CliContext) -> History:
        return await read_history(
            context.store, await context.find_player(player), before=before, limit=limit
        )

    page = run(store, work)
    if json:
        say_json(page)
    elif page.matches:
        say_table(("Match", "Ended", "Game", "Mode", "Against", "Result", ""), list(map(_row, page.matches)))
        if page.next is not None:
            print(f"For earlier matches, add --before {page.next}.", file=sys.stderr)
    else:
        say("No finished matches yet.")


def _row(past: PastMatch) -> tuple[str, ...]:
    result = past.result
    against = opponents(result.seats, result.teams, result.seat)
    partners = [
        actor for seat, actor in enumerate(result.seats) if seat != result.seat and actor not in against
    ]
    others = ", ".join(against) + (f" (with {', '.join(partners)})" if partners else "")
    reason = "left the table" if result.taken_over else result.reason
    outcome = result.outcome.replace("_", " ") + ("" if result.outcome == reason else f" ({reason})")
    said = (f"void: was {outcome}", "") if past.voided else (outcome, gains(result))
    return result.match, moment(past.at), result.game, result.mode, others, *said
