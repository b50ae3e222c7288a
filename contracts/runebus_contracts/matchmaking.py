"""A profile's commands and events. A player sends to `profile.P.T` alone, and follows it for the answers."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field

from runebus_contracts.accounts import Status
from runebus_contracts.bundles import Bundle
from runebus_contracts.clock import Wake
from runebus_contracts.errors import Refusal
from runebus_contracts.gacha import DeckName
from runebus_contracts.ids import Actor, StreamName, Token
from runebus_contracts.ledger import Price
from runebus_contracts.limits import MAX_TURN_SECONDS
from runebus_contracts.match import AGREEMENT, NO_RESULT, Brought, TimeBank
from runebus_contracts.matchmaking_starts import (
    AssignMatch,
    MatchAssigned,
    OfferSeat,
    SeatAccepted,
    SeatDeclined,
)
from runebus_contracts.matchmaking_tickets import (
    MAX_TABLE_SEATS,
    MatchTerms,
    Mode,
    Outcome,
    PotResult,
    Skill,
    Team,
    Ticket,
)
from runebus_contracts.messages import Command, Event, PlayerCommand
from runebus_contracts.players import OperatorName, Reason

KIND = "profile"

CODE_LENGTH = 10
MAX_LIVE_MATCHES = 8
# A match is slow if a move may take this long. Slow ones count only towards the larger limit.
SLOW_SECONDS = 6 * 60 * 60
MAX_MATCHES_WITH_SLOW = 50
MAX_DAILY_OPPONENTS = 500
MAX_SETUP_BYTES = 8 * 1024
RECENT_MATCHES = 10
MAX_STAKE = 10**9
# The reasons of a match that its players, and not its game, have ended.
_CUT_SHORT = ("resignation", "timeout", AGREEMENT)

Bid = Annotated[int, Meta(ge=1, le=MAX_STAKE)]
SeatCount = Annotated[int, Meta(ge=2, le=MAX_TABLE_SEATS)]
TurnSeconds = Annotated[int, Meta(ge=5, le=MAX_TURN_SECONDS)]
BotName = Annotated[str, Meta(max_length=64)]
InvitationCode = Annotated[
    str, Meta(description="Case, spaces, hyphens and invisible characters don't count.")
]


class JoinQueue(PlayerCommand, frozen=True, omit_defaults=True):
    """A staked ladder takes a `bid`, by default the least, and `max_stake`, by default the bid.

    With `bots`, a casual queue fills the empty seats with bots after a while. With `party`, the ticket waits
    for those of the player's party, whose leader asks first, and they all sit on one team. With `fee`, it is
    refused unless the queue's entry fee is exactly that, and `{}` stands for none.
    """

    game: Token
    mode: Literal["casual", "ladder"] = "casual"
    seats: SeatCount | None = None
    deck: DeckName | None = None
    bid: Bid | None = None
    max_stake: Bid | None = None
    bots: bool = True
    party: bool = False
    fee: Price | None = None


class Invite(PlayerCommand, frozen=True, omit_defaults=True):
    """Open a private match. Its code is in `invitation_made`, and lasts a day. It replaces the host's last.

    With `wait`, the host also gets a ticket. A host who has none takes their seat with `accept_invitation`.
    In a game with teams, the host sits on `team`, by default the first seat's.
    With `fee`, which must be the one that the game's private matches have, it is played for a pot.
    """

    game: Token
    seats: SeatCount | None = None
    deck: DeckName | None = None
    setup: dict[str, Any] | None = None
    bots: Annotated[tuple[BotName, ...], Meta(max_length=MAX_TABLE_SEATS - 2)] = ()
    turn_seconds: TurnSeconds | None = None
    undo: bool = True
    bank: TimeBank | None = None
    team: Team | None = None
    wait: bool = True
    fee: Price | None = None


class WithdrawInvitation(PlayerCommand, frozen=True):
    pass


class AcceptInvitation(PlayerCommand, frozen=True, omit_defaults=True):
    """Without a `team`, the guest takes a seat that nobody has chosen.

    If the invitation has a pot, a guest agrees to its entry fee by giving it in `fee`.
    """

    code: InvitationCode
    deck: DeckName | None = None
    team: Team | None = None
    fee: Price | None = None


class PlayBot(PlayerCommand, frozen=True, omit_defaults=True):
    """`bot` takes every other seat. By default it is the game's best."""

    game: Token
    bot: BotName | None = None
    seats: SeatCount | None = None
    deck: DeckName | None = None
    setup: dict[str, Any] | None = None


class Rematch(PlayerCommand, frozen=True, omit_defaults=True):
    """Ask for a friendly match with the same players, or agree to one. By default, of the last match."""

    match: StreamName | None = None
    deck: DeckName | None = None


class DeclineRematch(PlayerCommand, frozen=True, omit_defaults=True):
    """Close the tickets of those who ask for it. By default, it is the last match that anybody asks about."""

    match: StreamName | None = None


class KeepTicket(PlayerCommand, frozen=True):
    """Say that the player is still there."""


class CancelTicket(PlayerCommand, frozen=True, omit_defaults=True):
    """A host withdraws their invitation too, unless they are only `away`."""

    away: bool = False


class CreateParty(PlayerCommand, frozen=True):
    """Start a party, and lead it. Its code is in `party_requested`."""


class JoinParty(PlayerCommand, frozen=True):
    """`party_joined` follows, or else `party_left` with the cause."""

    code: InvitationCode


class LeaveParty(PlayerCommand, frozen=True):
    pass


class NoteMembership(Command, frozen=True, omit_defaults=True):
    """The party has let the player in, or with a `fault`, has turned them away or put them out."""

    entry: int
    fault: Refusal | None = None


class ConfirmAccount(Command, frozen=True):
    """Whoever keeps the accounts says whether the player has a named one."""

    named: bool = True


class SetAccountStatus(Command, frozen=True):
    """Whoever keeps the accounts says whether the player may play. `erased` is final."""

    status: Status


class ClaimTicket(Command, frozen=True):
    entry: int
    pairing: StreamName


class ReturnTicket(Command, frozen=True):
    """A pairing has failed, or a lobby has turned the ticket away.

    `then` is `wait` to keep its place, `close`, or `retry` to keep its place only a few times.
    """

    entry: int
    pairing: StreamName | None
    then: Literal["wait", "retry", "close"]
    code: str
    message: str


class SeatPlayer(Command, frozen=True):
    match: StreamName
    terms: MatchTerms
    seats: tuple[Actor, ...]
    stake: int


class RecordResult(Command, frozen=True, omit_defaults=True):
    """`runes` is the payout less the stake, and `skill` is a change. `left_early` made it no contest."""

    match: StreamName
    ranks: tuple[int, ...]
    reason: str
    outcome: Outcome
    runes: int
    loot: int
    skill: Skill
    left_early: bool = False
    teams: tuple[int, ...] = ()
    taken_over: bool = False
    pot: PotResult | None = None

    @property
    def may_count(self) -> bool:
        """For quests and leaderboards."""
        return self.outcome not in NO_RESULT and not self.taken_over

    def counts(self, moves: int, min_moves: int) -> bool:
        """A match that was cut short counts only if the player made `min_moves`."""
        return self.may_count and moves >= (min_moves if self.reason in _CUT_SHORT else 1)


class VoidResult(Command, frozen=True, omit_defaults=True):
    """`trophies` and `skill` are the changes that the match made, and `resets` is as its result had it."""

    match: StreamName
    game: str
    mode: Mode
    outcome: Outcome
    trophies: int
    skill: Skill
    by: OperatorName
    reason: Reason
    resets: int = 0


class NoteRematch(Command, frozen=True, omit_defaults=True):
    match: StreamName
    player: Actor
    wanted: bool
    declined: bool = False


class NoteGuest(Command, frozen=True):
    """A guest has begun to wait in the player's invitation, or has stopped."""

    invitation: StreamName
    player: Actor
    waiting: bool


class NoteBlock(Command, frozen=True):
    """The player has `blocked` another, or no longer does. That one holds the code of their `invitation`."""

    player: Actor
    blocked: bool
    invitation: Token | None = None


class NoteMeetings(Command, frozen=True):
    """The queue has enough tickets for a table, but with players whom this one has met too often today."""

    entry: int


class NoteEquipment(Command, frozen=True):
    """The player's inventory has this item in the slot, or none."""

    slot: Token
    item: Token | None


class CountDeeds(Command, frozen=True):
    """What the player did in one match, by achievement."""

    match: StreamName
    deeds: dict[str, Annotated[int, Meta(ge=1)]]


class AccountConfirmed(Event, frozen=True):
    named: bool


class AccountStatusSet(Event, frozen=True):
    status: Status


class RankHidden(Event, frozen=True):
    """The player is off this game's leaderboard."""

    game: str


class RankRestored(Event, frozen=True):
    game: str
    trophies: int


class TicketIssued(Event, frozen=True):
    """`code` is the invitation's, if there is one."""

    ticket: Ticket
    expires: int
    code: str | None


class ChecksRequested(Event, frozen=True, omit_defaults=True):
    """The new ticket is closed at once if its `deck` can't be played, or the wallet has under `least`.

    With `fee_in`, `least` is an entry fee in that currency.
    """

    entry: int
    game: str
    deck: str | None
    least: int
    fee_in: str | None = None


class TicketHindered(Event, frozen=True):
    """It goes on waiting, but before `until` it needs somebody else to come."""

    code: str
    message: str
    until: int


class InvitationMade(Event, frozen=True):
    """`ticket` is what the host gets whenever they take their seat."""

    code: str
    ticket: Ticket
    until: int


class GuestNoted(Event, frozen=True):
    player: str
    waiting: bool


class InvitationEnded(Event, frozen=True):
    """It gave no match."""

    invitation: str
    code: str
    message: str


class TicketKept(Event, frozen=True):
    expires: int


class EquipmentNoted(Event, frozen=True):
    slot: str
    item: str | None


class TicketClaimed(Event, frozen=True, omit_defaults=True):
    """Opponents are found. From here the ticket can't be cancelled, unless it is returned."""

    pairing: str
    brought: Brought = field(default_factory=dict)


class ClaimDeclined(Event, frozen=True):
    pairing: str


class TicketReturned(Event, frozen=True):
    """The pairing failed, and the ticket waits again in its old place."""

    ticket: Ticket
    code: str
    message: str


class TicketMoved(Event, frozen=True):
    """Partitions were added, and the ticket follows its queue. It had the `entry` in the `lobby`."""

    ticket: Ticket
    lobby: str
    entry: int


class TicketClosed(Event, frozen=True):
    """The ticket ended with no match."""

    ticket: Ticket
    code: str
    message: str


class TicketMatched(Event, frozen=True, omit_defaults=True):
    """The match exists. `day` counts UTC days since 1970. `party` is the one that the player came with."""

    match: str
    terms: MatchTerms
    seats: tuple[str, ...]
    seat: int
    stake: int
    entry: int
    waited_ms: int
    day: int
    party: str | None = None


class InSeason(Struct, frozen=True, forbid_unknown_fields=True):
    """It happened `at` this time, in the season that `starts` then. Both are in ms since 1970."""

    starts: int
    at: int


class TrophiesReset(Event, frozen=True):
    """That many `seasons` had ended by the time `at`, since the trophies last changed."""

    game: str
    seasons: int
    trophies_change: int
    trophies: int
    checkpoint: int
    at: int


class ResultRecorded(Event, frozen=True, omit_defaults=True):
    """`trophies`, `checkpoint` and `skill` are the new ones. `previous` is the version of the last result.

    `teams` has each seat's team, if the game has teams. A player whose seat a bot has `taken_over` has lost.
    `runes` is what was won less what was staked, and so includes a `pot` that was in runes. They count
    towards the winnings of `day`, in UTC days since 1970, where those have a limit. `resets` counts the
    player's `trophies_reset` on this ladder so far. With a `season`, the trophies go on that season's board.
    """

    match: str
    game: str
    mode: Mode
    seats: tuple[str, ...]
    seat: int
    ranks: tuple[int, ...]
    reason: str
    outcome: Outcome
    stake: int
    runes: int
    loot: int
    trophies_change: int
    trophies: int
    checkpoint: int
    skill: Skill
    version: int
    previous: int
    teams: tuple[int, ...] = ()
    taken_over: bool = False
    pot: PotResult | None = None
    day: int | None = None
    resets: int = 0
    season: InSeason | None = None


class LadderWaitSet(Event, frozen=True):
    """The player left `match` early, for the `count`th time lately, and can join no ladder before `until`."""

    match: str
    count: int
    until: int


class ResultVoided(Event, frozen=True, omit_defaults=True):
    match: str
    game: str
    mode: Mode
    outcome: Outcome
    trophies_change: int
    trophies: int
    checkpoint: int
    skill: Skill
    by: str
    reason: str
    season: InSeason | None = None


class RematchNoted(Event, frozen=True):
    """Another player of `match` has asked for a rematch, or no longer does."""

    match: str
    player: str
    wanted: bool


class RematchDeclined(Event, frozen=True):
    match: str
    askers: tuple[str, ...]


class BlockNoted(Event, frozen=True):
    """A blocked player's wish for a rematch isn't noted, and they are kept out of the blocker's `party`."""

    player: str
    blocked: bool
    party: str | None = None


class PartyRequested(Event, frozen=True):
    """`party` is its stream, which the player can read after `party_joined`."""

    party: str
    code: str
    entry: int
    founds: bool


class PartyJoined(Event, frozen=True):
    party: str


class PartyLeft(Event, frozen=True):
    """The player has left, or was turned away or put out. `code` says which."""

    party: str
    entry: int
    code: str
    message: str


class DeedsCounted(Event, frozen=True):
    """`progress` has the new figure of each achievement that moved."""

    match: str
    progress: dict[str, int]


class AchievementEarned(Event, frozen=True, omit_defaults=True):
    """The service `rewards` gives the `reward`."""

    achievement: str
    name: str
    match: str
    reward: Bundle | None = None


COMMANDS: tuple[type[Command], ...] = (
    JoinQueue,
    Invite,
    WithdrawInvitation,
    AcceptInvitation,
    PlayBot,
    Rematch,
    DeclineRematch,
    KeepTicket,
    CancelTicket,
    CreateParty,
    JoinParty,
    LeaveParty,
    NoteMembership,
    ConfirmAccount,
    SetAccountStatus,
    ClaimTicket,
    ReturnTicket,
    SeatPlayer,
    OfferSeat,
    AssignMatch,
    RecordResult,
    VoidResult,
    NoteRematch,
    NoteGuest,
    NoteBlock,
    NoteMeetings,
    NoteEquipment,
    CountDeeds,
    Wake,
)
EVENTS: tuple[type[Event], ...] = (
    AccountConfirmed,
    AccountStatusSet,
    RankHidden,
    RankRestored,
    TicketIssued,
    ChecksRequested,
    TicketHindered,
    InvitationMade,
    GuestNoted,
    InvitationEnded,
    TicketKept,
    TicketClaimed,
    ClaimDeclined,
    TicketReturned,
    TicketMoved,
    TicketClosed,
    TicketMatched,
    SeatAccepted,
    SeatDeclined,
    MatchAssigned,
    ResultRecorded,
    LadderWaitSet,
    ResultVoided,
    RematchNoted,
    RematchDeclined,
    BlockNoted,
    PartyRequested,
    PartyJoined,
    PartyLeft,
    DeedsCounted,
    AchievementEarned,
    EquipmentNoted,
    TrophiesReset,
)
