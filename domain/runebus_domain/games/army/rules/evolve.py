from msgspec.structs import replace

from runebus_domain.games.army.model.events import (
    AnyEvent,
    ArmiesRevealed,
    ArmyRecruited,
    Cloned,
    PlayOutBegan,
    TermsSet,
    TurnPlayed,
)
from runebus_domain.games.army.model.state import SEATS, Army, State, Terms, Unit
from runebus_domain.games.army.rules.field import Field, seat_of


def initial(seats: int) -> State:
    return State(Terms("column", 0, None, False, 0, 0))


def evolve(state: State, event: AnyEvent) -> State:
    match event:
        case TurnPlayed():
            field = Field(state.armies)
            field.do_all(event.deeds)
            return after_turn(state, event, field)
        case TermsSet(terms):
            return replace(state, terms=terms)
        case ArmyRecruited(seat, units):
            kinds = tuple(unit.kind for unit in units)
            return replace(
                state,
                armies=tuple(units if each == seat else state.armies[each] for each in SEATS),
                recruits=tuple(kinds if each == seat else state.recruits[each] for each in SEATS),
                enlisted=tuple(len(units) if each == seat else state.enlisted[each] for each in SEATS),
            )
        case ArmiesRevealed():
            return state
        case PlayOutBegan():
            return replace(state, playing_out=True)


def after_turn(state: State, event: TurnPlayed, field: Field) -> State:
    """`field` has had the event's deeds done on it."""
    armies = [list(army) for army in field.armies]
    for shift in event.shifts:
        moving = field.armies[shift.seat][_run(shift.source, shift.count, shift.stride)]
        armies[shift.seat][_run(shift.target, shift.count, shift.stride)] = moving
    for fallen in event.fallen:
        armies[fallen.seat].pop()
    first, second = field.clones
    return replace(
        state,
        armies=((*armies[0], *first), (*armies[1], *second)),
        enlisted=(state.enlisted[0] + len(first), state.enlisted[1] + len(second)),
        turn=event.turn,
        quiet=0 if event.fallen else event.quiet + 1,
    )


def revert(state: State, event: TurnPlayed) -> State:
    cloned = [seat_of(deed.clone) for deed in event.deeds if isinstance(deed, Cloned)]
    survivors = [army[: len(army) - cloned.count(seat)] for seat, army in enumerate(state.armies)]
    field = Field(tuple(_before_closing(survivors[seat], seat, event) for seat in SEATS))
    field.undo_all(event.deeds)
    return replace(
        state,
        armies=tuple(map(tuple, field.armies)),
        enlisted=tuple(state.enlisted[seat] - cloned.count(seat) for seat in SEATS),
        turn=event.turn - 1,
        quiet=event.quiet,
    )


def _before_closing(survivors: Army, seat: int, event: TurnPlayed) -> Army:
    fallen = [each for each in event.fallen if each.seat == seat]
    army: list[Unit] = [*survivors, *(each.unit for each in fallen)]
    for shift in event.shifts:
        if shift.seat == seat:
            moved = survivors[_run(shift.target, shift.count, shift.stride)]
            army[_run(shift.source, shift.count, shift.stride)] = moved
    for each in fallen:
        army[each.place] = each.unit
    return tuple(army)


def _run(first: int, count: int, stride: int) -> slice:
    return slice(first, first + count * stride, stride)
