"""Two places where tickets wait: a queue, and an invitation. Players send nothing to either."""

import hashlib
from typing import Annotated

from msgspec import Meta, json

from runebus_contracts.clock import Wake
from runebus_contracts.ids import Actor, StreamName, Version
from runebus_contracts.matchmaking_tickets import MAX_TABLE_SEATS, MatchTerms, Player, Team, Ticket
from runebus_contracts.messages import Command, Event
from runebus_contracts.pots import Pot

QUEUE = "queue"
INVITATION = "invitation"

_LONGEST_NAME = 48


def queue_of(game: str, mode: str, seats: int, partitions: int = 1, pot: Pot | None = None) -> str:
    """Its name chooses its partition, among as many as the store has.

    Each pot has a queue of its own, so that a table's players have all agreed to the same.
    """
    if pot is not None:
        game = f"{game[:32]}-{hashlib.blake2b(json.encode((game, pot)), digest_size=6).hexdigest()}"
    if len(game) > _LONGEST_NAME:
        game = game[:_LONGEST_NAME] + hashlib.blake2b(game.encode(), digest_size=3).hexdigest()
    name = f"{game}-{mode}-{seats}"
    number = int.from_bytes(hashlib.blake2b(name.encode(), digest_size=8).digest(), "big") % partitions
    return f"{QUEUE}.{number}.{name}"


def queue_for(terms: MatchTerms, partitions: int = 1) -> str:
    return queue_of(terms.game, terms.mode, terms.seats, partitions, terms.pot)


def is_queue_for(stream: str, terms: MatchTerms | None) -> bool:
    """In any partition, since a ticket may be on its way while partitions are added."""
    return terms is not None and stream.rpartition(".")[2] == queue_for(terms).rpartition(".")[2]


def invitation_of(code: str) -> str:
    """A code names no partition, so that a mistyped one still reaches a worker."""
    return f"{INVITATION}.0.{code.lower()}"


class EnterTicket(Command, frozen=True):
    ticket: Ticket


class WithdrawTicket(Command, frozen=True):
    player: Actor
    entry: int


class HoldInvitation(Command, frozen=True):
    """Keep it open while its host has no ticket in it. The host's profile closes it at `until`."""

    terms: MatchTerms
    host: Player
    team: Team | None
    until: int


class CloseInvitation(Command, frozen=True):
    expired: bool


class EnterParty(Command, frozen=True):
    """`entry` is the party's version."""

    party: StreamName
    entry: Version
    tickets: Annotated[tuple[Ticket, ...], Meta(min_length=2, max_length=MAX_TABLE_SEATS)]


class WithdrawParty(Command, frozen=True):
    party: StreamName
    entry: Version


class PartyEntered(Event, frozen=True):
    """It replaces any older entry of the same party."""

    party: str
    entry: int
    tickets: tuple[Ticket, ...]


class PartyWithdrawn(Event, frozen=True):
    party: str


class TicketEntered(Event, frozen=True):
    """It replaces any older ticket of the same player."""

    ticket: Ticket


class TicketWithdrawn(Event, frozen=True):
    player: str


class TicketsPaired(Event, frozen=True):
    """`tickets` are in the order of their seats."""

    pairing: str
    terms: MatchTerms
    tickets: tuple[Ticket, ...]


class TicketsKeptApart(Event, frozen=True):
    """By player, the entries that get no table because of the day's meetings."""

    entries: dict[str, int]


class RoundScheduled(Event, frozen=True):
    """When the queue will next look for pairs. Null if waiting longer would give none."""

    due: int | None


class InvitationOpened(Event, frozen=True):
    """A rematch has no `host`."""

    terms: MatchTerms
    host: str | None


class InvitationHeld(Event, frozen=True):
    """`team` is the host's."""

    team: int | None
    until: int


class HostTold(Event, frozen=True):
    """That a guest is `waiting`, or no longer is."""

    host: str
    player: str
    waiting: bool


class InvitationClosed(Event, frozen=True, omit_defaults=True):
    """The host has withdrawn it, or it has `expired`. `tickets` are turned away."""

    tickets: tuple[Ticket, ...]
    expired: bool = False


QUEUE_COMMANDS: tuple[type[Command], ...] = (EnterTicket, WithdrawTicket, EnterParty, WithdrawParty, Wake)
QUEUE_EVENTS: tuple[type[Event], ...] = (
    TicketEntered,
    TicketWithdrawn,
    PartyEntered,
    PartyWithdrawn,
    TicketsPaired,
    TicketsKeptApart,
    RoundScheduled,
)
INVITATION_COMMANDS: tuple[type[Command], ...] = (
    EnterTicket,
    WithdrawTicket,
    HoldInvitation,
    CloseInvitation,
)
INVITATION_EVENTS: tuple[type[Event], ...] = (
    InvitationOpened,
    InvitationHeld,
    HostTold,
    TicketEntered,
    TicketWithdrawn,
    TicketsPaired,
    InvitationClosed,
)
