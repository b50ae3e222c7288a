"""Challenges and invitations to a party. Each hands a friend a code that matchmaking has made."""

from collections.abc import Mapping

from runebus_contracts import social as messages
from runebus_contracts.errors import Refusal
from runebus_contracts.messages import Event
from runebus_contracts.social import FriendInvitation, SocialCode
from runebus_domain.kernel import AnyGame, Context, unknown_game
from runebus_domain.social.friendships import NOT_FRIENDS, OLD_NEWS, why_not_ask
from runebus_domain.social.state import Contacts


def send(
    games: Mapping[str, AnyGame],
    contacts: Contacts,
    command: messages.ChallengeFriend | messages.InviteToParty,
    context: Context,
) -> list[Event] | Refusal:
    if not contacts.link(command.player).is_friend:
        return NOT_FRIENDS
    if refusal := why_not_ask(contacts, context.at):
        return refusal
    until = context.at + messages.INVITATION_SECONDS * 1000
    if isinstance(command, messages.InviteToParty):
        return [messages.PartyInvitationSent(command.player, command.code, until)]
    # An audit may run without the game.
    if command.game not in games and not context.stored:
        return unknown_game(command.game, games)
    return [messages.ChallengeSent(command.player, command.code, command.game, until)]


def hear(contacts: Contacts, heard: messages.HearInvitation) -> list[Event] | Refusal:
    if not contacts.link(heard.player).is_friend:
        return NOT_FRIENDS
    if heard.game is None:
        return [messages.PartyInvitationReceived(heard.player, heard.code, heard.until)]
    return [messages.ChallengeReceived(heard.player, heard.code, heard.game, heard.until)]


def decline(contacts: Contacts, command: messages.DeclineInvitation) -> list[Event] | Refusal:
    if (invitation := contacts.invitation(command.player, command.to, sent=False)) is None:
        return Refusal(SocialCode.NO_CHANGE, "that invitation is over")
    return [_ended(invitation, sent=False, declined=True, heard=False)]


def hear_end(contacts: Contacts, heard: messages.HearInvitationEnd) -> list[Event] | Refusal:
    ended = [
        _ended(invitation, sent=sent, declined=heard.declined, heard=True)
        for invitation, sent in with_code(contacts, heard.code)
        if invitation.player == heard.player
    ]
    return ended or OLD_NEWS


def end_all(contacts: Contacts, code: str) -> list[Event] | Refusal:
    ended = [_ended(each, sent=sent, declined=False, heard=False) for each, sent in with_code(contacts, code)]
    return ended or OLD_NEWS


def with_code(contacts: Contacts, code: str) -> list[tuple[FriendInvitation, bool]]:
    """Each with whether this player sent it."""
    return [
        (each, sent)
        for sent in (True, False)
        for each in contacts.invitations(sent=sent)
        if each.code == code
    ]


def _ended(invitation: FriendInvitation, *, sent: bool, declined: bool, heard: bool) -> Event:
    return messages.FriendInvitationEnded(
        invitation.player, invitation.code, invitation.to, sent, declined, heard
    )
