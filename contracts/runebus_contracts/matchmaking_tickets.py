"""What every part of matchmaking passes around: a ticket, and the terms of the match that it asks for."""

from collections.abc import Sequence
from enum import StrEnum
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from runebus_contracts import players
from runebus_contracts.ids import STREAM, StreamName, Token, Version, whole
from runebus_contracts.ledger import MAX_AMOUNT, Price
from runebus_contracts.limits import MAX_SEATS, MAX_TURN_SECONDS
from runebus_contracts.match import MinTurns, TimeBank
from runebus_contracts.pots import Pot

SERVICE = "matchmaking"

MAX_TABLE_SEATS = 16
MAX_ARENA = 1_000
# Far beyond any real rating. OpenSkill overflows on a few times this.
MAX_SKILL = 10**6

Player = Annotated[str, Meta(pattern=whole(rf"(?={players.KIND}\.){STREAM}", "a player such as player.0.x7"))]
# It becomes a part of its seat's actor.
_Bot = Annotated[
    str, Meta(pattern=whole(r"[A-Za-z0-9_.:@-]{1,64}", "a bot's name, in 1 to 64 of A-Z a-z 0-9 _ . : @ -"))
]
_Rating = Annotated[int, Meta(ge=-MAX_SKILL, le=MAX_SKILL)]
_Runes = Annotated[int, Meta(ge=0, le=MAX_AMOUNT)]
_Time = Annotated[int, Meta(ge=0, le=2**52)]
Team = Annotated[int, Meta(ge=0, le=MAX_SEATS)]

Mode = Literal["casual", "ladder", "private", "bot"]
Outcome = Literal["win", "loss", "draw", "aborted", "no_contest"]


class MatchmakingCode(StrEnum):
    # Refusals of a player's commands
    TICKET_OPEN = "ticket_open"
    NO_TICKET = "no_ticket"
    ALREADY_PAIRED = "already_paired"
    TOO_MANY_MATCHES = "too_many_matches"
    TOO_MANY_OPPONENTS = "too_many_opponents"
    WON_ENOUGH = "won_enough"
    ACCOUNT_NEEDED = "account_needed"
    SUSPENDED = "suspended"
    BAD_BID = "bad_bid"
    NO_DECKS = "no_decks"
    UNKNOWN_BOT = "unknown_bot"
    LEFT_EARLY = "left_early"
    NO_TEAMS = "no_teams"
    IN_PARTY = "in_party"
    NO_PARTY = "no_party"
    NOT_LEADER = "not_leader"
    NO_INVITATION = "no_invitation"
    NO_REMATCH = "no_rematch"
    BAD_POT = "bad_pot"
    FEE_NOT_AGREED = "fee_not_agreed"

    # Why a ticket was closed or returned. The album's, the wallet's and the match's codes appear too.
    CANCELLED = "cancelled"
    EXPIRED = "expired"
    AWAY = "away"
    REMATCH_DECLINED = "rematch_declined"
    UNKNOWN_INVITATION = "unknown_invitation"
    INVITATION_CLOSED = "invitation_closed"
    INVITATION_FULL = "invitation_full"
    OPPONENT_UNAVAILABLE = "opponent_unavailable"
    PAIRING_TIMED_OUT = "pairing_timed_out"
    UNKNOWN_TEAM = "unknown_team"
    TEAM_FULL = "team_full"
    PARTY_TOO_SMALL = "party_too_small"
    PARTY_TOO_LARGE = "party_too_large"
    PARTY_STOPPED = "party_stopped"
    OTHER_QUEUE = "other_queue"

    # Why a ticket that goes on waiting gets no match
    MET_ENOUGH = "met_enough"

    # Why a player isn't in a party
    UNKNOWN_PARTY = "unknown_party"
    PARTY_FULL = "party_full"
    PARTY_SEARCHING = "party_searching"
    LEFT_PARTY = "left_party"
    REMOVED_FROM_PARTY = "removed_from_party"
    PARTY_EXPIRED = "party_expired"

    # Between the service's own parts, and for operators
    STALE_TICKET = "stale_ticket"
    STALE_STEP = "stale_step"
    UNKNOWN_PAIRING = "unknown_pairing"
    NOT_SETTLED = "not_settled"
    NOTHING_TO_VOID = "nothing_to_void"


class Skill(Struct, frozen=True, gc=False, forbid_unknown_fields=True):
    """An OpenSkill rating, or a change in one, in thousandths."""

    mu: _Rating
    sigma: _Rating


NEW_SKILL = Skill(25_000, 8_333)
NO_CHANGE = Skill(0, 0)


class MatchTerms(Struct, frozen=True, gc=False, omit_defaults=True, forbid_unknown_fields=True):
    """`bots` take `bot_seats`, or else the last seats. `teams` has each seat's team, if the game has teams.

    A ladder match has `min_turns`, unless 0.1.0 issued its ticket. `bot_numbers` has, by seat, the number
    that a bot plays under in place of its seat's, or 0.
    """

    game: Token
    mode: Mode
    seats: Annotated[int, Meta(ge=2, le=MAX_TABLE_SEATS)]
    turn_seconds: Annotated[int, Meta(ge=1, le=MAX_TURN_SECONDS)] | None
    undo: bool
    setup: dict[str, Any] | None = None
    bots: tuple[_Bot, ...] = ()
    min_turns: MinTurns | None = None
    bank: TimeBank | None = None
    teams: tuple[Team, ...] = ()
    bot_seats: tuple[int, ...] = ()
    bot_numbers: tuple[int, ...] = ()
    # What each seat pays to enter, and how that is shared.
    pot: Pot | None = None

    def __post_init__(self) -> None:
        if self.pot and self.bots:
            raise ValueError("a match with a `pot` has no bots")
        if self.teams and len(self.teams) != self.seats:
            raise ValueError("`teams` has a team for each seat")
        if self.bot_seats and not (
            len(self.bots) == len(self.bot_seats) == len(set(self.bot_seats) & set(range(self.seats)))
        ):
            raise ValueError("`bot_seats` has another seat for each bot")

    def bots_by_seat(self) -> tuple[str | None, ...]:
        places = self.bot_seats or range(self.seats - len(self.bots), self.seats)
        return tuple(map(dict(zip(places, self.bots, strict=True)).get, range(self.seats)))

    def actors(self, people: Sequence[str]) -> tuple[str, ...]:
        """Who sits in each seat, given the players in the order of their seats."""
        rest, numbers = iter(people), dict(enumerate(self.bot_numbers))
        return tuple(
            f"bot.{bot}.{numbers.get(seat) or seat}" if bot else next(rest)
            for seat, bot in enumerate(self.bots_by_seat())
        )


class PotResult(Struct, frozen=True, forbid_unknown_fields=True):
    """`won` is the player's share of the pot, after the rake. If the fee was `returned`, it is the fee."""

    currency: str
    fee: int
    won: int
    returned: bool


class Ticket(Struct, frozen=True, gc=False, omit_defaults=True, forbid_unknown_fields=True):
    """A player's place in a `lobby`, which is a queue, an invitation or a party.

    `entry` is the profile's version when the ticket was last sent there, and one entry gives at most one
    match. `since` stays the same when a ticket is returned. An invitation's guest has no `terms`.
    """

    player: Player
    entry: Version
    lobby: StreamName
    since: _Time
    terms: MatchTerms | None = None
    deck: str | None = None
    skill: Skill = NEW_SKILL
    arena: Annotated[int, Meta(ge=0, le=MAX_ARENA)] = 0
    bid: _Runes = 0
    max_stake: _Runes = 0
    # In a casual queue, the bot that may fill the other seats.
    filler: _Bot | None = None
    # The players whom it may not meet again before `avoid_until`.
    avoid: tuple[str, ...] = ()
    avoid_until: _Time = 0
    # For a rematch: the match, and all its players in their new order.
    rematch_of: StreamName | None = None
    party: tuple[Player, ...] = ()
    # Whether a pairing has given it back, and how often that was because the match was refused.
    returned: bool = False
    refusals: int = 0
    # In an invitation, the team that the player has chosen.
    team: Team | None = None
    # For a queue, how many partitions the store had when the ticket was issued or last moved.
    partitions: int = 1
    # In an invitation, the entry fee that a guest has agreed to.
    fee: Price | None = None
