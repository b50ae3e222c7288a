"""A player's side of each friendship, and whom they keep out."""

from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import replace

from runebus_contracts import social as messages
from runebus_contracts.messages import Event
from runebus_contracts.social import FriendInvitation, InvitedTo, Silence

DAY_MS = 24 * 60 * 60 * 1000


class Link(Struct, frozen=True):
    """The requests that stand between this player and another."""

    own: int | None = None
    theirs: int | None = None

    @property
    def is_friend(self) -> bool:
        return self.own is not None and self.theirs is not None


class Contacts(Struct, frozen=True):
    """`asked` counts the requests, challenges and invitations of the UTC day `asked_day`."""

    links: Mapping[str, Link] = {}
    blocked: tuple[str, ...] = ()
    muted: tuple[str, ...] = ()
    sent: tuple[FriendInvitation, ...] = ()
    received: tuple[FriendInvitation, ...] = ()
    silence: Silence | None = None
    asked_day: int = 0
    asked: int = 0
    is_erased: bool = False

    def link(self, player: str) -> Link:
        return self.links.get(player) or Link()

    @property
    def friends(self) -> tuple[str, ...]:
        return tuple(player for player, link in self.links.items() if link.is_friend)

    @property
    def requests_sent(self) -> tuple[str, ...]:
        return tuple(player for player, link in self.links.items() if link.theirs is None)

    @property
    def requests_received(self) -> tuple[str, ...]:
        return tuple(player for player, link in self.links.items() if link.own is None)

    @property
    def unheard(self) -> frozenset[str]:
        """Those whose messages are hidden."""
        return frozenset((*self.blocked, *self.muted))

    def invitations(self, *, sent: bool) -> tuple[FriendInvitation, ...]:
        return self.sent if sent else self.received

    def invitation(self, player: str, to: InvitedTo, *, sent: bool) -> FriendInvitation | None:
        found = (each for each in self.invitations(sent=sent) if (each.player, each.to) == (player, to))
        return next(found, None)

    def silence_at(self, now: int) -> Silence | None:
        return self.silence if self.silence and self.silence.until > now else None


def evolve(contacts: Contacts, event: Event) -> Contacts:
    match event:
        case messages.FriendRequestSent(player, own, at):
            return _linked(_counted(contacts, at), player, Link(own=own))
        case messages.FriendRequestReceived(player, theirs):
            return _linked(contacts, player, Link(theirs=theirs))
        case messages.FriendAdded(player, own, theirs):
            return _linked(contacts, player, Link(own, theirs))
        case messages.FriendRequestEnded(player) | messages.FriendRemoved(player):
            return _unlinked(contacts, player)
        case messages.PlayerBlocked(player):
            return replace(contacts, blocked=(*contacts.blocked, player))
        case messages.PlayerUnblocked(player):
            return replace(contacts, blocked=tuple(each for each in contacts.blocked if each != player))
        case messages.PlayerMuted(player):
            return replace(contacts, muted=(*contacts.muted, player))
        case messages.PlayerUnmuted(player):
            return replace(contacts, muted=tuple(each for each in contacts.muted if each != player))
        case messages.PlayerSilenced():
            return replace(contacts, silence=Silence(event.until, event.reason))
        case messages.SilenceLifted():
            return replace(contacts, silence=None)
        case messages.ContactsErased():
            return Contacts(is_erased=True)
    return _with_invitations(contacts, event)


def _with_invitations(contacts: Contacts, event: Event) -> Contacts:
    if isinstance(event, messages.FriendInvitationEnded):
        return _holding(contacts, _others(contacts, event.player, event.to, event.sent), event.sent)
    is_sent = isinstance(event, messages.ChallengeSent | messages.PartyInvitationSent)
    new = invitation_in(event)
    if is_sent:
        contacts = _counted(contacts, new.until - messages.INVITATION_SECONDS * 1000)
    return _holding(contacts, (*_others(contacts, new.player, new.to, is_sent), new), is_sent)


def invitation_in(event: Event) -> FriendInvitation:
    if isinstance(event, messages.ChallengeSent | messages.ChallengeReceived):
        return FriendInvitation(event.player, event.code, event.game, event.until)
    assert isinstance(event, messages.PartyInvitationSent | messages.PartyInvitationReceived)
    return FriendInvitation(event.player, event.code, None, event.until)


def _others(contacts: Contacts, player: str, to: InvitedTo, sent: bool) -> tuple[FriendInvitation, ...]:
    return tuple(each for each in contacts.invitations(sent=sent) if (each.player, each.to) != (player, to))


def _holding(contacts: Contacts, invitations: tuple[FriendInvitation, ...], sent: bool) -> Contacts:
    return replace(contacts, sent=invitations) if sent else replace(contacts, received=invitations)


def _linked(contacts: Contacts, player: str, link: Link) -> Contacts:
    others = {other: each for other, each in contacts.links.items() if other != player}
    return replace(contacts, links={**others, player: link})


def _unlinked(contacts: Contacts, player: str) -> Contacts:
    return replace(
        contacts,
        links={other: each for other, each in contacts.links.items() if other != player},
        sent=tuple(each for each in contacts.sent if each.player != player),
        received=tuple(each for each in contacts.received if each.player != player),
    )


def asked_today(contacts: Contacts, now: int) -> int:
    return contacts.asked if now // DAY_MS <= contacts.asked_day else 0


def _counted(contacts: Contacts, at: int) -> Contacts:
    return replace(contacts, asked_day=at // DAY_MS, asked=asked_today(contacts, at) + 1)
