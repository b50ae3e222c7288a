"""What a player's client and the gateway say to each other, over the socket and over HTTP."""

from enum import IntEnum, StrEnum
from typing import Annotated, Any, Literal, TypeAlias

from msgspec import UNSET, Meta, Struct

from runebus_contracts import ids
from runebus_contracts.errors import Refusal
from runebus_contracts.match import Brought, MatchDeadlineSet, MatchDrawOffered, MatchFinished, SeatOutcome

SOCKET_PATH = "/v1/socket"

MAX_MESSAGE_BYTES = 32 * 1024
MAX_SUBSCRIPTIONS = 64
MAX_SOCKETS_PER_PLAYER = 16
MAX_UNREAD_BYTES = 2 * 1024 * 1024
VERSIONS_IN_INTRO = 60
MAX_PAGE = 200
HELLO_SECONDS = 10


class GatewayCode(StrEnum):
    """The gateway's own refusals. A command that gets one has not been decided, or not that we know."""

    BAD_REQUEST = "bad_request"
    UNAUTHENTICATED = "unauthenticated"
    TOKEN_EXPIRED = "token_expired"
    BAD_LOGIN = "bad_login"
    SUSPENDED = "suspended"
    NOT_FOUND = "not_found"
    BAD_NAME = "bad_name"
    BAD_PASSWORD = "bad_password"
    NAME_TAKEN = "name_taken"
    NOT_A_GUEST = "not_a_guest"
    TOO_MANY_SUBSCRIPTIONS = "too_many_subscriptions"
    TOO_MANY_SOCKETS = "too_many_sockets"
    RATE_LIMITED = "rate_limited"
    BUSY = "busy"
    OUTCOME_UNKNOWN = "outcome_unknown"


class Closing(IntEnum):
    """Why the gateway closed a socket. After any other code, connect again and resume."""

    UNAUTHENTICATED = 4401
    FORBIDDEN = 4403
    TOO_SLOW = 4408
    TOO_MANY = 4429


Role: TypeAlias = Literal["player", "analyst", "support", "operator"]
Part: TypeAlias = Literal["view", "moves", "text", "narration", "previews", "side"]

ADDRESS = rf"{ids.STREAM}|[a-z][a-z_]{{0,31}}"
Address = Annotated[
    str,
    Meta(
        pattern=ids.whole(ADDRESS, "a stream id such as match.0.k3f9, or a kind such as wallet"),
        description="A stream's id, or a kind alone, such as `wallet`, for your own.",
    ),
]
SubscriptionId = Annotated[int, Meta(ge=0, le=2**53, description="A number that the client chooses.")]
AccessToken = Annotated[str, Meta(max_length=1024)]
TypedObject = Annotated[
    Any,
    Meta(
        extra_json_schema={
            "type": "object",
            "properties": {"type": {"type": "string"}},
            "required": ["type"],
            "additionalProperties": True,
        }
    ),
]
# Each span is a text and its style, such as ["Fire wins", "bold green"].
Spans: TypeAlias = tuple[tuple[str, str], ...]


class _Frame(Struct, frozen=True, gc=False, omit_defaults=True, tag_field="type", tag=str.lower):
    pass


class _Request(_Frame, frozen=True, forbid_unknown_fields=True):
    pass


class Hello(_Request, frozen=True):
    """The first message on a socket. Send it again with a new token before the old one expires."""

    token: AccessToken


class Send(_Request, frozen=True):
    """A command. Until it has an outcome with no `retry_after`, repeat it under the same `id`."""

    id: ids.CommandId
    stream: Address
    command: dict[str, Any]
    expect: ids.Version | None = None


class Subscribe(_Request, frozen=True):
    """Asks for each update after version `after`; without it, for the present and all that follows.

    `intro` asks for a match's `MatchIntro`. With `deltas`, an update after the first may have `patch` in
    place of `view`. With `part_deltas`, it may have `parts_patch` in place of its other parts.
    """

    subscription: SubscriptionId
    stream: Address
    after: ids.Version | None = None
    include: Annotated[tuple[Part, ...], Meta(max_length=8)] = ()
    intro: bool = False
    deltas: bool = False
    part_deltas: bool = False


class Unsubscribe(_Request, frozen=True):
    subscription: SubscriptionId


class Ping(_Request, frozen=True):
    """For browsers, which can't see the WebSocket's own pings."""


class Welcome(_Frame, frozen=True):
    """`streams` has your own stream of each kind. `now` is the server's time in ms, for countdowns."""

    actor: str
    role: Role
    streams: dict[str, str]
    expires_in: int
    now: int


class Outcome(_Frame, frozen=True):
    """What became of a command. Its events are in the update at `version`.

    With `retry_after` there is no outcome yet: send the same command and id again after that many seconds.
    """

    id: str
    stream: str
    version: int | None = None
    error: Refusal | None = None
    retry: bool = False
    retry_after: float | None = None


class MatchIntro(Struct, frozen=True):
    """What a match's page needs besides its updates.

    `names` has those of the seats' players, and `content` is what the match has pinned. `undo` says whether
    the game lets moves be taken back. `narration` has the sentences of the last 60 versions, as you saw them.
    """

    names: dict[str, str | None]
    content: Any
    undo: bool
    narration: tuple[Spans, ...]


class Subscribed(_Frame, frozen=True):
    """Updates follow. You have caught up once you have the one at `version`."""

    subscription: int
    stream: str
    version: int
    intro: MatchIntro | None = None


class MatchFacts(Struct, frozen=True):
    """`seat` is yours, or null for a spectator. `content` is the hash of the content that the match pins.

    While `turns_owed` is above 0, your leaving makes the match no contest. `teams` has each seat's team, if
    the game has teams. `stand_in` is the bot that takes over a seat that leaves, and `left` has the seats
    that it plays. `outcomes` is by seat, once the match has a result. `rules` are those that it began under.

    `labels` says by seat what each plays as, if the game does, and `out` has the seats that are out of play.
    `staked` is whether runes move. `ending` says why the match ended. `brought` has, by seat, the item in
    each slot, and is empty if no seat brought any.
    """

    game: str
    seats: tuple[str, ...]
    seat: int | None
    rated: bool
    content: str | None
    deadline: MatchDeadlineSet | None
    finished: MatchFinished | None
    turns_owed: int = 0
    teams: tuple[int, ...] = ()
    stand_in: str | None = None
    left: tuple[int, ...] = ()
    outcomes: tuple[SeatOutcome, ...] = ()
    rules: int = 1
    labels: tuple[str | None, ...] = ()
    out: tuple[int, ...] = ()
    staked: bool = False
    ending: str | None = None
    brought: tuple[Brought, ...] = ()


class MoveOption(Struct, frozen=True):
    """At most one option of a `group` may be picked. One without a group may be picked again and again."""

    value: Any
    label: str
    cost: int
    group: str | None


class MoveTemplate(Struct, frozen=True):
    """`command` is legal with any `fewest` to `most` options in its `field` that keep within the `budget`."""

    command: TypedObject
    field: str
    options: tuple[MoveOption, ...]
    fewest: int
    most: int
    budget: int | None


class MovePreview(Struct, frozen=True):
    """What a legal `move` would do, in a shape of the game's own."""

    move: TypedObject
    outcome: Any


class MoveCaution(Struct, frozen=True):
    """Ask the player before sending a move that has the fields of `move`. `text` says how it would lose."""

    move: TypedObject
    text: str


class SideAction(Struct, frozen=True):
    """If there are `targets`, add one to the command as its `target`."""

    command: TypedObject
    label: str
    targets: tuple[str, ...] = ()


class Side(Struct, frozen=True):
    """What you may send out of turn. The `awaited` of an open `draw_offer` have still to accept it."""

    actions: tuple[SideAction, ...]
    draw_offer: MatchDrawOffered | None


class PatchOperation(Struct, frozen=True):
    """One step of an RFC 6902 patch. `remove` has no `value`."""

    op: Literal["add", "remove", "replace"]
    path: str
    value: Any = UNSET


# An update's other fields are its parts: what `parts_patch` applies to.
NEVER_IN_PARTS = frozenset(["type", "stream", "version", "at", "events", "narration", "subscription", "view"])


class Update(_Frame, frozen=True):
    """One version of a stream, as you may see it. An update of the present has no `at` and no events.

    `view` adds `view` and `match`; `moves` adds `moves`, `templates`, `waiting` and any `cautions`;
    `text` adds `text` and `narration`; `narration`, `previews` and `side` each add themselves.

    `patch` applies to the view of the update before. `parts_patch` applies to an object of that update's
    parts: all that `include` added to it but `view` and `narration`.
    """

    stream: str
    version: int
    events: tuple[TypedObject, ...]
    at: int | None = None
    view: Any = None
    match: MatchFacts | None = None
    moves: tuple[TypedObject, ...] | None = None
    templates: tuple[MoveTemplate, ...] | None = None
    waiting: tuple[int, ...] | None = None
    text: Spans | None = None
    narration: tuple[Spans, ...] | None = None
    previews: tuple[MovePreview, ...] | None = None
    subscription: int | None = None
    side: Side | None = None
    cautions: tuple[MoveCaution, ...] | None = None
    patch: tuple[PatchOperation, ...] | None = None
    parts_patch: tuple[PatchOperation, ...] | None = None


class Problem(_Frame, frozen=True):
    """A refusal of anything but a command. With a `subscription`, that one has ended."""

    error: Refusal
    subscription: int | None = None
    retry_after: float | None = None


class Pong(_Frame, frozen=True):
    now: int


ClientMessage: TypeAlias = Hello | Send | Subscribe | Unsubscribe | Ping
ServerMessage: TypeAlias = Welcome | Outcome | Subscribed | Update | Problem | Pong
