"""A party is a group of friends who queue together. Its stream is `party.0.<code>`, and its members read it.

A player makes, joins and leaves one through their profile. The leader sends the rest to the party itself.
"""

from runebus_contracts.clock import Wake
from runebus_contracts.ids import Actor, StreamName, Version
from runebus_contracts.matchmaking_lobbies import EnterTicket, TicketEntered, WithdrawTicket
from runebus_contracts.matchmaking_tickets import MAX_TABLE_SEATS, Player, Ticket
from runebus_contracts.messages import Command, Event, PlayerCommand

KIND = "party"

MAX_MEMBERS = MAX_TABLE_SEATS
# A party ends after this long with no change of members, no search and no match.
IDLE_SECONDS = 12 * 60 * 60
# How many of the players whom its leaders removed a party keeps out, and of those whom members blocked.
MAX_REMOVED = 100


def party_of(code: str) -> str:
    """A code names no partition, so that a mistyped one still reaches a worker."""
    return f"{KIND}.0.{code.lower()}"


def is_party(stream: str) -> bool:
    return stream.startswith("party.")


class RemoveMember(PlayerCommand, frozen=True):
    """For the leader. The player can't join this party again."""

    player: Player


class PassLead(PlayerCommand, frozen=True):
    """For the leader."""

    player: Player


class AddMember(Command, frozen=True):
    """`entry` is the version at which the player's profile asked. Only one who `founds` it opens a party."""

    player: Player
    entry: Version
    founds: bool


class DropMember(Command, frozen=True):
    player: Player
    entry: Version


class KeepOut(Command, frozen=True):
    """A `member` has `blocked` a player, who may hold the party's code, or no longer does."""

    member: Player
    player: Actor
    blocked: bool


class FollowQueue(Command, frozen=True):
    """Partitions were added, so the party's queue may be in another."""


class NoteMatch(Command, frozen=True):
    """A member's ticket has its match."""

    player: Player
    entry: Version
    match: StreamName


class MemberJoined(Event, frozen=True):
    player: str
    entry: int


class MemberLeft(Event, frozen=True):
    """`code` is `left_party`, `removed_from_party` or `party_expired`. A party ends with its last member."""

    player: str
    entry: int
    code: str
    message: str


class KeptOut(Event, frozen=True):
    """While `blocked`, the player can't join for as long as `member` is one. Members don't see this."""

    member: str
    player: str
    blocked: bool


class LeaderChosen(Event, frozen=True):
    player: str


class PartyKept(Event, frozen=True):
    expires: int


class PartyQueued(Event, frozen=True):
    """Every member has a ticket. `entry` is the party's version."""

    queue: str
    entry: int
    tickets: tuple[Ticket, ...]


class QueueLeft(Event, frozen=True):
    """It gives up its `entry` in `queue`, because partitions were added and the queue has moved."""

    queue: str
    entry: int


class SearchEnded(Event, frozen=True):
    """The party has no match, and `tickets` are closed. It leaves `queue`, if it had got that far."""

    queue: str | None
    entry: int
    tickets: tuple[Ticket, ...]
    message: str


class PartyMatched(Event, frozen=True):
    """Members read `match` as empty, because those who join later read this too. Their profiles have it."""

    match: str
    players: tuple[str, ...]


COMMANDS: tuple[type[Command], ...] = (
    RemoveMember,
    PassLead,
    AddMember,
    DropMember,
    KeepOut,
    EnterTicket,
    WithdrawTicket,
    FollowQueue,
    NoteMatch,
    Wake,
)
EVENTS: tuple[type[Event], ...] = (
    MemberJoined,
    MemberLeft,
    KeptOut,
    LeaderChosen,
    PartyKept,
    TicketEntered,
    PartyQueued,
    QueueLeft,
    SearchEnded,
    PartyMatched,
)
