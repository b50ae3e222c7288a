"""What the ends of seasons do to a profile. It applies them itself, when its trophies next matter."""

from collections.abc import Callable, Iterator, Mapping
from functools import reduce
from typing import Any

from msgspec.structs import replace

from runebus_contracts import matchmaking as messages
from runebus_contracts.errors import Refusal
from runebus_contracts.leaderboards_schedule import Seasons, current_seasons
from runebus_contracts.match import NO_RESULT
from runebus_contracts.messages import Event
from runebus_domain.kernel import Context, Sources
from runebus_domain.matchmaking.profile.state import Profile, evolve
from runebus_domain.matchmaking.standing import checkpoint_at
from runebus_domain.matchmaking.terms import Games, arenas_of

_Result = messages.ResultRecorded | messages.ResultVoided


def as_of(profile: Profile, games: Games, sources: Sources, now: int) -> Profile:
    """For readers: with the resets that are due."""
    return reduce(evolve, _resets(profile, current_seasons(sources), games, sources, now), profile)


def decide_in_season(
    games: Games,
    has_seasons: bool,
    decide: Callable[[Profile, Any, Context], list[Event] | Refusal],
    profile: Profile,
    command: Any,
    context: Context,
) -> list[Event] | Refusal:
    """`decide`, after any reset that is due on the ladder that the command is about."""
    # An audit may run with other services than the decision did.
    is_asked = any(map(_tells_of_seasons, context.stored)) if context.stored else has_seasons
    game = _ladder_of(profile, command) if is_asked else None
    if game is None or (seasons := current_seasons(context.sources).get(game)) is None:
        return decide(profile, command, context)
    resets = list(_resets(profile, {game: seasons}, games, context.sources, context.at))
    profile = reduce(evolve, resets, profile)
    events = decide(profile, command, context)
    if isinstance(events, Refusal):
        return events
    if isinstance(command, messages.JoinQueue):
        # Clients take a ticket from the first event.
        return [*events, *resets]
    if (period := seasons.period_at(context.at)) is None:
        return events
    mark = messages.InSeason(period.starts, context.at)
    return [*resets, *(replace(each, season=mark) if _counts(profile, each) else each for each in events)]


def _counts(profile: Profile, event: Event) -> bool:
    """A void puts nobody on a season's board who hasn't played in that season."""
    if isinstance(event, messages.ResultVoided):
        return profile.standing(event.game).has_played_season
    return isinstance(event, messages.ResultRecorded) and event.outcome not in NO_RESULT


def _tells_of_seasons(event: Event) -> bool:
    return isinstance(event, messages.TrophiesReset) or (isinstance(event, _Result) and bool(event.season))


def _ladder_of(profile: Profile, command: Any) -> str | None:
    match command:
        case messages.JoinQueue(mode="ladder") | messages.VoidResult(mode="ladder"):
            return command.game
        case messages.RecordResult() if seating := profile.playing.get(command.match):
            return seating.terms.game if seating.terms.mode == "ladder" else None
    return None


def _resets(
    profile: Profile, seasons: Mapping[str, Seasons], games: Games, sources: Sources, at: int
) -> Iterator[Event]:
    for game, schedule in seasons.items():
        standing = profile.standing(game)
        if standing.on_ladder and (ends := schedule.ends_between(standing.since, at)):
            trophies = schedule.reset.after(standing.trophies, ends)
            reached = checkpoint_at(arenas_of(games.get(game), sources), trophies)
            checkpoint = standing.checkpoint if standing.checkpoint <= trophies else reached
            yield messages.TrophiesReset(game, ends, trophies - standing.trophies, trophies, checkpoint, at)
