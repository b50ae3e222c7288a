from contextlib import aclosing
from datetime import datetime
from typing import Annotated

from cyclopts import Parameter, validators

from runebus.analytics.feed import AnalystFeed
from runebus.analytics.screening import SafeRecord
from runebus.bus.job import Bus
from runebus.cli.flags.games import note_unknown_game
from runebus.cli.flags.store import DEFAULT_STORE, StoreFlags, run
from runebus.cli.output.printing import say, say_json
from runebus.cli.output.times import milliseconds, moment
from runebus.errors import RunebusError
from runebus.host.deployment import find_deployment
from runebus_contracts.ids import partition_of
from runebus_domain.kernel.text import Span, spell_out

GROUP = "Analyse"

EVENTS_SHOWN = 20


def tail(
    *,
    kind: tuple[str, ...] = (),
    stream: str | None = None,
    game: str | None = None,
    actor: str | None = None,
    type: tuple[str, ...] = (),
    since: datetime | None = None,
    history: bool = False,
    follow: Annotated[bool, Parameter(negative="--no-follow")] = True,
    limit: Annotated[int | None, Parameter(validator=validators.Number(gte=1))] = None,
    json: bool = False,
    store: StoreFlags = DEFAULT_STORE,
) -> None:
    """Print records as they are written, without their secrets.

    Parameters
    ----------
    kind
        Only this kind's logs, such as match. It may be repeated.
    stream
        Only this stream.
    game
        Only this game's matches.
    actor
        Only this actor's commands.
    type
        Only records with an event of this type. It may be repeated.
    since
        Begin at this local time, as in 2026-12-24 or 2026-12-24T18:00. By default, now.
    history
        Begin at the first record.
    follow
        Wait for new records. With --no-follow, print what there is, a log at a time, and stop.
    limit
        Stop after this many records.
    json
        Print an object on each line.
    """
    deployment = find_deployment()
    known = deployment.aggregates
    try:
        kinds = tuple(dict.fromkeys(kind or ([partition_of(stream).kind] if stream else known)))
    except ValueError as error:
        raise RunebusError(str(error)) from None
    if unknown := [name for name in kinds if name not in known]:
        raise RunebusError(f"there is no kind {unknown[0][:64]!r}; there are: {', '.join(known)}")
    note_unknown_game(game)
    start = milliseconds(since)

    def is_wanted(record: SafeRecord) -> bool:
        return (
            stream in (None, record.stream)
            and game in (None, record.game)
            and actor in (None, record.actor)
            and (not type or any(event["type"] in type for event in record.events))
        )

    async def work(bus: Bus) -> None:
        feed, printed = AnalystFeed(bus.redis, deployment), 0
        items = (
            feed.follow(kinds, since=start if since or history else None)
            if follow
            else feed.past(kinds, since=start)
        )
        async with aclosing(items):
            async for item in items:
                if is_wanted(item.record):
                    (say_json if json else _say_record)(item.record)
                    if (printed := printed + 1) == limit:
                        return

    run(store, work)


def _say_record(record: SafeRecord) -> None:
    when = moment(record.at, local=True)
    notes = [
        record.command,
        record.retry and "(a retry)",
        record.error and f"refused: {record.error}",
    ]
    heading = f"{record.stream}@{record.version}"
    say(
        [
            Span(f"{when}  ", "dim"),
            Span(heading, "bold"),
            "  ",
            " ".join([record.actor, *(n for n in notes if n)]),
        ]
    )
    for event in record.events[:EVENTS_SHOWN]:
        say(f"    {spell_out(event)}")
    if (more := len(record.events) - EVENTS_SHOWN) > 0:
        say([Span(f"    ... and {more:,} more, which --json shows", "dim")])
