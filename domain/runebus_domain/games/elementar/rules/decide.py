"""Who may act, and with which units. `legal_moves` lists exactly what `decide` accepts."""

from collections.abc import Iterator
from itertools import repeat

from runebus_domain.games.elementar.model.cell_sets import set_of
from runebus_domain.games.elementar.model.commands import AnyCommand, Attack, EndTurn, Illegal, Move
from runebus_domain.games.elementar.model.content import Content
from runebus_domain.games.elementar.model.events import AnyEvent
from runebus_domain.games.elementar.model.state import State
from runebus_domain.games.elementar.rules.attacks import can_hit, decide_attack
from runebus_domain.games.elementar.rules.movement import decide_move, destinations
from runebus_domain.games.elementar.rules.turns import end_turn, withdraw
from runebus_domain.kernel import Code, Refusal, Turn


def decide(state: State, command: AnyCommand, turn: Turn[Content]) -> list[AnyEvent] | Refusal:
    if turn.seat != state.active_seat:
        active = state.active_seat
        return Refusal(Code.NOT_YOUR_TURN, f"it is the turn of {state.factions[active]} (seat {active})")
    match command:
        case Move():
            return _check_unit(state, command.unit) or decide_move(state, command, turn.content)
        case Attack():
            return _check_unit(state, command.unit) or decide_attack(state, command, turn.content)
        case EndTurn():
            return end_turn(state, turn)


def resign(state: State, turn: Turn[Content]) -> Iterator[AnyEvent] | Refusal:
    if state.is_out(turn.seat):
        return Refusal(Illegal.SEAT_ELIMINATED, f"{state.factions[turn.seat]} is out of the match already")
    return withdraw(state, turn)


def waiting(state: State) -> tuple[int]:
    return (state.active_seat,)


def legal_moves(state: State, seat: int, content: Content) -> list[AnyCommand]:
    if seat != state.active_seat:
        return []
    occupants, moves = state.occupants(), list[AnyCommand]()
    occupied = set_of(occupants)
    enemies = [(unit_id, at) for at, unit_id in occupants.items() if state.units[unit_id].seat != seat]
    for unit_id, unit in state.army(seat).items():
        if not (unit.stunned or unit.moved):
            moves += map(Move, repeat(unit_id), destinations(state, unit, occupied, content))
        if not (unit.stunned or unit.attacked):
            reach = content.units[unit.type].range
            for target_id, at in enemies:
                if can_hit(state.board, unit.at, at, reach, content):
                    moves.append(Attack(unit_id, target_id))
    return [*moves, EndTurn()]


def _check_unit(state: State, unit_id: str) -> Refusal | None:
    unit = state.units.get(unit_id)
    if unit is None:
        yours = ", ".join(state.army(state.active_seat))
        return Refusal(Illegal.UNKNOWN_UNIT, f"there is no unit {unit_id[:40]!r}; yours are {yours}")
    if unit.seat != state.active_seat:
        return Refusal(Illegal.NOT_YOUR_UNIT, f"{unit_id} belongs to {state.factions[unit.seat]}")
    if not unit.hp:
        return Refusal(Illegal.UNIT_DEAD, f"{unit_id} is dead")
    if unit.stunned:
        return Refusal(Illegal.UNIT_STUNNED, f"{unit_id} is stunned until this turn ends")
    return None
