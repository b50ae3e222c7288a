"""Who may act, and with which units. `legal_moves` lists exactly what `decide` accepts."""

from collections.abc import Iterator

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


def resign(state: State, turn: Turn[Content]) -> list[AnyEvent] | Refusal:
    if turn.seat not in state.seats_in_play():
        return Refusal(Illegal.SEAT_ELIMINATED, f"{state.factions[turn.seat]} is out of the match already")
    return withdraw(state, turn)


def waiting(state: State) -> tuple[int]:
    return (state.active_seat,)


def legal_moves(state: State, seat: int, content: Content) -> Iterator[AnyCommand]:
    if seat != state.active_seat:
        return
    enemies = {unit_id: unit for unit_id, unit in state.living().items() if unit.seat != seat}
    for unit_id, unit in state.army(seat).items():
        if not (unit.stunned or unit.moved):
            yield from [Move(unit_id, cell) for cell in destinations(state, unit, content)]
        if not (unit.stunned or unit.attacked):
            reach = content.units[unit.type].range
            for target_id, target in enemies.items():
                if can_hit(state.board, unit.at, target.at, reach, content):
                    yield Attack(unit_id, target_id)
    yield EndTurn()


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
