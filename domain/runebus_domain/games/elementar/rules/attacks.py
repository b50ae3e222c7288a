"""Whom a unit may attack, and what its attack does."""

from msgspec import Struct

from runebus_domain.games.elementar.model.commands import AnyCommand, Attack, Illegal
from runebus_domain.games.elementar.model.content import Content
from runebus_domain.games.elementar.model.events import AnyEvent, Step, UnitAttacked, UnitRevived
from runebus_domain.games.elementar.model.grid import Board, Cell, letter_at, sight_line, within
from runebus_domain.games.elementar.model.state import State
from runebus_domain.games.elementar.rules.casualties import death, eliminations
from runebus_domain.games.elementar.rules.damage import damage_breakdown
from runebus_domain.games.elementar.rules.evolve import fold
from runebus_domain.kernel import Refusal


class Forecast(Struct, frozen=True, omit_defaults=True):
    """`hp_after` is the target's. If that is 0 and it would be reborn, it `rises_with` so many."""

    damage: int
    steps: tuple[Step, ...]
    hp_after: int
    rises_with: int = 0


def preview(state: State, seat: int, move: AnyCommand, content: Content) -> Forecast | None:
    if type(move) is not Attack:
        return None
    attacked = _strike(state, move, content)
    if attacked.hp_after:
        return Forecast(attacked.damage, attacked.steps, attacked.hp_after)
    fate = death(content.fighter(state, move.target))
    rises_with = next((event.hp for event in fate if isinstance(event, UnitRevived)), 0)
    return Forecast(attacked.damage, attacked.steps, 0, rises_with)


def can_hit(board: Board, origin: Cell, target: Cell, reach: int, content: Content) -> bool:
    return within(reach, origin, target) and _obstruction(board, origin, target, content) is None


def decide_attack(state: State, attack: Attack, content: Content) -> list[AnyEvent] | Refusal:
    if refusal := _check(state, attack, content):
        return refusal
    attacked = _strike(state, attack, content)
    if attacked.hp_after:
        return [attacked]
    events = [attacked, *death(content.fighter(state, attack.target))]
    return [*events, *eliminations(fold(state, events))]


def _strike(state: State, attack: Attack, content: Content) -> UnitAttacked:
    hit = damage_breakdown(state, attack.unit, attack.target, content)
    hp = state.units[attack.target].hp
    return UnitAttacked(attack.unit, attack.target, hit.damage, hit.steps, hp, max(0, hp - hit.damage))


def _check(state: State, attack: Attack, content: Content) -> Refusal | None:
    unit, target = state.units[attack.unit], state.units.get(attack.target)
    if unit.attacked:
        return Refusal(Illegal.ALREADY_ATTACKED, f"{attack.unit} has attacked already in this turn")
    if target is None:
        return Refusal(Illegal.UNKNOWN_TARGET, f"there is no unit {attack.target[:40]!r} to attack")
    if target.seat == unit.seat:
        return Refusal(Illegal.FRIENDLY_FIRE, f"{attack.target} is one of your own units")
    if not target.hp:
        return Refusal(Illegal.TARGET_DEAD, f"{attack.target} is dead already")
    reach = content.units[unit.type].range
    if not within(reach, unit.at, target.at):
        return Refusal(
            Illegal.OUT_OF_RANGE,
            f"{attack.target} at {target.at} is too far: {attack.unit} at {unit.at} has a range of {reach}",
        )
    if cell := _obstruction(state.board, unit.at, target.at, content):
        cover = content.terrain_names[letter_at(state.board, cell)].replace("_", " ")
        cause = f"the {cover} at {cell} hides {attack.target} from {attack.unit}"
        return Refusal(Illegal.SIGHT_BLOCKED, f"no line of sight: {cause}")
    return None


def _obstruction(board: Board, origin: Cell, target: Cell, content: Content) -> Cell | None:
    for cell in sight_line(origin, target):
        if letter_at(board, cell) in content.letters_that_block_sight:
            return cell
    return None
