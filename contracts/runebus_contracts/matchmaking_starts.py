"""A trusted server starts a match between players that it names by sending `start_match` to a new pairing."""

import hashlib
import re
from typing import Annotated, Any

from msgspec import Meta, Struct, field

from runebus_contracts.errors import Refusal
from runebus_contracts.gacha import DeckName
from runebus_contracts.ids import STREAM, Actor, StreamName, Token, partition_of, whole
from runebus_contracts.ledger import MAX_AMOUNT
from runebus_contracts.limits import MAX_TURN_SECONDS
from runebus_contracts.match import Brought, MinTurns, TimeBank
from runebus_contracts.matchmaking_tickets import MAX_TABLE_SEATS, MatchTerms, Mode, Skill
from runebus_contracts.messages import Command, Event
from runebus_contracts.players import is_player
from runebus_contracts.pots import Pot

BOT_PREFIX = "bot."
# A bot plays as `bot.NAME.SEAT` unless it has a number of its own, and no such number is a seat's.
FIRST_BOT_NUMBER = 101

_NUMBERED_BOT = re.compile(r"bot\.(.+)\.([1-9][0-9]{2,5})")

Seat = Annotated[
    str,
    Meta(
        pattern=whole(
            rf"(?=player\.){STREAM}|bot\.[A-Za-z0-9_.:@-]{{1,64}}",
            "a player such as player.0.x7, or a bot such as bot.random",
        )
    ),
]


class MatchRequest(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """`seats` are in seat order. `stake` is held in each player's wallet, and `rated` moves trophies.

    `decks` names, by player, a deck in their album. The time is by default that of the ladder, or of a
    private match. With a `pot`, each player pays its fee, and the result shares it out.
    """

    game: Token
    seats: Annotated[tuple[Seat, ...], Meta(min_length=2, max_length=MAX_TABLE_SEATS)]
    rated: bool = False
    stake: Annotated[int, Meta(ge=0, le=MAX_AMOUNT // MAX_TABLE_SEATS)] = 0
    setup: dict[str, Any] | None = None
    decks: dict[Actor, DeckName] = field(default_factory=dict)
    turn_seconds: Annotated[int, Meta(ge=1, le=MAX_TURN_SECONDS)] | None = None
    bank: TimeBank | None = None
    undo: bool = False
    min_turns: MinTurns = 0
    pot: Pot | None = None


class StartMatch(MatchRequest, Command, frozen=True, omit_defaults=True):
    """Start a match between named players. The pairing answers with `players_seated` or `pairing_failed`."""


class MatchArranged(Event, frozen=True):
    """Each player is offered their seat. The match must be asked for by `deadline`.

    `rules` are those of the game that the request was checked against.
    """

    terms: MatchTerms
    players: tuple[str, ...]
    decks: dict[str, str]
    stake: int
    rules: int
    at: int
    deadline: int


class OfferSeat(Command, frozen=True):
    """To a profile, in place of a claim on its ticket. Any ticket that the player has is left alone."""

    pairing: StreamName
    game: Token
    mode: Mode
    deck: str | None


class SeatAccepted(Event, frozen=True, omit_defaults=True):
    pairing: str
    skill: Skill
    brought: Brought = field(default_factory=dict)


class SeatDeclined(Event, frozen=True):
    pairing: str
    code: str
    message: str


class AssignMatch(Command, frozen=True):
    match: StreamName
    terms: MatchTerms
    seats: tuple[Actor, ...]
    stake: int


class MatchAssigned(Event, frozen=True):
    """A server has started this match for the player."""

    match: str
    terms: MatchTerms
    seats: tuple[str, ...]
    seat: int
    stake: int


class MatchStart(Struct, frozen=True):
    """It has a `match` or an `error`. `player` is the one who couldn't play, if that is the cause."""

    pairing: str
    match: str | None = None
    error: Refusal | None = None
    player: str | None = None


def numbered_bot(name: str, index: int) -> str:
    """A seat for a bot that keeps one id over many matches. `index` counts from 0."""
    return f"{BOT_PREFIX}{name}.{FIRST_BOT_NUMBER + index}"


def read_bot(seat: str) -> tuple[str, int]:
    """The bot's name, and its own number or 0."""
    found = _NUMBERED_BOT.fullmatch(seat)
    return (found[1], int(found[2])) if found else (seat.removeprefix(BOT_PREFIX), 0)


def pairing_for(start: StartMatch, sender: str, id: str) -> str:
    """Where to send `start`: the same stream in each retry, in the partition of its first player."""
    partition = next((partition_of(seat).number for seat in start.seats if is_player(seat)), 0)
    token = hashlib.blake2b(f"{sender} {id}".encode(), digest_size=10).hexdigest()
    return f"pairing.{partition}.mm-{token}"
