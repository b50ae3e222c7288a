"""A player's friends, blocks and challenges. They send to `social.P.T` alone, and follow it for the answers.

Two players are friends while each has a request standing with the other. A request is known by the version
at which its sender's stream made it: `own` is this player's, and `theirs` is the other's.
"""

from enum import StrEnum
from typing import Annotated, Literal

from msgspec import Meta, Struct

from runebus_contracts.ids import STREAM, StreamName, Token, Version, whole
from runebus_contracts.messages import Command, Event, PlayerCommand
from runebus_contracts.players import OperatorName, Reason

SERVICE = "social"
KIND = "social"

# Friends and unanswered requests together.
MAX_FRIENDS = 200
MAX_REQUESTS_RECEIVED = 100
MAX_BLOCKED = 500
MAX_MUTED = 500
# Requests, challenges and invitations together.
MAX_ASKED_A_DAY = 200
INVITATION_SECONDS = 24 * 60 * 60
MAX_SILENCE_SECONDS = 10 * 366 * 24 * 60 * 60

Player = Annotated[str, Meta(pattern=whole(rf"(?=player\.){STREAM}", "a player such as player.0.x7"))]
JoinCode = Annotated[str, Meta(pattern=whole("[a-z0-9]{10}", "a code of 10 small letters and digits"))]
InvitedTo = Literal["match", "party"]
SilenceSeconds = Annotated[int, Meta(ge=1, le=MAX_SILENCE_SECONDS)]


class SocialCode(StrEnum):
    NOT_FRIENDS = "not_friends"
    ALREADY_ASKED = "already_asked"
    YOURSELF = "yourself"
    BLOCKED_BY_YOU = "blocked_by_you"
    TOO_MANY_FRIENDS = "too_many_friends"
    TOO_MANY_REQUESTS = "too_many_requests"
    LIST_FULL = "list_full"
    NO_CHANGE = "no_change"
    ERASED = "erased"
    SILENCED = "silenced"
    BAD_MESSAGE = "bad_message"
    FILTERED = "filtered"
    UNKNOWN_REPORT = "unknown_report"
    REPORT_CLOSED = "report_closed"


class AddFriend(PlayerCommand, frozen=True):
    """Ask a player to be friends, or accept their request."""

    player: Player


class RemoveFriend(PlayerCommand, frozen=True):
    """End a friendship, decline a request or withdraw your own."""

    player: Player


class BlockPlayer(PlayerCommand, frozen=True):
    """It ends any friendship. The player isn't told, and nothing that they send reaches you."""

    player: Player


class UnblockPlayer(PlayerCommand, frozen=True):
    player: Player


class MutePlayer(PlayerCommand, frozen=True):
    """Hide the player's messages from you."""

    player: Player


class UnmutePlayer(PlayerCommand, frozen=True):
    player: Player


class ChallengeFriend(PlayerCommand, frozen=True):
    """Give a friend the `code` of your invitation to a match of `game`."""

    player: Player
    code: JoinCode
    game: Token


class InviteToParty(PlayerCommand, frozen=True):
    """Give a friend the `code` of your party."""

    player: Player
    code: JoinCode


class DeclineInvitation(PlayerCommand, frozen=True):
    """Turn down a friend's challenge, or their invitation to a party."""

    player: Player
    to: InvitedTo = "match"


class HearRequest(Command, frozen=True):
    """From the other player's stream. An acceptance `answers` a request of this player's."""

    player: Player
    theirs: Version
    answers: Version | None = None


class HearEnd(Command, frozen=True):
    """From the other player's stream, which has given up these requests."""

    player: Player
    own: Version | None
    theirs: Version | None


class HearInvitation(Command, frozen=True):
    """`game` is null for a party."""

    player: Player
    code: JoinCode
    game: Token | None
    until: int


class HearInvitationEnd(Command, frozen=True):
    player: Player
    code: JoinCode
    declined: bool


class EndInvitations(Command, frozen=True):
    """Of those that this player has `sent` with the code, or else of those that they got."""

    code: JoinCode
    sent: bool


class SilencePlayer(Command, frozen=True):
    """Keep the player from writing in any chat. The silence that a `report` brings shortens no other."""

    seconds: SilenceSeconds
    reason: Reason
    by: OperatorName | None = None
    report: StreamName | None = None


class LiftSilence(Command, frozen=True):
    reason: Reason
    by: OperatorName | None = None


class EraseContacts(Command, frozen=True):
    """The player's account is erased."""


class FriendRequestSent(Event, frozen=True):
    player: str
    own: int
    at: int


class FriendRequestReceived(Event, frozen=True):
    player: str
    theirs: int


class FriendAdded(Event, frozen=True):
    """`accepted_by` is `both` if the two requests crossed."""

    player: str
    own: int
    theirs: int
    accepted_by: Literal["you", "them", "both"]


class FriendRequestEnded(Event, frozen=True):
    """It was declined or withdrawn."""

    player: str
    own: int | None
    theirs: int | None


class FriendRemoved(Event, frozen=True):
    """Challenges and invitations between the two end with it."""

    player: str
    own: int
    theirs: int


class PlayerBlocked(Event, frozen=True):
    """`challenge` is the code of one that the player had been sent."""

    player: str
    challenge: str | None = None


class PlayerUnblocked(Event, frozen=True):
    player: str


class PlayerMuted(Event, frozen=True):
    player: str


class PlayerUnmuted(Event, frozen=True):
    player: str


class ChallengeSent(Event, frozen=True):
    """It replaces the last one to that player."""

    player: str
    code: str
    game: str
    until: int


class ChallengeReceived(Event, frozen=True):
    """To take it up, send `accept_invitation` with the `code` to your profile."""

    player: str
    code: str
    game: str
    until: int


class PartyInvitationSent(Event, frozen=True):
    player: str
    code: str
    until: int


class PartyInvitationReceived(Event, frozen=True):
    """To take it up, send `join_party` with the `code` to your profile."""

    player: str
    code: str
    until: int


class FriendInvitationEnded(Event, frozen=True):
    """A challenge, or an invitation to a party, that this player `sent` or got. `heard` is from the other."""

    player: str
    code: str
    to: InvitedTo
    sent: bool
    declined: bool
    heard: bool


class PlayerSilenced(Event, frozen=True):
    until: int
    by: str
    reason: str
    report: str | None


class SilenceLifted(Event, frozen=True):
    by: str
    reason: str


class ContactsErased(Event, frozen=True):
    pass


class FriendInvitation(Struct, frozen=True):
    """A challenge to a match of `game`, or with no game, an invitation to a party."""

    player: str
    code: str
    game: str | None
    until: int

    @property
    def to(self) -> InvitedTo:
        return "party" if self.game is None else "match"


class Silence(Struct, frozen=True):
    until: int
    reason: str


class SocialView(Struct, frozen=True):
    """Each list has the newest last. At `changes_at`, an invitation or a silence runs out."""

    friends: tuple[str, ...]
    requests_sent: tuple[str, ...]
    requests_received: tuple[str, ...]
    blocked: tuple[str, ...]
    muted: tuple[str, ...]
    invitations_sent: tuple[FriendInvitation, ...]
    invitations_received: tuple[FriendInvitation, ...]
    silence: Silence | None
    changes_at: int | None


COMMANDS: tuple[type[Command], ...] = (
    AddFriend,
    RemoveFriend,
    BlockPlayer,
    UnblockPlayer,
    MutePlayer,
    UnmutePlayer,
    ChallengeFriend,
    InviteToParty,
    DeclineInvitation,
    HearRequest,
    HearEnd,
    HearInvitation,
    HearInvitationEnd,
    EndInvitations,
    SilencePlayer,
    LiftSilence,
    EraseContacts,
)
EVENTS: tuple[type[Event], ...] = (
    FriendRequestSent,
    FriendRequestReceived,
    FriendAdded,
    FriendRequestEnded,
    FriendRemoved,
    PlayerBlocked,
    PlayerUnblocked,
    PlayerMuted,
    PlayerUnmuted,
    ChallengeSent,
    ChallengeReceived,
    PartyInvitationSent,
    PartyInvitationReceived,
    FriendInvitationEnded,
    PlayerSilenced,
    SilenceLifted,
    ContactsErased,
)
