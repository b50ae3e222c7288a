"""The tables that every deployment has, as SQL over the stored rows.

docs/analysts/analytics.md explains each column.
"""

from runebus.extension.tables import View
from runebus.host.core_rows import LEFT_TRAIT, TEAM_TRAIT, EndRow, SeatRow, StartRow
from runebus_contracts.match import NO_CONTEST

# The columns that a service may fill in. `CORE_VIEWS` has their values for when none does.
OPEN_COLUMNS = {"matches": ("voided",), "seats": ("payout", "loot", "stake", "correction")}
OWN_COLUMNS = {
    "matches": {*StartRow.__struct_fields__, *EndRow.__struct_fields__, "finished", "seconds"},
    "seats": {*SeatRow.__struct_fields__, "team", "has_left"}.difference(OPEN_COLUMNS["seats"]),
}
_SEAT_COLUMNS = f"('{TEAM_TRAIT}', '{LEFT_TRAIT}')"


def stored_view(name: str, holds: str) -> View:
    return View(name, holds, f'FROM stored."{name}"')


CORE_VIEWS = [
    stored_view("records", "each command that reached the bus, accepted or not"),
    stored_view("events", "each event, as a spectator could see it at the time"),
    View(
        "matches",
        "each match, running or finished",
        """SELECT starts.*, ends.match IS NOT NULL AS finished, ends.* EXCLUDE (match),
                  epoch(finished_at - started_at) AS seconds, false AS voided
           FROM stored.starts LEFT JOIN stored.ends USING (match)""",
    ),
    View(
        "seats",
        "each seat of a finished match",
        f"""SELECT seats.* REPLACE (
                       drew AND match NOT IN (SELECT match FROM stored.ends WHERE reason = '{NO_CONTEST}')
                           AS drew,
                       NULL::BIGINT AS payout, NULL::BIGINT AS loot),
                   NULL::BIGINT AS stake, NULL::BIGINT AS correction,
                   team, coalesce(has_left, false) AS has_left
            FROM stored.seats LEFT JOIN (
                SELECT match, seat, max(TRY_CAST(name AS BIGINT)) FILTER (trait = '{TEAM_TRAIT}') AS team,
                       bool_or(trait = '{LEFT_TRAIT}') AS has_left
                FROM stored.traits WHERE trait IN {_SEAT_COLUMNS}
                GROUP BY match, seat) USING (match, seat)""",
    ),
    View(
        "traits",
        "each faction, unit, card, deck or other trait of such a seat",
        f"FROM stored.traits WHERE trait NOT IN {_SEAT_COLUMNS}",
    ),
    View(
        "moves",
        "each move that stands in a finished match",
        "SELECT * EXCLUDE (undone) FROM stored.moves WHERE NOT undone",
    ),
    View(
        "undone_moves",
        "each move of a finished match that was taken back for good",
        "SELECT * EXCLUDE (undone) FROM stored.moves WHERE undone",
    ),
    stored_view("played_events", "each event that stands in a finished match, in full"),
    View(
        "activity",
        "each player, day and stream with an accepted command",
        """SELECT actor AS player, time::DATE AS day, kind, game, stream, count(*) AS commands
           FROM stored.records
           WHERE error IS NULL AND NOT retry AND NOT regexp_matches(actor, '^(bot|operator|service)\\.')
           GROUP BY ALL""",
    ),
]
