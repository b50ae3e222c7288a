"""What happened, with every outcome spelled out: folding and describing an event need no content."""

from typing import Literal, TypeAlias

from msgspec import Struct

from runebus_domain.games.elementar.model.grid import Board, Cell, Region
from runebus_domain.kernel import Event

Stat: TypeAlias = Literal["attack", "defence", "movement"]


class Recruit(Struct, frozen=True, forbid_unknown_fields=True):
    id: str
    type: str
    seat: int
    hp: int
    at: Cell


class Step(Struct, frozen=True, forbid_unknown_fields=True):
    """What one stage of the damage pipeline added or took away."""

    name: str
    amount: int


class Modifier(Struct, frozen=True, forbid_unknown_fields=True):
    """It wears off when turn number `last_turn` ends."""

    name: str
    stat: Stat
    amount: int
    last_turn: int


class BattleBegan(Event, frozen=True):
    factions: tuple[str, ...]
    board: Board
    units: tuple[Recruit, ...]
    random_events: bool
    round_limit: int


class UnitMoved(Event, frozen=True):
    unit: str
    origin: Cell
    to: Cell
    cost: int


class TerrainChanged(Event, frozen=True):
    """`before` and `after` are board letters, and `terrain` is the name of `after`."""

    cells: tuple[Cell, ...]
    before: str
    after: str
    terrain: str


class UnitAttacked(Event, frozen=True):
    """`damage` is the sum of `steps`, even if the target had fewer hit points left."""

    unit: str
    target: str
    damage: int
    steps: tuple[Step, ...]
    hp_before: int
    hp_after: int


class UnitDied(Event, frozen=True):
    unit: str


class UnitRevived(Event, frozen=True):
    unit: str
    hp: int


class SeatsEliminated(Event, frozen=True):
    """Seats that fall together share a rank."""

    seats: tuple[int, ...]
    factions: tuple[str, ...]


class UnitsWithdrew(Event, frozen=True):
    units: tuple[str, ...]


class TurnEnded(Event, frozen=True):
    """The `rested` units get their actions back and are no longer stunned."""

    seat: int
    rested: tuple[str, ...]
    last_attack_round: int


class UnitHealed(Event, frozen=True):
    unit: str
    amount: int
    hp_after: int
    cause: str


class UnitHurt(Event, frozen=True):
    unit: str
    amount: int
    hp_after: int
    cause: str


class ModifierExpired(Event, frozen=True):
    unit: str
    modifier: Modifier


class DynamicEventStruck(Event, frozen=True):
    name: str
    region: Region


class UnitStunned(Event, frozen=True):
    unit: str


class BattleDrawn(Event, frozen=True):
    reason: str


class TurnStarted(Event, frozen=True):
    seat: int
    faction: str
    round: int
    turn: int


class ModifierGranted(Event, frozen=True):
    unit: str
    modifier: Modifier


# All that a move or an attack can cause. Every other event is a barrier to undo.
Reversible: TypeAlias = UnitMoved | TerrainChanged | UnitAttacked | UnitDied | UnitRevived | SeatsEliminated
AnyEvent: TypeAlias = (
    Reversible
    | BattleBegan
    | UnitsWithdrew
    | TurnEnded
    | UnitHealed
    | UnitHurt
    | ModifierExpired
    | DynamicEventStruck
    | UnitStunned
    | BattleDrawn
    | TurnStarted
    | ModifierGranted
)
