"""The tables that every deployment has, as SQL over the stored rows.

docs/analysts/analytics.md explains each column.
"""

from runebus.extension.tables import View
from runebus.host.core_rows import LEFT_TRAIT, TEAM_TRAIT, EndRow, SeatRow, StartRow
from runebus_contracts.match import ABORTED, NO_CONTEST

# The columns that a service may fill in. `CORE_VIEWS` has their values for when none does.
OPEN_COLUMNS = {"matches": ("voided",), "seats": ("payout", "loot", "stake", "correction")}
OWN_COLUMNS = {
    "matches": {*StartRow.__struct_fields__, *EndRow.__struct_fields__, "finished", "seconds"},
    "seats": {*SeatRow.__struct_fields__, "team", "has_left"}.difference(OPEN_COLUMNS["seats"]),
}
_SEAT_COLUMNS = f"('{TEAM_TRAIT}', '{LEFT_TRAIT}')"
_NOT_PLAYERS = r"'^(bot|operator|service)\.'"


def first_visits(wanted: str = "true") -> str:
    """Each player's way to a finished match, among the `wanted` matches. No step is later than the next."""
    return f"""
        WITH seated AS (
            SELECT match, started_at, {wanted} AS is_wanted, unnest(actors) AS player
            FROM stored.starts WHERE origin IS NULL),
        stayed AS (
            SELECT match, actor AS player, finished_at FROM seats JOIN stored.ends USING (match)
            WHERE NOT has_left AND reason NOT IN ('{ABORTED}', '{NO_CONTEST}')),
        steps AS (
            SELECT player, time AS arrived FROM stored.arrivals
            UNION ALL BY NAME
            SELECT actor AS player, time AS acted FROM stored.records WHERE error IS NULL AND NOT retry
            UNION ALL BY NAME
            SELECT player, started_at AS acted, started_at, finished_at, is_wanted
            FROM seated LEFT JOIN stayed USING (match, player))
        SELECT player, min(least(arrived, acted)) AS first_visit, min(acted) AS first_action,
               min(started_at) FILTER (is_wanted) AS first_match,
               min(finished_at) FILTER (is_wanted) AS first_finish, count(arrived) > 0 AS has_arrival
        FROM steps WHERE NOT regexp_matches(player, {_NOT_PLAYERS}) GROUP BY player"""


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
        f"""SELECT actor AS player, time::DATE AS day, kind, game, stream, count(*) AS commands
           FROM stored.records
           WHERE error IS NULL AND NOT retry AND NOT regexp_matches(actor, {_NOT_PLAYERS})
           GROUP BY ALL""",
    ),
    View("first_visits", "each player, with their first visit, action, match and finish", first_visits()),
    View(
        "funnel",
        "each day with first visits, and how far those visitors have come since",
        """SELECT first_visit::DATE AS day, count(*) AS visited, count(first_action) AS acted,
                  count(first_match) AS started, count(first_finish) AS finished
           FROM first_visits GROUP BY day""",
    ),
    View(
        "retention",
        "each cohort of players who were first active on one day, and each day on which some of them were",
        """SELECT cohort, day - cohort AS days, max(count(*)) OVER (PARTITION BY cohort) AS players,
                  count(*) AS returned
           FROM (SELECT day, min(day) OVER (PARTITION BY player) AS cohort FROM activity
                 WHERE stream NOT IN (SELECT match FROM stored.starts WHERE origin IS NOT NULL)
                 GROUP BY player, day)
           GROUP BY cohort, day""",
    ),
]
