"""An inbox's state, its decisions and its view."""

from collections.abc import Collection, Iterable

from msgspec import Struct
from msgspec.structs import asdict, replace

from runebus_contracts import notifications as messages
from runebus_contracts.errors import Refusal
from runebus_contracts.messages import Command, Event
from runebus_contracts.notifications import InboxCode, InboxView, Notification, NotificationAdded
from runebus_contracts.players import owner_of
from runebus_domain.kernel import Context, OwnedDecider

KEEP_MS = messages.KEEP_SECONDS * 1000
# Another partition's clock can be ahead of this one's, and the audit finds a cause by its exact time.
MOST_AHEAD_MS = 60_000

_NO_CHANGE = Refusal(InboxCode.NO_CHANGE, "that changes nothing in the inbox")


class Entry(Struct, frozen=True):
    added: NotificationAdded
    is_read: bool = False
    has_ended: bool = False

    def is_over(self, now: int) -> bool:
        return self.has_ended or (self.added.until is not None and self.added.until <= now)

    def is_unread(self, now: int) -> bool:
        return not (self.is_read or self.is_over(now))

    def is_shown(self, now: int) -> bool:
        return now < self.added.at + KEEP_MS and not (self.added.passing and self.is_over(now))


class Inbox(Struct, frozen=True):
    """`entries` has the oldest first."""

    entries: tuple[Entry, ...] = ()
    blocked: tuple[str, ...] = ()
    is_erased: bool = False


def decide(inbox: Inbox, command: Command, context: Context) -> list[Event] | Refusal:
    if inbox.is_erased:
        return Refusal(InboxCode.ERASED, "the player is erased")
    player, events = owner_of(context.stream), list[Event]()
    match command:
        case messages.Notify():
            return _add(inbox, command, context)
        case messages.EndNotification(topic):
            open_ = (each.added for each in inbox.entries if not each.has_ended)
            events = [
                messages.NotificationEnded(player, each.number) for each in open_ if each.topic == topic
            ]
        case messages.ReadNotifications(numbers):
            read = _numbers(e for e in inbox.entries if e.added.number in numbers and not e.is_read)
            events = [messages.NotificationsRead(player, read)] if read else []
        case messages.DismissNotifications(numbers):
            events = _removal(player, (each for each in inbox.entries if each.added.number in numbers))
        case messages.NoteBlockedSender(sender, blocked) if blocked != (sender in inbox.blocked):
            theirs = (each for each in inbox.entries if each.added.sender == sender)
            events = [messages.BlockedSenderNoted(sender, blocked), *_removal(player, theirs)]
        case messages.EraseInbox():
            events = [messages.InboxErased(player)]
    return events or _NO_CHANGE


def _add(inbox: Inbox, command: messages.Notify, context: Context) -> list[Event] | Refusal:
    notice, now, player = command.notice, context.at, owner_of(context.stream)
    if notice.sender in inbox.blocked:
        return Refusal(InboxCode.SENDER_BLOCKED, "the player has blocked its sender")
    at = now if command.at is None else min(command.at, now + MOST_AHEAD_MS)
    added = NotificationAdded(player, context.version + 1, at, **asdict(notice))
    if not Entry(added).is_shown(now):
        return Refusal(InboxCode.TOO_LATE, "it would have left the inbox by now")
    kept = [
        each
        for each in inbox.entries
        if each.is_shown(now) and (notice.topic is None or each.added.topic != notice.topic)
    ]
    if len(kept) >= messages.MAX_NOTIFICATIONS:
        # The oldest goes, but an unread one only if all are unread.
        kept.remove(min(kept, key=lambda each: each.is_unread(now)))
    staying = set(_numbers(kept))
    return [*_removal(player, (each for each in inbox.entries if each.added.number not in staying)), added]


def _numbers(entries: Iterable[Entry]) -> tuple[int, ...]:
    return tuple(each.added.number for each in entries)


def _removal(player: str, entries: Iterable[Entry]) -> list[Event]:
    return [messages.NotificationsRemoved(player, numbers)] if (numbers := _numbers(entries)) else []


def evolve(inbox: Inbox, event: Event) -> Inbox:
    entries = inbox.entries
    match event:
        case NotificationAdded():
            entries = (*entries, Entry(event))
        case messages.NotificationEnded(_, number):
            entries = tuple(replace(e, has_ended=True) if e.added.number == number else e for e in entries)
        case messages.NotificationsRead(_, numbers):
            entries = tuple(replace(e, is_read=True) if e.added.number in numbers else e for e in entries)
        case messages.NotificationsRemoved(_, numbers):
            entries = tuple(each for each in entries if each.added.number not in numbers)
        case messages.BlockedSenderNoted(sender, blocked):
            others = tuple(each for each in inbox.blocked if each != sender)
            return replace(inbox, blocked=(*others, sender) if blocked else others)
        case messages.InboxErased():
            return Inbox(is_erased=True)
    return replace(inbox, entries=entries)


def view(inbox: Inbox, now: int, hidden_games: Collection[str] = ()) -> InboxView:
    shown = [each for each in inbox.entries if each.is_shown(now) and each.added.game not in hidden_games]
    ends = (end for each in shown for end in (each.added.until, each.added.at + KEEP_MS) if end and end > now)
    return InboxView(
        tuple(_as_seen(each, now) for each in reversed(shown)),
        sum(each.is_unread(now) for each in shown),
        min(ends, default=None),
    )


def _as_seen(entry: Entry, now: int) -> Notification:
    added, is_over = entry.added, entry.is_over(now)
    return Notification(
        number=added.number,
        at=added.at,
        sort=added.sort,
        text=added.text,
        link=None if is_over else added.link,
        sender=added.sender,
        game=added.game,
        bundle=added.bundle,
        is_unread=entry.is_unread(now),
        is_over=is_over,
    )


INBOX = OwnedDecider(
    kind=messages.KIND,
    initial=Inbox(),
    commands=messages.COMMANDS,
    events=messages.EVENTS,
    decide=decide,
    evolve=evolve,
    may_rest=lambda inbox: True,
)
