"""How a turn passes to the next seat: `END_OF_TURN` lists the phases in the order of the rules."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeAlias

from runebus_domain.games.elementar.model.abilities import RESTING
from runebus_domain.games.elementar.model.content import Content
from runebus_domain.games.elementar.model.events import (
    AnyEvent,
    BattleDrawn,
    TurnEnded,
    TurnStarted,
    UnitHealed,
    UnitsWithdrew,
)
from runebus_domain.games.elementar.model.fighter import Fighter
from runebus_domain.games.elementar.model.state import State
from runebus_domain.games.elementar.rules.casualties import eliminations, wound
from runebus_domain.games.elementar.rules.dynamic_events import roll_dynamic_event
from runebus_domain.games.elementar.rules.evolve import fold
from runebus_domain.games.elementar.rules.modifiers import expire_modifiers, roll_modifier
from runebus_domain.games.elementar.rules.outcome import result
from runebus_domain.kernel import Turn

Phase: TypeAlias = Callable[[State, Turn[Content]], Iterable[AnyEvent]]


def end_turn(state: State, turn: Turn[Content]) -> list[AnyEvent]:
    return _run(END_OF_TURN, state, turn)


def withdraw(state: State, turn: Turn[Content]) -> Iterator[AnyEvent]:
    """A seat that resigns loses its units for good. If the turn was its own, it ends like any other.

    Each update asks whether a seat may resign, and as a generator this runs only when one does.
    """
    yield from _run((_give_up, *END_OF_TURN) if turn.seat == state.active_seat else (_give_up,), state, turn)


def _run(phases: Iterable[Phase], state: State, turn: Turn[Content]) -> list[AnyEvent]:
    """Each phase sees what those before it did. The deaths within one phase happen at once."""
    events: list[AnyEvent] = []
    for phase in phases:
        if happened := list(phase(state, turn)):
            state = fold(state, happened)
            events += happened
            if eliminated := eliminations(state):
                state = fold(state, eliminated)
                events += eliminated
            if result(state) is not None:
                break
    return events


def _give_up(state: State, turn: Turn[Content]) -> Iterator[AnyEvent]:
    yield UnitsWithdrew(tuple(state.army(turn.seat)))


def _rest(state: State, turn: Turn[Content]) -> Iterator[AnyEvent]:
    # First of all, so that an earthquake at the end of this turn still stuns for the next.
    own = {unit_id: unit for unit_id, unit in state.units.items() if unit.seat == state.active_seat}
    rested = tuple(unit_id for unit_id, unit in own.items() if unit.moved or unit.attacked or unit.stunned)
    fought = any(unit.attacked for unit in own.values())
    yield TurnEnded(state.active_seat, rested, state.round if fought else state.last_attack_round)


def upkeep(fighter: Fighter) -> list[AnyEvent]:
    """What the end of its turn does to a unit."""
    own = [rest(ability, fighter) for rest, ability in RESTING.among(fighter.abilities)]
    change = fighter.effect.upkeep + sum(own)
    cause = "upkeep" if any(own) else fighter.terrain_name
    if change < 0:
        return wound(fighter, -change, cause)
    healed = min(change, fighter.type.hp - fighter.unit.hp)
    return [UnitHealed(fighter.id, healed, fighter.unit.hp + healed, cause)] if healed else []


def _keep_up(state: State, turn: Turn[Content]) -> Iterator[AnyEvent]:
    for unit_id in state.army(state.active_seat):
        yield from upkeep(turn.content.fighter(state, unit_id))


def _pass_on(state: State, turn: Turn[Content]) -> Iterator[AnyEvent]:
    """The next living seat starts, unless a round ends here and no further one may begin."""
    seats = state.seats_in_play()
    later = [seat for seat in seats if seat > state.active_seat]
    if later:
        yield TurnStarted(later[0], state.factions[later[0]], state.round, state.turn + 1)
    elif state.round - state.last_attack_round >= turn.content.rules.quiet_round_limit:
        yield BattleDrawn("no_attacks")
    elif state.round >= state.round_limit:
        yield BattleDrawn("round_limit")
    else:
        yield TurnStarted(seats[0], state.factions[seats[0]], state.round + 1, state.turn + 1)


END_OF_TURN: tuple[Phase, ...] = (
    _rest,
    _keep_up,
    expire_modifiers,
    roll_dynamic_event,
    _pass_on,
    roll_modifier,
)
