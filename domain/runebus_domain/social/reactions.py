"""What one player's stream tells another's, and what follows from a report or an erasure."""

from collections.abc import Iterator

from runebus_contracts import social as messages
from runebus_contracts.accounts import Announcement
from runebus_contracts.messages import Command, Event
from runebus_contracts.players import owner_of, stream_of
from runebus_contracts.record import Record
from runebus_contracts.social_chat import ReportResolved
from runebus_domain.kernel import SendCommand, events_in
from runebus_domain.social.state import invitation_in

NEWS = (
    messages.FriendRequestSent,
    messages.FriendAdded,
    messages.FriendRequestEnded,
    messages.FriendRemoved,
    messages.ChallengeSent,
    messages.PartyInvitationSent,
    messages.FriendInvitationEnded,
)


def tell_the_other(record: Record) -> Iterator[SendCommand]:
    for event in events_in(record, *NEWS):
        yield from news_of(owner_of(record.stream), event)


def news_of(sender: str, event: Event) -> Iterator[SendCommand]:
    match event:
        case messages.FriendRequestSent(player, own):
            yield _to(player, messages.HearRequest(sender, own))
        # Where requests cross, the other may have ignored this one while they blocked its sender.
        case messages.FriendAdded(player, own, theirs, "you" | "both"):
            yield _to(player, messages.HearRequest(sender, own, answers=theirs))
        case messages.FriendRequestEnded() | messages.FriendRemoved():
            yield _to(event.player, messages.HearEnd(sender, own=event.theirs, theirs=event.own))
        case messages.ChallengeSent() | messages.PartyInvitationSent():
            sent = invitation_in(event)
            yield _to(sent.player, messages.HearInvitation(sender, sent.code, sent.game, sent.until))
        case messages.FriendInvitationEnded() if not event.heard:
            yield _to(event.player, messages.HearInvitationEnd(sender, event.code, event.declined))


def silence_author(record: Record) -> Iterator[SendCommand]:
    for resolved in events_in(record, ReportResolved):
        if seconds := resolved.silence_seconds:
            yield _to(
                resolved.player, messages.SilencePlayer(seconds, resolved.reason, resolved.by, record.stream)
            )


def from_accounts(heard: Announcement) -> Iterator[SendCommand]:
    if heard.change == "erased":
        yield _to(heard.actor, messages.EraseContacts())


def _to(player: str, command: Command) -> SendCommand:
    return SendCommand(stream_of(player, messages.KIND), command)
