"""Requests, removal and blocking.

Each side tells the other of every request that it makes or gives up, and names the request that it means.
News of an older request then changes nothing, so both sides come to agree however their commands cross.
"""

from runebus_contracts import social as messages
from runebus_contracts.errors import Refusal
from runebus_contracts.messages import Event
from runebus_contracts.social import SocialCode
from runebus_domain.kernel import Context
from runebus_domain.social.state import Contacts, asked_today

OLD_NEWS = Refusal(SocialCode.NO_CHANGE, "that is no longer news")
NOT_FRIENDS = Refusal(SocialCode.NOT_FRIENDS, "that player isn't your friend")


def why_not_ask(contacts: Contacts, now: int) -> Refusal | None:
    if asked_today(contacts, now) < messages.MAX_ASKED_A_DAY:
        return None
    cause = f"you may send {messages.MAX_ASKED_A_DAY} requests, challenges and invitations a day"
    return Refusal(SocialCode.TOO_MANY_REQUESTS, cause)


def add(contacts: Contacts, player: str, context: Context) -> list[Event] | Refusal:
    link, own = contacts.link(player), context.version + 1
    if player in contacts.blocked:
        return Refusal(SocialCode.BLOCKED_BY_YOU, "you have blocked that player; unblock them first")
    if link.own is not None:
        cause = "you are friends already" if link.is_friend else "you have asked that player already"
        return Refusal(SocialCode.ALREADY_ASKED, cause)
    if len(contacts.links) - len(contacts.requests_received) >= messages.MAX_FRIENDS:
        cause = f"you may have {messages.MAX_FRIENDS} friends and unanswered requests; remove one first"
        return Refusal(SocialCode.TOO_MANY_FRIENDS, cause)
    if link.theirs is not None:
        return [messages.FriendAdded(player, own, link.theirs, "you")]
    return why_not_ask(contacts, context.at) or [messages.FriendRequestSent(player, own, context.at)]


def end(contacts: Contacts, player: str) -> list[Event]:
    if (link := contacts.links.get(player)) is None:
        return []
    if link.own is not None and link.theirs is not None:
        return [messages.FriendRemoved(player, link.own, link.theirs)]
    return [messages.FriendRequestEnded(player, link.own, link.theirs)]


def block(contacts: Contacts, player: str) -> list[Event] | Refusal:
    if player in contacts.blocked:
        return Refusal(SocialCode.NO_CHANGE, "you have blocked that player already")
    if len(contacts.blocked) >= messages.MAX_BLOCKED:
        cause = f"you may block {messages.MAX_BLOCKED} players; unblock one first"
        return Refusal(SocialCode.LIST_FULL, cause)
    challenge = contacts.invitation(player, "match", sent=True)
    return [*end(contacts, player), messages.PlayerBlocked(player, challenge.code if challenge else None)]


def mute(contacts: Contacts, player: str) -> list[Event] | Refusal:
    if player in contacts.muted:
        return Refusal(SocialCode.NO_CHANGE, "you have muted that player already")
    if len(contacts.muted) >= messages.MAX_MUTED:
        return Refusal(SocialCode.LIST_FULL, f"you may mute {messages.MAX_MUTED} players; unmute one first")
    return [messages.PlayerMuted(player)]


def hear_request(contacts: Contacts, heard: messages.HearRequest) -> list[Event] | Refusal:
    """A blocked player's request gets no answer, as that of anybody who is ignored."""
    player, link = heard.player, contacts.link(heard.player)
    if player in contacts.blocked:
        return Refusal(SocialCode.BLOCKED_BY_YOU, "the sender is blocked")
    if link.theirs == heard.theirs or heard.answers not in (None, link.own):
        return OLD_NEWS
    if link.own is not None:
        return [messages.FriendAdded(player, link.own, heard.theirs, "them" if heard.answers else "both")]
    waiting = contacts.requests_received
    oldest = end(contacts, waiting[0]) if len(waiting) >= messages.MAX_REQUESTS_RECEIVED else []
    return [*oldest, messages.FriendRequestReceived(player, heard.theirs)]


def hear_end(contacts: Contacts, heard: messages.HearEnd) -> list[Event] | Refusal:
    link = contacts.link(heard.player)
    pairs = ((link.own, heard.own), (link.theirs, heard.theirs))
    is_meant = any(standing is not None and standing == ended for standing, ended in pairs)
    return end(contacts, heard.player) if is_meant else OLD_NEWS


def erase(contacts: Contacts) -> list[Event]:
    return [
        *(event for player in contacts.links for event in end(contacts, player)),
        messages.ContactsErased(),
    ]
