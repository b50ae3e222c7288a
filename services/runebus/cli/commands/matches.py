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
from runebus.host.deployment import find_deployment
from runebus.matches.annulments import annulments_of, marked
from runebus.matches.finding import MatchFilter, MatchFinder
from runebus.matches.listing import Annulment, Summary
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

    async def work(bus: Bus) -> tuple[list[Summary], dict[str, Annulment]]:
        found: list[Summary] = []
        wanted = MatchFilter(
            game=game,
            status=status,
            player=player and await actor_for(bus.redis, player),
            or_seat=player,
            forks_of=forks_of,
            since=round(since.timestamp() * 1000) if since else 0,
        )
        with progress_bar() as bar:
            task = bar.add_task("Searching matches", total=None)
            async for match in MatchFinder(bus.redis).candidates(wanted):
                if wanted.admits(match):
                    found.append(match)
                if len(found) > limit:
                    break
                bar.advance(task)
        deployment = find_deployment()
        annulments = await annulments_of(deployment.store(bus), deployment.services, found)
        return marked(found, annulments), annulments

    found, annulments = run(store, work)
    if json:
        say_json(found[:limit])
    elif found:
        rows = [_row(match, annulments.get(match.stream)) for match in found[:limit]]
        say_table(("Match", "Game", "Begun", "Steps", "Seats", "Result"), rows)
    else:
        say("No matches found.")
    if len(found) > limit:
        print(f"These are the newest {limit}; raise --limit for more.", file=sys.stderr)


def _row(match: Summary, annulment: Annulment | None) -> tuple[str, ...]:
    ranks, reason = match.ranks, match.reason
    result = verdict(ranks, reason, match.seats, match.teams) if ranks and reason else match.status
    if annulment:
        when, why = moment(annulment.at, local=True), " ".join(annulment.reason.split())
        result = f"{annulment.how} by {annulment.by}, {when}: {why}"
    return (
        match.stream,
        match.game + (" (fork)" if match.origin else ""),
        moment(match.created_at, local=True),
        str(match.version),
        lineup(match.seats, match.teams),
        result,
    )
