"""A whole game as one value. Every function in it is pure."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Generic, TypeAlias, TypeVar

import msgspec
from msgspec import Struct

from runebus_contracts import match as kernel_messages
from runebus_contracts.errors import Refusal
from runebus_contracts.limits import MAX_SEATS
from runebus_contracts.messages import Command, Event, Message, type_name
from runebus_domain.kernel.content import ContentFolder
from runebus_domain.kernel.dice import Dice
from runebus_domain.kernel.text import Text, spell_out

S = TypeVar("S")
C = TypeVar("C")


class Opening(Struct, Generic[C], frozen=True):
    """What `setup` may use."""

    seats: int
    rated: bool
    content: C
    dice: Dice


class Turn(Struct, Generic[C], frozen=True):
    """What `decide` may use besides the state. `seat` sent the command, whether or not it is to move."""

    seat: int
    content: C
    dice: Dice


class BotTurn(Struct, Generic[C], frozen=True):
    """What a bot knows: its seat's view, and the game's legal moves (never undo, redo or resign).

    The dice are the bot's own, not the match's, and are new for each step.
    """

    seat: int
    view: Any
    moves: Sequence[Command]
    content: C
    dice: Dice


Bot: TypeAlias = Callable[[BotTurn[Any]], Command]


class Result(Struct, frozen=True):
    """How a match ended. `ranks` is by seat: 1 is best, and seats that tie share a rank."""

    ranks: tuple[int, ...]
    reason: str
    payouts: tuple[int, ...] = ()


class UndoPolicy(Struct, frozen=True):
    """A move can be undone if all its events are `reversible`. Any other move is a barrier.

    Leave out events that end a turn or show the actor something hidden. Unless the history is `shared`,
    another seat's move is a barrier too. Only the last `depth` moves are kept.
    """

    reversible: tuple[type[Event], ...] = ()
    shared: bool = False
    depth: int = 100


class NoOptions(Struct, frozen=True, forbid_unknown_fields=True):
    pass


def show_state(state: S, seat: int | None) -> S:
    """The `view` of a game without secrets."""
    return state


def show_event(event: Event, seat: int | None) -> Event:
    """The `redact` of a game without secrets."""
    return event


def _hide(secret: object, seat: int | None) -> None:
    return None


def _as_json(view: Any, content: object) -> Text:
    return msgspec.json.format(msgspec.json.encode(view)).decode()


class Game(Struct, Generic[S, C], frozen=True, kw_only=True, eq=False):
    """A game, with state `S` and content `C`. docs/games.md explains each field."""

    name: str
    # Raise this whenever `setup` or `decide` would give other events for the same input.
    rules: int = 1
    min_seats: int = 2
    max_seats: int = 2

    state: type[S]
    commands: tuple[type[Command], ...]
    events: tuple[type[Event], ...]
    content: ContentFolder[C] | None = None

    initial: Callable[[int], S]
    options: type[Any] = NoOptions
    seats_for: Callable[[Any], int | None] = lambda options: None
    setup: Callable[[Any, Opening[C]], Sequence[Event] | Refusal] = lambda options, opening: ()

    decide: Callable[[S, Any, Turn[C]], Sequence[Event] | Refusal]
    evolve: Callable[[S, Any], S]
    result: Callable[[S], Result | None]
    legal_moves: Callable[[S, int, C], Iterable[Command]]
    # The seats that the match waits for. By default, those that have a legal move.
    waiting: Callable[[S], Sequence[int]] | None = None
    # What follows a resignation. By default the match ends, and the other seats share first place.
    resign: Callable[[S, Turn[C]], Sequence[Event] | Refusal] | None = None

    revert: Callable[[S, Any], S] | None = None
    undo: UndoPolicy = UndoPolicy()

    # A seat of None is a spectator. Nothing is shown unless these two show it.
    view: Callable[[S, int | None], Any] = _hide
    redact: Callable[[Any, int | None], Event | None] = _hide

    render: Callable[[Any, C], Text] = _as_json
    describe: Callable[[Any], Text] = spell_out
    # The first is the default opponent. Every game also has "random".
    bots: Mapping[str, Bot] = {}

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[a-z][a-z0-9_-]{0,63}", self.name):
            raise ValueError(f"a game's name is lower-case letters, digits, _ and -, not {self.name!r}")
        if not 1 <= self.min_seats <= self.max_seats <= MAX_SEATS:
            raise ValueError(f"{self.name}: seats must satisfy 1 <= min_seats <= max_seats <= {MAX_SEATS}")
        if self.undo.reversible and self.revert is None:
            raise ValueError(f"{self.name}: reversible events need a `revert`")
        if not set(self.undo.reversible) <= set(self.events):
            raise ValueError(f"{self.name}: a reversible event is missing from `events`")
        self._check_names(self.commands)
        self._check_names(self.events)

    def _check_names(self, messages: Sequence[type[Message]]) -> None:
        names = [type_name(message) for message in messages]
        for name in names:
            if name in _RESERVED or name.startswith(kernel_messages.RESERVED_PREFIX):
                raise ValueError(f"{self.name}: the type name {name!r} is reserved for the kernel")
            if names.count(name) > 1:
                raise ValueError(f"{self.name}: two messages have the type name {name!r}")


AnyGame: TypeAlias = Game[Any, Any]

_RESERVED = frozenset(
    type_name(message)
    for message in (
        *kernel_messages.OPENING_COMMANDS,
        *kernel_messages.SEAT_COMMANDS,
        *kernel_messages.EVENTS,
    )
)
