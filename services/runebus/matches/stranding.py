"""Refuses a start that would leave live matches with no rules to go on under."""

from collections import defaultdict
from collections.abc import Mapping

import structlog
from redis.asyncio import Redis

from runebus.errors import RunebusError
from runebus.matches.finding import MatchFinder
from runebus_domain.kernel.game import AnyGame
from runebus_domain.kernel.versions import why_stranded

VARIABLE = "RUNEBUS_LEAVE_STRANDED"
MOST_NAMED = 10

log = structlog.get_logger()


async def refuse_to_strand(redis: Redis, games: Mapping[str, AnyGame], *, leave: bool = False) -> None:
    """Raises unless `games` may play on every live match. With `leave`, it only warns."""
    stranded: dict[tuple[str, int], list[str]] = defaultdict(list)
    for stream, game, rules in await MatchFinder(redis).unfinished():
        if why_stranded(games, game, rules):
            stranded[game, rules].append(stream)
    if stranded and not leave:
        groups = (_explained(games, *key, sorted(streams)) for key, streams in sorted(stranded.items()))
        last = f"To start anyway and leave them waiting, set {VARIABLE}=1, or give a server --leave-stranded."
        raise RunebusError("\n".join(["this start would strand live matches.", *groups, last]))
    for (game, rules), streams in stranded.items():
        log.warning("live matches are left stranded", game=game, rules=rules, matches=len(streams))


def _explained(games: Mapping[str, AnyGame], name: str, rules: int, streams: list[str]) -> str:
    end = "let them finish under the release that has their rules"
    abort = "end each with `runebus abort MATCH --why TEXT`"
    if name not in games:
        cause = "the game isn't installed, or --games leaves it out"
        ways = [f"install {name}, and name it in any --games", f"with it installed, {abort}"]
    elif rules > games[name].rules:
        cause = f"rules {games[name].rules} are installed, which are older"
        ways = [f"to go back, release the old rules as rules {rules + 1}, with rules {rules} in `earlier`"]
    else:
        cause = f"rules {games[name].rules} are installed"
        ways = [
            f"keep the game as it was under rules {rules} in its `earlier`, so that they end as they began",
            f"add {rules} to its `takes_over_rules`, if the new rules may decide the rest of them",
            abort,
        ]
    named = ", ".join(streams[:MOST_NAMED])
    if len(streams) > MOST_NAMED:
        named += f" and {len(streams) - MOST_NAMED:,} more (`runebus matches --game {name} --status running`)"
    heading = f"{len(streams):,} began under rules {rules} of {name}, and {cause}: {named}. You can:"
    return "\n".join([heading, *(f"  - {way}" for way in (*ways, end))])
