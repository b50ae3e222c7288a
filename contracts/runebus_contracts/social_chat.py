"""Chat, and reports of it. A message's text is in no command and no event, because the log is for ever."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from runebus_contracts.clock import Wake
from runebus_contracts.ids import Token
from runebus_contracts.messages import Command, Event
from runebus_contracts.players import OperatorName, Reason
from runebus_contracts.social import Player, SilenceSeconds

REPORT = "report"

MAX_MESSAGE_CHARS = 500
MESSAGE_SECONDS = 7 * 24 * 60 * 60
MESSAGES_KEPT = 500
# A reported message, and those just before it, are kept this long. The report then expires.
REPORT_SECONDS = 28 * 24 * 60 * 60
MESSAGES_IN_REPORT = 10

Place = Literal["match", "party", "tournament", "friend"]
Complaint = Literal["abuse", "spam", "cheating", "other"]
Verdict = Literal["upheld", "dismissed"]


class Draft(Struct, frozen=True):
    """What a word filter is given. `room` is a stream's id, or the friend."""

    player: str
    place: Place
    room: str
    text: str


class ChatMessage(Struct, frozen=True):
    """Numbers rise within a room. `at` is in ms since 1970."""

    id: str
    number: int
    player: str
    at: int
    text: str


class ChatPosted(Event, frozen=True):
    """A signal, which no stream stores: `room` has a new message."""

    room: str
    number: int


class ChatRemoved(Event, frozen=True):
    """A signal: a report of the message `id` was upheld, and `room` no longer has it."""

    room: str
    id: str


class MessageKey(Struct, frozen=True):
    """Where a message's text is, until it expires or its author is erased."""

    player: Player
    id: Token


class FileReport(Command, frozen=True):
    """The last of `messages` is the one that is reported."""

    reporter: Player
    place: Place
    room: Annotated[str, Meta(max_length=256)]
    complaint: Complaint
    messages: Annotated[tuple[MessageKey, ...], Meta(min_length=1, max_length=MESSAGES_IN_REPORT)]


class ResolveReport(Command, frozen=True):
    """Upholding it takes the message out of its room, and may silence its author."""

    verdict: Verdict
    reason: Reason
    silence_seconds: SilenceSeconds | None = None
    by: OperatorName | None = None


class ReportFiled(Event, frozen=True):
    """`player` wrote the reported message."""

    reporter: str
    player: str
    place: Place
    room: str
    complaint: Complaint
    messages: tuple[MessageKey, ...]
    until: int


class ReportResolved(Event, frozen=True):
    player: str
    verdict: Verdict
    silence_seconds: int | None
    by: str
    reason: str


class ReportExpired(Event, frozen=True):
    """Nobody reviewed it while its messages were kept."""


REPORT_COMMANDS: tuple[type[Command], ...] = (FileReport, ResolveReport, Wake)
REPORT_EVENTS: tuple[type[Event], ...] = (ReportFiled, ReportResolved, ReportExpired)
