"""A stranger's game, whose names and shapes are hard for C#."""

from enum import StrEnum
from typing import Any, Literal

from msgspec import Struct, field

from runebus_domain.kernel import Command, Event, Game, show_event, show_state


class Colour(StrEnum):
    RED = "dark red"
    SAME_AS_ITS_CLASS = "colour"
    NUMBERED = "2nd"


class Stone(Struct, frozen=True, tag="stone"):
    weight: float


class Stick(Struct, frozen=True, tag="stick"):
    pass


class Awkward(Struct, frozen=True):
    """Named as its game is, with <marks> & a second line.

    It holds itself.
    """

    type: str
    children: tuple["Awkward", ...] = ()


class JToken(Struct, frozen=True, array_like=True):
    name: str
    rest: "JToken | None" = None


class Place(Command, frozen=True):
    from_: tuple[int, int] = field(name="from")
    class_: str = field(name="class")
    place: Colour
    json: dict[str, list[int | None]] = field(default_factory=dict)
    pieces: tuple[Stone | Stick, ...] = ()
    count: int = 3
    text: str = 'a "b"'


class Placed(Event, frozen=True):
    place: Place


class Update(Struct, frozen=True):
    tree: Awkward = Awkward("root", (Awkward("leaf"),))
    this: JToken = JToken("a", JToken("b"))
    either: int | str = "one"
    level: Literal[1, 2] | None = None
    four: tuple[int, str, bool, float] = (1, "a", True, 0.5)
    three: tuple[int, str, Stone | None] = (1, "a", None)
    by_seat: dict[int, Stone] = {}
    anything: Any = None
    to_string: bytes = b"\x00"
    größe: int = 2**62
    tree_shape: str = field(name="tree-shape", default="\u2028")
    first: bool = field(name="1st", default=True)


GAME = Game(
    name="awkward",
    state=Update,
    commands=(Place,),
    events=(Placed,),
    initial=lambda seats: Update(),
    decide=lambda state, command, turn: [Placed(command)],
    evolve=lambda state, event: state,
    result=lambda state: None,
    legal_moves=lambda state, seat, content: [Place((0, 0), "", Colour.NUMBERED)] if seat == 0 else [],
    view=show_state,
    redact=show_event,
)
