from collections.abc import Mapping
from functools import partial
from typing import Any

from runebus_contracts import social as messages
from runebus_contracts.errors import Refusal
from runebus_contracts.messages import Event
from runebus_contracts.players import owner_of
from runebus_contracts.social import SocialCode
from runebus_domain.kernel import AnyGame, Context, OwnedDecider, acting_operator
from runebus_domain.social import friendships, invitations
from runebus_domain.social.state import Contacts, evolve


def decide(
    games: Mapping[str, AnyGame], contacts: Contacts, command: Any, context: Context
) -> list[Event] | Refusal:
    if contacts.is_erased:
        return Refusal(SocialCode.ERASED, "this account is erased")
    if getattr(command, "player", None) == owner_of(context.stream):
        return Refusal(SocialCode.YOURSELF, "that player is you")
    match command:
        case messages.ChallengeFriend() | messages.InviteToParty():
            return invitations.send(games, contacts, command, context)
        case messages.HearInvitation():
            return invitations.hear(contacts, command)
        case messages.DeclineInvitation():
            return invitations.decline(contacts, command)
        case messages.HearInvitationEnd():
            return invitations.hear_end(contacts, command)
        case messages.EndInvitations():
            return invitations.end_all(contacts, command)
        case messages.SilencePlayer() | messages.LiftSilence():
            return _sanction(contacts, command, context)
        case messages.EraseContacts():
            return friendships.erase(contacts)
    return _about_a_player(contacts, command, context)


def _about_a_player(contacts: Contacts, command: Any, context: Context) -> list[Event] | Refusal:
    match command:
        case messages.AddFriend(player):
            return friendships.add(contacts, player, context)
        case messages.RemoveFriend(player):
            return friendships.end(contacts, player) or friendships.NOT_FRIENDS
        case messages.HearRequest():
            return friendships.hear_request(contacts, command)
        case messages.HearEnd():
            return friendships.hear_end(contacts, command)
        case messages.BlockPlayer(player):
            return friendships.block(contacts, player)
        case messages.MutePlayer(player):
            return friendships.mute(contacts, player)
        case messages.UnblockPlayer(player) if player in contacts.blocked:
            return [messages.PlayerUnblocked(player)]
        case messages.UnmutePlayer(player) if player in contacts.muted:
            return [messages.PlayerUnmuted(player)]
    done = "blocked" if isinstance(command, messages.UnblockPlayer) else "muted"
    return Refusal(SocialCode.NO_CHANGE, f"you haven't {done} that player")


def _sanction(
    contacts: Contacts, command: messages.SilencePlayer | messages.LiftSilence, context: Context
) -> list[Event] | Refusal:
    if isinstance(by := acting_operator(command.by, context), Refusal):
        return by
    present = contacts.silence_at(context.at)
    if isinstance(command, messages.LiftSilence):
        if present is None:
            return Refusal(SocialCode.NO_CHANGE, "the player isn't silenced")
        return [messages.SilenceLifted(by, command.reason)]
    until = context.at + command.seconds * 1000
    if command.report is not None and present is not None:
        until = max(until, present.until)
    return [messages.PlayerSilenced(until, by, command.reason, command.report)]


def contacts_decider(games: Mapping[str, AnyGame]) -> OwnedDecider[Contacts]:
    return OwnedDecider(
        kind=messages.KIND,
        initial=Contacts(),
        commands=messages.COMMANDS,
        events=messages.EVENTS,
        decide=partial(decide, games),
        evolve=evolve,
        may_rest=lambda contacts: True,
    )


# For readers: folding needs no game.
CONTACTS = contacts_decider({})
