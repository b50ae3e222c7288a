"""Keeps the games that a deployment hides out of players' requests, and out of their profiles."""

from collections.abc import Callable, Collection
from typing import Any, TypeVar

from msgspec.structs import replace

from runebus.extension import Sources
from runebus_contracts import matchmaking
from runebus_contracts.messages import Command, PlayerCommand
from runebus_domain.matchmaking import Profile, ProfileView, PublicProfile
from runebus_domain.matchmaking.profile.codes import read_code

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


def _hosted(profile: Profile, command: matchmaking.AcceptInvitation, sources: Sources) -> str | None:
    """No match starts without its host's ticket, so a guest needs no check."""
    own = profile.invitation
    if own is None or own.ticket.terms is None or read_code(command.code, "an invitation") != own.code:
        return None
    return own.ticket.terms.game


NEEDS_GAME: dict[type[Command], Callable[[Any, Any, Sources], str | None]] = {
    **{
        command: _named
        for command in matchmaking.COMMANDS
        if issubclass(command, PlayerCommand) and "game" in command.__struct_fields__
    },
    matchmaking.AcceptInvitation: _hosted,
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
        if view.invitation and view.invitation.terms.game in hidden:
            kept["invitation"] = None
    return replace(view, **kept)
