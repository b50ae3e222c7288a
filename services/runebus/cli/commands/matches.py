import sys
from datetime import datetime
from typing import Annotated, Literal

from cyclopts import Parameter, validators

from runebus.bus.job import Bus
from runebus.cli.flags.games import note_unknown_game
from runebus.cli.flags.players import actor_for
from runebus.cli.flags.store import DEFAULT_STORE, StoreFlags, run
from runebus.cli.output.printing import progress_bar, say, say_json, say_table
from runebus.cli.output.times import moment
from runebus.matches.listing import Summary, newest_matches
from runebus_domain.kernel.narration import lineup, verdict

GROUP = "Inspect"


def matches(
    *,
    game: str | None = None,
    status: Literal["running", "finished"] | None = None,
    player: str | None = None,
    since: datetime | None = None,
    forks_of: str | None = None,
    limit: Annotated[int, Parameter(validator=validators.Number(gte=1, lte=100_000))] = 50,
    json: bool = False,
    store: StoreFlags = DEFAULT_STORE,
) -> None:
    """List matches, the newest first.

    Parameters
    ----------
    game
        Only this game.
    status
        Only running or only finished matches.
    player
        Only matches in which this actor or named account has a seat.
    since
        Only matches begun at or after this local time, as in 2026-12-24 or 2026-12-24T18:00.
    forks_of
        Only forks of this match.
    limit
        The most to list.
    json
        Print an array of objects.
    """
    note_unknown_game(game)

    def is_wanted(match: Summary, actor: str | None) -> bool:
        return (
            game in (None, match.game)
            and status in (None, match.status)
            and (player is None or player in match.seats or actor in match.seats)
            and forks_of in (None, match.origin and match.origin.stream)
        )

    async def work(bus: Bus) -> list[Summary]:
        found: list[Summary] = []
        actor = player and await actor_for(bus.redis, player)
        with progress_bar() as bar:
            task = bar.add_task("Searching matches", total=None)
            async for match in newest_matches(bus.redis, archived=status != "running"):
                if len(found) > limit or (since and match.created_at < since.timestamp() * 1000):
                    break
                if is_wanted(match, actor):
                    found.append(match)
                bar.advance(task)
        return found

    found = run(store, work)
    if json:
        say_json(found[:limit])
    elif found:
        say_table(
            ("Match", "Game", "Begun", "Steps", "Seats", "Result"), [_row(match) for match in found[:limit]]
        )
    else:
        say("No matches found.")
    if len(found) > limit:
        print(f"These are the newest {limit}; raise --limit for more.", file=sys.stderr)


def _row(match: Summary) -> tuple[str, ...]:
    ranks, reason = match.ranks, match.reason
    result = verdict(ranks, reason, match.seats, match.teams) if ranks and reason else match.status
    return (
        match.stream,
        match.game + (" (fork)" if match.origin else ""),
        moment(match.created_at, local=True),
        str(match.version),
        lineup(match.seats, match.teams),
        result,
    )
