from typing import Annotated

from cyclopts import Parameter, validators

from clans.standings import read_standings
from runebus.extension.cli import DEFAULT_STORE, Json, StoreFlags, run, say, say_json, say_table

Limit = Annotated[int, Parameter(help="How many to list.", validator=validators.Number(gte=1, lte=1_000))]


def clans(*, limit: Limit = 20, json: Json = False, store: StoreFlags = DEFAULT_STORE) -> None:
    """List the clans, those with the most wins first."""
    standings = run(store, lambda context: read_standings(context.store, 0, limit))
    if json:
        say_json(standings)
    elif standings:
        rows = [[each.name, str(each.members), f"{each.wins:,}", each.clan] for each in standings]
        say_table(["Clan", "Members", "Wins", "Id"], rows)
    else:
        say("There are no clans yet.")
