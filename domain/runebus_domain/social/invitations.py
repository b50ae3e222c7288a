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
        for sent in (True, False)
        for invitation in contacts.invitations(sent=sent)
        if (invitation.player, invitation.code) == (heard.player, heard.code)
    ]
    return ended or OLD_NEWS


def end_all(contacts: Contacts, command: messages.EndInvitations) -> list[Event] | Refusal:
    ended = [
        _ended(invitation, sent=command.sent, declined=False, heard=False)
        for invitation in contacts.invitations(sent=command.sent)
        if invitation.code == command.code
    ]
    return ended or OLD_NEWS


def _ended(invitation: FriendInvitation, *, sent: bool, declined: bool, heard: bool) -> Event:
    return messages.FriendInvitationEnded(
        invitation.player, invitation.code, invitation.to, sent, declined, heard
    )
