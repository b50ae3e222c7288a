"""A player's inbox, `inbox.P.T`. Any service adds to it with `notify`, and the player follows it."""

from enum import StrEnum
from typing import Annotated

from msgspec import Meta, Struct

from runebus_contracts.bundles import Bundle
from runebus_contracts.clock import Moment
from runebus_contracts.envelope import SendCommand
from runebus_contracts.ids import Actor, CommandId, Token, Version, whole
from runebus_contracts.messages import Command, Event, PlayerCommand
from runebus_contracts.players import stream_of

SERVICE = "notifications"
KIND = "inbox"

MAX_NOTIFICATIONS = 100
MAX_TEXT_CHARS = 200
KEEP_SECONDS = 30 * 24 * 60 * 60

Text = Annotated[
    str,
    Meta(max_length=MAX_TEXT_CHARS, pattern=whole(r"(?=.*\S)[^\x00-\x1f]+", "a line of 1 to 200 characters")),
]
Link = Annotated[
    str, Meta(pattern=whole("[a-z][A-Za-z0-9_./-]{0,199}", "a page's address after #/, such as clans/red"))
]
Numbers = Annotated[tuple[Version, ...], Meta(min_length=1, max_length=MAX_NOTIFICATIONS)]


class InboxCode(StrEnum):
    NO_CHANGE = "no_change"
    SENDER_BLOCKED = "sender_blocked"
    ERASED = "erased"
    TOO_LATE = "too_late"


class Notice(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """`text` is stored for ever, and analysts and webhooks get it. They never get `link`.

    Readers get names in place of `{sender}` and `{game}`. It replaces an earlier one with the same `topic`.
    At `until` it is over, and with `passing` it then leaves the inbox.
    """

    sort: Token
    text: Text
    link: Link | None = None
    topic: CommandId | None = None
    sender: Actor | None = None
    game: Token | None = None
    bundle: Bundle | None = None
    until: Moment | None = None
    passing: bool = False


class Notify(Command, frozen=True, omit_defaults=True):
    """`at` is when it happened. By default, now."""

    notice: Notice
    at: Moment | None = None


class EndNotification(Command, frozen=True):
    """What the notification with this topic offered is over."""

    topic: CommandId


class ReadNotifications(PlayerCommand, frozen=True):
    numbers: Numbers


class DismissNotifications(PlayerCommand, frozen=True):
    numbers: Numbers


class NoteBlockedSender(Command, frozen=True):
    player: Actor
    blocked: bool


class EraseInbox(Command, frozen=True):
    """The player's account is erased."""


class NotificationAdded(Event, frozen=True, omit_defaults=True):
    """The fields of its `Notice`, and a `number` that is greater than any before it in this inbox."""

    player: str
    number: int
    at: int
    sort: str
    text: str
    link: str | None = None
    topic: str | None = None
    sender: str | None = None
    game: str | None = None
    bundle: Bundle | None = None
    until: int | None = None
    passing: bool = False


class NotificationEnded(Event, frozen=True):
    player: str
    number: int


class NotificationsRead(Event, frozen=True):
    player: str
    numbers: tuple[int, ...]


class NotificationsRemoved(Event, frozen=True):
    """They were dismissed, replaced or pushed out, or their sender was blocked."""

    player: str
    numbers: tuple[int, ...]


class BlockedSenderNoted(Event, frozen=True):
    sender: str
    blocked: bool


class InboxErased(Event, frozen=True):
    player: str


class Notification(Struct, frozen=True):
    """One that `is_over` has no link, and doesn't count as unread."""

    number: int
    at: int
    sort: str
    text: str
    link: str | None
    sender: str | None
    game: str | None
    bundle: Bundle | None
    is_unread: bool
    is_over: bool


class InboxView(Struct, frozen=True):
    """The newest first. At `changes_at`, one of them runs out."""

    notifications: tuple[Notification, ...]
    unread: int
    changes_at: int | None


def notify(player: str, notice: Notice, *, at: int | None = None) -> SendCommand:
    return SendCommand(stream_of(player, KIND), Notify(notice, at))


def end_notification(player: str, topic: str) -> SendCommand:
    return SendCommand(stream_of(player, KIND), EndNotification(topic))


COMMANDS: tuple[type[Command], ...] = (
    Notify,
    EndNotification,
    ReadNotifications,
    DismissNotifications,
    NoteBlockedSender,
    EraseInbox,
)
EVENTS: tuple[type[Event], ...] = (
    NotificationAdded,
    NotificationEnded,
    NotificationsRead,
    NotificationsRemoved,
    BlockedSenderNoted,
    InboxErased,
)
