"""A whole game as one value. Every function in it is pure."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Generic, TypeAlias, TypeVar

import msgspec
from msgspec import Struct

from runebus_contracts import match as kernel_messages
from runebus_contracts.errors import Refusal
from runebus_contracts.ids import TOKEN
from runebus_contracts.limits import MAX_ASIDE_CHARS, MAX_ASIDES_PER_GAME, MAX_SEATS
from runebus_contracts.messages import Command, Event, Message, type_name
from runebus_domain.kernel.collection import Collection, Stakes
from runebus_domain.kernel.content import ContentFolder
from runebus_domain.kernel.dice import Dice
from runebus_domain.kernel.teaching import Teaching
from runebus_domain.kernel.template import Template
from runebus_domain.kernel.text import Text, spell_out

S = TypeVar("S")
C = TypeVar("C")


class Opening(Struct, Generic[C], frozen=True):
    """What `setup` may use."""

    seats: int
    rated: bool
    content: C
    dice: Dice
    # By seat, and empty if no seat brought anything. `item_in` reads it.
    brought: Sequence[Mapping[str, kernel_messages.BroughtItem]] = ()

    def item_in(self, seat: int, slot: str) -> kernel_messages.BroughtItem | None:
        """What the seat's player had equipped in one of the game's `slots`."""
        return self.brought[seat].get(slot) if self.brought else None


class Turn(Struct, Generic[C], frozen=True, gc=False):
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
    templates: Sequence[Template]
    content: C
    dice: Dice
    seats: int = 2
    # For long thought, in place of `range`: each step has the time limit of a whole call.
    steps: Callable[[int], Iterable[int]] = range


Bot: TypeAlias = Callable[[BotTurn[Any]], Command]


class Result(Struct, frozen=True):
    """How a match ended. `ranks` is by seat: 1 is best, and seats that tie share a rank."""

    ranks: tuple[int, ...]
    reason: str
    payouts: tuple[int, ...] = ()
    loot: tuple[int, ...] = ()


class UndoPolicy(Struct, frozen=True):
    """A move can be undone if all its events are `reversible`. Any other move is a barrier.

    Leave out events that end a turn or show the actor something hidden. Unless the history is `shared`,
    another seat's move is a barrier too. Only the last `depth` moves are kept.
    """

    reversible: tuple[type[Event], ...] = ()
    shared: bool = False
    depth: int = 100


class Aside(Struct, frozen=True):
    """An action that a seat may take at any time, such as an emote. All who watch the match see its `text`.

    With `targets`, it points at one of the names that this gives for the seat's view, such as a unit's.
    """

    text: str
    targets: Callable[[Any, int], Sequence[str]] | None = None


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
    """A game, with state `S` and content `C`. docs/games/reference.md explains each field."""

    name: str
    # Raise this whenever `setup` or `decide` would give other events for the same input.
    rules: int = 1
    # The game as it was under older `rules`. A match keeps to the version that it began under.
    earlier: tuple["Game[Any, Any]", ...] = ()
    # Older `rules`, not kept in `earlier`, whose live matches may go on under these.
    takes_over_rules: tuple[int, ...] = ()
    min_seats: int = 2
    max_seats: int = 2
    # Each seat's team, from the number of seats: `(0, 1, 0, 1)`. By default each seat plays for itself.
    teams: Callable[[int], Sequence[int]] | None = None
    # The bot that takes over a seat that leaves a table of three or more.
    stand_in: str | None = None
    # Whether the gateway's list of games, and so the lobby, offers it.
    listed: bool = True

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
    templates: Callable[[S, int, C], Iterable[Template]] = lambda state, seat, content: ()
    # The seats that the match waits for. By default, those that have a legal move.
    waiting: Callable[[S], Sequence[int]] | None = None
    # What follows a resignation. By default the match ends, and the other seats share first place.
    # Each update asks it whether a seat may resign, and doesn't go through the events.
    resign: Callable[[S, Turn[C]], Iterable[Event] | Refusal] | None = None

    # A move too long for one decision leaves the state busy, and `carry_on` then plays it a piece at a time.
    is_busy: Callable[[S], bool] = lambda state: False
    carry_on: Callable[[S, C, Dice], Sequence[Event]] | None = None

    # In a timed match the clock restarts whenever this changes. By default, when the waiting seats do.
    turn: Callable[[S], object] | None = None
    # The move that is made for a seat whose time has run out. Without one, it forfeits.
    timeout: Callable[[S, int, C], Command] | None = None

    # Whether the seats may agree to a draw. A seat that `is_out` has no say in one, and no share.
    draws: bool = False
    is_out: Callable[[S, int], bool] = lambda state, seat: False
    # Actions out of turn, by name.
    asides: Mapping[str, Aside] = {}

    revert: Callable[[S, Any], S] | None = None
    undo: UndoPolicy = UndoPolicy()

    # A seat of None is a spectator. Nothing is shown unless these two show it.
    view: Callable[[S, int | None], Any] = _hide
    redact: Callable[[Any, int | None], Event | None] = _hide
    # `guess(view, seat, dice)`: a whole state that gives the seat this view, with what is hidden rolled from
    # the dice. The `search` bot needs it, unless `view` is `show_state`. It may also take `content`.
    guess: Callable[..., S] | None = None
    # Each seat's prospects, from 0 to 1, at which `search` stops playing on at random. None to play on.
    estimate: Callable[[S, C], Sequence[float] | None] | None = None

    render: Callable[[Any, C], Text] = _as_json
    describe: Callable[[Any], Text] = spell_out
    # A folder in the game's package with view.js, and optionally a cover and rules.md.
    web: Path | None = None
    # What a seat's legal move would do, or None. It gets the seat's view and no dice, so it knows no secret.
    preview: Callable[[Any, int, Any, C], Any] = lambda view, seat, move, content: None
    # What the pages tell a player: seats' labels, cautions, why the match ended, and the first opponent.
    teaching: Teaching = Teaching()
    # The first is the default opponent. Every game also has "random", and "search" if it can.
    bots: Mapping[str, Bot] = {}
    # What a seat played with, by the end of a match, for win rates: `{"faction": ["fire"]}`.
    traits: Callable[[S, int], Mapping[str, Sequence[str]]] = lambda state, seat: {}

    # The inventory's slots that it shows or uses. What a player has equipped in them comes to the match.
    slots: tuple[str, ...] = ()
    collection: Collection[C] | None = None
    stakes: Stakes[C] | None = None

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[a-z][a-z0-9_-]{0,63}", self.name):
            raise ValueError(f"a game's name is lower-case letters, digits, _ and -, not {self.name!r}")
        if not 1 <= self.min_seats <= self.max_seats <= MAX_SEATS:
            raise ValueError(f"{self.name}: seats must satisfy 1 <= min_seats <= max_seats <= {MAX_SEATS}")
        if self.undo.reversible and self.revert is None:
            raise ValueError(f"{self.name}: reversible events need a `revert`")
        if not set(self.undo.reversible) <= set(self.events):
            raise ValueError(f"{self.name}: a reversible event is missing from `events`")
        if strange := [bot for bot in self.bots if not re.fullmatch(r"[A-Za-z0-9_.:@-]{1,64}", bot)]:
            raise ValueError(
                f"{self.name}: a bot's name is letters, digits and _ . : @ -, not {strange[0]!r}"
            )
        if not isinstance(self.slots, tuple) or not all(re.fullmatch(TOKEN, slot) for slot in self.slots):
            raise ValueError(f'{self.name}: `slots` is a tuple of ids, as in `slots=("card_back",)`')
        self._check_asides()
        self._check_names(self.commands)
        self._check_names(self.events)
        self._check_earlier()

    def _check_earlier(self) -> None:
        if not isinstance(self.earlier, tuple) or not all(isinstance(each, Game) for each in self.earlier):
            raise ValueError(f"{self.name}: `earlier` is a tuple of games, as in `earlier=(FIRST,)`")
        if not isinstance(self.takes_over_rules, tuple):
            raise ValueError(f"{self.name}: `takes_over_rules` is a tuple of numbers, as in `(1,)`")
        if other := [each.name for each in self.earlier if each.name != self.name]:
            raise ValueError(f"{self.name}: an earlier game must have the same name, not {other[0]!r}")
        older = [*(each.rules for each in self.earlier), *self.takes_over_rules]
        for rules in older:
            if not 1 <= rules < self.rules:
                raise ValueError(f"{self.name}: rules {rules} are not older than its own, {self.rules}")
            if older.count(rules) > 1:
                raise ValueError(f"{self.name}: `earlier` and `takes_over_rules` name rules {rules} twice")

    def _check_asides(self) -> None:
        if len(self.asides) > MAX_ASIDES_PER_GAME:
            raise ValueError(f"{self.name}: a game has at most {MAX_ASIDES_PER_GAME} asides")
        for name, aside in self.asides.items():
            if not re.fullmatch(r"[a-z][a-z0-9_]{0,31}", name) or name in ("draw", "accept", "decline"):
                rule = "is up to 32 lower-case letters, digits and _, and isn't draw, accept or decline"
                raise ValueError(f"{self.name}: an aside's name {rule}: {name!r}")
            if not (isinstance(aside, Aside) and 0 < len(aside.text) <= MAX_ASIDE_CHARS):
                raise ValueError(f"{self.name}: {name} must be an Aside of 1 to {MAX_ASIDE_CHARS} characters")

    def _check_names(self, messages: Sequence[type[Message]]) -> None:
        names = [type_name(message) for message in messages]
        for name in names:
            if name in _RESERVED or name.startswith(kernel_messages.RESERVED_PREFIX):
                raise ValueError(f"{self.name}: the type name {name!r} is reserved for the kernel")
            if names.count(name) > 1:
                raise ValueError(f"{self.name}: two messages have the type name {name!r}")


AnyGame: TypeAlias = Game[Any, Any]

_RESERVED = frozenset(map(type_name, (*kernel_messages.COMMANDS, *kernel_messages.EVENTS)))
