"""Keeps the games that a deployment hides out of players' requests, and out of their profiles."""

from collections.abc import Callable, Collection
from typing import Any, TypeVar

from msgspec.structs import replace

from runebus.extension import Sources
from runebus_contracts import matchmaking
from runebus_contracts.messages import Command, PlayerCommand
from runebus_domain.matchmaking import Profile, ProfileView, PublicProfile

V = TypeVar("V", bound=PublicProfile)


def _named(profile: Profile, command: Any, sources: Sources) -> str | None:
    game: str | None = command.game
    return game


def _played_again(profile: Profile, command: matchmaking.Rematch, sources: Sources) -> str | None:
    last = profile.recent.get(command.match or next(reversed(list(profile.recent)), ""))
    return None if last is None else last.terms.game


def _waited_for(profile: Profile, command: Command, sources: Sources) -> str | None:
    terms = None if profile.open is None else profile.open.ticket.terms
    return None if terms is None else terms.game


# An invitation lasts only while its host keeps their ticket, so accepting one needs no check.
NEEDS_GAME: dict[type[Command], Callable[[Any, Any, Sources], str | None]] = {
    **{
        command: _named
        for command in matchmaking.COMMANDS
        if issubclass(command, PlayerCommand) and "game" in command.__struct_fields__
    },
    matchmaking.Rematch: _played_again,
    matchmaking.KeepTicket: _waited_for,
}


def without_games(view: V, hidden: Collection[str]) -> V:
    if not hidden:
        return view
    kept: dict[str, Any] = {
        "standings": {game: each for game, each in view.standings.items() if game not in hidden},
        "achievements": tuple(each for each in view.achievements if each.game not in hidden),
    }
    if isinstance(view, ProfileView):
        kept["playing"] = tuple(each for each in view.playing if each.terms.game not in hidden)
        kept["recent"] = tuple(each for each in view.recent if each.terms.game not in hidden)
    return replace(view, **kept)
