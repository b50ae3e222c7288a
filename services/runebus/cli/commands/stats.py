from datetime import datetime

from runebus.analytics.stats import Filters, read_stats
from runebus.analytics.tables.editions import Tables
from runebus.cli.flags.games import note_unknown_game
from runebus.cli.flags.query import DEFAULT_QUERYING, QueryFlags, on_tables
from runebus.cli.flags.store import DEFAULT_STORE, StoreFlags
from runebus.cli.output.printing import say_json
from runebus.cli.output.stats_report import say_stats
from runebus.cli.output.times import milliseconds

GROUP = "Analyse"


def stats(
    *,
    game: str | None = None,
    mode: str | None = None,
    since: datetime | None = None,
    bots: bool = False,
    forks: bool = False,
    top: int = 20,
    json: bool = False,
    querying: QueryFlags = DEFAULT_QUERYING,
    store: StoreFlags = DEFAULT_STORE,
) -> None:
    """Report win rates, match length, undo use, players, and each service's own figures.

    Parameters
    ----------
    game
        Only this game's figures.
    mode
        Only figures of this mode, as in the `mode` of the table `matches`.
    since
        Only from this local time on, as in 2026-12-24 or 2026-12-24T18:00.
    bots
        Count matches in which a bot had a seat.
    forks
        Count forks.
    top
        The most units, cards or other names to list for each trait. The most played are kept.
    json
        Print one object.
    """
    note_unknown_game(game)
    filters = Filters(game=game, mode=mode, since=milliseconds(since), bots=bots, forks=forks, top=top)
    limits = querying.limits()

    async def work(tables: Tables) -> None:
        figures = await read_stats(tables, filters, limits)
        if json:
            say_json(figures)
        else:
            say_stats(figures, tables.catalog.sections)

    on_tables(store, querying, work)
